"""What commands print. Outside text goes through `plain`, so it cannot drive the terminal."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated

import msgspec
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

_WIDTH_WHEN_PIPED = 10_000

stdout = Console(
    markup=False,
    highlight=False,
    emoji=False,
    width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED,
)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def plain(value: object) -> str:
    """A value as one line of text, with control characters spelled out."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}Z"
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(message: str) -> None:
    """Progress, advice and errors go to standard error, which keeps `--json` output clean."""
    stderr.print("\n".join(map(plain, message.split("\n"))))


def print_json(document: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document)) + b"\n")
    sys.stdout.flush()


def print_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(plain(cell)) for cell in row))
    stdout.print(table)


def print_record(record: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print_json(record)
        return
    width = max(map(len, record))
    for key, value in record.items():
        stdout.print(f"{key:<{width}}  {plain(value)}".rstrip(), soft_wrap=True)
