"""The `history` table: every step of every entity."""

from collections.abc import Sequence
from typing import Any

import msgspec

from domain.outcomes import Outcome
from domain.state import CRM
from domain.steps import Step
from domain.wire.contracts import Event
from domain.wire.envelope import MAX_NOTE_CHARS
from persistence.connection import bulk
from persistence.database import Connection
from persistence.events import inbox

_COLUMNS = (
    *("consumer", "entity_id", "outcome", "reason", "error_code", "warnings", "author", "login"),
    *("deal_id", "from_status", "to_status", "held_until", "published_id", "sequence", "source"),
    *("changed", "off_sale"),
    *("event_type", "source_partition", "source_offset"),
    *("message_id", "event_at", "correlation_id", "booking_id", "digest"),
)
_encode = msgspec.json.Encoder().encode


async def add(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    rows = [
        (
            consumer,
            step.entity_id,
            step.outcome,
            step.reason,
            step.code,
            ",".join(step.cautions) if step.cautions else None,
            step.author,
            step.login,
            step.deal_id,
            step.from_status,
            step.to_status,
            step.held_until,
            step.published_id,
            step.sequence,
            None if step.source is CRM else step.source,
            step.changed and _encode(step.changed).decode(),
            None if step.off_sale is None else ",".join(step.off_sale),
        )
        + (_of_event(step.event) if step.event else _without_event(step))
        for step in steps
        if step.entity_id is not None
    ]
    if rows:
        await bulk.copy(connection, "history", _COLUMNS, rows)


def _of_event(event: Event[Any]) -> tuple[object, ...]:
    record, correlation_id = event.record, event.correlation_id
    return (
        event.payload.event_type,
        record.partition,
        record.offset,
        event.message_id,
        event.created_at,
        correlation_id and correlation_id[:MAX_NOTE_CHARS].replace("\0", ""),
        event.payload.span_fields().get("booking_id"),
        inbox.digest(event),
    )


def _without_event(step: Step) -> tuple[object, ...]:
    record = None if step.letter_key else step.invalid_record
    place = (record.partition, record.offset) if record else (None, None)
    return step.event_type, *place, None, step.happened_at, None, None, None


async def arrivals(
    connection: Connection, consumer: str, events: Sequence[Event[Any]]
) -> inbox.Digests:
    """Those of the events that their entity's history has."""
    if not events:
        return {}
    rows = await connection.fetch(
        f"""
        select sought.message_id, sought.event_type, digest
        from unnest($2::text::uuid[], $3::text::uuid[], $4::text::text[])
            as sought (entity_id, message_id, event_type),
        lateral (
            select digest from history
            where entity_id = sought.entity_id and message_id = sought.message_id and consumer = $1
              and event_type = sought.event_type and outcome <> '{Outcome.SKIPPED_DUPLICATE}'
            limit 1
        ) as step
        """,
        consumer,
        *bulk.arrays((e.entity_id, e.message_id, e.payload.event_type) for e in events),
    )
    return {(row[0].int, row[1]): row[2] for row in rows}
