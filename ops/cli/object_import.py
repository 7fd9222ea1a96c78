"""`objects import`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

import typer

from ops.cli.common import AsJson, By, author, project_option, read, with_database
from ops.cli.lists import DryRun, zone_option
from ops.cli.object_files import AS_OF, Encoding, File, Zone, as_of_option, say_warnings
from ops.terminal.output import fields_of, print_record, say

if TYPE_CHECKING:
    pass

app = typer.Typer()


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
    as_of: Annotated[str | None, AS_OF] = None,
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
    from ops.lists import mapping
    from ops.lists.cells import BadCellError
    from ops.lists.import_file import ObjectFile
    from ops.lists.rows import Reading
    from ops.objects.file_import import import_file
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
    moment = (
        None if as_of is None else as_of_option(as_of, zone_option(timezone) if timezone else None)
    )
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
    say_warnings(objects.faults)
    if advice:
        say(advice)
    run = partial(import_file, dry_run=dry_run, may_withdraw=max_changes if complete else None)
    counts = fields_of(with_database(partial(run, file=objects, editor=editor)))
    print_record({k: v for k, v in counts.items() if as_json or k != "Kept"}, as_json)
    say_warnings(objects.faults)
    if dry_run:
        say("This was a dry run. Nothing was changed.")
