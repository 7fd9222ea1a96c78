"""What needs a person, as `status` lists it."""

from uuid import UUID

from litestar import Response

from domain.access import Scope
from domain.wire.envelope import Wire
from ops.api.calls import Call
from ops.api.dead_letters import page_of_letters
from ops.api.former_deals import FormerDeals
from ops.api.routes import route
from ops.health import attention
from ops.health.attention import Item
from persistence.views import tenant_views
from persistence.views.letter_views import Filter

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


async def _concerns(call: Call, tenant_id: UUID) -> list[Item]:
    async with call.shared.readers.connection() as connection:
        ids = await tenant_views.objects_with_concerns(connection, tenant_id, _OBJECTS_NAMED)
        items = [item for each in ids for item in await attention.about(connection, each)]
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
