"""Objects as JSON: one on each line, or one array of them, which `objects list --json` writes."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw

from infra.errors import UserError
from ops.files.lines import FileFaults, Text
from ops.lists.cell_text import Cell, Unreadable, Verbatim, Words
from ops.lists.cells import quoted
from ops.lists.columns import ID, Headings
from ops.lists.header import Header, RawRow
from ops.lists.limits import MAX_COLUMNS, MAX_ROW_CHARS, TOO_WIDE

_KEY_OF_ROWS = re.compile(r'"([^"]*)"\s*:\s*\[\s*\{')
# An object comes as a tuple of pairs, since a dict would drop the first of a repeated key.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_constant=lambda _: Unreadable.NESTED)


def array_items(text: Text, faults: FileFaults) -> list[Raw]:
    try:
        return msgspec.json.decode(text.whole(), type=list[Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"Expected one whole JSON array in {faults.name} ({error}).") from None


def array_rows(items: Iterable[Raw], known: Headings, faults: FileFaults) -> Iterator[RawRow]:
    faults.unit = "row"
    return _rows((str(item, "utf-8") for item in items), known, faults)


def line_rows(text: Text, known: Headings, faults: FileFaults) -> Iterator[RawRow]:
    return _rows(text.lines(), known, faults)


def require_not_nested(text: Text, known: Headings, name: str) -> None:
    """For a text that opens as an object, which may be a wrapping of the rows and not the first."""
    if not (nested := _KEY_OF_ROWS.search(text.opening)):
        return
    with suppress(ValueError, RecursionError):
        first = _pairs(next(filter(str.strip, text.lines(MAX_ROW_CHARS))))
        if known.columns(key for key, _ in first) & {ID, "Number"}:
            return
    raise UserError(
        f"Nothing was changed: {name} is JSON with its rows nested under the key "
        f"{quoted(nested[1])}. Expected that array alone, or an object on each line."
    )


def _rows(objects: Iterable[str], known: Headings, faults: FileFaults) -> Iterator[RawRow]:
    line = 0

    @lru_cache(maxsize=256)
    def header_of(keys: tuple[str, ...]) -> Header:
        return Header(keys, known, line)

    for line, written in enumerate(objects, 1):
        if len(written) > MAX_ROW_CHARS:
            faults.add(line, TOO_WIDE)
        elif written.strip():
            try:
                pairs = _pairs(written)
            except (ValueError, RecursionError) as error:
                faults.add(line, f"expected one whole JSON object ({getattr(error, 'msg', error)})")
                continue
            if len(pairs) > MAX_COLUMNS:
                faults.add(line, TOO_WIDE)
            else:
                header = header_of(tuple([key for key, _ in pairs]))
                yield RawRow(line, header, [_cell(value) for _, value in pairs])


def _pairs(written: str) -> tuple[tuple[str, Any], ...]:
    if not isinstance(pairs := _DECODER.decode(written), tuple):
        raise ValueError("it is another value")
    return pairs


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return Verbatim(value)
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return Words(", ".join(value))
    cell: Cell = Unreadable.NESTED if isinstance(value, list | tuple) else value
    return cell
