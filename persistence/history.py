"""The `history` table: every step of every entity."""

from collections.abc import Sequence

from domain.steps import Step
from persistence import bulk
from persistence.database import Connection

_COLUMNS = (
    *("consumer", "entity_id", "event_type", "outcome", "reason", "error_code", "warnings"),
    *("author", "message_id", "event_at", "source_partition", "source_offset", "deal_id"),
    *("from_status", "to_status", "held_until", "published_id", "sequence"),
    *("login", "correlation_id", "booking_id"),
)


async def add(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    rows = [_row(consumer, step) for step in steps if step.entity_id is not None]
    if rows:
        await bulk.copy(connection, "history", _COLUMNS, rows)


def _row(consumer: str, step: Step) -> tuple[object, ...]:
    event, record = step.event, step.record
    correlation_id = event.logged_correlation_id if event else None
    return (
        consumer,
        step.entity_id,
        step.event_type,
        step.outcome,
        step.reason,
        step.code,
        ",".join(step.cautions) or None,
        step.author,
        event and event.message_id,
        event and event.created_at,
        record and record.partition,
        record and record.offset,
        step.deal_id,
        step.from_status,
        step.to_status,
        step.held_until,
        step.published_id,
        step.sequence,
        step.login,
        correlation_id and correlation_id.replace("\0", ""),
        event and event.payload.span_fields().get("booking_id"),
    )
