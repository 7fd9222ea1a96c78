"""Projects, and their chessboards."""

import asyncio
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from litestar import Response
from litestar.params import QueryParameter

from domain.envelope import Wire
from domain.state import Status
from ops.api.calls import Call, Encoded, Page
from ops.api.problems import not_found
from ops.api.routes import CURSOR, Id, PageSize, route
from persistence import api_views, board_views
from persistence.object_views import KindName, ObjectView, ProjectView, StatusName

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
    kind: KindName


class InvestorObject(PublicObject):
    reserved_until: datetime | None
    booked_until: datetime | None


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
    free_by_kind: dict[str, int]
    sections: list[Section[T]]


_PUBLIC_FIELDS: Callable[[ObjectView], Any] = attrgetter(*PublicObject.__struct_fields__)
_INVESTOR_FIELDS: Callable[[ObjectView], Any] = attrgetter(*InvestorObject.__struct_fields__)
_VIEW = QueryParameter(description="`investor` is the public board with the timers of holds.")


@route("GET", "/projects")
async def list_projects(
    request: Call, cursor: Annotated[UUID | None, CURSOR] = None, limit: PageSize = 100
) -> Response[Page[ProjectView]]:
    """List projects. A tenant's token counts that tenant's objects only."""
    async with request.shared.readers.connection() as connection:
        after = cursor or UUID(int=0)
        found = await api_views.projects(connection, request.tenant_id, after, limit + 1)
    last = str(found[limit - 1].project_id) if len(found) > limit else None
    return request.answer(Page(found[:limit], last))


@route("GET", "/public/projects/{id:str}/chessboard", scopes=())
async def public_chessboard(request: Call, id: Id) -> Response[Board[PublicObject]]:
    """A project's board for the storefront: no hidden flats, deals, tenants or timers."""
    board = await request.shared.boards.get(
        (id, "public"), lambda: _board(request, id, _for_the_public)
    )
    return request.answer(board)


@route("GET", "/projects/{id:str}/chessboard")
async def chessboard(
    request: Call, id: Id, view: Annotated[Literal["investor"] | None, _VIEW] = None
) -> Response[Board[ObjectView] | Board[InvestorObject]]:
    """A project's board with everything, or as an investor sees it."""
    show: Callable[[ObjectView], Any] = _for_an_investor if view else lambda flat: flat
    board: Encoded[Any] = await request.shared.boards.get(
        (id, request.tenant_id, view), lambda: _board(request, id, show)
    )
    return request.answer(board)


def _for_an_investor(flat: ObjectView) -> InvestorObject | None:
    if flat.status == Status.HIDDEN:
        return None
    return InvestorObject(*_INVESTOR_FIELDS(flat))


def _for_the_public(flat: ObjectView) -> PublicObject | None:
    return None if flat.status == Status.HIDDEN else PublicObject(*_PUBLIC_FIELDS(flat))


async def _board(call: Call, id: UUID, show: Callable[[ObjectView], T | None]) -> Encoded[Board[T]]:
    pool = call.shared.readers if call.auth else call.shared.public
    async with asyncio.timeout(_LOAD_TIMEOUT_S), pool.connection() as connection:
        project = await board_views.project(connection, id)
        flats = await api_views.on_board(connection, id, call.tenant_id)
    if project is None or (call.tenant_id and not flats):
        raise not_found("project", id)
    sections = []
    for (building, name), in_section in groupby(flats, attrgetter("building", "section")):
        floors = [
            Floor(floor, shown)
            for floor, on_floor in groupby(in_section, attrgetter("floor"))
            if (shown := [each for each in map(show, on_floor) if each])
        ]
        if floors:
            sections.append(Section(building, name, floors))
    free = Counter(flat.kind for flat in flats if flat.status == Status.FREE)
    return Encoded(
        Board(project.id, project.name, free.total(), dict(sorted(free.items())), sections)
    )
