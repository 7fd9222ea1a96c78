"""A row's cells as an object's values."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from domain.state import HELD, Status
from ops.files.lines import Fault, FileFaults, counted_rows
from ops.lists import places
from ops.lists.advice import Advice
from ops.lists.cells import GUID, BadCellError, quoted
from ops.lists.column_plan import FIELD, ColumnPlan, ColumnReader
from ops.lists.columns import DETAILS, HOLD, ID, IDS, PLACE
from ops.lists.header import Look, RawRow
from ops.lists.object_row import ObjectRow
from ops.lists.readers import Readers
from ops.lists.reading import Reading
from ops.lists.signs import is_like_a_status
from ops.lists.times import NoZoneError
from ops.lists.words import UnknownWordError

_STATUS, _SOLD_AT, _NUMBER = FIELD["Status"], FIELD["SoldAt"], FIELD["Number"]
_STATE_COLUMNS: dict[Status | None, tuple[str, ...]] = {
    Status.RESERVED: ("HoldDealId", "ReservedUntil"),
    Status.BOOKED: ("HoldDealId", "BookedUntil"),
    Status.SOLD: ("SoldAt",),
}
_INDISPENSABLE = (*IDS, "Status", *HOLD, "OffSale")

_Unread = list[tuple[ColumnReader, BadCellError]]


class RowParser:
    """Tells its faults to `faults`, and their remedies to `advice`. Call `finish` at the end."""

    def __init__(
        self, reading: Reading, readers: Readers, faults: FileFaults, advice: Advice
    ) -> None:
        self._reading, self._statuses = reading, readers.statuses
        self._faults, self._advice = faults, advice
        self._repeated: Counter[tuple[str | None, str]] = Counter()
        self._first_seen: dict[tuple[str | None, str], Fault] = {}
        self._is_good = True

    def parse(self, row: RawRow, plan: ColumnPlan) -> tuple[ObjectRow, bool]:
        """Also gives whether the row has no fault. A faulty one gives what could be read."""
        self._is_good = True
        values = plan.defaults.copy()
        unread = _take(plan.column_readers, row, values)
        if unread:
            unread = [each for each in unread if not self._takes_as_status(row, each[0], values)]
        if values[_STATUS] is None and not unread and not self._reading.is_export:
            unread = self._without_status(row, plan, values)
        elif plan.state_readers:
            columns = _STATE_COLUMNS.get(values[_STATUS], ())
            column_readers = [
                plan.state_readers[name] for name in columns if name in plan.state_readers
            ]
            unread += _take(column_readers, row, values)
        for reader, error in unread:
            self._tell_unread(row, plan, reader, error, values[_STATUS])
        self._check(row, plan, values, unread)
        if not plan.has_ids:
            self._check_without_id(row, values)
            values[0] = self._is_good and places.derived_id(ObjectRow._make(values))
        return ObjectRow._make(values), self._is_good

    def finish(self) -> None:
        for key, first in self._first_seen.items():
            self._faults.unit = first.unit
            text = f"{first.text} ({counted_rows(self._repeated[key])})"
            self._faults.add(first.line, text, first.column)

    def offer_to_leave_out(self, row: RawRow, plan: ColumnPlan, column: str) -> None:
        """Unless the column says which object a row is, or whether that is on sale."""
        is_key = not plan.has_ids and column in (*PLACE, "Kind")
        if column not in _INDISPENSABLE and not is_key and column in row.header.places:
            self._advice.leave_out(row.header.heading(column))

    def _fault(self, row: RawRow, text: str, column: str | None = None) -> None:
        self._is_good = False
        self._faults.add(row.line, text, column)

    def _fault_once(self, row: RawRow, cause: str, text: str, column: str | None = None) -> None:
        """Of the rows that have one cause, the first is told, with their count."""
        if self._reading.is_partial:
            self._fault(row, text, column)
            return
        self._is_good = False
        self._repeated[column, cause] += 1
        self._first_seen.setdefault(
            (column, cause), Fault(self._faults.unit, row.line, column, text)
        )

    def _takes_as_status(self, row: RawRow, reader: ColumnReader, values: list[Any]) -> bool:
        """Lists write «ПРОДАНО» in place of a price, or merge it across several cells.

        That is the row's status if its Status cell agrees, or if a person has mapped the word.
        """
        if reader.column not in DETAILS:
            return False
        text = row.text(reader.at)
        values[_STATUS] = values[_STATUS] or self._statuses.mapped(text)
        return bool(values[_STATUS]) and values[_STATUS] is self._statuses.meaning(text)

    def _tell_unread(
        self,
        row: RawRow,
        plan: ColumnPlan,
        reader: ColumnReader,
        error: BadCellError,
        status: Status | None,
    ) -> None:
        column, text = reader.column, row.text(reader.at)
        may_be_on_sale = status in (None, Status.FREE)
        said = self._statuses.meaning(text)
        if column in DETAILS and may_be_on_sale and (said or is_like_a_status(text)):
            # To leave this column out would put the flat on sale.
            against = "the row says Free" if status else "the row has none"
            self._fault(row, f"{quoted(text)} reads as a status, and {against}", column)
            if said and not status:
                self._advice.confirm_status(text, said)
            elif not status:
                self._advice.ask("STATUS", text)
        elif isinstance(error, UnknownWordError):
            self._advice.ask(column.upper(), error.word)
            self._fault_once(row, error.word, str(error), column)
        elif isinstance(error, NoZoneError) and not self._reading.is_request:
            note = "If the list's times are not Moscow's, name their zone instead."
            self._advice.offer("--timezone", "Europe/Moscow", note)
            self._fault(row, f"{error}, or name its zone with --timezone", column)
        else:
            if column != "SoldAt" or status:
                self.offer_to_leave_out(row, plan, column)
            self._fault(row, str(error), column)

    def _without_status(self, row: RawRow, plan: ColumnPlan, values: list[Any]) -> _Unread:
        """Nothing else in the row may tell a status, but for the date of a sale."""
        if reader := plan.sale_date:
            unread = _take([reader], row, values)
            if unread or values[_SOLD_AT]:
                if self._reading.mapping.blank_status:
                    values[_STATUS] = None if unread else Status.SOLD
                else:
                    self._advice.allow_blank_status()
                    text = "the row has a date of sale, but no status"
                    self._fault_once(row, "dated", text, "Status")
                return unread
        for at in plan.signs.places_in(row):
            self._doubt(row, at, "Status", "without it, a sold flat would be Free")
        return []

    def _check(self, row: RawRow, plan: ColumnPlan, values: list[Any], unread: _Unread) -> None:
        reading, status, required = self._reading, values[_STATUS], plan.required
        if status in HELD and not reading.is_export:
            if reading.is_snapshot:
                required = [*required, *_STATE_COLUMNS[status]]
            # Our own list repeats the CRM's holds, and does not state them.
            elif values[FIELD["HoldDealId"]] and values[FIELD["OffSale"]] is None:
                self._fault(row, f"a hold needs {_snapshot_words(reading)}", "Status")
        for column in required:
            if values[FIELD[column]] is None and all(
                reader.column != column for reader, _ in unread
            ):
                self._fault(row, f"a value is required{plan.how_else(column)}", column)
        if row.look and not unread:
            is_struck = row.look is Look.STRUCK and status in (None, Status.FREE)
            if is_struck or (status is None and reading.mapping.blank_status):
                says = "says Free" if status else "has no status"
                self._fault(row, f"the row is {row.look.value}, but {says}; give it its status")
        given, named = reading.building, values[FIELD["Building"]]
        if given and places.folded(given) != places.folded(named):
            self._fault(row, f"{quoted(named)} is not what --building names", "Building")

    def _check_without_id(self, row: RawRow, values: list[Any]) -> None:
        if values[0]:
            self._fault(row, "the first row has no id, so none may have one", ID)
        for at in row.header.unknown:
            if GUID.fullmatch(row.text(at)):
                self._doubt(row, at, ID, "without it, the flats would get new ids")
        number, columns = values[_NUMBER] or "", len(row.header.places)
        is_like_a_note = (" " in number and columns > 2) or (number.isalpha() and columns > 1)
        if is_like_a_note and len(set(map(str, row.cells)) - {""}) == 1:
            text = f"{quoted(number)} stands alone in its row; if it is a note, delete it"
            self._fault(row, text, "Number")

    def _doubt(self, row: RawRow, at: int, column: str, harm: str) -> None:
        header = row.header
        heading = header.headings[at] if at < len(header.headings) else ""
        if not heading:
            name, remedy = "a column with no heading", "give it a heading"
        elif at not in header.unknown:
            name, remedy = quoted(heading), f"give the row its {column}"
        else:
            self._advice.ask("COLUMN", heading)
            name = quoted(heading)
            remedy = "map it to a column or to ignore" if self._reading.is_command else "rename it"
        text = f"{name} has {quoted(row.text(at))}, and may tell the {column}"
        self._fault_once(row, f"{column} {heading}", f"{text}; {remedy}, since {harm}")


def _take(column_readers: Iterable[ColumnReader], row: RawRow, values: list[Any]) -> _Unread:
    """Reads cells into `values`, and gives those that cannot be read."""
    unread, cells, width = [], row.cells, len(row.cells)
    for reader in column_readers:
        _, at, field, read = reader
        if at < width and (cell := cells[at]) != "":
            try:
                if (value := read(cell)) is not None:
                    values[field] = value
            except BadCellError as error:
                unread.append((reader, error.with_traceback(None)))
    return unread


def _snapshot_words(reading: Reading) -> str:
    if reading.is_request:
        return "asOf and a token with the scope `crm`, as it names a deal"
    return "--as-of, the time at which the CRM had it"
