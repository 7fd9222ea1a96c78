"""Changes across objects: of status from their history, and of any kind from the log."""

from collections import deque
from collections.abc import Collection
from datetime import date, datetime
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from domain.state import Source, Status
from domain.wire.envelope import Wire
from persistence.database import Connection
from persistence.events import change_log
from persistence.views import feed, past_states


class Filter(Struct, frozen=True):
    since: datetime | None = None
    until: datetime | None = None
    project_id: UUID | None = None
    source: Source | None = None
    to_status: Status | None = None


class StatusChange(Wire):
    recorded_at: datetime
    property_object_id: UUID
    project_id: UUID
    building: str | None
    section: str | None
    number: str | None
    from_status: str
    to_status: str
    source: str
    event_type: str
    created_at: datetime | None
    message_id: UUID | None
    deal_id: UUID | None
    author: str | None
    login: str | None
    reason: str
    sequence: int | None


class LoggedChange(Wire):
    """The labels and the price are those just after it. The timer is the present one."""

    recorded_at: datetime
    kind: ChangeKind
    property_object_id: UUID
    project_id: UUID
    from_status: str | None
    to_status: str | None
    building: str | None = None
    section: str | None = None
    number: str | None = None
    held_until: datetime | None = None
    price: float | None = None


class Day(Wire):
    """How many times an object came into each status."""

    day: date
    reserved: int
    booked: int
    sold: int
    free: int
    hidden: int
    undated_sales: int
    """Sales that a list told of that day without their date. They are in no other count."""
    net_sales: int
    """Sales, less the sales that were undone."""
    net_sales_by_project: dict[UUID, int]


_SOURCE = f"coalesce(source, '{Source.CRM}')"
_IS_UNDATED = f"(to_status = 'Sold' and event_type = '{Action.IMPORT}' and event_at is null)"
_IS_IMPORTED_SALE = "from_status is null and to_status = 'Sold' and event_at is not null"
# An event that was read late counts for the day on which it happened in the CRM.
_HAPPENED_AT = "least(event_at, recorded_at)"


def _matching(time: str, change: str = "from_status <> to_status") -> str:
    """Nothing is recorded before it happens, so `recorded_at` bounds the search by either time."""
    return f"""
        from history join objects on objects.id = entity_id
        where consumer = '{CHESSBOARD.name}' and {change}
          and recorded_at >= coalesce($1::timestamptz, '-infinity')
          and ($1 is null or {time} >= $1) and {time} < coalesce($2::timestamptz, 'infinity')
          and ($3::uuid is null or project_id = $3)
          and ($4::text is null or {_SOURCE} = $4)
          and ($5::text is null or to_status = $5)
    """


async def newest(connection: Connection, wanted: Filter, limit: int | None) -> list[StatusChange]:
    """Oldest first; `limit` keeps the newest."""
    rows = await connection.fetch(
        f"""
        select recorded_at, entity_id, project_id, building, section, number,
               from_status, to_status, {_SOURCE},
               event_type, event_at, message_id, deal_id, author, login, reason,
               history.sequence
        {_matching("recorded_at")}
        order by recorded_at desc, history.id desc limit $6
        """,
        *msgspec.structs.astuple(wanted),
        limit,
    )
    return [StatusChange(*row) for row in reversed(rows)]


async def logged(
    connection: Connection, wanted: Filter, kinds: Collection[ChangeKind], limit: int | None
) -> tuple[list[LoggedChange], int]:
    """Oldest first, and how many match; `limit` keeps the newest."""
    audience, count = feed.Audience(project_id=wanted.project_id), 0
    kept = deque[change_log.Item](maxlen=limit)
    cursor, until = await change_log.before(connection, wanted.since), wanted.until
    while items := (await change_log.read(connection, cursor, 10_000)).items:
        cursor = items[-1].cursor
        for item in items:
            is_wanted = item.change.kind in kinds and audience.hears(item.change)
            if is_wanted and not (until and item.at >= until):
                kept.append(item)
                count += 1
        if until and items[-1].at >= until:
            break
    flats, found = await feed.flats_of(connection, (item.change.object_id for item in kept)), []
    later = await past_states.details_changes(connection, list(flats), kept[0].at) if kept else {}
    for _, at, change, _ in kept:
        statuses = change.from_status if change.to_status else None, change.to_status
        found.append(
            row := LoggedChange(at, change.kind, change.object_id, change.project_id, *statuses)
        )
        if flat := flats.get(change.object_id):
            flat = past_states.with_details_at(flat, later.get(change.object_id, ()), at)
            row.building, row.section, row.number = flat.building, flat.section, flat.number
            row.price = flat.price
            row.held_until = flat.reserved_until or flat.booked_until
    return found, count


async def count(connection: Connection, wanted: Filter) -> int:
    query = f"select count(*) {_matching('recorded_at')}"
    return int(await connection.fetchval(query, *msgspec.structs.astuple(wanted)))


async def by_day(connection: Connection, wanted: Filter, timezone: str) -> list[Day]:
    rows = await connection.fetch(
        f"""
        select ({_HAPPENED_AT} at time zone $6)::date, project_id,
               case when {_IS_UNDATED} then 'undated_sales' else lower(to_status) end,
               count(*), count(*) filter (where from_status = 'Sold')
        {_matching(_HAPPENED_AT, f"(from_status <> to_status or {_IS_IMPORTED_SALE})")}
        group by 1, 2, 3 order by 1, 2
        """,
        *msgspec.structs.astuple(wanted),
        timezone,
    )
    days: dict[date, Day] = {}
    for day_, project_id, field, entered, unsold in rows:
        day = days.setdefault(day_, Day(day_, 0, 0, 0, 0, 0, 0, 0, {}))
        setattr(day, field, getattr(day, field) + entered)
        if net := entered * (field == "sold") - unsold:
            day.net_sales += net
            day.net_sales_by_project[project_id] = day.net_sales_by_project.get(project_id, 0) + net
    return list(days.values())
