"""The options of commands that print a list."""

from typing import Annotated

import typer

AsCsv = Annotated[bool, typer.Option("--csv", help="Print every row and field, for Excel.")]
