"""The `history` table: every step of every entity."""

from collections.abc import Sequence

from domain.steps import Step
from persistence.database import Connection, columns

_ADD = """
    insert into history (
        consumer, entity_id, event_type, outcome, reason, error_code, warnings, author,
        message_id, event_at, source_partition, source_offset,
        deal_id, from_status, to_status, held_until, published_id, sequence
    )
    select $1, unnest($2::uuid[]), unnest($3::text[]), unnest($4::text[]), unnest($5::text[]),
           unnest($6::text[]), unnest($7::text[]), unnest($8::text[]),
           unnest($9::uuid[]), unnest($10::timestamptz[]), unnest($11::int[]), unnest($12::int8[]),
           unnest($13::uuid[]), unnest($14::text[]), unnest($15::text[]),
           unnest($16::timestamptz[]), unnest($17::uuid[]), unnest($18::int8[])
"""


async def add(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    rows = [_row(step) for step in steps if step.entity_id is not None]
    if rows:
        await connection.execute(_ADD, consumer, *columns(rows))


def _row(step: Step) -> tuple[object, ...]:
    event, record = step.event, step.record
    return (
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
    )
