"""What needs a person, as `status` lists it, and a person's word that it is dealt with."""

from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.params import JSONBody
from msgspec import Meta

from domain.access import Scope
from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.api.calls import Call
from ops.api.dead_letters import page_of_letters
from ops.api.edits import Justified, Person, editor_of
from ops.api.former_deals import FormerDeals
from ops.api.objects import reachable
from ops.api.problems import Refusal
from ops.api.routes import Id, route
from ops.health import attention, flat_items
from ops.health.concerns import acknowledge
from ops.health.item import Item
from persistence.events import concerns
from persistence.views import tenant_views
from persistence.views.letter_views import Filter
from persistence.views.object_views import ObjectView

_OBJECTS_NAMED = 50
_LETTERS_PER_PAGE = 100
_OWN_LETTERS = Item(
    "dead-letters",
    "Events about your objects were refused. GET /letters lists them.",
    "chessboard dlq list",
    "Dead letters are piling up",
)


class Attention(Wire):
    """`Items` is empty when nothing needs a person."""

    items: list[Item]


class Acknowledging(Justified):
    kind: Annotated[str, Meta(description="The `Kind` of its item in `/attention`.")]


@route("GET", "/attention", [Scope.OPERATOR])
async def list_attention(request: Call) -> Response[Attention]:
    """What `chessboard status` lists, as far as Postgres knows it.

    A tenant's token gets only the concerns and the dead letters of its own objects.
    """
    if request.tenant_id:
        items = await _concerns(request, request.tenant_id) + await _letters(request)
    else:
        async with request.shared.readers.connection() as connection:
            items = await attention.items(connection)
    return request.answer(Attention(items))


@route("POST", "/objects/{id:str}/acknowledge", [Scope.OPERATOR])
async def acknowledge_concerns(
    request: Call, id: Id, data: JSONBody[Acknowledging], person: Person = None
) -> Response[ObjectView]:
    """Close an object's concerns of one kind, and leave the object as it is."""
    editor = editor_of(request, person)
    await reachable(request, id)
    async with request.shared.writers.database() as database:
        async with database.connection() as connection:
            found = await concerns.of_object(connection, id)
        ids = [each.id for each in found if each.kind == data.kind]
        if not ids:
            raise Refusal(409, "The object has no open concern of that kind.")
        try:
            await acknowledge(database, ids, editor, data.reason)
        except UserError:
            raise Refusal(409, "Someone has just closed that concern.") from None
    return request.answer(await reachable(request, id))


async def _concerns(call: Call, tenant_id: UUID) -> list[Item]:
    async with call.shared.readers.connection() as connection:
        ids = await tenant_views.objects_with_concerns(connection, tenant_id, _OBJECTS_NAMED)
        items = [item for each in ids for item in await flat_items.about(connection, each)]
    former = await FormerDeals.of(call, ids)
    for item in items:
        item.text = former.struck_from(item.text)
    return items


async def _letters(call: Call) -> list[Item]:
    cursor: str | None = "0"
    while cursor:
        page = await page_of_letters(call, Filter(), after=int(cursor), limit=_LETTERS_PER_PAGE)
        if page.items:
            return [_OWN_LETTERS]
        cursor = page.next
    return []
