"""The `objects` commands that read a file."""

from pathlib import Path
from typing import Annotated

import typer

from ops.cli.common import AsJson, By, author, with_database
from ops.terminal.output import fields_of, print_record, say

app = typer.Typer()


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="UTF-8 CSV or JSON Lines, up to 256 MiB.")],
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Add or update the objects in a file: all of them, or none. Never disturbs a hold.

    Columns: PropertyObjectId, TenantId, ProjectId; optionally Section, Floor, Number and Status.
    """
    from ops.editor import Editor
    from ops.objects.import_file import ObjectFile

    editor, objects = Editor(author(by)), ObjectFile(file)
    if objects.faults.ignored:
        say(f"Ignoring unknown columns: {sorted(objects.faults.ignored)}")
    result = with_database(lambda database: objects.import_into(database, editor))
    print_record(fields_of(result), as_json)
    if result.status_kept:
        say("StatusKept counts objects left in their status: an import only turns Free into Sold.")
