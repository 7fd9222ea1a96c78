"""`objects import`."""

from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import typer

from domain.edits import MAX_CHANGES
from domain.objects.list_mapping import ListMapping
from domain.state import Status
from ops.cli.common import AsJson, By, editor_of, project_option, read, with_database
from ops.cli.lists import DryRun, zone_option
from ops.cli.object_files import AS_OF, Encoding, File, Zone, as_of_option, say_warnings
from ops.terminal.output import print_json, say

app = typer.Typer()

_HOW_TO_MAP = (
    "Say once what each means, with --map 'HEADING=COLUMN' or --map 'HEADING=ignore', and the "
    "project will remember it."
)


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
    blank_status: Annotated[
        Status | None,
        typer.Option(
            case_sensitive=False,
            help="The status of a new object whose row has none. Saved with --project.",
        ),
    ] = None,
    building: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the list of one building.")
    ] = None,
    remeasured: Annotated[
        bool, typer.Option("--remeasured", help="Most of the flats have a new floor or area.")
    ] = False,
    complete: Annotated[
        bool,
        typer.Option(
            "--complete", help="What the file lacks of --project and --building goes off sale."
        ),
    ] = False,
    max_changes: Annotated[
        int, typer.Option(min=0, help="If --complete would withdraw more objects, change nothing.")
    ] = MAX_CHANGES,
    as_of: Annotated[str | None, AS_OF] = None,
    dated: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the inventory's list was true.")
    ] = None,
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

    A cell that cannot be read exactly refuses the file, and the refusal prints the way on.
    """
    from ops.lists import mapping
    from ops.lists.import_file import ObjectFile
    from ops.lists.reading import Reading
    from ops.objects.file_import import import_file
    from ops.objects.import_summary import print_summary
    from persistence.objects import places

    for option, given in (("--project", project), ("--tenant", tenant)):
        if given and not given.int:
            raise typer.BadParameter("the GUID is all zeros", param_hint=option)
    if complete and (as_of or not project):
        raise typer.BadParameter("--complete needs --project, and does not go with --as-of")
    if as_of is not None and dated is not None:
        raise typer.BadParameter("choose --as-of for the CRM's export, or --dated for a list")
    building, editor = None if building is None else _building(building), editor_of(by)
    new = _given_mapping(columns or [], statuses or [], kinds or [])
    # The CRM's export does not tell the zone of the developer's list.
    new.timezone, new.blank_status = None if as_of else timezone, blank_status
    command = _command(
        file,
        {"--project": project, "--tenant": tenant, "--building": building, "--by": by}
        | {"--as-of": as_of, "--dated": dated, "--encoding": encoding, "--timezone": timezone}
        | {"--map": columns, "--map-status": statuses, "--map-kind": kinds}
        | {"--blank-status": blank_status, "--remeasured": remeasured, "--dry-run": dry_run}
        | {"--complete": complete, "--max-changes": complete and max_changes, "--json": as_json},
    )
    moment = None if as_of is None else as_of_option(as_of, _zone(timezone))
    saved = _saved_mapping(project, new)
    zone = _zone(timezone or saved.timezone)
    if project and not tenant:
        tenant = read(partial(places.only_tenant, project_id=project))
    reading = Reading(
        as_of=moment if dated is None else as_of_option(dated, zone, "--dated"),
        encoding=encoding,
        timezone=zone,
        tenant_id=tenant,
        project_id=project,
        mapping=mapping.merged(saved, new),
        command=command,
        from_inventory=dated is not None,
        building=building,
        is_remeasured=remeasured,
    )
    objects = ObjectFile(file, reading)
    for heading in sorted(objects.unmet_headings.intersection(new.columns)):
        say(f"--map names {heading!r}, but the file has no such heading.")
    if project and objects.faults.ignored:
        objects.faults.warnings.insert(0, _HOW_TO_MAP)
    say_warnings(objects.faults)
    run = partial(import_file, dry_run=dry_run, may_withdraw=max_changes if complete else None)
    result = with_database(partial(run, file=objects, editor=editor))
    if as_json:
        print_json(result)
    else:
        print_summary(result)
    say_warnings(objects.faults)
    if dry_run:
        say("This was a dry run. Nothing was changed.")


def _building(text: str) -> str:
    from ops.lists.cells import BadCellError, label

    try:
        name = label(text)
    except BadCellError as error:
        raise typer.BadParameter(str(error), param_hint="--building") from None
    if not name:
        raise typer.BadParameter("the name is blank", param_hint="--building")
    return name


def _zone(name: str | None) -> tzinfo | None:
    return zone_option(name) if name else None


def _given_mapping(columns: list[str], statuses: list[str], kinds: list[str]) -> ListMapping:
    from ops.lists import mapping
    from ops.lists.cells import BadCellError

    try:
        return mapping.given(columns, statuses, kinds)
    except BadCellError as error:
        raise typer.BadParameter(str(error)) from None


def _saved_mapping(project: UUID | None, new: ListMapping) -> ListMapping:
    from persistence.objects import mappings

    if project:
        return read(partial(mappings.load, project_id=project))
    if new.columns or new.statuses or new.kinds:
        say("The mapping is for this run only. With --project, it would be saved.")
    return ListMapping()


def _command(file: Path, options: dict[str, Any]) -> list[str]:
    """The words that would run this import again."""
    words = ["chessboard", "objects", "import", str(file)]
    for option, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                words.append(option)
            elif value is not None and value is not False:
                words += option, str(value)
    return words
