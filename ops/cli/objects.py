"""`objects`: import, look at and edit flats."""

from functools import partial
from typing import Annotated
from uuid import UUID

import typer

from domain.state import Status
from ops.cli import object_edits, object_files
from ops.cli.common import AsJson, Limit, ObjectId, read
from ops.terminal.output import print_json, print_rows, say

app = typer.Typer(help="Import, look at and edit flats. None of it needs the service to run.")

app.add_typer(object_files.app)
app.add_typer(object_edits.app)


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
    from ops.objects.report import report
    from ops.objects.text import print_report

    (print_json if as_json else print_report)(read(partial(report, object_id=object_id)))


@app.command()
def history(object_id: ObjectId, limit: Limit = None, as_json: AsJson = False) -> None:
    """Show what came in, what was decided and what went out. --limit keeps the newest steps."""
    from ops.objects import report
    from ops.objects.text import print_timeline

    entries = read(partial(report.history, object_id=object_id, limit=limit))
    (print_json if as_json else print_timeline)(entries)
    if not entries:
        say("No event or edit is on record for this object.")
