"""Adding and updating objects, through the code that the import command uses."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from traceback import clear_frames
from typing import TYPE_CHECKING, Annotated, Any, Literal
from uuid import UUID

import msgspec
from litestar.openapi.spec import OpenAPIMediaType, Operation, RequestBody
from litestar.params import QueryParameter
from msgspec import Meta

from domain.access import Scope
from domain.errors import RefusedError
from domain.objects.list_mapping import ListMapping
from domain.objects.reasons import Reason
from domain.state import Status
from domain.wire.envelope import Instant, Wire
from infra.errors import UserError
from ops.api.calls import Call
from ops.api.edits import Person, editor_of
from ops.api.problems import Refusal, not_found, require_offset
from ops.api.routes import route
from ops.files.lines import FaultyFileError
from ops.lists.amounts import MAX_AREA, MAX_PRICE
from ops.lists.cells import HIGHEST_FLOOR, LOWEST_FLOOR, MAX_LABEL_CHARS
from ops.lists.import_file import ObjectFile, RefusedRow
from ops.lists.reading import Reading
from ops.objects.file_import import import_file
from ops.objects.importing import ImportResult
from persistence.views import api_views, object_views
from persistence.views.object_views import KindName, StatusName

_AS_OF = QueryParameter(
    name="asOf",
    description="When the rows were true. A `crm` token needs it: its rows are a snapshot.",
)
_BLANK_STATUS = QueryParameter(
    name="blankStatus",
    description="The status of a new object whose row has none. Without it, that row is refused.",
)
_PARTIAL = QueryParameter(description="Take the good rows, and list the others as `Refused`.")

if TYPE_CHECKING:
    _ReasonName = str
else:  # So that the API's document lists the values.
    _ReasonName = Literal[tuple(each.value for each in Reason)]
_Label = Annotated[str, Meta(max_length=MAX_LABEL_CHARS)]


class ImportRow(Wire):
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
    price: Annotated[float, Meta(ge=0, lt=MAX_PRICE)] | None = None
    kind: KindName | None = None
    off_sale: list[_ReasonName] | None = None


def body_of_rows(**changes: object) -> RequestBody:
    row = msgspec.json.schema_components([ImportRow])[1]["ImportRow"] | changes
    rows: Any = {"type": "array", "minItems": 1, "items": row}
    return RequestBody({"application/json": OpenAPIMediaType(rows)}, required=True)


@dataclass
class _TakingRows(Operation):
    """The importer reads the body itself, so that it can name every fault."""

    def __post_init__(self) -> None:
        self.request_body = body_of_rows()


class Imported(ImportResult, kw_only=True):
    warnings: list[str]
    ignored_columns: list[str]
    refused: list[RefusedRow]
    """The first thousand."""
    refused_count: int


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
    blank_status: Annotated[StatusName | None, _BLANK_STATUS] = None,
    person: Person = None,
) -> Imported:
    """Add or update objects by the rules of `chessboard objects import`: all of them, or none."""
    is_crm = request.auth is not None and request.auth.scope == Scope.CRM
    if is_crm and not as_of:
        raise Refusal(
            400, "The query is wrong: a `crm` token needs asOf, the time of its snapshot."
        )
    require_offset("asOf", as_of)
    if request.headers.get("If-Match", "*") != "*" or "If-None-Match" in request.headers:
        raise Refusal(412, "An import has no tag to compare. Send it with no condition.")
    editor, body = editor_of(request, person), await request.body()
    mapping = ListMapping(blank_status=Status(blank_status) if blank_status else None)
    reading = Reading(as_of, mapping=mapping, is_partial=partial, from_inventory=not is_crm)
    try:
        async with request.shared.importing:
            file = await asyncio.to_thread(ObjectFile.from_json, body, reading)
            if is_crm:
                _drop_prices(file)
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
    refused, refused_count = file.refusals()
    return Imported(
        **msgspec.structs.asdict(result),
        warnings=warnings,
        ignored_columns=sorted(file.faults.ignored),
        refused=refused,
        refused_count=refused_count,
    )


def _drop_prices(file: ObjectFile) -> None:
    """The CRM knows a deal's price, which must never become a list price."""
    if priced := [row for row in file.rows.values() if row.price is not None]:
        file.rows.update((row.id, row._replace(price=None)) for row in priced)
        file.faults.warnings.append("A `crm` token sets no price, so Price is left out.")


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
