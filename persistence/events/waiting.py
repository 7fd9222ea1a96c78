"""The `waiting_events` table."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import msgspec

from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step, Wait
from domain.wire.contracts import Consumer
from domain.wire.messages import Record
from persistence.connection.bulk import array
from persistence.database import Connection, columns
from persistence.events.letters import OPEN_BY_ENTITY, RECORD


class StoredWait(NamedTuple):
    entity_id: UUID
    message_id: UUID
    event_type: str
    record: Record
    code: str | None
    reason: str
    due_at: datetime
    retries: int

    def read(self, consumer: Consumer) -> Wait:
        code = ErrorCode(self.code) if self.code else None
        return Wait(consumer.reread(self.record), code, self.reason, self.due_at, self.retries)


async def with_pending_events(
    connection: Connection, consumer: str, entity_ids: Sequence[UUID]
) -> list[UUID]:
    """Those of the entities that have a waiting event, an open letter or a recheck. Few do."""
    rows = await connection.fetch(
        f"""
        select entity_id from waiting_events
        where entity_id = any((select $2::text::uuid[])::uuid[]) and consumer = $1
        union select entity_id from dead_letters
        where entity_id = any((select $2::text::uuid[])::uuid[]) and {OPEN_BY_ENTITY}
        union select entity_id from rechecks
        where entity_id = any((select $2::text::uuid[])::uuid[])
        """,
        consumer,
        array(entity_ids),
    )
    return [row[0] for row in rows]


async def first(
    connection: Connection,
    consumer: str,
    entity_ids: Collection[UUID],
    limit: int,
    *,
    by_time: bool,
) -> list[StoredWait]:
    """Up to `limit` for each entity: its oldest events, or else those that are due first."""
    rows = await connection.fetch(
        f"""
        select own.* from unnest($2::uuid[]) as entities (id), lateral (
            select entity_id, message_id, event_type, record, error_code, reason, due_at, retries
            from waiting_events where entity_id = entities.id and consumer = $1
            order by {"event_at" if by_time else "due_at"} limit $3
        ) as own
        """,
        consumer,
        entity_ids,
        limit,
    )
    return [StoredWait(row[0], row[1], row[2], RECORD.decode(row[3]), *row[4:]) for row in rows]


async def store(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    """Keep the events whose last step leaves them waiting, and drop those whose wait ended."""
    last_steps = {
        step.event.key: (step.event, step)
        for step in steps
        if step.event and (step.outcome is Outcome.WAITING or step.origin is Origin.WAIT)
    }
    waiting: list[tuple[object, ...]] = []
    ended: defaultdict[str, list[UUID]] = defaultdict(list)
    for event, step in last_steps.values():
        if step.outcome is Outcome.WAITING:
            key = event.message_id, event.payload.event_type
            record = msgspec.msgpack.encode(event.record)
            wait = step.code, step.reason, step.retries, step.due_at
            waiting.append((*key, event.entity_id, event.created_at, record, *wait))
        else:
            ended[event.payload.event_type].append(event.message_id)
    if waiting:
        await connection.execute(_KEEP, consumer, *columns(waiting))
    for event_type, message_ids in ended.items():
        await connection.execute(_DROP, consumer, message_ids, event_type)


_KEEP = """
    insert into waiting_events (
        consumer, message_id, event_type, entity_id, event_at, record,
        error_code, reason, retries, due_at
    )
    select $1, unnest($2::uuid[]), unnest($3::text[]), unnest($4::uuid[]),
           unnest($5::timestamptz[]), unnest($6::bytea[]),
           unnest($7::text[]), unnest($8::text[]), unnest($9::integer[]), unnest($10::timestamptz[])
    on conflict (message_id, event_type, consumer) do update set
        error_code = excluded.error_code, reason = excluded.reason,
        retries = excluded.retries, due_at = excluded.due_at
"""
_DROP = """
    delete from waiting_events where message_id = any($2) and event_type = $3 and consumer = $1
"""


async def drop_if_settled(connection: Connection, consumer: str, row: StoredWait) -> bool:
    """True if the event has had its result. One shard may set aside what another is applying."""
    tag = await connection.execute(
        f"""
        with ended as (
            delete from waiting_events
            where message_id = $2 and event_type = $3 and consumer = $1 and exists (
                select from history
                where entity_id = $4 and message_id = $2 and event_type = $3 and consumer = $1
                  and outcome not in ('{Outcome.WAITING}', '{Outcome.SKIPPED_DUPLICATE}')
            )
            returning event_at
        )
        insert into history (consumer, entity_id, event_type, message_id, event_at, outcome, reason)
        select $1, $4, $3, $2, event_at, '{Outcome.SKIPPED_DUPLICATE}', '' from ended
        """,
        *(consumer, row.message_id, row.event_type, row.entity_id),
    )
    return tag == "INSERT 0 1"


async def dead_letter(
    connection: Connection, consumer: str, row: StoredWait, code: ErrorCode, reason: str
) -> bool:
    """Turn the row into a letter, with its step in the history. False if it waits no longer."""
    tag = await connection.execute(
        f"""
        with ended as (
            delete from waiting_events where message_id = $2 and event_type = $3 and consumer = $1
            returning *
        ), step as (
            insert into history (
                consumer, entity_id, event_type, message_id, outcome, error_code, reason
            )
            select $1, entity_id, $3, $2, '{Outcome.DEAD_LETTERED}', $4, $5 from ended
        )
        insert into dead_letters (
            consumer, fingerprint, entity_id, event_type, message_id, event_at,
            record, error_code, reason
        )
        select $1, $3 || ':' || $2, entity_id, $3, $2, event_at, record, $4, $5 from ended
        on conflict on constraint one_letter_per_message do nothing
        """,
        *(consumer, row.message_id, row.event_type, code, reason),
    )
    return tag == "INSERT 0 1"


async def due(connection: Connection, consumer: str, by: datetime | None, limit: int) -> list[UUID]:
    """The entities with an event that needs only its turn, or whose wait had run out by then."""
    rows = await connection.fetch(
        """
        select distinct entity_id from waiting_events
        where consumer = $1 and (error_code is null or due_at <= $2) limit $3
        """,
        consumer,
        by,
        limit,
    )
    return [row[0] for row in rows]
