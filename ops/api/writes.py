"""Changing objects, through the code that the commands use."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from typing import Annotated
from uuid import UUID

import msgspec
from aiohttp import hdrs, web
from msgspec import Meta

from actors.objects.editing import Edit
from domain.envelope import Instant, Wire
from domain.errors import RefusedError
from domain.state import Status
from domain.text import MAX_REASON_CHARS
from infra.errors import UserError
from ops.api.calls import Call, Encoded, Query, not_found
from ops.api.objects import get_object
from ops.api.problems import FaultyRowsError
from ops.editor import Editor
from ops.files.lines import FaultyFileError
from ops.objects.cells import HIGHEST_FLOOR, LOWEST_FLOOR, MAX_AREA, MAX_LABEL_CHARS, MAX_PRICE
from ops.objects.edits import OutdatedError, UnknownObjectError, edit_one
from ops.objects.import_file import ObjectFile, Reading
from ops.objects.importing import ImportResult, ObjectRow
from persistence import api_views, object_views
from persistence.database import Database
from persistence.object_views import ObjectView

ON_BEHALF_OF = "X-On-Behalf-Of"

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
    status: Status | None = None
    hold_deal_id: UUID | None = None
    reserved_until: Instant | None = None
    booked_until: Instant | None = None
    sold_at: Instant | None = None
    project_name: _Label | None = None
    building: _Label | None = None
    rooms: Annotated[int, Meta(ge=0, le=99)] | None = None
    area: Annotated[float, Meta(gt=0, lt=MAX_AREA)] | None = None
    price: Annotated[float, Meta(gt=0, lt=MAX_PRICE)] | None = None


Rows = Annotated[list[Row], Meta(min_length=1)]


class ImportQuery(Query):
    as_of: Annotated[Instant, Meta(description="When the CRM had the rows' holds.")] | None = None


class Imported(ImportResult, kw_only=True):
    warnings: list[str]
    ignored_columns: list[str]


async def hide(call: Call) -> ObjectView:
    """Take a Free object off sale."""
    return await _edit(call, Edit.hide)


async def unhide(call: Call) -> ObjectView:
    """Put a Hidden object back on sale."""
    return await _edit(call, Edit.unhide)


async def import_objects(call: Call, query: ImportQuery) -> Imported:
    """Add or update objects by the rules of `chessboard objects import`: all of them, or none."""
    editor, body = _editor(call), await _body(call)
    try:
        file = await asyncio.to_thread(ObjectFile.from_json, body, Reading(query.as_of))
        is_shared = await _keep_to_tenant(call, file.rows.values())
        async with _writing(call) as database:
            result = await file.import_into(database, editor)
    except FaultyFileError as error:
        if not error.is_conflict:
            refusal = web.HTTPUnprocessableEntity(text="Rows have faults. Nothing was changed.")
            raise FaultyRowsError(refusal, error.faults) from None
        conflict = web.HTTPConflict(text="An import cannot change an object's tenant or project.")
        # These faults name the stored owner.
        raise FaultyRowsError(conflict, [] if call.tenant_id else error.faults) from None
    except (UserError, RefusedError) as error:
        raise web.HTTPUnprocessableEntity(text=str(error)) from None
    # A warning of a repeated number may be about another tenant's flat.
    warnings = [] if is_shared else file.faults.warnings
    return Imported(
        **msgspec.structs.asdict(result),
        warnings=warnings,
        ignored_columns=sorted(file.faults.ignored),
    )


async def _edit(call: Call, change: Callable[[Edit, str], object]) -> ObjectView:
    editor, reason = _editor(call), _reason(await _body(call))
    flat, version = await get_object(call), None
    tags = {tag.value for tag in call.request.if_match or ()}
    if hdrs.IF_MATCH in call.request.headers and "*" not in tags:
        if Encoded(flat).tag not in tags:
            raise _outdated()
        version = flat.version
    try:
        async with _writing(call) as database:
            await edit_one(
                database,
                call.id,
                lambda edit: change(edit, reason),
                editor,
                tenant_id=call.tenant_id,
                version=version,
            )
    except UnknownObjectError:
        raise not_found("object", call.id) from None
    except OutdatedError:
        raise _outdated() from None
    except RefusedError as error:
        raise web.HTTPConflict(text=f"Refused: {error}.") from None
    return await get_object(call)


async def _keep_to_tenant(call: Call, rows: Collection[ObjectRow]) -> bool:
    """Refuse rows that reach past the token's tenant. True if a project has others' objects too."""
    if (tenant_id := call.tenant_id) is None:
        return False
    if any(row.tenant_id != tenant_id for row in rows):
        raise web.HTTPForbidden(text=f"This token imports only the objects of tenant {tenant_id}.")
    async with call.readers.connection() as connection:
        stored = await object_views.several(connection, [row.id for row in rows])
        project_ids = {row.project_id for row in rows if row.project_id}
        shared = await api_views.projects_with_others(connection, tenant_id, project_ids)
    for flat in stored:
        if flat.tenant_id != tenant_id:
            raise not_found("object", flat.property_object_id)
    for row in rows:
        if row.project_id and (project := shared.get(row.project_id)):
            if not project.has_own_objects:
                raise not_found("project", row.project_id)
            if row.project_name not in (None, project.name):
                raise web.HTTPForbidden(text=f"This token may not rename project {row.project_id}.")
    return bool(shared)


@asynccontextmanager
async def _writing(call: Call) -> AsyncIterator[Database]:
    async with call.writers.database() as database:
        yield database
    call.boards.clear()


def _editor(call: Call) -> Editor:
    assert call.token is not None
    try:
        return Editor.for_token(call.token.name, call.request.headers.get(ON_BEHALF_OF))
    except RefusedError as error:
        raise web.HTTPBadRequest(text=f"Refused: {error}.") from None


async def _body(call: Call) -> bytes:
    try:
        return await call.request.read()
    except (web.RequestPayloadError, ConnectionError):
        raise web.HTTPBadRequest(text="The body is cut short, or wrongly compressed.") from None


def _reason(body: bytes) -> str:
    try:
        return msgspec.json.decode(body or b"{}", type=Why).reason.strip()
    except ValueError as error:
        raise web.HTTPBadRequest(text=f"The body is wrong: {str(error)[:200]}.") from None


def _outdated() -> web.HTTPPreconditionFailed:
    return web.HTTPPreconditionFailed(text="The object has changed. Read it again.")
