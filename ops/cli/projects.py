"""`projects list`."""

from functools import partial

import typer

from ops.cli.common import AsJson, Limit, read
from ops.terminal.output import print_rows

app = typer.Typer(help="The projects that objects belong to.")


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False) -> None:
    """List projects, each with its count of free objects."""
    from persistence.object_views import projects

    print_rows(read(partial(projects, limit=limit)), as_json, if_empty="No projects.")
