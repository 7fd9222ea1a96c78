"""What the commands that read a file of objects share."""

from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.terminal.output import say

if TYPE_CHECKING:
    from ops.files.lines import FileFaults

File = Annotated[
    Path, typer.Argument(help="CSV, .xlsx or JSON, up to 256 MiB; - for standard input.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1251.")
]
Zone = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For times with no offset, such as Europe/Moscow."),
]
AS_OF = typer.Option(metavar="TIME", help="When the CRM had these statuses: as its export began.")


def say_warnings(faults: "FileFaults") -> None:
    """Those that have not been said yet."""
    if faults.ignored:
        say(f"Ignoring unknown columns: {sorted(faults.ignored)}")
    for warning in faults.warnings:
        say(warning)
    faults.ignored.clear()
    faults.warnings.clear()


def as_of_option(text: str, zone: tzinfo | None, option: str = "--as-of") -> datetime:
    from ops.lists.cells import BadCellError
    from ops.lists.times import NoZoneError, moment, require_past

    try:
        as_of = moment(text.strip(), zone)
    except NoZoneError as error:
        text = f"{error}, or name its zone with --timezone"
        raise typer.BadParameter(text, param_hint=option) from None
    except BadCellError as error:
        raise typer.BadParameter(str(error), param_hint=option) from None
    require_past(as_of, option)
    return as_of
