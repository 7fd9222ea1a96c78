"""How the rows under one header are read, and what is wrong with the header itself."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ops.files.lines import FileFaults
from ops.lists import captions
from ops.lists.advice import Advice
from ops.lists.amounts import why_not_the_price
from ops.lists.cell_text import Cell
from ops.lists.cells import BadCellError, quoted
from ops.lists.columns import COLUMNS, HOLD, ID, IDS, key_of
from ops.lists.header import Header
from ops.lists.readers import Readers
from ops.lists.reading import Reading
from ops.lists.signs import Signs
from ops.lists.words import UnknownWordError

FIELD = {column: index for index, column in enumerate(COLUMNS)}
"""Each column's index in an `ObjectRow`."""

_OF_A_STATE = (*HOLD, "SoldAt")
_OF_AN_EXPORT = (*IDS, "Status", *_OF_A_STATE, "OffSale")
_STAND_INS = {"TenantId": "--tenant", "ProjectId": "--project"}


class ColumnReader(NamedTuple):
    column: str
    at: int
    """Among the row's cells."""
    field: int
    read: Callable[[Cell], Any]


class ColumnPlan:
    def __init__(
        self, header: Header, reading: Reading, readers: Readers, advice: Advice, *, has_ids: bool
    ) -> None:
        self._header, self._reading, self._advice = header, reading, advice
        self.has_ids = has_ids
        used = [c for c in header.places if c in _OF_AN_EXPORT or not reading.is_export]
        self.faults = list(self._rivalries(used))
        """With any, no row under this header can be read."""
        self.defaults: list[Any] = [None] * len(COLUMNS)
        """A row's values before its cells are read."""
        for column, value in self._stand_ins(readers).items():
            self.defaults[FIELD[column]] = value
        needed = (ID, "Status") if reading.is_export else (ID if has_ids else "Number", *IDS[1:])
        self.required = [column for column in needed if not self.defaults[FIELD[column]]]
        scale = self._price_scale() if "Price" in used else 1
        column_readers = [
            ColumnReader(c, header.places[c], FIELD[c], readers.of(c, scale)) for c in used
        ]
        self.column_readers = [
            reader for reader in column_readers if reader.column not in _OF_A_STATE
        ]
        self.state_readers = {
            reader.column: reader for reader in column_readers if reader.column in _OF_A_STATE
        }
        """Taken only in some statuses: exports keep the values of holds that have ended."""
        self.sale_date = None if self._keeps_statuses() else self.state_readers.get("SoldAt")
        """Where a row with no status may tell of a sale."""
        self.signs = Signs(header, fills_blanks=bool(reading.mapping.blank_status))

    def lacks(self) -> Iterator[str]:
        """A table's faults of this kind are told once, where each JSON row has its own."""
        header = self._header
        for column in self.required:
            if column == "Number" and column not in header.places:
                headings = ", ".join(quoted(each) for each in header.headings if each)
                yield f"the header has no Number column, nor a {ID} one; it has {headings}"
                for at in header.unknown:
                    if header.headings[at]:
                        self._advice.ask("COLUMN", header.headings[at])
            elif column not in header.places:
                yield f"the header has no {column} column{self.how_else(column)}"

    def how_else(self, column: str) -> str:
        """How a required value can be given, as the end of a sentence."""
        option = self._reading.command and _STAND_INS.get(column)
        return f"; {option} can stand in for it" if option else ""

    def tell_unread(self, faults: FileFaults) -> None:
        header, line = self._header, self._header.line
        for column, at, is_as_likely in header.rivals:
            if not is_as_likely:
                read, other = quoted(header.heading(column)), quoted(header.headings[at])
                faults.warn(line, f"{column} is read from {read}, and not from {other}")
        for heading in (header.headings[at] for at in header.other_prices):
            why = why_not_the_price(heading)
            faults.warn(line, f"{heading!r} is not read as the price in roubles, as {why}")
        for at in header.left_out:
            faults.warn(line, f"{quoted(header.headings[at])} is left out, as mapped")
        faults.ignored.update(filter(None, (header.headings[at] for at in header.unknown)))

    def _keeps_statuses(self) -> bool:
        """A list in our own form may give a date and leave the status out, to leave it alone."""
        header = self._header
        is_ours = self.has_ids and ("Status" in header.places or "SoldAt" in header.headings)
        return is_ours and not self._reading.mapping.blank_status

    def _rivalries(self, used: Sequence[str]) -> Iterator[str]:
        rivals = {each.column: each.at for each in self._header.rivals if each.is_as_likely}
        for column in (each for each in used if each in rivals):
            first, second = self._header.heading(column), self._header.headings[rivals[column]]
            yield f"{column} is named twice, as {quoted(first)} and {quoted(second)}"
            if key_of(first) != key_of(second):
                self._advice.ask("COLUMN", first)
                self._advice.ask("COLUMN", second)

    def _stand_ins(self, readers: Readers) -> dict[str, Any]:
        header, reading = self._header, self._reading
        values: dict[str, Any] = {"TenantId": reading.tenant_id, "ProjectId": reading.project_id}
        if "OffSale" in header.places:
            values["OffSale"] = ()
        if not self.has_ids:
            values |= captions.part_of_project(header)
        if reading.building:
            values["Building"] = reading.building
        try:
            values["Kind"] = None if reading.is_export else captions.kind(header, readers.kinds)
        except UnknownWordError as error:
            self.faults.append(f"there is no Kind column, and the sheet's name {error}")
            self._advice.ask("KIND", error.word)
        return values

    def _price_scale(self) -> int:
        try:
            return captions.price_scale(self._header)
        except BadCellError as error:
            self.faults.append(f"{error}, and a price is in roubles")
            self._advice.leave_out(self._header.heading("Price"))
            return 1
