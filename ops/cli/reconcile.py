"""`objects reconcile`."""

from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.edits import MAX_CHANGES
from ops.cli.common import AsJson, By, OptionalReason, editor_of, project_option, with_database
from ops.cli.lists import AsCsv, zone_option
from ops.cli.object_files import AS_OF, Encoding, File, Zone, as_of_option, say_warnings
from ops.terminal.output import fields_of, print_json, print_record, print_rows, progress_bar, say

if TYPE_CHECKING:
    from ops.reconciling.comparison import Report
    from persistence.database import Database

app = typer.Typer()


@app.command("reconcile")
def reconcile_(
    file: File,
    as_of: Annotated[str, AS_OF],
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
    ] = MAX_CHANGES,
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
    from ops.lists.import_file import ObjectFile
    from ops.lists.reading import Reading
    from ops.reconciling.catching_up import catch_up
    from ops.reconciling.comparison import reconcile
    from ops.reconciling.findings import Request
    from persistence.objects.reconciliations import Coverage

    if complete and not (tenant or project):
        raise typer.BadParameter("--complete needs --project or --tenant, to say what is complete")
    if apply and reason is None:
        raise typer.BadParameter("--apply needs --reason")
    if as_json and as_csv:
        raise typer.BadParameter("choose either --json or --csv")
    zone = None if timezone is None else zone_option(timezone)
    moment, editor = as_of_option(as_of, zone), editor_of(by)
    why = checked_text(reason, "a reason (--reason)") if apply else None
    request = Request(moment, Coverage(tenant, project), complete, why, relist, max_changes)
    export = ObjectFile(file, Reading(moment, encoding, zone, is_export=True))
    say_warnings(export.faults)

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
    from ops.reconciling.findings import Difference

    if not as_csv:
        counts = fields_of(report)
        del counts["IsOverLimit"], counts["Kinds"], counts["Differences"]
        print_record(counts | {str(kind): count for kind, count in report.kinds.items()}, False)
        print()
    columns = Difference.__struct_encode_fields__
    print_rows(report.differences, False, columns, if_empty="No differences.", as_csv=as_csv)
