"""The `objects` commands that read a file."""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

from ops.cli.common import AsJson, By, author, with_database
from ops.terminal.output import fields_of, print_record, say

if TYPE_CHECKING:
    from ops.files.lines import FileFaults

app = typer.Typer()

File = Annotated[
    Path, typer.Argument(help="CSV, .xlsx or JSON, up to 256 MiB; - for standard input.")
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="Such as windows-1251 or utf-16.")]
Zone = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For times with no offset, such as Europe/Moscow."),
]
_AS_OF = typer.Option(metavar="TIME", help="When the CRM had these statuses: as its export began.")


@app.command("import")
def import_(
    file: File,
    as_of: Annotated[str | None, _AS_OF] = None,
    tenant: Annotated[UUID | None, typer.Option(help="For rows with no TenantId.")] = None,
    project: Annotated[UUID | None, typer.Option(help="For rows with no ProjectId.")] = None,
    encoding: Encoding = "utf-8",
    timezone: Zone = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Add or update the objects in a file: all of them, or none.

    Columns: PropertyObjectId, TenantId, ProjectId; optionally Section, Floor, Number, Status,
    SoldAt, ProjectName, Building, Rooms, Area and Price, or their Russian headings. With --as-of,
    also holds: HoldDealId, and ReservedUntil or BookedUntil. Without it, no hold is disturbed.
    """
    from ops.editor import Editor
    from ops.objects.import_file import ObjectFile, Reading

    for option, given in (("--tenant", tenant), ("--project", project)):
        if given and not given.int:
            raise typer.BadParameter("the GUID is all zeros", param_hint=option)
    zone = _zone(timezone)
    moment = None if as_of is None else _moment(as_of, zone)
    editor = Editor(author(by))
    objects = ObjectFile(file, Reading(moment, encoding, zone, tenant, project))
    _say_warnings(objects.faults)
    result = with_database(lambda database: objects.import_into(database, editor, dry_run=dry_run))
    print_record(fields_of(result), as_json)
    _say_warnings(objects.faults)
    if result.status_kept:
        rule = (
            "they changed after --as-of, or are sold or hidden here. See `objects reconcile`."
            if moment
            else "without --as-of, an import only turns Free into Sold."
        )
        say(f"StatusKept counts objects left in their status: {rule}")
    if dry_run:
        say("This was a dry run. Nothing was changed.")


def _say_warnings(faults: "FileFaults") -> None:
    """Those that have not been said yet."""
    if faults.ignored:
        say(f"Ignoring unknown columns: {sorted(faults.ignored)}")
    for warning in faults.warnings:
        say(warning)
    faults.ignored.clear()
    faults.warnings.clear()


def _zone(name: str | None) -> tzinfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise typer.BadParameter(
            "expected a zone's name, such as Europe/Moscow or UTC", param_hint="--timezone"
        ) from None


def _moment(text: str, zone: tzinfo | None) -> datetime:
    from ops.objects.cells import BadCellError
    from ops.objects.snapshots import require_past
    from ops.objects.times import moment

    try:
        as_of = moment(text.strip(), zone)
    except BadCellError as error:
        raise typer.BadParameter(str(error), param_hint="--as-of") from None
    require_past(as_of)
    return as_of
