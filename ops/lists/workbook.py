"""The cells of an .xlsx workbook. Only those that hold something cost memory."""

import warnings
from collections.abc import Callable, Iterator
from datetime import datetime, time
from io import BytesIO
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from infra.errors import UserError
from ops.files.lines import MAX_FILE_BYTES, too_large
from ops.lists.cell_text import Cell, Formatted, Unreadable
from ops.lists.cells import quoted

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    "content.xml": "an OpenDocument file (.ods)",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "Index/Document.iwa": "a Numbers file",
}
_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_STYLES = "xl/styles.xml"
_EXCELS_COLUMNS, _EXCELS_ROWS = 2**14, 2**20
_MAX_ROW_ELEMENTS = 8 * _EXCELS_COLUMNS
_MAX_PART_TAGS = 500_000
"""Of a part that is read whole, such as the styles. Excel has at most 65,490 of those."""


class Merge(NamedTuple):
    first_column: int
    first_row: int
    last_column: int
    last_row: int


class Sheet(NamedTuple):
    name: str
    rows: dict[int, dict[int, Cell]]
    """By row and column, from 1."""
    merges: list[Merge]
    struck: dict[int, set[int]]
    """The columns that are struck through, by row."""
    hidden_rows: set[int]


class _Struck(str):
    """Text of which some part is struck through."""


class _Styles(NamedTuple):
    formats: dict[int, str]
    """The number format of each style that has one."""
    struck: set[int]


class _TooWideError(Exception):
    pass


class _Parts(ZipFile):
    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """What is read whole becomes a tree, at a hundred times the size of an empty tag."""
        part = super().read(name, pwd)
        if part.count(b"<") > _MAX_PART_TAGS:
            raise ValueError(f"{name} has over {_MAX_PART_TAGS:,} tags")
        return part


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def visible_sheets(data: bytes, name: str, say: Callable[[str], object]) -> list[Sheet]:
    """`say` is told of the hidden ones."""
    if data.startswith(_OLE):
        raise _not_xlsx(name, "an .xls workbook, or has a password")
    try:
        parts = _Parts(BytesIO(data))
        for part, what in _OTHER_FORMATS.items():
            if part in parts.NameToInfo:
                raise _not_xlsx(name, what)
        if sum(part.file_size for part in parts.infolist()) > MAX_FILE_BYTES:
            raise too_large(f"Unpacked, {name}")
        with warnings.catch_warnings(action="ignore"):
            sheets = list(_sheets(data, parts, say))
    except (UserError, MemoryError):
        raise
    except _TooWideError:
        raise UserError(
            f"Nothing was changed: a row of {name} is too wide. A workbook has at most "
            f"{_EXCELS_COLUMNS:,} columns. Copy its table into a new one."
        ) from None
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise UserError(
            f"{name} cannot be read as a workbook ({error}). Copy its table into a new one."
        ) from None
    if not sheets:
        raise _not_xlsx(name, "a Strict Open XML workbook, or has no visible sheet")
    return sheets


def _not_xlsx(name: str, what: str) -> UserError:
    return UserError(f"{name} is {what}. Save it as a plain Excel workbook (.xlsx), or as CSV.")


def _sheets(data: bytes, parts: _Parts, say: Callable[[str], object]) -> Iterator[Sheet]:
    """From openpyxl's parts: whole, it either drops merged ranges or builds every cell in them."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.worksheet._reader import WorkSheetParser
    from openpyxl.xml.constants import SHARED_STRINGS

    book = ExcelReader(BytesIO(data), keep_links=False)
    book.archive, names = parts, parts.NameToInfo
    if spelled_by_1c := names.get("xl/SharedStrings.xml"):
        names.setdefault("xl/sharedStrings.xml", spelled_by_1c)
    book.read_manifest()
    book.read_workbook()
    strings = []
    if listed := book.package.find(SHARED_STRINGS):
        with parts.open(listed.PartName[1:]) as source:
            strings = [_string(each) for each in _elements(source, depth=1)]
    styles = _styles(parts.read(_STYLES)) if _STYLES in names else _Styles({}, set())
    dates = {style for style, code in styles.formats.items() if is_date_format(code)}
    for about, link in book.parser.find_sheets():
        if about.state not in ("visible", None):
            say(f"Ignoring the hidden sheet {quoted(about.name)}.")
        elif link.Type.endswith("/worksheet"):
            parser = WorkSheetParser(None, strings, True, book.wb.epoch, dates)
            # Taken out, or many sheets could share one large part.
            with parts.open(names.pop(link.target)) as source:
                yield _sheet(about.name, source, parser, styles)


def _elements(source: IO[bytes], depth: int) -> Iterator[Element]:
    """The elements that lie so deep under the root. No more than one is in memory."""
    parents: list[Element] = []
    held = 0
    for event, element in iterparse(source, ("start", "end")):
        if event == "start":
            parents.append(element)
            held += 1
            if held > _MAX_ROW_ELEMENTS:
                raise _TooWideError
            continue
        parents.pop()
        if 0 < len(parents) <= depth:
            if len(parents) == depth:
                yield element
            parents[-1].remove(element)
            held = 0


def _string(item: Element) -> str:
    """A shared or an inline string, which is plain or in runs of different fonts."""
    text = item.findtext(f"{_MAIN}t") or ""
    is_struck = False
    for run in item.findall(f"{_MAIN}r"):
        text += (part := run.findtext(f"{_MAIN}t") or "")
        is_struck |= bool(part.strip()) and _is_on(run.find(f"{_MAIN}rPr/{_MAIN}strike"))
    text = text.replace("_x000D_", "").replace("_x005F_", "_").strip()
    return _Struck(text) if is_struck else text


def _is_on(flag: Element | None) -> bool:
    return flag is not None and flag.get("val") not in ("0", "false")


def _styles(part: bytes) -> _Styles:
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    root = fromstring(part)
    # Formats 5 to 8 show the reader's own currency, which openpyxl spells as a dollar.
    codes = {str(id_): code for id_, code in BUILTIN_FORMATS.items() if id_ and "$" not in code}
    for each in root.iterfind("{*}numFmts/*"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")[:255]
    fonts = enumerate(root.iterfind("{*}fonts/*"))
    struck_fonts = {str(at) for at, font in fonts if _is_on(font.find("{*}strike"))}
    styles = _Styles({}, set())
    for style, each in enumerate(root.iterfind("{*}cellXfs/*")):
        if code := codes.get(each.get("numFmtId", "")):
            styles.formats[style] = code
        if each.get("fontId") in struck_fonts:
            styles.struck.add(style)
    return styles


def _sheet(name: str, source: IO[bytes], parser: Any, styles: _Styles) -> Sheet:
    from openpyxl.utils.cell import range_boundaries

    sheet = Sheet(name, {}, [], {}, set())
    for element in _elements(source, depth=2):
        if element.tag == f"{_MAIN}row":
            _add_row(sheet, element, parser, styles)
        elif element.tag == f"{_MAIN}mergeCell":
            left, top, right, bottom = range_boundaries(element.get("ref"))
            merge = Merge(left or 1, top or 1, right or _EXCELS_COLUMNS, bottom or _EXCELS_ROWS)
            sheet.merges.append(merge)
        if max(parser.row_counter, len(sheet.merges)) > _EXCELS_ROWS:
            raise ValueError(f"a sheet has over {_EXCELS_ROWS:,} rows or merged ranges")
    return sheet


def _add_row(sheet: Sheet, row: Element, parser: Any, styles: _Styles) -> None:
    if len(row) > _EXCELS_COLUMNS:
        raise _TooWideError
    number, parsed = parser.parse_row(row)
    parser.row_dimensions.clear()
    for each, written in zip(parsed, row, strict=True):
        cell = _cell(each["value"], styles.formats.get(each["style_id"]), written)
        if cell == "":
            continue
        if each["style_id"] in styles.struck or type(cell) is _Struck:
            sheet.struck.setdefault(number, set()).add(each["column"])
            cell = str(cell) if type(cell) is _Struck else cell
        sheet.rows.setdefault(number, {})[each["column"]] = cell
    if row.get("hidden") in ("1", "true"):
        sheet.hidden_rows.add(number)


def _cell(value: Cell | None, number_format: str | None, written: Element) -> Cell:
    if isinstance(value, str):
        inline = written.find(f"{_MAIN}is")
        if inline is not None:
            return _string(inline)
        return value if type(value) is _Struck else value.strip()
    if value is None:
        is_saved = written.get("t") == "str" and written.find(f"{_MAIN}v") is not None
        return "" if is_saved or written.find(f"{_MAIN}f") is None else Unreadable.UNSAVED_FORMULA
    if isinstance(value, datetime):
        return value.date() if value.time() == time.min else value
    if number_format and isinstance(value, int | float):
        return Formatted(value, number_format)
    return value
