"""What commands print. Outside text goes through `plain`, so it cannot drive the terminal."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeAlias

import msgspec
import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from ops.terminal.spreadsheet import as_spreadsheet

TableRow: TypeAlias = msgspec.Struct | Mapping[str, object]

TABLE_ROWS = 50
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
        return value.isoformat(" ", "seconds").replace("+00:00", "Z")
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(plain, value))
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(message: str) -> None:
    """Progress, advice and errors go to standard error, which keeps `--json` output clean."""
    stderr.print("\n".join(map(plain, message.split("\n"))))


def progress_bar() -> Progress:
    """Drawn only on a terminal, and seldom: it shares the processor with a load test."""
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    hidden = not stderr.is_terminal
    return Progress(*columns, console=stderr, refresh_per_second=2, transient=True, disable=hidden)


def fields_of(value: msgspec.Struct) -> dict[str, object]:
    """By their names on the wire."""
    return dict(zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True))


def print_json(document: object) -> None:
    _write(msgspec.json.format(msgspec.json.encode(document)) + b"\n")


def print_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(plain(cell)) for cell in row))
    stdout.print(table)


def print_rows(
    rows: Sequence[TableRow],
    as_json: bool,
    columns: Sequence[str] = (),
    *,
    if_empty: str = "",
    as_csv: bool = False,
    limit: int | None = None,
) -> None:
    """JSON and CSV have every row and field. A table stops at the user's `limit`, or a screenful.

    It has `columns`, or all, less those that no row fills.
    """
    if as_json and as_csv:
        raise typer.BadParameter("choose either --json or --csv")
    if as_json:
        print_json(rows)
    elif as_csv:
        records = _records(rows)
        headings = list(records[0] if records else columns)
        _write(as_spreadsheet(headings, ([each[name] for name in headings] for each in records)))
    elif rows:
        records = _records(rows[: limit or TABLE_ROWS])
        cells = {name: [plain(each[name]) for each in records] for name in columns or records[0]}
        _print_columns([[name, *values] for name, values in cells.items() if any(values)])
        say_rows_left(len(rows) - len(records))
    elif if_empty:
        say(if_empty)


def say_rows_left(count: int) -> None:
    if count > 0:
        say(f"{count:,} more {'row' if count == 1 else 'rows'} not shown. --json prints them all.")


def _records(rows: Sequence[TableRow]) -> list[Mapping[str, object]]:
    return [fields_of(row) if isinstance(row, msgspec.Struct) else row for row in rows]


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.flush()


def _print_columns(columns: Sequence[Sequence[str]]) -> None:
    """Padded here, because a rich table takes minutes over a hundred thousand rows."""
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        sys.stdout.write("  ".join(map(str.ljust, row, widths)).rstrip() + "\n")
    sys.stdout.flush()


def print_record(record: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print_json(record)
        return
    width = max(map(len, record))
    for key, value in record.items():
        stdout.print(f"{key:<{width}}  {plain(value)}".rstrip(), soft_wrap=True)
