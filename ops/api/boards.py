"""Projects, and their chessboards."""

from typing import Annotated, Literal
from uuid import UUID

from litestar import Response
from litestar.params import QueryParameter

from ops.api.answers import Page
from ops.api.calls import Call
from ops.api.kept_boards import Board, InvestorObject, PublicObject
from ops.api.routes import CURSOR, PUBLIC_TIMEOUT_S, Id, PageSize, route
from persistence.views import api_views
from persistence.views.object_views import ObjectView, ProjectView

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


@route("GET", "/public/projects/{id:str}/chessboard", scopes=(), timeout_s=PUBLIC_TIMEOUT_S)
async def public_chessboard(request: Call, id: Id) -> Response[Board[PublicObject]]:
    """A project's board for the storefront: no hidden flats, deals, tenants or timers."""
    shared = request.shared
    await shared.tail.catch_up()
    await shared.turnstile.pass_through()  # All who shared that read are ready at once.
    return request.answer(await shared.boards.get(id, None, PublicObject, shared.public))


@route("GET", "/projects/{id:str}/chessboard")
async def chessboard(
    request: Call, id: Id, view: Annotated[Literal["investor"] | None, _VIEW] = None
) -> Response[Board[ObjectView] | Board[InvestorObject]]:
    """A project's board with everything, or as an investor sees it."""
    shared, shape = request.shared, InvestorObject if view else ObjectView
    await shared.tail.catch_up()
    return request.answer(await shared.boards.get(id, request.tenant_id, shape, shared.readers))
