"""Reading objects."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from domain.state import Status
from ops.api.calls import CURSOR, Call, Page, PageSize, Query, not_found
from ops.objects.cells import MAX_LABEL_CHARS
from persistence import api_views, object_views
from persistence.object_views import HistoryEntry, ObjectView

_NUMBER = Meta(max_length=MAX_LABEL_CHARS, pattern=r"^[^\x00]*$", description="Exactly as stored.")


class ObjectsQuery(Query):
    project: UUID | None = None
    status: Status | None = None
    deal: Annotated[UUID, Meta(description="The deal that holds the object now.")] | None = None
    number: Annotated[str, _NUMBER] | None = None
    cursor: Annotated[UUID, CURSOR] = UUID(int=0)
    limit: PageSize = 100


class HistoryQuery(Query):
    cursor: Annotated[int, Meta(ge=0, le=2**53), CURSOR] = 0
    limit: PageSize = 100


async def list_objects(call: Call, query: ObjectsQuery) -> Page[ObjectView]:
    """List objects in the order of their ids, so that no change makes a later page skip one."""
    async with call.readers.connection() as connection:
        found = await object_views.matching(
            connection,
            project_id=query.project,
            status=query.status,
            tenant_id=call.tenant_id,
            deal_id=query.deal,
            number=query.number,
            after=query.cursor,
            limit=query.limit + 1,
        )
    items = found[: query.limit]
    return Page(items, str(items[-1].property_object_id) if len(found) > query.limit else None)


async def get_object(call: Call) -> ObjectView:
    """One object, even an archived one."""
    object_id = call.id
    async with call.readers.connection() as connection:
        flat = await object_views.one(connection, object_id)
    if flat is None or call.tenant_id not in (None, flat.tenant_id):
        raise not_found("object", object_id)
    return flat


async def object_history(call: Call, query: HistoryQuery) -> Page[HistoryEntry]:
    """An object's steps, oldest first. A tenant sees only the changes since it has owned it."""
    flat = await get_object(call)
    async with call.readers.connection() as connection:
        found = await api_views.history(
            connection,
            flat.property_object_id,
            for_tenant=call.tenant_id is not None,
            after=query.cursor,
            limit=query.limit + 1,
        )
    ids = list(found)[: query.limit]
    return Page([found[id] for id in ids], str(ids[-1]) if len(found) > query.limit else None)
