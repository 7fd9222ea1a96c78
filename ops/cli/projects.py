"""`projects list`."""

from functools import partial

import typer

from ops.cli.common import AsJson, Limit, read
from ops.cli.lists import AsCsv
from ops.terminal.output import print_rows

app = typer.Typer(help="The projects that objects belong to.")


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List projects, each with its count of free objects."""
    from persistence.object_views import ProjectView, projects

    found = read(partial(projects, limit=limit))
    columns = ProjectView.__struct_encode_fields__
    print_rows(found, as_json, columns, if_empty="No projects.", as_csv=as_csv, limit=limit)
