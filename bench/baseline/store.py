"""The baseline's SQL: one statement to read for an event, and one to write all that it did."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import TypeAlias
from uuid import UUID

import asyncpg
import msgspec

from actors.objects.actor import ObjectActor
from domain.crm_events import CHESSBOARD, ObjectEvent
from domain.envelope import Instant
from domain.messages import Record
from domain.ordering import Past
from domain.outcomes import ErrorCode, Outcome
from domain.property_object import SYSTEM_USER_ID, PropertyObject
from domain.state import Source, State, Status
from domain.steps import Origin, Step, Wait
from infra.settings import Settings
from persistence.database import Connection

Rows: TypeAlias = list[tuple[object, ...]]

_RECORD = msgspec.msgpack.Decoder(Record)
_ENDED_HOLDS = msgspec.json.Decoder(dict[UUID, Instant])
_CONSUMER = f"'{CHESSBOARD.name}'"

_READ = f"""
    select tenant_id, project_id, version, sequence, status, status_changed_at, status_source,
           hold_deal_id, reserved_until, booked_until, sold_at, mark, ended_holds, relisted_at,
           exists (
               select from inbox
               where message_id = $2 and event_type = $3 and consumer = {_CONSUMER}
           ),
           array(
               select (record, error_code, reason, due_at) from waiting_events
               where entity_id = $1 and consumer = {_CONSUMER}
           )
    from objects where id = $1
"""
# Each part of the write: its statement, and one row of it. A `?` is a parameter.
_PARTS = (
    (
        # A changed version becomes null, which fails the whole statement.
        f"""update objects set (
                version, checked_version, sequence, status, status_changed_at, status_source,
                hold_deal_id, reserved_until, booked_until, sold_at, mark, ended_holds,
                updated_by_user_id
            ) = (
                case when version = ? then version + 1 end, version + 1, ?, ?, ?, ?,
                ?, ?, ?, ?, ?, ?, '{SYSTEM_USER_ID}'
            ) where id = {{}}""",
        "?",
    ),
    ("insert into inbox (consumer, message_id, event_type) values {}", f"({_CONSUMER}, ?, ?)"),
    (
        """insert into history (
               consumer, entity_id, event_type, outcome, reason, error_code, warnings, message_id,
               event_at, source_partition, source_offset, deal_id, from_status, to_status,
               held_until, published_id, sequence
           ) values {}""",
        f"({_CONSUMER}{', ?' * 16})",
    ),
    (
        """insert into waiting_events (
               consumer, retries, message_id, event_type, entity_id, record, error_code, reason,
               due_at
           ) values {}""",
        f"({_CONSUMER}, 0{', ?' * 7})",
    ),
    (f"delete from waiting_events where consumer = {_CONSUMER} and message_id in ({{}})", "?"),
    ("insert into outbox (topic, key, value, headers) values {}", "(?, ?, ?, ?)"),
    ("insert into project_recounts values {}", "(?)"),
)


async def read(
    connection: Connection, event: ObjectEvent, settings: Settings
) -> ObjectActor | None:
    """The event's object with its waiting events, or None if the inbox has the event."""
    (row,) = await connection.fetch(
        _READ, event.entity_id, event.message_id, event.payload.event_type
    )
    if row[14]:
        return None
    state = State(Status(row[4]), row[5], Source(row[6]), row[7], row[8], row[9], row[10])
    past = Past(row[11], _ENDED_HOLDS.decode(row[12]) if row[12] else {}, row[13])
    flat = PropertyObject(event.entity_id, row[0], row[1], row[2], row[3], state, past)
    actor = ObjectActor(flat.id, flat, settings)
    for record, code, reason, due_at in row[15]:
        waiting = CHESSBOARD.read(_RECORD.decode(record))
        actor.restore(Wait(waiting, code and ErrorCode(code), reason, due_at, 0))
    return actor


async def write(connection: Connection, flat: PropertyObject | None, steps: Sequence[Step]) -> bool:
    """One statement, so one transaction. False if another worker changed the object first."""
    parts = ([_object_row(flat)] if flat else [], *_journal_rows(steps))
    values = [value for rows in parts for row in rows for value in row]
    try:
        await connection.execute(_statement(tuple(map(len, parts))), *values)
    except (asyncpg.NotNullViolationError, asyncpg.DeadlockDetectedError):
        return False
    return True


@cache
def _statement(row_counts: tuple[int, ...]) -> str:
    numbers = count(1)
    first, *others = (
        re.sub(r"\?", lambda _: f"${next(numbers)}", statement.format(", ".join([row] * rows)))
        for (statement, row), rows in zip(_PARTS, row_counts, strict=True)
        if rows
    )
    # The main statement runs before the unreferenced ones, so the object is locked first.
    named = ", ".join(f"part{number} as ({part})" for number, part in enumerate(others))
    return f"with {named} {first}" if others else first


def _object_row(flat: PropertyObject) -> tuple[object, ...]:
    state, past = flat.state, flat.past
    past.prune()
    ended_holds = msgspec.json.encode(past.ended_holds).decode() if past.ended_holds else None
    return (
        *(flat.version, flat.sequence, state.status, state.changed_at, state.source),
        *(state.hold_deal_id, state.reserved_until, state.booked_until, state.sold_at),
        *(past.mark, ended_holds, flat.id),
    )


def _journal_rows(steps: Sequence[Step]) -> tuple[Rows, ...]:
    inbox: Rows = []
    history: Rows = []
    waiting: dict[UUID, tuple[object, ...]] = {}
    ended: Rows = []
    outbox: Rows = []
    recounts: Rows = []
    for step in steps:
        event = step.event
        assert event is not None
        assert step.outcome is not Outcome.DEAD_LETTERED, "the workload has no invalid history"
        key, record = (event.message_id, step.event_type), event.record
        history.append(
            (
                *(step.entity_id, step.event_type, step.outcome, step.reason, step.code),
                *(",".join(step.cautions) or None, event.message_id, event.created_at),
                *(record.partition, record.offset, step.deal_id, step.from_status, step.to_status),
                *(step.held_until, step.published_id, step.sequence),
            )
        )
        if step.origin is Origin.KAFKA and step.outcome is not Outcome.SKIPPED_DUPLICATE:
            inbox.append(key)
        if step.outcome is Outcome.WAITING:
            wait = msgspec.msgpack.encode(record), step.code, step.reason, step.due_at
            waiting[event.message_id] = (*key, step.entity_id, *wait)
        elif step.origin is Origin.WAIT and not waiting.pop(event.message_id, None):
            ended.append((event.message_id,))
        for each in step.published:
            outbox.append((each.topic, each.key, each.value, msgspec.msgpack.encode(each.headers)))
            recounts = [(step.recount,)]
    return inbox, history, list(waiting.values()), ended, outbox, recounts
