"""Projects as chessboards, and the sizes of the console's paged lists. None is archived."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
from persistence.database import Connection, columns
from persistence.events.letters import OPEN_BY_ENTITY
from persistence.views.object_views import KIND

_OF_PROJECT = """
    objects
    where project_id = $1 and archived_at is null
"""
_PLACE = "coalesce(building, ''), coalesce(section, '')"
_SORT = f"{_PLACE}, {KIND}, status, coalesce(rooms::text, '')"


class Project(NamedTuple):
    id: UUID
    name: str | None


class Section(NamedTuple):
    building: str
    name: str
    """Empty for the objects that have none, as is `building`."""


class Sort(NamedTuple):
    """All that a board's filters tell objects apart by. What an object lacks is empty."""

    building: str
    section: str
    kind: str
    status: str
    rooms: str


class Tile(NamedTuple):
    id: UUID
    building: str
    section: str
    kind: str
    floor: int | None
    number: str | None
    status: str
    held_until: datetime | None
    rooms: int | None
    area: float | None
    price: float | None


class Activity(NamedTuple):
    """How many rows an object's page could list."""

    steps: int
    waiting: int
    open_letters: int


async def project(connection: Connection, project_id: UUID) -> Project | None:
    row = await connection.fetchrow("select id, name from projects where id = $1", project_id)
    return Project(*row) if row else None


async def projects(connection: Connection, *, limit: int, offset: int) -> tuple[list[Project], int]:
    """Some of the projects by name, and how many there are."""
    rows = await connection.fetch(
        """
        select id, name, count(*) over () from projects
        order by name collate label, id limit $1 offset $2
        """,
        limit,
        offset,
    )
    return [Project(row[0], row[1]) for row in rows], rows[0][2] if rows else 0


async def sections(connection: Connection, project_id: UUID) -> list[Section]:
    """In natural order, but those with no floor above ground, such as a car park, come last."""
    rows = await connection.fetch(
        f"""
        select building, name from (
            select {_PLACE}, coalesce(max(floor), 0) < 1 from {_OF_PROJECT} group by 1, 2
        ) as sections (building, name, is_low)
        order by is_low, building = '', building collate label, building,
                 name = '', name collate label, name
        """,
        project_id,
    )
    return [Section(*row) for row in rows]


async def tiles(
    connection: Connection,
    project_id: UUID,
    of_sections: list[Section],
    of_sorts: list[Sort],
    *,
    limit: int,
    offset: int,
) -> list[Tile]:
    """Section by section and kind by kind, top floor first, then by number."""
    if not of_sorts:
        return []
    rows = await connection.fetch(
        f"""
        select id, building, section, kind, floor, number, status, held_until, rooms, area, price
        from (
            select {_PLACE}, {KIND}, id, floor, number, status,
                   coalesce(reserved_until, booked_until) as held_until,
                   rooms, area::float8, price::float8
            from {_OF_PROJECT} and ({_SORT}) in (
                select * from unnest($4::text[], $5::text[], $6::text[], $7::text[], $8::text[])
            )
        ) as every (building, section, kind)
        join unnest($2::text[], $3::text[]) with ordinality as wanted (building, section, place)
            using (building, section)
        order by place, kind, floor desc nulls last, number collate label, id
        limit $9 offset $10
        """,
        *(project_id, *columns(of_sections), *columns(of_sorts), limit, offset),
    )
    return [Tile(*row) for row in rows]


async def status_counts(connection: Connection, ids: list[UUID]) -> dict[UUID, Counter[str]]:
    rows = await connection.fetch(
        """
        select project_id, status, count(*) from objects
        where project_id = any($1) and archived_at is null group by 1, 2
        """,
        ids,
    )
    counts: dict[UUID, Counter[str]] = {project_id: Counter() for project_id in ids}
    for project_id, status, count in rows:
        counts[project_id][status] = count
    return counts


async def sorts(connection: Connection, project_id: UUID) -> Counter[Sort]:
    rows = await connection.fetch(
        f"select count(*), {_SORT} from {_OF_PROJECT} group by {_SORT}", project_id
    )
    return Counter({Sort(*row[1:]): row[0] for row in rows})


async def activity(connection: Connection, object_id: UUID) -> Activity:
    (row,) = await connection.fetch(
        f"""
        select (select count(*) from history where entity_id = $2 and consumer = $1),
               (select count(*) from waiting_events where entity_id = $2 and consumer = $1),
               (select count(*) from dead_letters where entity_id = $2 and {OPEN_BY_ENTITY})
        """,
        CHESSBOARD.name,
        object_id,
    )
    return Activity(*row)
