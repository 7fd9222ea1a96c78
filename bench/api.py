"""The public board under readers while events change it: `python -m bench.api`.

Every event goes to the board that is read, and no reader sends a tag, which is the worst case.
"""

import asyncio
import time
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from multiprocessing import get_context
from random import Random
from statistics import median, quantiles
from typing import Annotated, NoReturn
from uuid import UUID, uuid4

import aiohttp
import msgspec
import typer
import uvloop

from bench.contenders import service
from bench.lab import Lab, open_lab
from domain.objects.crm_events import BookingCancelled, BookingCreated
from domain.state import Status
from domain.wire.envelope import Envelope
from infra import kafka
from infra.clock import utc_now
from infra.garbage import collect_rarely
from infra.loops import until_one_ends
from infra.settings import Settings
from ops.api.routes import PREFIX
from ops.editor import Editor
from ops.loadtest.ids import Ids
from ops.loadtest.result import Result
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.monitoring.thresholds import SLA_S
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import open_database
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

FLATS = 1000
MEDIAN_TARGET_S, P99_TARGET_S, VISIBLE_TARGET_S = 0.05, 0.2, 1.0
_WARM_UP_S = 3
_MARKED, _MARKED_ID = "marked", UUID(int=1, version=4)


class Storefront:
    """Asks on a fixed schedule, and times each answer from when its request was due."""

    def __init__(self, url: str) -> None:
        self.took_s: list[float] = []
        self.latest = b""
        self._url = url

    async def read(self, rate: float, seconds: float) -> None:
        async with aiohttp.ClientSession() as client, asyncio.TaskGroup() as requests:
            started = time.perf_counter()
            for number in range(round(rate * seconds)):
                due = started + number / rate
                await asyncio.sleep(due - time.perf_counter())
                requests.create_task(self._ask(client, min(due, time.perf_counter())))

    async def _ask(self, client: aiohttp.ClientSession, due: float) -> None:
        async with client.get(self._url, raise_for_status=True) as response:
            self.latest = await response.read()
        self.took_s.append(time.perf_counter() - due)


async def _time_changes(
    settings: Settings, ids: Ids, storefront: Storefront, visible_s: list[float]
) -> NoReturn:
    """Reserve and free one flat in turn, and time each from its event to the board."""
    async with kafka.producer(settings) as producer:
        random = Random(1)
        while True:
            deal = uuid4()
            for topic, status in (
                (BookingCreated.topic, Status.RESERVED),
                (BookingCancelled.topic, Status.FREE),
            ):
                await asyncio.sleep(random.uniform(0, 0.3))  # Or changes keep step with the cache.
                sent = time.perf_counter()
                await producer.send(settings.kafka_prefix + topic, _event(ids, deal))
                while f'"{_MARKED}","Status":"{status}"'.encode() not in storefront.latest:
                    await asyncio.sleep(0.01)
                visible_s.append(time.perf_counter() - sent)


def _event(ids: Ids, deal: UUID) -> bytes:
    about = {"PropertyObjectId": _MARKED_ID, "TenantId": ids.tenant, "DealId": deal}
    envelope = Envelope(
        message_id=uuid4(),
        created_at=utc_now(),
        aggregate_id=deal,
        aggregate_type="Booking",
        payload=about | {"BookingId": deal, "ReserveExpiresAt": "2999-01-01T00:00:00Z"},
    )
    return msgspec.json.encode(envelope)


async def _add_building(settings: Settings, ids: Ids) -> None:
    """Eight sections of 25 floors. The load leaves the last flat alone, for timing."""
    rows = [
        ObjectRow(
            *(ids.objects[n], ids.tenant, ids.projects[0]),
            *(f"Секция {n // 125 + 1}", n % 125 // 5 + 1, str(n + 1)),
            status=Status.FREE,
            building="Корпус 1",
            rooms=n % 4,
            area=Decimal("54.3"),
            price=Decimal(12_450_000),
        )
        for n in range(FLATS)
    ]
    rows[-1] = rows[-1]._replace(id=_MARKED_ID, number=_MARKED)
    async with open_database(settings) as database:
        await import_objects(database, rows, Editor("bench"))


def _send_load(settings: Settings, plan: Plan, ids: Ids) -> Result:
    return uvloop.run(run_load(settings, generate(plan), ids))


async def _measure(lab: Lab, requests: float, events: float, seconds: float) -> bool:
    ids, visible_s = Ids(), list[float]()
    plan = Plan(rate=events, duration_s=seconds + 3 * _WARM_UP_S, objects=FLATS - 1)
    async with lab.trial(0) as settings, service(settings):
        await _add_building(settings, ids)
        with (
            ApiProcess(settings, settings.home / "api.log") as api,
            # The generator has a process of its own, so that it does not delay the readers.
            ProcessPoolExecutor(1, get_context("spawn")) as generator,
        ):
            url = f"{api.url}{PREFIX}/public/projects/{ids.projects[0]}/chessboard"
            load = asyncio.wrap_future(generator.submit(_send_load, settings, plan, ids))
            await Storefront(url).read(requests, 2 * _WARM_UP_S)
            storefront = Storefront(url)
            await until_one_ends(
                storefront.read(requests, seconds),
                _time_changes(settings, ids, storefront, visible_s),
            )
            result = await load
    assert result.latency is not None
    cuts_s = quantiles(storefront.took_s, n=100)
    figures = [
        (f"Board, p50 of {len(storefront.took_s):,} requests", cuts_s[49], MEDIAN_TARGET_S),
        ("Board, p99", cuts_s[98], P99_TARGET_S),
        (f"Event to board, median of {len(visible_s)}", median(visible_s), VISIBLE_TARGET_S),
        ("Event to board, slowest", max(visible_s), VISIBLE_TARGET_S),
        ("Consumer, p99", result.latency.at(99), SLA_S),
    ]
    print_table(
        ["Figure", "ms", "Target, ms"],
        [(name, f"{took * 1000:,.1f}", f"{most * 1000:,.0f}") for name, took, most in figures],
    )
    print(
        f"A board is {len(storefront.latest):,} bytes. Faults in results: {len(result.problems)}."
    )
    return result.passed and all(took < most for _, took, most in figures)


def main(
    requests: Annotated[float, typer.Option(min=1, max=2000, help="Requests a second.")] = 200,
    events: Annotated[float, typer.Option(min=1, max=20_000, help="Events a second.")] = 500,
    seconds: Annotated[float, typer.Option(min=2, max=600)] = 60,
) -> None:
    """Exits 1 if a target is missed."""
    collect_rarely()
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, requests, events, seconds))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
