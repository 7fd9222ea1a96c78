"""Objects, their timelines and projects, as people and tools read them."""

from datetime import datetime
from uuid import UUID

from domain.crm_events import CHESSBOARD
from domain.envelope import Wire
from domain.state import Status
from persistence.database import Connection

_TOPICS = {contract.event_type: contract.topic for contract in CHESSBOARD.contracts}


class ObjectView(Wire):
    property_object_id: UUID
    tenant_id: UUID
    project_id: UUID
    section: str | None
    floor: int | None
    number: str | None
    status: str
    hold_deal_id: UUID | None
    reserved_until: datetime | None
    booked_until: datetime | None
    sold_at: datetime | None
    status_changed_at: datetime
    status_source: str
    version: int
    sequence: int
    updated_by_user_id: UUID
    mark: datetime | None
    relisted_at: datetime | None


class HistoryEntry(Wire):
    """One step. An event has a `message_id` and a place in Kafka; an edit has an `author`."""

    recorded_at: datetime
    event_type: str
    message_id: UUID | None
    created_at: datetime | None
    partition: int | None
    offset: int | None
    deal_id: UUID | None
    author: str | None
    outcome: str
    reason: str
    error_code: str | None
    warnings: list[str]
    from_status: str | None
    to_status: str | None
    held_until: datetime | None
    published_message_id: UUID | None
    sequence: int | None
    topic: str | None = None


class WaitingEvent(Wire):
    event_type: str
    message_id: UUID
    error_code: str | None
    reason: str
    retries: int
    since: datetime
    due_at: datetime


class ProjectView(Wire):
    project_id: UUID
    property_objects_free_count: int
    property_objects_count: int


_OBJECTS = """
    select id, tenant_id, project_id, section, floor, number,
           status, hold_deal_id, reserved_until, booked_until, sold_at,
           status_changed_at, status_source, version, sequence, updated_by_user_id,
           mark, relisted_at
    from objects
"""


async def one(connection: Connection, object_id: UUID) -> ObjectView | None:
    row = await connection.fetchrow(_OBJECTS + "where id = $1", object_id)
    return ObjectView(*row) if row else None


async def matching(
    connection: Connection,
    *,
    project_id: UUID | None = None,
    status: Status | None = None,
    limit: int | None = None,
) -> list[ObjectView]:
    """In the building's order. Shorter labels go first, which puts flat 9 before flat 10."""
    rows = await connection.fetch(
        _OBJECTS
        + """
        where ($1::uuid is null or project_id = $1) and ($2::text is null or status = $2)
        order by project_id, length(section), section, floor, length(number), number, id
        limit $3
        """,
        project_id,
        status,
        limit,
    )
    return [ObjectView(*row) for row in rows]


async def history(
    connection: Connection, object_id: UUID, limit: int | None = None, skip: int = 0
) -> list[HistoryEntry]:
    """Oldest first; `limit` keeps the newest after `skip`. An unknown object may have one."""
    rows = await connection.fetch(
        """
        select recorded_at, event_type, message_id, event_at, source_partition, source_offset,
               deal_id, author, outcome, reason, error_code,
               coalesce(string_to_array(warnings, ','), '{}'),
               from_status, to_status, held_until, published_id, sequence
        from history where entity_id = $1 and consumer = $2
        order by id desc limit $3 offset $4
        """,
        object_id,
        CHESSBOARD.name,
        limit,
        skip,
    )
    entries = [HistoryEntry(*row) for row in reversed(rows)]
    for entry in entries:
        entry.topic = _TOPICS.get(entry.event_type)
    return entries


async def waiting_events(
    connection: Connection, object_id: UUID, limit: int | None = None
) -> list[WaitingEvent]:
    rows = await connection.fetch(
        """
        select event_type, message_id, error_code, reason, retries, since, due_at
        from waiting_events where entity_id = $1 and consumer = $2 order by since, message_id
        limit $3
        """,
        object_id,
        CHESSBOARD.name,
        limit,
    )
    return [WaitingEvent(*row) for row in rows]


async def projects(connection: Connection, limit: int | None = None) -> list[ProjectView]:
    rows = await connection.fetch(
        """
        select id, free_count, (select count(*) from objects where project_id = projects.id)
        from projects order by id limit $1
        """,
        limit,
    )
    return [ProjectView(*row) for row in rows]
