"""Projects, and their chessboards."""

import asyncio
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Generic, TypeVar
from uuid import UUID

from domain.envelope import Wire
from domain.state import Status
from ops.api.calls import CURSOR, Call, Encoded, Page, PageSize, Query, not_found
from persistence import api_views, board_views
from persistence.object_views import ObjectView, ProjectView, StatusName

T = TypeVar("T")

_LOAD_TIMEOUT_S = 5


class PublicObject(Wire):
    """`Rooms` is 0 for a studio, `Area` is in square metres, and `Price` is the list price."""

    property_object_id: UUID
    number: str | None
    status: StatusName
    rooms: int | None
    area: float | None
    price: float | None


class Floor(Wire, Generic[T]):
    floor: int | None
    objects: list[T]


class Section(Wire, Generic[T]):
    """The top floor comes first."""

    building: str | None
    section: str | None
    floors: list[Floor[T]]


class Board(Wire, Generic[T]):
    project_id: UUID
    name: str | None
    property_objects_free_count: int
    sections: list[Section[T]]


class ProjectsQuery(Query):
    cursor: Annotated[UUID, CURSOR] = UUID(int=0)
    limit: PageSize = 100


async def list_projects(call: Call, query: ProjectsQuery) -> Page[ProjectView]:
    """List projects. A tenant's token counts that tenant's objects only."""
    async with call.readers.connection() as connection:
        found = await api_views.projects(connection, call.tenant_id, query.cursor, query.limit + 1)
    items = found[: query.limit]
    return Page(items, str(items[-1].project_id) if len(found) > query.limit else None)


async def public_chessboard(call: Call) -> Encoded[Board[PublicObject]]:
    """A project's board for the storefront: no hidden flats, deals, tenants or timers."""
    return await call.boards.get((call.id, "public"), lambda: _board(call, _for_the_public))


async def chessboard(call: Call) -> Encoded[Board[ObjectView]]:
    """A project's board with everything."""
    return await call.boards.get((call.id, call.tenant_id), lambda: _board(call, lambda flat: flat))


def _for_the_public(flat: ObjectView) -> PublicObject | None:
    if flat.status == Status.HIDDEN:
        return None
    return PublicObject(
        flat.property_object_id, flat.number, flat.status, flat.rooms, flat.area, flat.price
    )


async def _board(call: Call, show: Callable[[ObjectView], T | None]) -> Encoded[Board[T]]:
    async with asyncio.timeout(_LOAD_TIMEOUT_S), call.readers.connection() as connection:
        project = await board_views.project(connection, call.id)
        flats = await api_views.on_board(connection, call.id, call.tenant_id)
    if project is None or (call.tenant_id and not flats):
        raise not_found("project", call.id)
    sections = []
    for (building, name), in_section in groupby(flats, attrgetter("building", "section")):
        floors = [
            Floor(floor, shown)
            for floor, on_floor in groupby(in_section, attrgetter("floor"))
            if (shown := [each for each in map(show, on_floor) if each])
        ]
        if floors:
            sections.append(Section(building, name, floors))
    free = sum(flat.status == Status.FREE for flat in flats)
    return Encoded(Board(project.id, project.name, free, sections))
