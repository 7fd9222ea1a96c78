"""Objects, their timelines and projects, as people and tools read them."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

import msgspec
from msgspec.structs import replace

from domain.objects.crm_events import CHESSBOARD
from domain.objects.kind import Kind
from domain.objects.reasons import Reason
from domain.state import Status
from domain.steps import Changed
from domain.wire.envelope import Wire
from persistence.database import Connection

if TYPE_CHECKING:
    StatusName = str
    KindName = str
else:  # So that the API's document lists the values.
    StatusName = Literal[tuple(each.value for each in Status)]
    KindName = Literal[tuple(each.value for each in Kind)]

KIND = f"coalesce(kind, '{Kind.FLAT}')"
"""An object's kind, in a query."""

_TOPICS = {contract.event_type: contract.topic for contract in CHESSBOARD.contracts}


class ObjectView(Wire):
    """A flat, a parking place or the like. `Price` is its list price, never a deal's."""

    property_object_id: UUID
    tenant_id: UUID
    project_id: UUID
    section: str | None
    floor: int | None
    number: str | None
    status: StatusName
    hold_deal_id: UUID | None
    reserved_until: datetime | None
    booked_until: datetime | None
    sold_at: datetime | None
    status_changed_at: datetime
    status_source: str
    version: int
    sequence: int
    updated_by_user_id: UUID
    relisted_at: datetime | None
    project_name: str | None
    building: str | None
    rooms: int | None
    area: float | None
    price: float | None
    hide_when_free: bool
    archived_at: datetime | None
    kind: KindName
    off_sale: list[Reason]


class _Inherited(ObjectView):
    """The deal that holds it is a former tenant's."""


def view_of(row: Any) -> ObjectView:
    """Given a row of `OBJECTS`."""
    return (_Inherited if row[-1] else ObjectView)(*row[:-1])


def as_seen_by(tenant_id: UUID | None, flat: ObjectView) -> ObjectView:
    is_anothers = tenant_id and isinstance(flat, _Inherited)
    return replace(flat, hold_deal_id=None) if is_anothers else flat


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
    login: str | None
    booking_id: UUID | None
    correlation_id: str | None
    changed: Changed | None
    """For a change of details, each field with its old and new value."""
    off_sale: list[Reason] | None
    """The reasons that stood after it, if it changed them."""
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
    name: str | None
    free_by_kind: dict[str, int] = {}  # noqa: RUF012
    count_by_kind: dict[str, int] = {}  # noqa: RUF012
    """Both have a key for each `Kind` that the project has."""


_RELISTED_AT = """
    case when memory like '%relisted_at%' then greatest(
        (memory::json ->> 'relisted_at')::timestamptz,
        (memory::json -> 'inventory' ->> 'relisted_at')::timestamptz
    ) end
"""
OBJECTS = f"""
    select objects.id, tenant_id, project_id, section, floor, number,
           status, hold_deal_id, reserved_until, booked_until, sold_at,
           status_changed_at, status_source, version, sequence, updated_by_user_id,
           {_RELISTED_AT},
           projects.name, building, rooms, area::float8, price::float8,
           off_sale && '{{Hide,ProjectHide}}' and status <> 'Hidden', archived_at, {KIND}, off_sale,
           memory like '%carried%' and memory::jsonb -> 'carried' ? hold_deal_id::text
    from objects
    join projects on projects.id = project_id
"""
STEP_COLUMNS = """
    recorded_at, event_type, message_id, event_at, source_partition, source_offset,
    deal_id, author, outcome, reason, error_code, coalesce(string_to_array(warnings, ','), '{}'),
    from_status, to_status, held_until, published_id, sequence, login, booking_id, correlation_id,
    changed, string_to_array(off_sale, ',')
"""
AS_BUILT = """
    project_id, building collate label, section collate label, floor, number collate label,
    objects.id
"""


async def one(connection: Connection, object_id: UUID) -> ObjectView | None:
    """Archived or not."""
    row = await connection.fetchrow(f"{OBJECTS} where objects.id = $1", object_id)
    return view_of(row) if row else None


async def several(connection: Connection, ids: Collection[UUID]) -> list[ObjectView]:
    """Archived or not, in the building's order."""
    rows = await connection.fetch(f"{OBJECTS} where objects.id = any($1) order by {AS_BUILT}", ids)
    return [view_of(row) for row in rows]


async def history(
    connection: Connection, object_id: UUID, limit: int | None = None, skip: int = 0
) -> list[HistoryEntry]:
    """Oldest first; `limit` keeps the newest after `skip`. An unknown object may have one."""
    rows = await connection.fetch(
        f"""
        select {STEP_COLUMNS}
        from history where entity_id = $1 and consumer = $2
        order by id desc limit $3 offset $4
        """,
        object_id,
        CHESSBOARD.name,
        limit,
        skip,
    )
    return [history_entry(row) for row in reversed(rows)]


def history_entry(columns: Iterable[Any]) -> HistoryEntry:
    entry = HistoryEntry(*columns)
    entry.changed = entry.changed and msgspec.json.decode(str(entry.changed))
    entry.topic = _TOPICS.get(entry.event_type)
    return entry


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
        select id, free_count,
               (select count(*) from objects
                where project_id = projects.id and archived_at is null),
               name
        from projects order by name collate label, id limit $1
        """,
        limit,
    )
    return await with_kinds(connection, [ProjectView(*row) for row in rows])


async def with_kinds(
    connection: Connection, views: list[ProjectView], tenant_id: UUID | None = None
) -> list[ProjectView]:
    """Fill in the counts by kind: of one tenant's objects, or of all."""
    by_id = {view.project_id: view for view in views}
    for project_id, kind, free, total in await connection.fetch(
        f"""
        select project_id, {KIND}, count(*) filter (where status = 'Free'), count(*)
        from objects
        where project_id = any($1) and archived_at is null and ($2::uuid is null or tenant_id = $2)
        group by 1, 2 order by 1, 2
        """,
        list(by_id),
        tenant_id,
    ):
        by_id[project_id].free_by_kind[kind] = free
        by_id[project_id].count_by_kind[kind] = total
    return views
