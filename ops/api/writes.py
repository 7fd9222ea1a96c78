"""Changing objects, through the code that the commands use."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from traceback import clear_frames
from typing import Annotated, Any
from uuid import UUID

import msgspec
from litestar import Response
from litestar.openapi.spec import OpenAPIMediaType, Operation, RequestBody
from litestar.params import HeaderParameter, JSONBody, QueryParameter
from msgspec import Meta

from domain.access import Scope
from domain.errors import RefusedError
from domain.objects.statements import Hide, Statement, Unhide
from domain.text import MAX_REASON_CHARS
from domain.wire.envelope import Instant, Wire
from infra.errors import UserError
from ops.api.answers import Encoded
from ops.api.calls import Call
from ops.api.objects import reachable
from ops.api.problems import Refusal, not_found
from ops.api.routes import Id, route
from ops.editor import Editor
from ops.files.lines import FaultyFileError
from ops.objects.cells import HIGHEST_FLOOR, LOWEST_FLOOR, MAX_AREA, MAX_LABEL_CHARS, MAX_PRICE
from ops.objects.edits import OutdatedError, UnknownObjectError, edit_one
from ops.objects.file_import import import_file
from ops.objects.import_file import ObjectFile, RefusedRow
from ops.objects.importing import ImportResult
from ops.objects.rows import Reading
from persistence.views import api_views, object_views
from persistence.views.object_views import KindName, ObjectView, StatusName

# Each costs far more memory than its two or three bytes. No body of real rows has as many.
_MAX_VALUES = 1_000_000
_AS_OF = QueryParameter(
    name="asOf",
    description="When the rows were true. With a `crm` token, they are then the CRM's snapshot.",
)
_PARTIAL = QueryParameter(description="Take the good rows, and list the others as `Refused`.")

Person = Annotated[str | None, HeaderParameter(name="X-On-Behalf-Of")]
IfMatch = Annotated[str | None, HeaderParameter(name="If-Match")]
_Label = Annotated[str, Meta(max_length=MAX_LABEL_CHARS)]


class Why(Wire, forbid_unknown_fields=True):
    """The object's history keeps the reason."""

    reason: Annotated[str, Meta(max_length=MAX_REASON_CHARS, pattern=r"^[^\x00]*$")] = ""


class Row(Wire):
    """A row of `chessboard objects import`. A missing or null value leaves the stored one."""

    property_object_id: UUID
    tenant_id: UUID
    project_id: UUID
    section: _Label | None = None
    floor: Annotated[int, Meta(ge=LOWEST_FLOOR, le=HIGHEST_FLOOR)] | None = None
    number: _Label | None = None
    status: StatusName | None = None
    hold_deal_id: UUID | None = None
    reserved_until: Instant | None = None
    booked_until: Instant | None = None
    sold_at: Instant | None = None
    project_name: _Label | None = None
    building: _Label | None = None
    rooms: Annotated[int, Meta(ge=0, le=99)] | None = None
    area: Annotated[float, Meta(gt=0, lt=MAX_AREA)] | None = None
    price: Annotated[float, Meta(gt=0, lt=MAX_PRICE)] | None = None
    kind: KindName | None = None


@dataclass
class _TakingRows(Operation):
    """The importer reads the body itself, so that it can name every fault."""

    def __post_init__(self) -> None:
        row = msgspec.json.schema_components([Row])[1]["Row"]
        rows: Any = {"type": "array", "minItems": 1, "items": row}
        self.request_body = RequestBody({"application/json": OpenAPIMediaType(rows)}, required=True)


class Imported(ImportResult, kw_only=True):
    warnings: list[str]
    ignored_columns: list[str]
    refused: list[RefusedRow]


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


@route(
    "PUT",
    "/objects",
    [Scope.INVENTORY, Scope.CRM],
    operation_class=_TakingRows,
    response_headers=[],
)
async def import_objects(
    request: Call,
    as_of: Annotated[datetime | None, _AS_OF] = None,
    partial: Annotated[bool, _PARTIAL] = False,
    person: Person = None,
) -> Imported:
    """Add or update objects by the rules of `chessboard objects import`: all of them, or none."""
    if as_of and not as_of.tzinfo:
        raise Refusal(400, "The query is wrong: asOf needs an offset, such as Z.")
    if request.headers.get("If-Match", "*") != "*" or "If-None-Match" in request.headers:
        raise Refusal(412, "An import has no tag to compare. Send it with no condition.")
    editor, body = _editor(request, person), await request.body()
    if body.count(b",") > _MAX_VALUES:
        raise Refusal(422, f"The body has over {_MAX_VALUES} values. Nothing was changed.")
    is_crm = request.auth is not None and request.auth.scope == Scope.CRM
    reading = Reading(as_of, is_partial=partial, from_inventory=not is_crm)
    try:
        async with request.shared.importing:
            file = await asyncio.to_thread(ObjectFile.from_json, body, reading)
            is_shared = await _keep_to_tenant(request, file)
            async with request.shared.writers.database() as database:
                result = await import_file(database, file, editor)
    except FaultyFileError as error:
        clear_frames(error.__traceback__)  # They hold every row until the next collection.
        if not error.is_conflict:
            raise Refusal(422, "Rows have faults. Nothing was changed.", error.faults) from None
        faults = [] if request.tenant_id else error.faults  # They name the stored owner.
        raise Refusal(
            409, "An import cannot change an object's tenant or project.", faults
        ) from None
    except (UserError, RefusedError) as error:
        raise Refusal(422, str(error)) from None
    # A warning of a repeated number may be about another tenant's flat.
    warnings = [] if is_shared else file.faults.warnings
    return Imported(
        **msgspec.structs.asdict(result),
        warnings=warnings,
        ignored_columns=sorted(file.faults.ignored),
        refused=file.refusals(),
    )


async def _edit(
    call: Call, id: UUID, statement: Statement, person: str | None, if_match: str | None
) -> Response[ObjectView]:
    editor, flat, version = _editor(call, person), await reachable(call, id), None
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


async def _keep_to_tenant(call: Call, file: ObjectFile) -> bool:
    """Refuse rows that reach past the token's tenant. True if a project has others' objects too."""
    if (tenant_id := call.tenant_id) is None:
        return False

    def refuse(object_id: UUID, refusal: Refusal) -> None:
        if not file.reading.is_partial:
            raise refusal
        file.fault(object_id, refusal.detail)

    rows = file.rows.values()
    for row in rows:
        if row.tenant_id != tenant_id:
            refuse(row.id, Refusal(403, f"This token imports only tenant {tenant_id}'s objects."))
    async with call.shared.readers.connection() as connection:
        stored = await object_views.several(connection, [row.id for row in rows])
        project_ids = {row.project_id for row in rows}
        shared = await api_views.projects_with_others(connection, tenant_id, project_ids)
    for flat in stored:
        if flat.tenant_id != tenant_id:
            refuse(flat.property_object_id, not_found("object", flat.property_object_id))
    for row in rows:
        if project := shared.get(row.project_id):
            if not project.has_own_objects:
                refuse(row.id, not_found("project", row.project_id))
            elif row.project_name not in (None, project.name):
                refuse(row.id, Refusal(403, f"This token may not rename project {row.project_id}."))
    file.refuse_if_faulty()
    return bool(shared)


def _editor(call: Call, person: str | None) -> Editor:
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
