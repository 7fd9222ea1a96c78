"""`objects`: import, look at and edit flats."""

from functools import partial
from typing import Annotated
from uuid import UUID

import typer

from domain.objects.kind import Kind
from domain.state import Status
from domain.text import checked_text
from ops.cli import object_edits, object_import, reconcile
from ops.cli.common import AsJson, Limit, ObjectId, project_option, read, with_database
from ops.cli.lists import AsCsv, time_option, zone_option
from ops.terminal.output import (
    TABLE_ROWS,
    fields_of,
    print_json,
    print_record,
    print_rows,
    say,
    say_rows_left,
)

app = typer.Typer(help="Import, look at and edit flats. None of it needs the service to run.")

app.add_typer(object_import.app)
app.add_typer(reconcile.app)
app.add_typer(object_edits.app)

_COLUMNS = (
    *("PropertyObjectId", "ProjectName", "Building", "Section", "Floor", "Number"),
    *("Kind", "Rooms", "Area", "Price", "Status", "HoldDealId", "ReservedUntil", "BookedUntil"),
    "ArchivedAt",
)


@app.command("list")
def list_(
    project: Annotated[UUID | None, project_option("Only this project's objects.")] = None,
    status: Annotated[
        Status | None, typer.Option(case_sensitive=False, help="Only objects in this status.")
    ] = None,
    kind: Annotated[
        Kind | None, typer.Option(case_sensitive=False, help="Only objects of this kind.")
    ] = None,
    held_until_before: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Only holds that end before then: an ISO time, or a span from now such as 2h.",
        ),
    ] = None,
    timezone: Annotated[str, typer.Option(help="The zone of a time with no offset.")] = "UTC",
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List objects by project, building, section, floor and number. Archived ones are left out."""
    from persistence.views.object_listing import Wanted, count, matching

    zone = zone_option(timezone)
    before = time_option("--held-until-before", held_until_before, zone, is_ahead=True)
    wanted = Wanted(project_id=project, status=status, kind=kind, held_until_before=before)
    kept = limit if as_json or as_csv else limit or TABLE_ROWS
    views = read(partial(matching, wanted=wanted, limit=kept))
    print_rows(views, as_json, _COLUMNS, if_empty="No objects.", as_csv=as_csv, limit=limit)
    if len(views) == kept and not limit:
        say_rows_left(read(partial(count, wanted=wanted)) - len(views))


@app.command()
def find(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="TEXT",
            help="A flat's number, with any of its project, building and section; or the id of "
            "an object, project, deal, booking or message, or a correlation id.",
        ),
    ],
    limit: Limit = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Find objects by what you were told. An event's id takes a scan of the history."""
    from persistence.views import search

    text = checked_text(" ".join(words), "the text to find", search.MAX_TEXT_CHARS)
    found = read(partial(search.find, text=text, limit=limit))
    print_rows(
        found.objects, as_json, _COLUMNS, if_empty="No object matches.", as_csv=as_csv, limit=limit
    )
    for unknown in found.never_imported[:TABLE_ROWS]:
        say(f"Never imported, but named by such events: `chessboard objects history {unknown}`.")


@app.command()
def show(
    object_id: ObjectId,
    at: Annotated[
        str | None,
        typer.Option(
            help="Show the state that the service held then: an ISO time, or an age such as 2h."
        ),
    ] = None,
    timezone: Annotated[str, typer.Option(help="The zone of a time with no offset.")] = "UTC",
    as_json: AsJson = False,
) -> None:
    """Show an object, its waiting events and open dead letters, and the shard that owns it."""
    from ops.health import flat_items
    from ops.health.text import print_attention
    from ops.objects.past import state_at
    from ops.objects.report import report
    from ops.objects.text import print_report

    if moment := time_option("--at", at, zone_option(timezone)):
        past = with_database(partial(state_at, object_id=object_id, at=moment))
        print_record(fields_of(past), as_json)
    else:
        found = read(partial(report, object_id=object_id))
        concerns = read(partial(flat_items.about, object_id=object_id))
        if as_json:
            print_json(fields_of(found) | {"Attention": concerns})
        else:
            print_report(found)
            if concerns:
                print()
                print_attention(concerns)


@app.command()
def history(
    object_id: ObjectId, limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False
) -> None:
    """Show what came in, what was decided and what went out. --limit keeps the newest steps."""
    from ops.objects import report
    from ops.objects.text import print_timeline

    entries = read(partial(report.history, object_id=object_id, limit=limit))
    if as_json or as_csv:
        print_rows(entries, as_json, as_csv=as_csv)
    else:
        newest = entries[-(limit or TABLE_ROWS) :]
        print_timeline(newest)
        say_rows_left(len(entries) - len(newest))
    if not entries:
        say(f"No step is on record. `chessboard objects show {object_id}` explains its status.")
