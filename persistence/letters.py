"""The `dead_letters` table, as the consumer reads and writes it."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

import msgspec

from domain.contracts import Consumer, Event
from domain.letters import fingerprint
from domain.messages import Record
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Step
from persistence.database import Connection, columns

RECORD = msgspec.msgpack.Decoder(Record)


async def open_events(
    connection: Connection, consumer: Consumer, entity_ids: Collection[UUID], code: ErrorCode
) -> list[Event[Any]]:
    rows = await connection.fetch(
        """
        select record from dead_letters
        where entity_id = any($2) and closed_at is null and consumer = $1 and error_code = $3
        """,
        consumer.name,
        entity_ids,
        code,
    )
    return [consumer.read(RECORD.decode(row[0])) for row in rows]


async def still_open(
    connection: Connection, consumer: str, fingerprints: Sequence[str]
) -> set[str]:
    if not fingerprints:
        return set()
    rows = await connection.fetch(
        """
        select fingerprint from dead_letters
        where fingerprint = any($2) and consumer = $1 and closed_at is null
        """,
        consumer,
        fingerprints,
    )
    return {row[0] for row in rows}


async def ids_by_fingerprint(
    connection: Connection, consumer: str, fingerprints: Collection[str]
) -> dict[str, int]:
    rows = await connection.fetch(
        "select fingerprint, id from dead_letters where fingerprint = any($2) and consumer = $1",
        consumer,
        fingerprints,
    )
    return {row[0]: row[1] for row in rows}


async def add(connection: Connection, consumer: str, steps: Sequence[Step]) -> list[Step]:
    """Store a letter for each step, unless its message has one. Gives the steps that were new."""
    if not steps:
        return []
    by_fingerprint = {_fingerprint(step): step for step in steps}
    rows = await connection.fetch(
        """
        insert into dead_letters (
            consumer, fingerprint, entity_id, event_type, message_id, deal_id, event_at,
            record, error_code, reason
        )
        select $1, unnest($2::text[]), unnest($3::uuid[]), unnest($4::text[]), unnest($5::uuid[]),
               unnest($6::uuid[]), unnest($7::timestamptz[]),
               unnest($8::bytea[]), unnest($9::text[]), unnest($10::text[])
        on conflict on constraint one_letter_per_message do nothing
        returning fingerprint
        """,
        consumer,
        *columns([(key, *_row(step)) for key, step in by_fingerprint.items()]),
    )
    return [by_fingerprint[row[0]] for row in rows]


async def record_retries(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    """Close the letters whose event has now settled; give the others their latest cause."""
    for step in steps:
        if step.outcome is Outcome.DEAD_LETTERED:
            await connection.execute(
                """
                update dead_letters set error_code = $3, reason = $4, replays = replays + 1
                where fingerprint = $2 and consumer = $1 and closed_at is null
                """,
                consumer,
                _fingerprint(step),
                step.code,
                step.reason,
            )
        else:
            await close(connection, consumer, _fingerprint(step), f"{step.outcome}: {step.reason}")


async def close(connection: Connection, consumer: str, fingerprint: str, resolution: str) -> None:
    await connection.execute(
        """
        update dead_letters set closed_at = now(), resolution = $3
        where fingerprint = $2 and consumer = $1 and closed_at is null
        """,
        consumer,
        fingerprint,
        resolution,
    )


def _fingerprint(step: Step) -> str:
    message = step.event or step.invalid_record
    assert message is not None
    return fingerprint(message)


def _row(step: Step) -> tuple[object, ...]:
    event = step.event
    return (
        step.entity_id,
        step.event_type,
        event and event.message_id,
        step.deal_id,
        event and event.created_at,
        msgspec.msgpack.encode(step.record),
        step.code,
        step.reason,
    )
