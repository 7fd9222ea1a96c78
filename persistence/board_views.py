"""What the console draws: projects as chessboards, and the sizes of its paged lists."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.crm_events import CHESSBOARD
from persistence.database import Connection


class Section(NamedTuple):
    name: str
    """Empty for the objects that have no section."""
    objects: int


class Tile(NamedTuple):
    id: UUID
    section: str
    floor: int | None
    number: str | None
    status: str
    held_until: datetime | None


class Activity(NamedTuple):
    """How many rows an object's page could list."""

    steps: int
    waiting: int
    open_letters: int


def _naturally(column: str) -> str:
    """A sort key that pads every run of digits to one width, so that 2 comes before 10."""
    padded = rf"regexp_replace(lower({column}), '[0-9]+', '000000000000\&', 'g')"
    return rf"""regexp_replace({padded}, '0*([0-9]{{12}})', '\1', 'g') collate "C" """


async def sections(
    connection: Connection, project_id: UUID, *, limit: int, offset: int
) -> tuple[list[Section], int]:
    """Some of the project's sections in natural order, and how many it has."""
    rows = await connection.fetch(
        f"""
        select name, objects, count(*) over () from (
            select coalesce(section, '') as name, count(*) as objects
            from objects where project_id = $1 group by 1
        ) as sections
        order by name = '', {_naturally("name")}, name limit $2 offset $3
        """,
        project_id,
        limit,
        offset,
    )
    return [Section(row[0], row[1]) for row in rows], rows[0][2] if rows else 0


async def tiles(
    connection: Connection, project_id: UUID, names: list[str], *, limit: int, offset: int
) -> list[Tile]:
    """Some of the named sections' objects: top floor first, then by number."""
    # The natural key is too slow for every row of a huge project. Length and text cut the page,
    # which differs only in where a floor is split between two pages.
    rows = await connection.fetch(
        f"""
        select * from (
            select id, coalesce(section, ''), floor, number, status,
                   coalesce(reserved_until, booked_until)
            from objects where project_id = $1 and coalesce(section, '') = any($2)
            order by floor desc nulls last, array_position($2, coalesce(section, '')),
                     length(number), number collate "C", id
            limit $3 offset $4
        ) as page
        order by floor desc nulls last, {_naturally("number")}, id
        """,
        project_id,
        names,
        limit,
        offset,
    )
    return [Tile(*row) for row in rows]


async def project_ids(connection: Connection, *, limit: int, offset: int) -> tuple[list[UUID], int]:
    """Some of the projects, and how many there are."""
    rows = await connection.fetch(
        "select id, (select count(*) from projects) from projects order by id limit $1 offset $2",
        limit,
        offset,
    )
    return [row[0] for row in rows], rows[0][1] if rows else 0


async def status_counts(connection: Connection, projects: list[UUID]) -> dict[UUID, Counter[str]]:
    rows = await connection.fetch(
        "select project_id, status, count(*) from objects where project_id = any($1) group by 1, 2",
        projects,
    )
    counts: dict[UUID, Counter[str]] = {project: Counter() for project in projects}
    for project, status, count in rows:
        counts[project][status] = count
    return counts


async def activity(connection: Connection, object_id: UUID) -> Activity:
    (row,) = await connection.fetch(
        """
        select (select count(*) from history where entity_id = $1 and consumer = $2),
               (select count(*) from waiting_events where entity_id = $1 and consumer = $2),
               (select count(*) from dead_letters
                where entity_id = $1 and consumer = $2 and closed_at is null)
        """,
        object_id,
        CHESSBOARD.name,
    )
    return Activity(*row)
