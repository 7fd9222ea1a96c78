"""`objects`: import, look at and edit flats."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from domain import edits
from domain.state import State, Status
from ops.cli.common import AsJson, By, Limit, author, read, with_database
from ops.output import fields_of, print_json, print_record, print_rows, say

app = typer.Typer(help="Import, look at and edit flats. None of it needs the service to run.")

ObjectId = Annotated[UUID, typer.Argument(metavar="ID", help="The object's PropertyObjectId.")]
Reason = Annotated[str, typer.Option(help="Why. The object's history keeps it.")]
OptionalReason = Annotated[str | None, typer.Option(help="Why. The object's history keeps it.")]


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="UTF-8 CSV or JSON Lines, up to 256 MiB.")],
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Add or update the objects in a file: all of them, or none. Never disturbs a hold.

    Columns: PropertyObjectId, TenantId, ProjectId; optionally Section, Floor, Number and Status.
    """
    from ops.editor import Editor
    from ops.objects.import_file import ObjectFile

    editor, objects = Editor(author(by)), ObjectFile(file)
    if objects.faults.ignored:
        say(f"Ignoring unknown columns: {sorted(objects.faults.ignored)}")
    result = with_database(lambda database: objects.import_into(database, editor))
    print_record(fields_of(result), as_json)
    if result.status_kept:
        say("StatusKept counts objects left in their status: an import only turns Free into Sold.")


@app.command("list")
def list_(
    project: Annotated[UUID | None, typer.Option(help="Only this project's objects.")] = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only objects in this status.")
    ] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List objects by project, section, floor and number."""
    from persistence.object_views import matching

    views = read(partial(matching, project_id=project, status=status, limit=limit))
    place = "PropertyObjectId", "Section", "Floor", "Number"
    hold = "HoldDealId", "ReservedUntil", "BookedUntil"
    print_rows(views, as_json, [*place, "Status", *hold], if_empty="No objects.")


@app.command()
def show(object_id: ObjectId, as_json: AsJson = False) -> None:
    """Show an object, its waiting events and open dead letters, and the shard that owns it."""
    from ops.cli.object_text import print_report
    from ops.objects.report import report

    (print_json if as_json else print_report)(read(partial(report, object_id=object_id)))


@app.command()
def history(object_id: ObjectId, limit: Limit = None, as_json: AsJson = False) -> None:
    """Show what came in, what was decided and what went out. --limit keeps the newest steps."""
    from ops.cli.object_text import print_timeline
    from ops.objects import report

    entries = read(partial(report.history, object_id=object_id, limit=limit))
    (print_json if as_json else print_timeline)(entries)
    if not entries:
        say("No event or edit is on record for this object.")


@app.command()
def hide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Take a Free object off sale."""
    _edit(object_id, edits.hide, "Hide", reason, by, as_json)


@app.command()
def unhide(
    object_id: ObjectId, reason: OptionalReason = None, by: By = None, as_json: AsJson = False
) -> None:
    """Put a Hidden object back on sale."""
    _edit(object_id, edits.unhide, "Unhide", reason, by, as_json)


@app.command()
def release(
    object_id: ObjectId,
    deal: Annotated[UUID, typer.Option(help="The deal that holds it. Any other is refused.")],
    reason: Reason,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Free an object whose hold the CRM has ended without telling us."""
    _edit(object_id, partial(edits.release, deal_id=deal), "Release", reason, by, as_json)


@app.command()
def relist(object_id: ObjectId, reason: Reason, by: By = None, as_json: AsJson = False) -> None:
    """Put a Sold object back on sale. Sales dated before now are then skipped as stale."""
    _edit(object_id, edits.relist, "Relist", reason, by, as_json)


def _edit(
    object_id: UUID,
    rule: Callable[[State, datetime], State],
    name: str,
    reason: str | None,
    by: str | None,
    as_json: bool,
) -> None:
    from ops.editor import Editor
    from ops.objects.edits import edit_object

    editor = Editor(author(by))
    step = with_database(
        partial(
            edit_object, object_id=object_id, rule=rule, name=name, editor=editor, reason=reason
        )
    )
    record = {
        "PropertyObjectId": object_id,
        "FromStatus": step.from_status,
        "Status": step.to_status,
        "Sequence": step.sequence,
        "UpdatedByUserId": editor.user_id,
    }
    print_record(record, as_json)
