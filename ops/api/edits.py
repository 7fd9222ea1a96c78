"""Changing one object, through the code that the commands use."""

from decimal import Decimal
from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.params import HeaderParameter, JSONBody
from msgspec import Meta

from domain.access import Scope
from domain.errors import RefusedError
from domain.objects.statements import EndHold, Hide, Relist, Reprice, Statement, Unhide
from domain.text import MAX_REASON_CHARS
from domain.wire.envelope import Wire
from ops.api.answers import Encoded
from ops.api.calls import Call
from ops.api.former_deals import FormerDeals
from ops.api.objects import reachable
from ops.api.problems import Refusal, not_found
from ops.api.routes import Id, route
from ops.editor import Editor
from ops.lists.amounts import MAX_PRICE
from ops.objects.edits import OutdatedError, UnknownObjectError, edit_one
from persistence.views.object_views import ObjectView

STORABLE = r"^[^\x00]*$"

Person = Annotated[str | None, HeaderParameter(name="X-On-Behalf-Of")]
IfMatch = Annotated[str | None, HeaderParameter(name="If-Match")]


class Why(Wire, forbid_unknown_fields=True):
    """The object's history keeps the reason."""

    reason: Annotated[str, Meta(max_length=MAX_REASON_CHARS, pattern=STORABLE)] = ""


class WhyHidden(Why):
    when_free: Annotated[bool, Meta(description="Hide a held object as its hold ends.")] = False


class Unhiding(Why):
    overrule_inventory: Annotated[bool, Meta(description="Lift the inventory's reasons too.")] = (
        False
    )


class Repricing(Why, kw_only=True):
    """`Price` is the list price in roubles, which is rounded to kopecks. Null removes it."""

    price: Annotated[float, Meta(ge=0.01, lt=MAX_PRICE)] | None


class Justified(Wire, forbid_unknown_fields=True):
    """The object's history keeps the reason."""

    reason: Annotated[str, Meta(min_length=1, max_length=MAX_REASON_CHARS, pattern=STORABLE)]

    def __post_init__(self) -> None:
        if self.reason.isspace():
            raise ValueError("Reason is blank")


class Releasing(Justified):
    deal_id: Annotated[UUID, Meta(description="The deal that holds it. Any other is refused.")]


@route("POST", "/objects/{id:str}/hide", [Scope.DEVELOPER])
async def hide(
    request: Call,
    id: Id,
    data: JSONBody[WhyHidden | None] = None,
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """Take an object off sale."""
    data = data or WhyHidden()
    hiding = Hide(reason=data.reason.strip(), when_free=data.when_free)
    return await _edit(request, id, hiding, person, if_match)


@route("POST", "/objects/{id:str}/unhide", [Scope.DEVELOPER])
async def unhide(
    request: Call,
    id: Id,
    data: JSONBody[Unhiding | None] = None,
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """Lift people's hides. The object goes on sale unless another reason in `OffSale` stands."""
    data = data or Unhiding()
    unhiding = Unhide(reason=data.reason.strip(), overrules_inventory=data.overrule_inventory)
    return await _edit(request, id, unhiding, person, if_match)


@route("PATCH", "/objects/{id:str}", [Scope.DEVELOPER, Scope.INVENTORY])
async def reprice(
    request: Call,
    id: Id,
    data: JSONBody[Repricing],
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """Set a stored object's list price. It stands until the inventory's price changes."""
    price = None if data.price is None else Decimal(f"{data.price:.2f}")
    repricing = Reprice(reason=data.reason.strip(), price=price)
    return await _edit(request, id, repricing, person, if_match)


@route("POST", "/objects/{id:str}/release", [Scope.OPERATOR])
async def release(
    request: Call,
    id: Id,
    data: JSONBody[Releasing],
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """End a hold that the CRM has ended without telling us."""
    ending = EndHold(reason=data.reason.strip(), deal_id=data.deal_id)
    return await _edit(request, id, ending, person, if_match)


@route("POST", "/objects/{id:str}/relist", [Scope.OPERATOR])
async def relist(
    request: Call,
    id: Id,
    data: JSONBody[Justified],
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """End a Sold object's sale. The object then takes whatever the CRM has sent since that sale."""
    return await _edit(request, id, Relist(reason=data.reason.strip()), person, if_match)


async def _edit(
    call: Call, id: UUID, statement: Statement, person: str | None, if_match: str | None
) -> Response[ObjectView]:
    editor, flat, version = editor_of(call, person), await reachable(call, id), None
    if if_match not in (None, "*"):
        if not call.names("If-Match", Encoded(flat)):
            raise _outdated()
        version = flat.version
    try:
        async with call.shared.writers.database() as database:
            await edit_one(
                database, id, statement, editor, tenant_id=call.tenant_id, version=version
            )
    except UnknownObjectError:
        raise not_found("object", id) from None
    except OutdatedError:
        raise _outdated() from None
    except RefusedError as error:
        former = await FormerDeals.of(call, [id])
        raise Refusal(409, f"Refused: {former.struck_from(str(error))}.") from None
    return call.answer(await reachable(call, id))


def editor_of(call: Call, person: str | None) -> Editor:
    assert call.auth is not None
    try:
        return Editor.for_token(call.auth.name, person and person.encode("latin-1").decode())
    except UnicodeError:
        raise Refusal(400, "X-On-Behalf-Of is not UTF-8.") from None
    except RefusedError as error:
        raise Refusal(400, f"Refused: {error}.") from None


def _outdated() -> Refusal:
    return Refusal(412, "The object has changed. Read it again.")
