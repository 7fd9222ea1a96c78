"""The `dead_letters` table, as the consumer reads and writes it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from uuid import UUID

import msgspec

from domain.letters import fingerprint
from domain.objects import doubt
from domain.objects.doubt import Unjudged
from domain.objects.pending import Letter
from domain.outcomes import ErrorCode
from domain.steps import Step
from domain.wire.contracts import Consumer
from domain.wire.envelope import InvalidEventError
from domain.wire.messages import Record
from persistence.database import Connection, columns

RECORD = msgspec.msgpack.Decoder(Record)

# Until a flood has been analyzed, any index of open letters looks as cheap to Postgres as the right
# one, and each look would then read the whole flood. So these conditions hide what the others need.
OPEN_BY_ENTITY = "closed_at is null and consumer || '' = $1"
_OPEN_BY_FINGERPRINT = "num_nulls(closed_at) = 1 and consumer = $1"


async def oldest_open(
    connection: Connection,
    consumer: Consumer,
    entity_ids: Collection[UUID],
    codes: Collection[ErrorCode],
    limit: int,
) -> list[Letter]:
    """Up to `limit` for each entity. A letter whose record cannot be read is left out."""
    rows = await connection.fetch(
        f"""
        select own.* from unnest($2::uuid[]) as entities (id), lateral (
            select record, error_code, created_at from dead_letters
            where entity_id = entities.id and {OPEN_BY_ENTITY}
              and event_at is not null and error_code || '' = any($3)
            order by event_at limit $4
        ) as own
        """,
        *(consumer.name, entity_ids, codes, limit),
    )
    found = []
    for record, error_code, created_at in rows:
        with suppress(InvalidEventError):
            event = consumer.reread(RECORD.decode(record))
            found.append(Letter(event, ErrorCode(error_code), created_at))
    return found


async def unjudged(
    connection: Connection, consumer: Consumer, entity_ids: Collection[UUID], limit: int
) -> list[tuple[UUID, Unjudged]]:
    """The newest `limit` for each entity. `consumer` is in the layout that is in use."""
    rows = await connection.fetch(
        f"""
        select entities.id, own.* from unnest($2::uuid[]) as entities (id), lateral (
            select fingerprint, record, error_code, created_at, event_at, deal_id from dead_letters
            where entity_id = entities.id and {OPEN_BY_ENTITY}
              and error_code || '' = any($3)
            order by dead_letters.id desc limit $4
        ) as own
        """,
        *(consumer.name, entity_ids, doubt.UNJUDGED, limit),
    )
    return [(row[0], _unjudged(consumer, *row[1:])) for row in rows]


def _unjudged(
    consumer: Consumer,
    key: str,
    packed: bytes,
    code: str,
    created_at: datetime,
    event_at: datetime,
    deal_id: UUID | None,
) -> Unjudged:
    try:
        record = RECORD.decode(packed)
        if code == ErrorCode.DOUBTED:
            stage = doubt.stage_of(consumer, record)
            return Unjudged(key, stage, event_at, event_at, deal_id, is_own=True)
        return doubt.read(consumer, key, record, created_at)
    except Exception:  # Reading it may be the very bug that made it a letter.
        return Unjudged(key, doubt.Stage.SALE, created_at, created_at)


async def still_open(
    connection: Connection, consumer: str, fingerprints: Sequence[str]
) -> set[str]:
    if not fingerprints:
        return set()
    rows = await connection.fetch(
        f"""
        select fingerprint from dead_letters
        where fingerprint = any($2) and {_OPEN_BY_FINGERPRINT}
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
    if not steps:
        return
    rows = [
        (key, step.code, step.reason, None if step.code else f"{step.outcome}: {step.reason}")
        for key, step in {_fingerprint(step): step for step in steps}.items()
    ]
    await connection.execute(
        f"""
        update dead_letters set
            error_code = coalesce(new.code, error_code),
            reason = case when new.code is null then dead_letters.reason else new.reason end,
            replays = replays + (new.code is not null)::integer,
            closed_at = case when new.code is null then now() end, resolution = new.resolution
        from unnest($2::text[], $3::text[], $4::text[], $5::text[])
            as new (fingerprint, code, reason, resolution)
        where dead_letters.fingerprint = new.fingerprint and {_OPEN_BY_FINGERPRINT}
        """,
        consumer,
        *columns(rows),
    )


async def close(connection: Connection, consumer: str, fingerprint: str, resolution: str) -> bool:
    """False if it was not open."""
    tag = await connection.execute(
        f"""
        update dead_letters set closed_at = now(), resolution = $3
        where fingerprint = $2 and {_OPEN_BY_FINGERPRINT}
        """,
        consumer,
        fingerprint,
        resolution,
    )
    return tag == "UPDATE 1"


async def discard(connection: Connection, ids: Collection[int], resolution: str) -> set[int]:
    """Close those that are open, and give their ids."""
    rows = await connection.fetch(
        """
        update dead_letters set closed_at = now(), resolution = $2, is_discarded = true
        where id = any($1) and closed_at is null returning id
        """,
        ids,
        resolution,
    )
    return {row[0] for row in rows}


def _fingerprint(step: Step) -> str:
    if step.letter_key:
        return step.letter_key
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
        event.created_at if event else step.happened_at,
        msgspec.msgpack.encode(step.record),
        step.code,
        step.reason,
    )
