"""The `edit_log` table: a queue that takes what other processes did to the service's telemetry."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from domain.edits import Action
from domain.state import Source
from domain.steps import Step
from domain.wire.envelope import Wire
from persistence.connection import bulk
from persistence.database import Connection

_COLUMNS = (
    *("action", "author", "login", "reason", "consumer", "entity_id", "deal_id"),
    *("outcome", "from_status", "to_status"),
)
_OF_DETAILS = Action.REPRICE, Action.DESCRIBE


class Entry(Wire):
    edited_at: datetime
    action: str
    author: str
    login: str | None
    reason: str
    consumer: str
    property_object_id: UUID | None
    """For a consumer of deals, this is the deal's id."""
    deal_id: UUID | None
    outcome: str
    from_status: str | None
    to_status: str | None


async def add(connection: Connection, consumer: str, steps: Sequence[Step]) -> None:
    """Queue the steps that have an author. An event has one only when a person replays it."""
    rows = [
        (
            *(step.edit or Action.REPLAY, step.author, step.login, step.reason, consumer),
            *(step.entity_id, step.deal_id, step.outcome, step.from_status, step.to_status),
        )
        for step in steps
        if step.author and not _is_a_lists_routine(step)
    ]
    if rows:
        await bulk.copy(connection, "edit_log", _COLUMNS, rows)


def _is_a_lists_routine(step: Step) -> bool:
    """One list may add or reprice a million objects. The history has each."""
    is_creation = step.edit is Action.IMPORT and step.from_status is None
    return is_creation or (step.source is Source.TALENT and step.edit in _OF_DETAILS)


async def take(connection: Connection, limit: int) -> list[Entry]:
    """The oldest entries. They are deleted, so only one copy of the service reports each."""
    rows = await connection.fetch(
        f"""
        with taken as (
            delete from edit_log where id = any(array(
                select id from edit_log order by id limit $1 for update skip locked
            ))
            returning *
        )
        select recorded_at, {", ".join(_COLUMNS)} from taken order by id
        """,
        limit,
    )
    return [Entry(*row) for row in rows]
