"""The rows of a CSV file, whichever separator it has."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ops.files.lines import FileFaults, Text
from ops.lists.columns import Headings
from ops.lists.header import RawRow
from ops.lists.limits import MAX_COLUMNS, MAX_ROW_CHARS, TOO_WIDE
from ops.lists.table import HEADER_WITHIN_ROWS, Table, no_header, top_of

_SEPARATORS = ",;\t|"
_CUT_SHORT = (
    "the file seems cut short, as its last line has no line end and fewer cells than the header; "
    "if it is whole, end that line"
)


class _TooWideError(Exception):
    pass


class _Reader:
    """The csv module's reader, which stops at a row that is too wide before it is in memory."""

    def __init__(self, text: Text, separator: str) -> None:
        self.line = 1
        """The one on which the present row begins."""
        self.is_line_ended = True
        self._lines, self._separator = text.lines(MAX_ROW_CHARS + 2), separator
        self._lines_read = self._row_chars = 0

    def rows(self, *, is_strict: bool) -> Iterator[list[str]]:
        """Goes on where the last call left off."""
        self.line = self._lines_read + 1
        for cells in csv.reader(
            self._counted(), delimiter=self._separator, skipinitialspace=True, strict=is_strict
        ):
            self._row_chars = 0
            if len(cells) > MAX_COLUMNS:
                if any(cells[MAX_COLUMNS:]):
                    raise _TooWideError
                del cells[MAX_COLUMNS:]
            yield cells
            self.line = self._lines_read + 1

    def _counted(self) -> Iterator[str]:
        for line in self._lines:
            self._lines_read += 1
            self._row_chars += len(line)
            if self._row_chars > MAX_ROW_CHARS:
                raise _TooWideError
            self.is_line_ended = line.endswith(("\n", "\r"))
            yield line


def csv_rows(text: Text, known: Headings, faults: FileFaults) -> Iterator[RawRow]:
    tops = {each: top_of(_first_rows(text, each), known) for each in _SEPARATORS}
    # `PropertyObjectId;;` is one heading to a comma too, as punctuation does not count.
    separator = max(tops, key=lambda s: (tops[s].likeness, len(tops[s].rows[tops[s].at])))
    top, reader = tops[separator], _Reader(text, separator)
    try:
        if not top.likeness.has_key:
            _require_narrow(text, faults)
            if top.likeness.filled < 2 or "\0" in "".join(top.rows[0]):
                advice = " If the text looks wrong, name its encoding with --encoding."
                raise no_header(faults.name, advice)
        lines = [reader.line for _ in islice(reader.rows(is_strict=False), top.at + 1)]
        table = Table(top, lines, known, faults)
        if table.height > len(lines):
            next(reader.rows(is_strict=False))
        width = max(at for at, name in enumerate(table.header.headings, 1) if name)
        for cells in reader.rows(is_strict=True):
            if len(cells) > width and "".join(cells[width:]).strip():
                advice = f"if a value holds {separator!r}, put it in double quotes"
                faults.add(reader.line, f"more cells than the header names; {advice}")
            elif not table.is_data(cells):
                continue
            elif len(cells) < width and not reader.is_line_ended:
                faults.add(reader.line, _CUT_SHORT)
            else:
                yield RawRow(reader.line, table.header, cells)
    except _TooWideError:
        faults.add(reader.line, TOO_WIDE)
    except csv.Error as error:
        faults.add(reader.line, f"cannot read on from here ({error}); check the double quotes")


def _first_rows(text: Text, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error, _TooWideError):
        rows.extend(islice(_Reader(text, separator).rows(is_strict=False), HEADER_WITHIN_ROWS + 1))
    return rows or [[]]


def _require_narrow(text: Text, faults: FileFaults) -> None:
    """A header that is too wide is not found, and the person should be told why."""
    for separator in _SEPARATORS:
        reader = _Reader(text, separator)
        try:
            with suppress(csv.Error):
                list(islice(reader.rows(is_strict=False), HEADER_WITHIN_ROWS))
        except _TooWideError:
            faults.add(reader.line, TOO_WIDE)
            faults.refuse_if_faulty()
