"""Prints a list that is too long to hold, a page at a time."""

import sys
from collections.abc import AsyncIterable, Sequence

import msgspec
import typer

from ops.terminal.spreadsheet import as_spreadsheet

Pages = AsyncIterable[Sequence[msgspec.Struct]]
"""None of them is empty."""


async def print_json_pages(pages: Pages) -> None:
    """After a fault the array stays open, so that no program takes a part for the whole."""
    is_first = True
    async for page in pages:
        items = msgspec.json.format(msgspec.json.encode(page)).removeprefix(b"[")
        sys.stdout.buffer.write((b"[" if is_first else b",") + items.removesuffix(b"\n]"))
        is_first = False
    typer.echo(b"[]" if is_first else b"\n]")


async def print_csv_pages(headings: Sequence[str], pages: Pages) -> None:
    head = as_spreadsheet(headings, [])
    sys.stdout.buffer.write(head)
    async for page in pages:
        rows = map(msgspec.structs.astuple, page)
        sys.stdout.buffer.write(as_spreadsheet(headings, rows).removeprefix(head))
    sys.stdout.flush()
