"""`projects list`."""

from functools import partial

import typer

from ops.cli.common import AsJson, Limit, read
from ops.cli.lists import AsCsv
from ops.terminal.output import fields_of, print_rows

app = typer.Typer(help="The projects that objects belong to.")


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List projects, each with its counts of free objects and of all, in total and by kind."""
    from persistence.object_views import ProjectView, projects

    found = read(partial(projects, limit=limit))
    columns = ProjectView.__struct_encode_fields__
    rows = [fields_of(each) for each in found]
    if not as_json:
        for row, each in zip(rows, found, strict=True):
            row["FreeByKind"] = _listed(each.free_by_kind)
            row["CountByKind"] = _listed(each.count_by_kind)
    print_rows(rows, as_json, columns, if_empty="No projects.", as_csv=as_csv, limit=limit)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{kind} {count}" for kind, count in counts.items())
