"""How long the repair after a restore holds back reading, and how long it takes in all.

python -m bench.restore

The lost records are hides and unhides, so no time goes on reading the CRM's events again.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Annotated
from uuid import UUID

import msgspec
import typer
import uvloop

from actors.relay.lookout import Lookout
from bench.lab import Lab, open_lab, sql
from domain.objects.property_object import STATUS_TOPIC, StatusChanged
from domain.state import FREE, HIDDEN, Source
from domain.wire.envelope import Envelope
from infra import kafka
from infra.clock import new_id, utc_now
from infra.loops import until_one_ends
from infra.settings import Settings
from infra.telemetry import Telemetry
from ops.loadtest.ids import Ids
from ops.terminal.output import print_record
from persistence.database import Database
from persistence.rollbacks import lineage

_ONE_HIDDEN_IN = 10


def main(
    flats: Annotated[int, typer.Option(min=_ONE_HIDDEN_IN)] = 30_000,
    each: Annotated[
        int, typer.Option(min=1, help="Lost hides of a flat, each with an unhide.")
    ] = 5,
) -> None:
    """A tenth of the flats lack the last unhide. Exits 1 unless just those end Hidden."""
    with open_lab() as lab:
        passed = uvloop.run(_measure(lab, flats, each))
    raise typer.Exit(0 if passed else 1)


async def _measure(lab: Lab, flats: int, each: int) -> bool:
    async with lab.trial(flats) as settings:
        with closing(Database(settings, "bench")) as database:
            async with database.connection() as connection:
                mark = await lineage.mark(connection)
                records = await _publish(settings, lab.ids, flats, each, mark)
                await sql(settings, "update live_since set table_oid = 0")  # As after a restore.
                started, figures = time.monotonic(), dict[str, object](LostRecords=records)

                async def note(name: str, ask: Callable[[], Awaitable[bool]], answer: bool) -> None:
                    while await ask() != answer:
                        await asyncio.sleep(0.1)
                    figures[name] = round(time.monotonic() - started, 1)

                async def watch() -> None:
                    await note("ReadingGoesOnS", lambda: lineage.is_unchecked(connection), False)
                    await note("RepairedS", lambda: lineage.is_whole(connection), True)

                lookout = Lookout(settings, Telemetry("bench", "error"))
                await until_one_ends(lookout.run(lambda: None), watch())
        hidden = {
            row[0]
            for row in await sql(settings, "select id from objects where status = $1", HIDDEN)
        }
    passed = hidden == {lab.ids.objects[n] for n in range(0, flats, _ONE_HIDDEN_IN)}
    print_record(figures | {"Hidden": len(hidden), "Passed": passed}, as_json=False)
    return passed


async def _publish(settings: Settings, ids: Ids, flats: int, each: int, mark: bytes) -> int:
    topic, headers, sent = settings.kafka_prefix + STATUS_TOPIC, [(lineage.MARK_HEADER, mark)], 0
    async with kafka.producer(settings, linger_ms=50) as producer:
        for sequence in range(1, 2 * each + 1):
            for number in range(flats):
                if sequence < 2 * each or number % _ONE_HIDDEN_IN:
                    flat = ids.objects[number]
                    value = _status_event(flat, ids, sequence)
                    await producer.send(topic, value, str(flat).encode(), headers=headers)
                    sent += 1
        await producer.flush()
    return sent


def _status_event(flat: UUID, ids: Ids, sequence: int) -> bytes:
    was, to = (FREE, HIDDEN) if sequence % 2 else (HIDDEN, FREE)
    owners, now = (flat, ids.tenant, ids.projects[0]), utc_now()
    payload = StatusChanged(
        *owners, was, to, Source.DEVELOPER, now, None, None, None, None, sequence
    )
    envelope = Envelope(
        message_id=new_id(),
        created_at=now,
        aggregate_id=flat,
        aggregate_type="PropertyObject",
        payload=payload,
    )
    return msgspec.json.encode(envelope)


if __name__ == "__main__":
    typer.run(main)
