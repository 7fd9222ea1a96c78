"""The rows of a workbook's visible sheets. Only a sheet of notes may go unread."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from infra.errors import UserError
from ops.files.lines import FileFaults
from ops.lists.advice import Advice
from ops.lists.cell_text import Cell
from ops.lists.cells import quoted
from ops.lists.columns import ID, Headings
from ops.lists.header import Look, RawRow
from ops.lists.limits import MAX_COLUMNS, TOO_WIDE
from ops.lists.table import HEADER_WITHIN_ROWS, Table, Top, no_header, top_of
from ops.lists.workbook import Sheet, visible_sheets

_TOP_ROWS = range(1, HEADER_WITHIN_ROWS + 2)
_MAX_MERGED_CELLS = 5_000_000


def workbook_rows(
    data: bytes, known: Headings, faults: FileFaults, advice: Advice
) -> Iterator[RawRow]:
    say = faults.warnings.append
    sheets = [sheet for sheet in visible_sheets(data, faults.name, say) if sheet.rows]
    units = [f"sheet {quoted(s.name)}, row" for s in sheets] if len(sheets) > 1 else ["row"]
    tables = []
    for sheet, unit in zip(sheets, units, strict=False):
        faults.unit = unit
        if len(sheets) > 1 and known.is_left_out(sheet.name):
            say(f"Leaving out the sheet {quoted(sheet.name)}, as mapped.")
        else:
            columns = _columns(sheet, faults)
            tables.append((sheet, unit, columns, _top(sheet, columns, known)))
    best = max((top.likeness for *_, top in tables), default=None)
    if best is None or not (best.has_key or best.filled > 1):
        raise no_header(faults.name)
    key = ID if best.has_ids else "Number"
    for sheet, unit, columns, top in tables:
        faults.unit = unit
        has_key = top.likeness.has_ids if best.has_ids else top.likeness.has_number
        if has_key or top.likeness is best:
            yield from _rows(sheet, columns, Table(top, _TOP_ROWS, known, faults, sheet.name))
        elif number := _first_data_row(sheet):
            advice.leave_out_sheet(sheet.name, key)
            faults.add(number, f"the sheet has rows, but no header with a {key} column")
        else:
            say(f"Ignoring the sheet {quoted(sheet.name)}, which has only notes.")


def _columns(sheet: Sheet, faults: FileFaults) -> list[int]:
    """Those that the first rows use. No other can have a heading."""
    columns: set[int] = set()
    for number in _TOP_ROWS:
        columns.update(sheet.rows.get(number, ()))
        if len(columns) > MAX_COLUMNS:
            faults.add(number, TOO_WIDE)
            faults.refuse_if_faulty()
    return sorted(columns)


def _top(sheet: Sheet, columns: Sequence[int], known: Headings) -> Top:
    """A heading is spread downwards only. `Table` knows what one that is merged across means."""
    rows = {number: dict(sheet.rows[number]) for number in _TOP_ROWS if number in sheet.rows}
    for merge in sheet.merges:
        if (cell := rows.get(merge.first_row, {}).get(merge.first_column)) is not None:
            for number in rows.keys() & _TOP_ROWS[merge.first_row : merge.last_row]:
                rows[number][merge.first_column] = cell
    shown = [[str(rows.get(n, {}).get(column, "")) for column in columns] for n in _TOP_ROWS]
    return top_of(shown, known)


def _rows(sheet: Sheet, columns: Sequence[int], table: Table) -> Iterator[RawRow]:
    header = table.header
    named = [column for column, name in zip(columns, header.headings, strict=True) if name]
    used, listed = {columns[at] for at in header.places.values()}, set(columns)
    numbers = sorted(_with_data(sheet, named, table.height))
    # Before merged cells are filled, or a building's name would hide the word that opens a total.
    numbers = [number for number in numbers if table.is_data(_dense(sheet, number, columns))]
    _fill_merged(sheet, numbers, named)
    for number in numbers:
        strays = [cell for column, cell in sheet.rows[number].items() if column not in listed]
        look = Look.HIDDEN if number in sheet.hidden_rows else None
        if not used.isdisjoint(sheet.struck.get(number, ())):
            look = Look.STRUCK
        yield RawRow(number, header, _dense(sheet, number, columns) + strays, look)


def _with_data(sheet: Sheet, named: Iterable[int], height: int) -> Iterator[int]:
    wanted = set(named)
    return (n for n, row in sheet.rows.items() if n > height and not wanted.isdisjoint(row))


def _dense(sheet: Sheet, number: int, columns: Sequence[int]) -> list[Cell]:
    row = sheet.rows[number]
    return [row.get(column, "") for column in columns]


def _fill_merged(sheet: Sheet, numbers: Sequence[int], columns: Sequence[int]) -> None:
    """A merged range is a rectangle, whose value is stored in its first cell alone."""
    filled = 0
    for left, top, right, bottom in sheet.merges:
        if (cell := sheet.rows.get(top, {}).get(left)) is None:
            continue
        across = dict.fromkeys(_between(columns, left, right), cell)
        for number in _between(numbers, top, bottom) if across else ():
            sheet.rows[number].update(across)
            filled += len(across)
            if filled > _MAX_MERGED_CELLS:
                raise UserError(
                    f"Nothing was changed: the sheet {quoted(sheet.name)} has over "
                    f"{_MAX_MERGED_CELLS:,} merged cells. Save it as CSV."
                )


def _between(numbers: Sequence[int], first: int, last: int) -> Sequence[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


def _first_data_row(sheet: Sheet) -> int | None:
    """A legend or a note is words. An object has a number, alone or beside other cells."""
    for number, row in sheet.rows.items():
        texts = [str(cell) for cell in row.values()]
        has_digits = any(map(str.isdigit, "".join(texts)))
        if has_digits and (len(texts) > 1 or " " not in texts[0]):
            return number
    return None
