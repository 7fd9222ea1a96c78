"""Tables as spreadsheets save them: CSV or a workbook, with titles and blank rows around them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from io import BytesIO
from itertools import islice
from typing import NamedTuple, TypeAlias
from zipfile import BadZipFile, ZipFile

from infra.errors import UserError
from ops.files.lines import MAX_FILE_BYTES, FileFaults, too_large
from ops.objects.cells import GUID
from ops.objects.columns import ID, IDS, Header, column_of
from ops.terminal.spreadsheet import unguarded

Cell: TypeAlias = str | float | date | time | timedelta
WORKBOOK_OPENING = b"PK\x03\x04"

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_TOTAL = re.compile(r"\s*(итого|всего|total)\b", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    header: Header
    cells: Sequence[Cell]


def csv_rows(lines: Sequence[str], required: Sequence[str], faults: FileFaults) -> Iterator[Row]:
    separator, above, header_end = _find_separator(lines, faults)
    headings = above.pop()
    header = _header(headings, header_end, above, required, faults)
    width = max(place for place, name in enumerate(headings, 1) if name.strip())
    reader = csv.reader(lines[header_end:], delimiter=separator, skipinitialspace=True, strict=True)
    number = header_end + 1
    try:
        for cells in reader:
            if "".join(cells[width:]).strip():
                advice = f"if a value holds {separator!r}, put it in double quotes"
                faults.add(number, f"more cells than the header names; {advice}")
            elif "".join(cells).strip() and cells != headings:
                yield Row(number, header, list(map(unguarded, cells)))
            number = header_end + reader.line_num + 1
    except csv.Error as error:
        faults.add(number, f"cannot read on from here ({error}); check the double quotes")


def workbook_rows(data: bytes, required: Sequence[str], faults: FileFaults) -> Iterator[Row]:
    """The rows of every visible sheet that has a header."""
    sheets = dict(_visible_sheets(data, faults.name))
    tables = 0
    for name, rows in sheets.items():
        faults.unit = "row" if len(sheets) == 1 else f"sheet {name!r}, row"
        top = [list(map(str, cells)) for cells in rows[:_HEADER_WITHIN_ROWS]]
        start = next((at for at, cells in enumerate(top, 1) if _is_header(cells)), None)
        if start is None:
            if rows:
                faults.warnings.append(f"Ignoring the sheet {name!r}, which has no {ID} column.")
            continue
        tables += 1
        header = _header(top[start - 1], start, top[: start - 1], required, faults)
        for number, cells in enumerate(rows[start:], start + 1):
            if any(cells) and cells != rows[start - 1] and any(str(cell).strip() for cell in cells):
                yield Row(number, header, cells)
    if not tables:
        raise UserError(f"{_no_header(faults)} Expected a sheet with a {ID} column.")


def is_total(row: Row) -> bool:
    """A row of sums, which opens with a word that says so and names no object."""
    first = next((cell for cell in row.cells if cell), "")
    return bool(_TOTAL.match(str(first))) and not GUID.search(" ".join(map(str, row.cells)))


def _visible_sheets(data: bytes, name: str) -> Iterator[tuple[str, list[list[Cell]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > MAX_FILE_BYTES:
            raise too_large(f"Unpacked, {name}")
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name)
                rows: list[list[Cell]] = [*map(list, sheet.to_python(skip_empty_area=False))]
                # A value merged downwards, such as a floor's, is stored in its first row alone.
                for (first, column), (last, _) in sheet.merged_cell_ranges or ():
                    if first < len(rows) and column < len(rows[first]):
                        for cells in rows[first + 1 : last + 1]:
                            cells[column] = rows[first][column]
                yield about.name, rows
    except (BadZipFile, CalamineError) as error:
        raise UserError(
            f"{name} cannot be read as a workbook ({error}). Copy its table into a new one."
        ) from None


def _find_separator(lines: Sequence[str], faults: FileFaults) -> tuple[str, list[list[str]], int]:
    """The one that makes a row into the header. Also gives the rows down to it, and its line."""
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = []
        with suppress(csv.Error):
            for cells in islice(reader, _HEADER_WITHIN_ROWS):
                rows.append(cells)
                # `PropertyObjectId;;` is one heading to a comma, as punctuation does not count.
                if _is_header(cells) and (len(cells) > 1 or not set(cells[0]) & set(_SEPARATORS)):
                    return separator, rows, reader.line_num
    raise UserError(
        f"{_no_header(faults)} Expected CSV or .xlsx with a {ID} column, or JSON. "
        "If the file is not in UTF-8, name its encoding with --encoding."
    )


def _no_header(faults: FileFaults) -> str:
    return f"Found no header in the first {_HEADER_WITHIN_ROWS} rows of {faults.name}."


def _is_header(cells: Sequence[str]) -> bool:
    ids = set(IDS).intersection(map(column_of, cells))
    return ID in ids or len(ids) > 1


def _header(
    headings: Sequence[str],
    line: int,
    above: Iterable[Sequence[str]],
    required: Sequence[str],
    faults: FileFaults,
) -> Header:
    header = Header(headings, line, faults)
    for name in required:
        if name not in header.places:
            faults.add(line, f"the header has no {name} column{option_for(name)}")
    faults.refuse_if_faulty()
    places = [header.places[name] for name in IDS if name in header.places]
    for number, cells in enumerate(above, 1):
        if all(at < len(cells) and GUID.fullmatch(cells[at].strip()) for at in places):
            faults.add(number, f"an object stands above the header, on line {line}")
    return header


def option_for(column: str) -> str:
    """How else a required value can be given, as the end of a sentence."""
    option = {"TenantId": "--tenant", "ProjectId": "--project"}.get(column)
    return f"; {option} can stand in for it" if option else ""
