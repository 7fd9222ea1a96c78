"""The `waiting_events` table."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

import msgspec

from domain.contracts import Consumer
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step, Wait
from persistence.database import Connection, columns
from persistence.letters import RECORD


async def load(
    connection: Connection, consumer: Consumer, entity_ids: Collection[UUID]
) -> list[Wait]:
    rows = await connection.fetch(
        """
        select record, error_code, reason, due_at, retries from waiting_events
        where entity_id = any($2) and consumer = $1
        """,
        consumer.name,
        entity_ids,
    )
    return [
        Wait(consumer.read(RECORD.decode(record)), code and ErrorCode(code), *rest)
        for record, code, *rest in rows
    ]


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
            waiting.append((*key, event.entity_id, record, *wait))
        else:
            ended[event.payload.event_type].append(event.message_id)
    if waiting:
        await connection.execute(_KEEP, consumer, *columns(waiting))
    for event_type, message_ids in ended.items():
        await connection.execute(_DROP, consumer, message_ids, event_type)


_KEEP = """
    insert into waiting_events (
        consumer, message_id, event_type, entity_id, record, error_code, reason, retries, due_at
    )
    select $1, unnest($2::uuid[]), unnest($3::text[]), unnest($4::uuid[]), unnest($5::bytea[]),
           unnest($6::text[]), unnest($7::text[]), unnest($8::integer[]), unnest($9::timestamptz[])
    on conflict (message_id, event_type, consumer) do update set
        error_code = excluded.error_code, reason = excluded.reason,
        retries = excluded.retries, due_at = excluded.due_at
"""
_DROP = """
    delete from waiting_events where message_id = any($2) and event_type = $3 and consumer = $1
"""


async def due(connection: Connection, consumer: str, by: datetime, limit: int) -> list[UUID]:
    """The entities with a wait whose time had run out by the given moment."""
    rows = await connection.fetch(
        """
        select distinct entity_id from waiting_events where consumer = $1 and due_at <= $2 limit $3
        """,
        consumer,
        by,
        limit,
    )
    return [row[0] for row in rows]
