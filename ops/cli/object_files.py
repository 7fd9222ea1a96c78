"""The `objects` commands that read a file."""

from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

import typer

from ops.cli.common import AsJson, By, OptionalReason, author, project_option, read, with_database
from ops.cli.lists import AsCsv, DryRun, zone_option
from ops.terminal.output import fields_of, print_json, print_record, print_rows, progress_bar, say

if TYPE_CHECKING:
    from ops.files.lines import FileFaults
    from ops.objects.reconciling import Report
    from persistence.database import Database

app = typer.Typer()

File = Annotated[
    Path, typer.Argument(help="CSV, .xlsx or JSON, up to 256 MiB; - for standard input.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1251.")
]
Zone = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For times with no offset, such as Europe/Moscow."),
]
_AS_OF = typer.Option(metavar="TIME", help="When the CRM had these statuses: as its export began.")


def _map_option(name: str, form: str, example: str) -> Any:
    return typer.Option(name, metavar=form, help=f"Such as '{example}'. Saved with --project.")


@app.command("import")
def import_(
    file: File,
    project: Annotated[UUID | None, project_option("For rows with no ProjectId.")] = None,
    tenant: Annotated[
        UUID | None,
        typer.Option(help="For rows with no TenantId.", show_default="the project's only one"),
    ] = None,
    columns: Annotated[
        list[str] | None, _map_option("--map", "HEADING=COLUMN", "flat_no=Number' or 'id=ignore")
    ] = None,
    statuses: Annotated[
        list[str] | None, _map_option("--map-status", "WORD=STATUS", "Договор=Sold")
    ] = None,
    kinds: Annotated[
        list[str] | None, _map_option("--map-kind", "WORD=KIND", "Келлер=Storage")
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="What the file lacks of --project goes off sale.")
    ] = False,
    max_changes: Annotated[
        int, typer.Option(min=0, help="If --complete would withdraw more objects, change nothing.")
    ] = 100,
    as_of: Annotated[str | None, _AS_OF] = None,
    encoding: Encoding = None,
    timezone: Zone = None,
    dry_run: DryRun = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Add or update the objects in a file: all of them, or none.

    A row names its object by PropertyObjectId, or within its project by Building, Section and
    Number. Other columns: TenantId, ProjectId, Floor, Status, SoldAt, ProjectName, Rooms, Area,
    Price and Kind, or their Russian headings. With --as-of, also the CRM's holds: HoldDealId, and
    ReservedUntil or BookedUntil. Without it, no hold is disturbed.
    """
    from ops.editor import Editor
    from ops.objects import mapping
    from ops.objects.cells import BadCellError
    from ops.objects.file_import import import_file
    from ops.objects.import_file import ObjectFile
    from ops.objects.rows import Reading
    from persistence.objects import mappings, places

    for option, given in (("--project", project), ("--tenant", tenant)):
        if given and not given.int:
            raise typer.BadParameter("the GUID is all zeros", param_hint=option)
    if complete and (as_of or not project):
        raise typer.BadParameter("--complete needs --project, and does not go with --as-of")
    try:
        new = mapping.given(columns or (), statuses or (), kinds or ())
    except BadCellError as error:
        raise typer.BadParameter(str(error)) from None
    command = ["chessboard", "objects", "import", str(file)]
    for option, value in (
        *(("--project", project), ("--tenant", tenant), ("--as-of", as_of), ("--by", by)),
        *(("--encoding", encoding), ("--timezone", timezone)),
        *(("--map", each) for each in columns or ()),
        *(("--map-status", each) for each in statuses or ()),
        *(("--map-kind", each) for each in kinds or ()),
    ):
        command += (option, str(value)) if value else ()
    command += ["--dry-run"] * dry_run + ["--complete", f"--max-changes={max_changes}"] * complete
    moment = None if as_of is None else _moment(as_of, zone_option(timezone) if timezone else None)
    editor, saved = Editor(author(by)), mappings.Mapping()
    if project:
        saved = read(partial(mappings.load, project_id=project))
        tenant = tenant or read(partial(places.only_tenant, project_id=project))
    elif new != saved:
        say("The mapping is for this run only. With --project, it would be saved.")
    zone = zone_option(name) if (name := timezone or saved.timezone) else None
    # The CRM's export, which alone has a time, does not tell the zone of the developer's list.
    new.timezone = None if as_of else timezone
    known = mapping.merged(saved, new)
    objects = ObjectFile(file, Reading(moment, encoding, zone, tenant, project, known, command))
    for heading in new.columns:
        if not objects.has_heading(heading):
            say(f"--map names {heading!r}, but the file has no such heading.")
    advice = objects.advice() if project else ""
    _say_warnings(objects.faults)
    if advice:
        say(advice)
    run = partial(import_file, dry_run=dry_run, may_withdraw=max_changes if complete else None)
    counts = fields_of(with_database(partial(run, file=objects, editor=editor)))
    print_record({k: v for k, v in counts.items() if as_json or k != "Kept"}, as_json)
    _say_warnings(objects.faults)
    if dry_run:
        say("This was a dry run. Nothing was changed.")


@app.command("reconcile")
def reconcile_(
    file: File,
    as_of: Annotated[str, _AS_OF],
    tenant: Annotated[UUID | None, typer.Option(help="Only this tenant's objects.")] = None,
    project: Annotated[UUID | None, project_option("Only this project's objects.")] = None,
    complete: Annotated[
        bool,
        typer.Option(
            "--complete", help="A held object of --project or --tenant that the file lacks is Free."
        ),
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Repair and publish.")] = False,
    reason: OptionalReason = None,
    relist: Annotated[bool, typer.Option("--relist", help="Let a repair undo sales.")] = False,
    max_changes: Annotated[
        int, typer.Option(min=0, help="If more objects need a repair, change none.")
    ] = 100,
    patience: Annotated[
        float,
        typer.Option(
            min=0, metavar="SECONDS", help="Give up if the service reads nothing for this long."
        ),
    ] = 15,
    encoding: Encoding = None,
    timezone: Zone = None,
    by: By = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Compare the objects with the CRM's export. Exits with 1 while a difference remains.

    The file has the columns of an import, and needs only PropertyObjectId and Status. Objects that
    changed after --as-of are left alone.
    """
    from domain.text import checked_text
    from ops.editor import Editor
    from ops.objects.catching_up import catch_up
    from ops.objects.import_file import ObjectFile
    from ops.objects.reconciling import Request, reconcile
    from ops.objects.rows import Reading
    from persistence.objects.reconciliations import Scope

    if complete and not (tenant or project):
        raise typer.BadParameter("--complete needs --project or --tenant, to say what is complete")
    if apply and reason is None:
        raise typer.BadParameter("--apply needs --reason")
    if as_json and as_csv:
        raise typer.BadParameter("choose either --json or --csv")
    zone = None if timezone is None else zone_option(timezone)
    moment, editor = _moment(as_of, zone), Editor(author(by))
    why = checked_text(reason, "a reason (--reason)") if apply else None
    request = Request(moment, Scope(tenant, project), complete, why, relist, max_changes)
    export = ObjectFile(file, Reading(moment, encoding, zone, is_export=True))
    _say_warnings(export.faults)

    async def run(database: "Database") -> "Report":
        with progress_bar() as bar:
            task = bar.add_task("Waiting for the service", total=None)
            await catch_up(
                database, patience, lambda read, of: bar.update(task, completed=read, total=of), say
            )
        return await reconcile(database, export.rows, request, editor)

    report = with_database(run)
    if as_json:
        print_json(report)
    else:
        _print_report(report, as_csv)
    repairable = sum(each.result == "repairable" for each in report.differences)
    if report.is_over_limit:
        say(
            f"Nothing was changed: {repairable:,} objects need a repair, and --max-changes is "
            f"{max_changes:,}. Check that the export is whole and of that time, then raise it."
        )
    elif repairable:
        say(f"--apply --reason TEXT repairs {repairable:,} of the differences.")
    raise typer.Exit(1 if report.remaining else 0)


def _print_report(report: "Report", as_csv: bool) -> None:
    from ops.objects.reconciling import Difference

    if not as_csv:
        counts = fields_of(report)
        del counts["IsOverLimit"], counts["Kinds"], counts["Differences"]
        print_record(counts | {str(kind): count for kind, count in report.kinds.items()}, False)
        print()
    columns = Difference.__struct_encode_fields__
    print_rows(report.differences, False, columns, if_empty="No differences.", as_csv=as_csv)


def _say_warnings(faults: "FileFaults") -> None:
    """Those that have not been said yet."""
    if faults.ignored:
        say(f"Ignoring unknown columns: {sorted(faults.ignored)}")
    for warning in faults.warnings:
        say(warning)
    faults.ignored.clear()
    faults.warnings.clear()


def _moment(text: str, zone: tzinfo | None) -> datetime:
    from ops.objects.cells import BadCellError
    from ops.objects.times import moment, require_past

    try:
        as_of = moment(text.strip(), zone)
    except BadCellError as error:
        raise typer.BadParameter(str(error), param_hint="--as-of") from None
    require_past(as_of)
    return as_of
