"""Changing one object, through the code that the commands use."""

from typing import Annotated
from uuid import UUID

from litestar import Response
from litestar.params import HeaderParameter, JSONBody
from msgspec import Meta

from domain.access import Scope
from domain.errors import RefusedError
from domain.objects.statements import Hide, Statement, Unhide
from domain.text import MAX_REASON_CHARS
from domain.wire.envelope import Wire
from ops.api.answers import Encoded
from ops.api.calls import Call
from ops.api.objects import reachable
from ops.api.problems import Refusal, not_found
from ops.api.routes import Id, route
from ops.editor import Editor
from ops.objects.edits import OutdatedError, UnknownObjectError, edit_one
from persistence.views.object_views import ObjectView

Person = Annotated[str | None, HeaderParameter(name="X-On-Behalf-Of")]
IfMatch = Annotated[str | None, HeaderParameter(name="If-Match")]


class Why(Wire, forbid_unknown_fields=True):
    """The object's history keeps the reason."""

    reason: Annotated[str, Meta(max_length=MAX_REASON_CHARS, pattern=r"^[^\x00]*$")] = ""


@route("POST", "/objects/{id:str}/hide", [Scope.DEVELOPER])
async def hide(
    request: Call,
    id: Id,
    data: JSONBody[Why | None] = None,
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """Take a Free object off sale."""
    return await _edit(request, id, Hide(reason=_reason(data)), person, if_match)


@route("POST", "/objects/{id:str}/unhide", [Scope.DEVELOPER])
async def unhide(
    request: Call,
    id: Id,
    data: JSONBody[Why | None] = None,
    person: Person = None,
    if_match: IfMatch = None,
) -> Response[ObjectView]:
    """Put a Hidden object back on sale."""
    return await _edit(request, id, Unhide(reason=_reason(data)), person, if_match)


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
        raise Refusal(409, f"Refused: {error}.") from None
    return call.answer(await reachable(call, id))


def editor_of(call: Call, person: str | None) -> Editor:
    assert call.auth is not None
    try:
        return Editor.for_token(call.auth.name, person and person.encode("latin-1").decode())
    except UnicodeError:
        raise Refusal(400, "X-On-Behalf-Of is not UTF-8.") from None
    except RefusedError as error:
        raise Refusal(400, f"Refused: {error}.") from None


def _reason(why: Why | None) -> str:
    return why.reason.strip() if why else ""


def _outdated() -> Refusal:
    return Refusal(412, "The object has changed. Read it again.")
