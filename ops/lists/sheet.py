"""Tables as spreadsheets save them: CSV or a workbook, with titles and blank rows around them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest
from typing import NamedTuple

from infra.errors import UserError
from ops.files.lines import FileFaults
from ops.lists.cells import GUID
from ops.lists.columns import ID, IDS, Header, Headings, why_not_the_price
from ops.lists.workbook import Cell, Formatted, Sheet, visible_sheets

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_TOTAL = re.compile(r"\s*(итого?|всего|total)\b", re.IGNORECASE)
_DIGIT = re.compile(r"(?<![мМmM])[0-9]")


class Row(NamedTuple):
    line: int
    header: Header
    cells: Sequence[Cell]


class _Top(NamedTuple):
    """A table's first rows, and the one that looks most like its header."""

    rows: list[list[str]]
    at: int
    has_ids: bool
    has_number: bool
    known: int
    filled: int


def csv_rows(lines: Sequence[str], known: Headings, faults: FileFaults) -> Iterator[Row]:
    tops = {each: _top(_first_rows(lines, each), known) for each in _SEPARATORS}
    # `PropertyObjectId;;` is one heading to a comma too, as punctuation does not count.
    separator = max(tops, key=lambda each: (*tops[each][2:], len(tops[each].rows[tops[each].at])))
    top = tops[separator]
    if not top.has_ids and not top.has_number and (top.filled < 2 or "\0" in lines[0]):
        raise _no_header(faults, " If the text looks wrong, name its encoding with --encoding.")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    headings, end = _headings(top, known)
    ends = [reader.line_num for _ in islice(reader, end)]
    header = _header(top, headings, ends, known, faults)
    width = max(place for place, name in enumerate(headings, 1) if name)
    reader = csv.reader(lines[ends[-1] :], delimiter=separator, skipinitialspace=True, strict=True)
    number, repeats = ends[-1] + 1, top.rows[top.at : end]
    try:
        for cells in reader:
            if "".join(cells[width:]).strip():
                advice = f"if a value holds {separator!r}, put it in double quotes"
                faults.add(number, f"more cells than the header names; {advice}")
            elif "".join(cells).strip() and cells not in repeats and not _is_total(cells):
                yield Row(number, header, cells)
            number = ends[-1] + reader.line_num + 1
    except csv.Error as error:
        faults.add(number, f"cannot read on from here ({error}); check the double quotes")


def workbook_rows(data: bytes, known: Headings, faults: FileFaults) -> Iterator[Row]:
    """The rows of every visible sheet that has a header."""
    sheets = [sheet for sheet in visible_sheets(data, faults.name) if sheet.rows]
    tables = [(sheet, *_sheet_top(sheet, known)) for sheet in sheets]
    best = max((top for *_, top in tables), key=lambda top: top[2:], default=None)
    if best is None or not (best.has_ids or best.has_number or best.filled > 1):
        raise _no_header(faults)
    for sheet, columns, top in tables:
        if not (top is best or top.has_ids or (top.has_number and not best.has_ids)):
            key = ID if best.has_ids else "Number"
            faults.warnings.append(f"Ignoring the sheet {sheet.name!r}, which has no {key} column.")
            continue
        faults.unit = "row" if len(sheets) == 1 else f"sheet {sheet.name!r}, row"
        headings, end = _headings(top, known)
        header = _header(top, headings, range(1, end + 1), known, faults)
        named = {column for column, name in zip(columns, headings, strict=True) if name}
        repeats = [_dense(sheet, number, columns) for number in range(top.at + 1, end + 1)]
        for number, row in sheet.rows.items():
            if number > end and not named.isdisjoint(row):
                cells = _dense(sheet, number, columns)
                if cells not in repeats and not _is_total(row.values()):
                    yield Row(number, header, cells)


def _sheet_top(sheet: Sheet, known: Headings) -> tuple[list[int], _Top]:
    """Also gives the columns that the first rows use. No other can have a heading."""
    numbers = range(1, _HEADER_WITHIN_ROWS + 2)
    columns = sorted({column for number in numbers for column in sheet.rows.get(number, ())})
    sheet.fill_merged(set(columns))
    rows = (_dense(sheet, number, columns) for number in numbers)
    shown = [[str(c.value if isinstance(c, Formatted) else c) for c in cells] for cells in rows]
    return columns, _top(shown, known)


def _dense(sheet: Sheet, number: int, columns: Sequence[int]) -> list[Cell]:
    row = sheet.rows.get(number, {})
    return [row.get(column, "") for column in columns]


def _first_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows.extend(islice(reader, _HEADER_WITHIN_ROWS + 1))
    return rows or [[]]


def _top(rows: list[list[str]], known: Headings) -> _Top:
    """The first row that names the objects' ids, or else their numbers, or else the most."""
    tops = []
    for at, cells in enumerate(rows[:_HEADER_WITHIN_ROWS]):
        columns = known.columns(cells)
        has_ids = ID in columns or columns.issuperset(IDS[1:])
        count = len(columns) if len(columns) > 1 else 0
        filled = sum(bool(cell.strip()) for cell in cells)
        tops.append(_Top(rows, at, has_ids, "Number" in columns, count, filled))
    with_ids, with_number = (t for t in tops if t.has_ids), (t for t in tops if t.has_number)
    return next(with_ids, None) or next(with_number, None) or max(tops, key=lambda top: top[2:])


def _headings(top: _Top, known: Headings) -> tuple[list[str], int]:
    """The headings, joined where the header has two rows, and how many rows lie above the data."""
    above, own, below = (
        [cell.strip() for cell in top.rows[at]] if 0 <= at < len(top.rows) else []
        for at in range(top.at - 1, top.at + 2)
    )
    if _continues(own, below, known):
        named = known.columns(own)
        return [
            lower if known.columns([lower]) - named and not _is_telling(both, known) else both
            for both, lower in _joined(own, below)
        ], top.at + 2
    # The row above may be a title, so it counts only where it tells something.
    return [
        both if _is_telling(both, known) and not _is_key(lower, known) else lower
        for both, lower in _joined(above, own)
    ], top.at + 1


def _joined(upper: Sequence[str], lower: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each column's two rows as one heading, and its lower row."""
    group = ""
    for high, low in zip_longest(upper, lower, fillvalue=""):
        # A heading merged across stands in its first column alone.
        group = high or (group if low else "")
        yield (low if low == group else f"{group} {low}".strip()), low
        group = group if low and low != high else ""


def _is_telling(heading: str, known: Headings) -> bool:
    return bool(known.meaning(heading) or why_not_the_price(heading))


def _is_key(heading: str, known: Headings) -> bool:
    return bool(known.columns([heading]) - {"Price"})


def _continues(header: Sequence[str], row: Sequence[str], known: Headings) -> bool:
    """Whether the row is the header's second: words alone, and not an object's."""
    pairs = list(zip_longest(header, row, fillvalue=""))
    own = [(high, low) for high, low in pairs if low and low != high]
    if not own or any(_DIGIT.search(low) for _, low in own):
        return False
    if any(not high or known.meaning(f"{high} {low}") for high, low in own):
        return True
    under = known.columns([high for high, _ in own])
    return len(own) < sum(map(bool, header)) and under <= {"Area", "Price"}


def _header(
    top: _Top, headings: Sequence[str], lines: Sequence[int], known: Headings, faults: FileFaults
) -> Header:
    header = Header(headings, known, lines[top.at], faults)
    places = [header.places[name] for name in IDS if name in header.places]
    for line, cells in zip(lines, top.rows[: top.at], strict=False):
        if places and all(at < len(cells) and GUID.fullmatch(cells[at].strip()) for at in places):
            faults.add(line, f"an object stands above the header, on line {header.line}")
    return header


def _is_total(cells: Iterable[Cell]) -> bool:
    """A row of sums, which opens with a word that says so and names no object."""
    first = next((cell for cell in cells if cell), "")
    return bool(_TOTAL.match(str(first))) and not GUID.search(" ".join(map(str, cells)))


def _no_header(faults: FileFaults, advice: str = "") -> UserError:
    return UserError(
        f"Found no header in the first {_HEADER_WITHIN_ROWS} rows of {faults.name}. Expected CSV, "
        f".xlsx or JSON with a {ID} or a Number column.{advice}"
    )
