"""`schemas …`: the JSON Schemas of the events."""

from pathlib import Path
from typing import Annotated

import typer

from infra.errors import UserError
from ops.cli.common import AsJson
from ops.terminal.output import print_record

app = typer.Typer(help="JSON Schemas of every event that is read or written.")

Folder = Annotated[Path, typer.Argument(file_okay=False, help="One file per topic.")]


@app.command()
def write(folder: Folder = Path("schemas"), as_json: AsJson = False) -> None:
    """Generate the schemas. Refuses to overwrite one with a breaking change."""
    from ops.schemas import folder as files
    from ops.schemas.catalogue import PAYLOADS, generate

    written = files.write(folder, generate())
    print_record({"Schemas": len(PAYLOADS), "Written": len(written)}, as_json)


@app.command()
def check(folder: Folder = Path("schemas"), as_json: AsJson = False) -> None:
    """Fail if the types have broken a schema in the folder, or have outgrown it."""
    from ops.schemas.catalogue import PAYLOADS, generate
    from ops.schemas.folder import outdated

    if topics := outdated(folder, generate()):
        raise UserError(f"Out of date: {', '.join(topics)}. Run `chessboard schemas write`.")
    print_record({"Schemas": len(PAYLOADS)}, as_json)
