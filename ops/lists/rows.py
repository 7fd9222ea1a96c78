"""A row's cells as an object's values."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from functools import partial
from typing import Any, NamedTuple, TypeVar
from uuid import UUID, uuid4

from domain.objects.list_mapping import Mapping
from domain.state import HELD, Status
from ops.files.lines import FileFaults
from ops.lists import cells
from ops.lists.cell_text import text_of
from ops.lists.cells import BadCellError, UnknownWordError, WrongCellError, quoted
from ops.lists.columns import COLUMNS, ID, IDS, Header
from ops.lists.object_row import ObjectRow
from ops.lists.sheet import Row
from ops.lists.times import moment

T = TypeVar("T")

_PLACES = {column: place for place, column in enumerate(COLUMNS)}
_HOLD_COLUMNS = ("HoldDealId", "ReservedUntil", "BookedUntil")
_STATE_COLUMNS: dict[Status | None, tuple[str, ...]] = {
    Status.RESERVED: ("HoldDealId", "ReservedUntil"),
    Status.BOOKED: ("HoldDealId", "BookedUntil"),
    Status.SOLD: ("SoldAt",),
}
"""Read only in these statuses: exports keep the values of holds that have ended."""
_STATUS_HEADING = re.compile(
    r"статус|состояние|стадия|этап (?:сделки|продаж)|наличие$|доступн|продан|брон[ьи]"
    r"|status|(?<![a-z])(?:state|stage)\b|sold|availab|booked|reserved|(?:for|on).?sale",
    re.IGNORECASE,
)
_STATUS_WORD = re.compile(
    r"продан|реализован|(?:за|платная )?брон|(?:в |за)?резерв|снят|скрыт|не для продажи|занят"
    r"|договор\b|дду\b|дкп\b|оформлен|выданы? ключ|свобод(?:ен|н[аоы])\b"
    r"|sold|reserved|booked|hidden|(?:un|not )available",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    """What a person tells us about a file."""

    as_of: datetime | None = None
    encoding: str | None = None
    timezone: tzinfo | None = None
    tenant_id: UUID | None = None
    project_id: UUID | None = None
    mapping: Mapping = Mapping()
    command: Sequence[str] = ()
    """The words of the import command. Only it takes a mapping, and rows with no id."""
    is_export: bool = False
    """To reconcile with: it needs a status in each row, but no owner and no hold's details."""
    is_partial: bool = False
    """A faulty row is set aside, and refuses no other."""
    from_inventory: bool = False
    """`as_of` only dates the rows, and does not make them the CRM's snapshot."""


class RowParser:
    """Tells its faults to `faults`. Call `finish` after the last row."""

    def __init__(self, reading: Reading, faults: FileFaults) -> None:
        self.has_ids = True
        self.unknown_words: dict[str, Counter[str]] = {"Status": Counter(), "Kind": Counter()}
        self._reading, self._faults = reading, faults
        self._parsers = _parsers(reading)
        self._defaults = [None, reading.tenant_id, reading.project_id, *[None] * (len(COLUMNS) - 3)]
        self._required: list[str] = []
        self._first_seen: dict[tuple[str, str], tuple[str, int, str]] = {}
        self._doubted: set[str] = set()
        self._headings_to_doubt: dict[Header, list[int]] = {}

    def begin(self, header: Header, *, is_table: bool) -> bool:
        """False if no row of the table can be read. The first header says if the file has ids."""
        reading = self._reading
        if not self._required:
            self.has_ids = ID in header.places or not reading.command
            key = ID if self.has_ids else "Number"
            needed = (ID, "Status") if reading.is_export else (key, *IDS[1:])
            self._required = [name for name in needed if not self._defaults[_PLACES[name]]]
        lacks = [name for name in self._required if name not in header.places]
        texts = [f"the header has no {name} column{_or(name)}" for name in lacks]
        if "Number" in lacks:
            texts[0] += f", nor a {ID} one; it has {header.headings}"
        faults = [*texts, *header.named_twice] if is_table else []
        for text in faults:
            self._faults.add(header.line, text)
        return not faults

    def parse(self, row: Row) -> ObjectRow:
        """A faulty row gives what could be read. One with no id gets a new one."""
        values: list[Any] = self._defaults.copy()
        unreadable = []
        state_columns: Sequence[str] = ()
        for column, at in row.header.places.items():
            if at >= len(row.cells) or (cell := row.cells[at]) == "":
                continue
            if column not in state_columns and (column in _HOLD_COLUMNS or column == "SoldAt"):
                continue
            try:
                if text := text_of(cell, column):
                    values[_PLACES[column]] = value = self._parsers[column](text)
                    if column == "Status":
                        state_columns = _STATE_COLUMNS.get(value, ())
            except BadCellError as error:
                unreadable.append(column)
                self._tell(row, column, error)
        for text in row.header.named_twice:
            self._faults.add(row.line, text)
        for column in (*self._required, *self._hold_needs(row, values)):
            if values[_PLACES[column]] is None and column not in unreadable:
                self._faults.add(row.line, f"a value is required{_or(column)}", column)
        if values[_PLACES["Status"]] is None and not unreadable and not self._reading.is_export:
            self._look_for_status(row)
        if not self.has_ids:
            self._check_without_id(row, values)
            values[0] = uuid4()
        return ObjectRow(*values)

    def finish(self) -> None:
        """Tell each unknown word once, with its count."""
        for (column, word), (unit, line, text) in self._first_seen.items():
            self._faults.unit = unit
            count = self.unknown_words[column][word]
            text = f"{text} ({count:,} {'row' if count == 1 else 'rows'})"
            if column == "Status":
                self._faults.add(line, text, column)
            else:
                self._faults.warn(line, f"{text}. The cell is ignored.", column)

    def is_strict(self, row: Row, column: str) -> bool:
        if self._reading.is_export:
            return column in (*IDS, "Status", *_HOLD_COLUMNS)
        return column in row.header.strict or column in _HOLD_COLUMNS

    def _tell(self, row: Row, column: str, error: BadCellError) -> None:
        is_wrong = isinstance(error, WrongCellError) and not self._reading.is_export
        if isinstance(error, UnknownWordError) and not self._reading.is_partial:
            self.unknown_words[column][error.word] += 1
            where = self._faults.unit, row.line, str(error)
            self._first_seen.setdefault((column, error.word), where)
        elif is_wrong or self.is_strict(row, column):
            self._faults.add(row.line, str(error), column)
        else:
            self._faults.warn(row.line, f"{error}. The cell is ignored.", column)

    def _hold_needs(self, row: Row, values: Sequence[Any]) -> Sequence[str]:
        """A hold with no deal is the seller's own. Only the CRM's, as of a time, has details."""
        status = values[_PLACES["Status"]]
        if status not in HELD or self._reading.is_export:
            return ()
        if self._reading.as_of and not self._reading.from_inventory:
            return _STATE_COLUMNS[status]
        if values[_PLACES["HoldDealId"]]:
            text = "a hold needs --as-of, the time at which the CRM had it"
            if self._reading.from_inventory:
                text = "a deal's hold needs asOf and a token with the scope `crm`"
            self._faults.add(row.line, text, "Status")
        return ()

    def _look_for_status(self, row: Row) -> None:
        """A new object with no status is Free, so a status under another heading is a fault."""
        header = row.header
        if header not in self._headings_to_doubt:
            self._headings_to_doubt[header] = [
                at
                for at in (*header.unknown, header.places.get("SoldAt"))
                if at is not None
                and "Status" not in header.places
                and header.headings[at] != "SoldAt"
                and (at not in header.unknown or _STATUS_HEADING.search(header.headings[at]))
            ]
        named = self._headings_to_doubt[header]
        for at in (*named, *header.unknown):
            text = str(row.cells[at]).strip() if at < len(row.cells) else ""
            if text and (at in named or _STATUS_WORD.match(text)):
                self._doubt(row, at, "Status", "without it, a sold flat would be Free")

    def _check_without_id(self, row: Row, values: Sequence[Any]) -> None:
        if values[0]:
            self._faults.add(row.line, "the first row has no id, so none may have one", ID)
        for at in row.header.unknown:
            if at < len(row.cells) and cells.GUID.fullmatch(str(row.cells[at]).strip()):
                self._doubt(row, at, ID, "without it, the flats would get new ids")
        number = values[_PLACES["Number"]] or ""
        if " " in number and len(row.header.places) > 2 and sum(map(bool, row.cells)) == 1:
            text = f"{quoted(number)} stands alone in its row; if it is a note, delete it"
            self._faults.add(row.line, text, "Number")

    def _doubt(self, row: Row, at: int, column: str, harm: str) -> None:
        heading = row.header.headings[at]
        if heading not in self._doubted or self._reading.is_partial:
            self._doubted.add(heading)
            name = quoted(heading) if heading else "a column with no heading"
            remedy = f"map it to {column} or to ignore" if self._reading.command else "rename it"
            text = f"{name} has {quoted(str(row.cells[at]))}, and may tell the {column}"
            remedy = remedy if heading else "give it a heading"
            self._faults.add(row.line, f"{text}; {remedy}, since {harm}")


def _or(column: str) -> str:
    """How else a required value can be given, as the end of a sentence."""
    option = {"TenantId": "--tenant", "ProjectId": "--project"}.get(column)
    return f"; {option} can stand in for it" if option else ""


def _parsers(reading: Reading) -> dict[str, Callable[[str], Any]]:
    zone = reading.timezone
    return {
        **dict.fromkeys((*IDS, "HoldDealId"), cells.guid),
        **dict.fromkeys(("Section", "Number", "ProjectName", "Building"), cells.label),
        **dict.fromkeys(("ReservedUntil", "BookedUntil"), partial(moment, zone=zone)),
        "SoldAt": partial(moment, zone=zone, day_will_do=True),
        "Floor": cells.floor,
        "Status": _mapped(reading.mapping.statuses, cells.status),
        "Kind": _mapped(reading.mapping.kinds, cells.kind),
        "Rooms": cells.rooms,
        "Area": cells.area,
        "Price": cells.price,
    }


def _mapped(words: dict[str, T], parse: Callable[[str], T]) -> Callable[[str], T]:
    own = {cells.word(text): value for text, value in words.items()}
    return (lambda text: own.get(cells.word(text)) or parse(text)) if own else parse
