"""The `history` table: every step of every entity."""

from collections.abc import Sequence
from typing import Any

from domain.contracts import Event
from domain.envelope import MAX_NOTE_CHARS
from domain.steps import Step
from persistence import bulk
from persistence.database import Connection

_COLUMNS = (
    *("consumer", "entity_id", "outcome", "reason", "error_code", "warnings", "author", "login"),
    *("deal_id", "from_status", "to_status", "held_until", "published_id", "sequence"),
    *("event_type", "source_partition", "source_offset"),
    *("message_id", "event_at", "correlation_id", "booking_id"),
)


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
    )


def _without_event(step: Step) -> tuple[object, ...]:
    record = step.invalid_record
    place = (record.partition, record.offset) if record else (None, None)
    return step.event_type, *place, None, None, None, None
