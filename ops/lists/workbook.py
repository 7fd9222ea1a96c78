"""The cells of an .xlsx workbook. Only those that hold something cost time or memory."""

import warnings
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from enum import Enum
from io import BytesIO
from typing import IO, Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from infra.errors import UserError
from ops.files.lines import MAX_FILE_BYTES, too_large

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    "content.xml": "an OpenDocument file (.ods)",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "Index/Document.iwa": "a Numbers file",
}
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


class Unknown(Enum):
    """A cell that is not blank, and has no value."""

    UNSAVED_FORMULA = "unsaved formula"


class Formatted(NamedTuple):
    """A number whose format may add to its meaning, as `000` and `0 "$"` do."""

    value: float
    format: str


Cell: TypeAlias = str | float | Formatted | date | time | timedelta | Unknown


class Sheet(NamedTuple):
    name: str
    rows: dict[int, dict[int, Cell]]
    """By row and column, from 1."""
    merged: list[tuple[int, int, int]]
    """Each merged range's first column, and its first and last rows."""

    def fill_merged(self, columns: set[int]) -> None:
        """A value merged downwards, such as a floor's, is stored in its first row alone."""
        numbers = sorted(number for number, row in self.rows.items() if not columns.isdisjoint(row))
        for column, first, last in self.merged:
            if column in columns and (value := self.rows.get(first, {}).get(column)) is not None:
                for number in numbers[bisect_right(numbers, first) : bisect_right(numbers, last)]:
                    self.rows[number][column] = value


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def visible_sheets(data: bytes, name: str) -> list[Sheet]:
    if data.startswith(_OLE):
        raise _not_xlsx(name, "an .xls workbook, or has a password")
    try:
        archive = ZipFile(BytesIO(data))
        for part, what in _OTHER_FORMATS.items():
            if part in archive.NameToInfo:
                raise _not_xlsx(name, what)
        if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large(f"Unpacked, {name}")
        with warnings.catch_warnings(action="ignore"):
            sheets = list(_sheets(data))
    except (UserError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise UserError(
            f"{name} cannot be read as a workbook ({error}). Copy its table into a new one."
        ) from None
    if not sheets:
        raise _not_xlsx(name, "a Strict Open XML workbook, or has no visible sheet")
    return sheets


def _not_xlsx(name: str, what: str) -> UserError:
    return UserError(f"{name} is {what}. Save it as a plain Excel workbook (.xlsx), or as CSV.")


def _sheets(data: bytes) -> Iterator[Sheet]:
    """From openpyxl's parts: whole, it either drops merged ranges or builds every cell in them."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.worksheet._reader import WorkSheetParser

    book = ExcelReader(BytesIO(data), keep_links=False)
    parts = book.archive.NameToInfo
    if strings := parts.get("xl/SharedStrings.xml"):  # As 1C spells it.
        parts.setdefault("xl/sharedStrings.xml", strings)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    formats = _formats(book.archive.read("xl/styles.xml")) if "xl/styles.xml" in parts else {}
    dates = {style for style, code in formats.items() if is_date_format(code)}
    for about, link in book.parser.find_sheets():
        if about.state in ("visible", None) and link.Type.endswith("/worksheet"):
            parser = WorkSheetParser(None, book.shared_strings, True, book.wb.epoch, dates)
            with book.archive.open(link.target) as source:
                yield _sheet(about.name, source, parser, formats)


def _formats(styles: bytes) -> dict[int, str]:
    """The number format of each style that has one."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    root = fromstring(styles)
    # Formats 5 to 8 show the reader's own currency, which openpyxl spells as a dollar.
    codes = {str(id_): code for id_, code in BUILTIN_FORMATS.items() if id_ and "$" not in code}
    for each in root.iterfind("{*}numFmts/*"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")
    used = (codes.get(each.get("numFmtId", "")) for each in root.iterfind("{*}cellXfs/*"))
    return {style: code for style, code in enumerate(used) if code}


def _sheet(name: str, source: IO[bytes], parser: Any, formats: dict[int, str]) -> Sheet:
    from openpyxl.utils.cell import range_boundaries

    sheet = Sheet(name, {}, [])
    for _, element in iterparse(source):
        if element.tag == f"{_MAIN}row":
            number, parsed = parser.parse_row(element)
            parser.row_dimensions.clear()
            if cells := {
                each["column"]: cell
                for each, written in zip(parsed, element, strict=True)
                if (cell := _cell(each["value"], formats.get(each["style_id"]), written)) != ""
            }:
                sheet.rows[number] = cells
            element.clear()
        elif element.tag == f"{_MAIN}mergeCell":
            column, first, _, last = range_boundaries(element.get("ref"))
            sheet.merged.append((column, first or 1, last or 2**20))
    return sheet


def _cell(value: Cell | None, number_format: str | None, written: Element) -> Cell:
    if isinstance(value, str):
        return value.replace("_x000D_", "").strip()
    if value is None:
        is_saved = written.get("t") == "str" and written.find(f"{_MAIN}v") is not None
        return "" if is_saved or written.find(f"{_MAIN}f") is None else Unknown.UNSAVED_FORMULA
    if isinstance(value, datetime):
        return value.date() if value.time() == time.min else value
    return (
        Formatted(value, number_format)
        if number_format and isinstance(value, int | float)
        else value
    )
