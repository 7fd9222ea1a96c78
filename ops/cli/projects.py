"""`projects list`."""

from functools import partial

import typer

from ops.cli.objects import Limit, read
from ops.cli.output import AsJson, print_json, print_table

app = typer.Typer(help="The projects that objects belong to.")


@app.command("list")
def list_(limit: Limit = None, as_json: AsJson = False) -> None:
    """List projects, each with its count of free objects."""
    from msgspec.structs import astuple, fields

    from persistence.object_views import ProjectView, projects

    views = read(partial(projects, limit=limit))
    if as_json:
        print_json(views)
    else:
        print_table([field.encode_name for field in fields(ProjectView)], map(astuple, views))
