"""Reading objects."""

from datetime import UTC, datetime
from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.params import FromQuery, QueryParameter

from domain.objects.kind import Kind
from domain.state import Status
from ops.api.answers import Page
from ops.api.calls import Call
from ops.api.problems import Refusal, not_found, require_offset
from ops.api.routes import CURSOR, Id, PageSize, route
from ops.lists.cells import MAX_LABEL_CHARS
from persistence.views import api_views, object_listing, object_views
from persistence.views.object_listing import Wanted
from persistence.views.object_views import HistoryEntry, ObjectView

_GUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_IDS = QueryParameter(
    pattern=f"^{_GUID}(,{_GUID}){{0,99}}$", description="Up to 100, with commas between them."
)
_NUMBER = QueryParameter(
    max_length=MAX_LABEL_CHARS, pattern=r"^[^\x00]*$", description="Exactly as stored."
)
_DEAL = QueryParameter(description="The deal that holds the object now.")
_HELD_UNTIL_BEFORE = QueryParameter(
    name="heldUntilBefore", description="Only reservations and bookings that end before this time."
)


@route("GET", "/objects")
async def list_objects(
    request: Call,
    project: FromQuery[UUID | None] = None,
    status: FromQuery[Status | None] = None,
    kind: FromQuery[Kind | None] = None,
    deal: Annotated[UUID | None, _DEAL] = None,
    number: Annotated[str | None, _NUMBER] = None,
    held_until_before: Annotated[datetime | None, _HELD_UNTIL_BEFORE] = None,
    ids: Annotated[str | None, _IDS] = None,
    cursor: Annotated[UUID | None, CURSOR] = None,
    limit: PageSize = 100,
) -> Response[Page[ObjectView]]:
    """List objects in the order of their ids, so that no change makes a later page skip one."""
    only = {UUID(each) for each in ids.strip().split(",")} if ids else None
    before = _in_utc(held_until_before)
    async with request.shared.readers.connection() as connection:
        if deal:
            held = await object_listing.held_by(connection, deal, request.tenant_id)
            only = held if only is None else held & only
        wanted = Wanted(request.tenant_id, project, status, kind, number, before, only)
        found = await object_listing.matching(connection, wanted, limit + 1, cursor or UUID(int=0))
    last = str(found[limit - 1].property_object_id) if len(found) > limit else None
    return request.answer(Page(found[:limit], last))


@route("GET", "/objects/{id:str}")
async def get_object(request: Call, id: Id) -> Response[ObjectView]:
    """One object, even an archived one."""
    return request.answer(await reachable(request, id))


@route("GET", "/objects/{id:str}/history")
async def object_history(
    request: Call,
    id: Id,
    cursor: Annotated[int, QueryParameter(ge=0, le=2**53, description=CURSOR.description)] = 0,
    limit: PageSize = 100,
) -> Response[Page[HistoryEntry]]:
    """An object's steps, oldest first. A tenant sees only the changes since it has owned it."""
    await reachable(request, id)
    async with request.shared.readers.connection() as connection:
        found = await api_views.history(
            connection, id, request.tenant_id, after=cursor, limit=limit + 1
        )
    ids = list(found)[:limit]
    last = str(ids[-1]) if len(found) > limit else None
    return request.answer(Page([found[each] for each in ids], last))


async def reachable(call: Call, object_id: UUID) -> ObjectView:
    async with call.shared.readers.connection() as connection:
        flat = await object_views.one(connection, object_id)
    if flat is None or call.tenant_id not in (None, flat.tenant_id):
        raise not_found("object", object_id)
    return object_views.as_seen_by(call.tenant_id, flat)


def _in_utc(time: datetime | None) -> datetime | None:
    require_offset("heldUntilBefore", time)
    try:
        return time and time.astimezone(UTC)
    except OverflowError:
        raise Refusal(400, "The query is wrong: heldUntilBefore is out of range.") from None
