"""`projects`: create, rename and list them, and see how their developers' lists are read."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from domain.objects.list_mapping import ListMapping
from ops.cli.common import AsJson, Limit, project_id, read, with_database
from ops.cli.lists import AsCsv
from ops.terminal.output import fields_of, print_json, print_record, print_rows, say

if TYPE_CHECKING:
    from persistence.database import Database

app = typer.Typer(help="The projects that objects belong to.")


Project = Annotated[UUID, typer.Argument(parser=project_id, help="Its id or name.")]
Name = Annotated[str, typer.Option(help="What boards and lists call it.")]


@app.command()
def create(
    name: Name,
    tenant: Annotated[UUID, typer.Option(help="Whose objects an import adds to it.")],
    as_json: AsJson = False,
) -> None:
    """Make a project and print its id. If the tenant has one of that name, print that one's."""
    from ops.objects.projects import create_project

    project = with_database(partial(create_project, name=name, tenant_id=tenant))
    print_record(fields_of(project), as_json)


@app.command()
def rename(project: Project, name: Name, as_json: AsJson = False) -> None:
    """Give a project another name. An import with a ProjectName column renames it too."""
    from ops.objects.projects import rename_project

    stored = with_database(partial(rename_project, project_id=project, name=name))
    print_record({"ProjectId": project, "Name": stored}, as_json)


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List projects, each with its counts of free objects and of all, in total and by kind."""
    from persistence.views.object_views import ProjectView, projects

    found = read(partial(projects, limit=limit))
    columns = ProjectView.__struct_encode_fields__
    rows = [fields_of(each) for each in found]
    if not as_json:
        for row, each in zip(rows, found, strict=True):
            row["FreeByKind"] = _listed(each.free_by_kind)
            row["CountByKind"] = _listed(each.count_by_kind)
    print_rows(rows, as_json, columns, if_empty="No projects.", as_csv=as_csv, limit=limit)


@app.command()
def mapping(
    project: Project,
    clear: Annotated[bool, typer.Option("--clear", help="Forget it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the headings and words that `objects import` has saved for a project."""
    from ops.objects.projects import require_project
    from persistence.objects import mappings

    async def run(database: "Database") -> ListMapping:
        async with database.transaction() as connection:
            await require_project(connection, project)
            if clear:
                await mappings.save(connection, project, ListMapping())
            return await mappings.load(connection, project)

    saved = with_database(run)
    if as_json:
        print_json(saved)
    elif clear:
        say("The project's mapping is forgotten.")
    else:
        options: dict[str, Mapping[str, str]] = {
            "--map": saved.columns,
            "--map-status": saved.statuses,
            "--map-kind": saved.kinds,
        }
        rows = [
            {"Option": option, "InTheFile": theirs, "Means": ours}
            for option, pairs in options.items()
            for theirs, ours in sorted(pairs.items())
        ]
        if saved.timezone:
            rows.append({"Option": "--timezone", "InTheFile": "", "Means": saved.timezone})
        if saved.blank_status:
            rows.append({"Option": "--blank-status", "InTheFile": "", "Means": saved.blank_status})
        print_rows(rows, False, if_empty="No mapping is saved.", limit=len(rows))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in counts.items())
