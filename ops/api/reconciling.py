"""Comparing the board with the CRM's export, through the code that `objects reconcile` uses."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from traceback import clear_frames
from typing import Annotated
from uuid import UUID

from litestar.openapi.spec import Operation
from litestar.params import QueryParameter

from domain.access import Scope
from domain.edits import MAX_CHANGES
from domain.text import MAX_REASON_CHARS
from infra.errors import UserError
from ops.api.calls import Call
from ops.api.edits import STORABLE, Person, editor_of
from ops.api.former_deals import FormerDeals
from ops.api.imports import body_of_rows
from ops.api.problems import Refusal, require_offset
from ops.api.routes import route
from ops.files.lines import FaultyFileError
from ops.lists.import_file import ObjectFile
from ops.lists.reading import Reading
from ops.reconciling.catching_up import BehindError, await_the_services_word
from ops.reconciling.comparison import Report, reconcile
from ops.reconciling.findings import Request
from persistence.events import caught_up
from persistence.objects import reconciliations

PATIENCE_S = 15.0

_AS_OF = QueryParameter(name="asOf", description="When the CRM's export began, with an offset.")
_APPLY = QueryParameter(description="Repair and publish. Without it, differences are only listed.")
_COMPLETE = QueryParameter(
    description="The export lists every hold of `project`, or else of the token's tenant."
)
_PROJECT = QueryParameter(description="Only this project's objects.")
_MAX_CHANGES = QueryParameter(
    name="maxChanges", ge=0, description="If more objects need a repair, none is changed."
)
_REASON = QueryParameter(
    max_length=MAX_REASON_CHARS, pattern=STORABLE, description="The history keeps it."
)


@dataclass
class _TakingAnExport(Operation):
    """The rows of an import, of which fewer columns are needed."""

    def __post_init__(self) -> None:
        self.request_body = body_of_rows(
            title="ExportedRow",
            description="An object's state in the CRM.",
            required=["PropertyObjectId", "Status"],
        )


@route(
    "POST", "/reconciliations", [Scope.CRM], operation_class=_TakingAnExport, response_headers=[]
)
async def reconcile_export(
    request: Call,
    as_of: Annotated[datetime, _AS_OF],
    apply: Annotated[bool, _APPLY] = False,
    complete: Annotated[bool, _COMPLETE] = False,
    project: Annotated[UUID | None, _PROJECT] = None,
    max_changes: Annotated[int, _MAX_CHANGES] = MAX_CHANGES,
    reason: Annotated[str, _REASON] = "",
    person: Person = None,
) -> Report:
    """Compare the objects with the CRM's export, once the service has read every event.

    Differences remain while `Remaining` is above 0. The same export may be sent again.
    """
    require_offset("asOf", as_of)
    if complete and not (project or request.tenant_id):
        raise Refusal(400, "The query is wrong: complete needs project, to say what is complete.")
    wanted = Request(
        as_of=as_of,
        scope=reconciliations.Coverage(request.tenant_id, project),
        is_complete=complete,
        reason=(reason.strip() or f"the CRM's export of {as_of.isoformat()}") if apply else None,
        max_changes=max_changes,
    )
    editor, body, shared = editor_of(request, person), await request.body(), request.shared
    async with shared.readers.connection() as connection:
        sent_at = await caught_up.now(connection)
    try:
        async with shared.reconciling:
            reading = Reading(as_of, is_export=True)
            export = await asyncio.to_thread(ObjectFile.from_json, body, reading)
            await await_the_services_word(shared.readers, sent_at, PATIENCE_S)
            async with shared.importing, shared.writers.database() as database:
                report = await reconcile(database, export.rows, wanted, editor)
    except FaultyFileError as error:
        clear_frames(error.__traceback__)  # They hold every row until the next collection.
        raise Refusal(422, "Rows have faults. Nothing was changed.", error.faults) from None
    except BehindError as error:
        raise Refusal(503, str(error)) from None
    except UserError as error:
        raise Refusal(422, str(error)) from None
    held = [each for each in report.differences if each.hold_deal_id]
    former = await FormerDeals.of(request, (each.property_object_id for each in held))
    for each in held:
        each.hold_deal_id = former.unless_former(each.hold_deal_id)
    return report
