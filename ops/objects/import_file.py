"""A file of objects, to import or to reconcile with. Every row is checked before any is used."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import UUID

from domain.state import Status
from infra.errors import UserError
from ops.editor import Editor
from ops.files.lines import STANDARD_INPUT, FileFaults, lines_of, read_bytes
from ops.objects import cells
from ops.objects.cells import BadCellError
from ops.objects.columns import COLUMNS, ID, IDS
from ops.objects.importing import ImportResult, MovedObjectsError, ObjectRow, import_objects
from ops.objects.json_rows import json_rows
from ops.objects.sheet import (
    WORKBOOK_OPENING,
    Cell,
    Row,
    csv_rows,
    is_total,
    option_for,
    workbook_rows,
)
from ops.objects.times import moment
from persistence.database import Database

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_ENCODING_ADVICE = (
    "Name its encoding: --encoding windows-1251 for CSV from Russian Excel, --encoding utf-16 for "
    'Unicode Text. Or save it as .xlsx or "CSV UTF-8".'
)
_PLACES = {column: place for place, column in enumerate(COLUMNS)}
_TIMES = ("ReservedUntil", "BookedUntil", "SoldAt")
_STATE_COLUMNS: dict[Status | None, tuple[str, ...]] = {
    Status.RESERVED: ("HoldDealId", "ReservedUntil"),
    Status.BOOKED: ("HoldDealId", "BookedUntil"),
    Status.SOLD: ("SoldAt",),
}
"""Read only in these statuses: exports keep the values of holds that have ended."""
_HOLD_COLUMNS = ("HoldDealId", "ReservedUntil", "BookedUntil")


class Reading(NamedTuple):
    """What a person tells us about a file."""

    as_of: datetime | None = None
    encoding: str = "utf-8"
    timezone: tzinfo | None = None
    tenant_id: UUID | None = None
    project_id: UUID | None = None
    is_export: bool = False
    """To reconcile with: it needs a status in each row, but no owner and no hold's details."""


_PLAIN = Reading()


class ObjectFile:
    """Raises `UserError` with the file's faults, if it has any."""

    def __init__(self, path: Path, reading: Reading = _PLAIN, data: bytes | None = None) -> None:
        """`data` is the file's content, for a caller that has it already."""
        self.faults = FileFaults(path)
        self.rows: dict[UUID, ObjectRow] = {}
        self._reading = reading
        self._lines: dict[UUID, tuple[str, int]] = {}
        self._project_names: dict[UUID, str] = {}
        self._parsers = _parsers(reading.timezone)
        self._defaults = [None, reading.tenant_id, reading.project_id, *[None] * (len(COLUMNS) - 3)]
        needed = (ID, "Status") if reading.is_export else IDS
        self._required = [name for name in needed if not self._defaults[_PLACES[name]]]
        for row in self._rows(path, read_bytes(path) if data is None else data):
            if not is_total(row) and (parsed := self._parse(row)):
                self._add(row, parsed)
        self.faults.refuse_if_faulty()
        if not self.rows:
            raise UserError(f"Nothing was changed, as {self.faults.name} lists no objects.")

    @classmethod
    def from_json(cls, data: bytes, reading: Reading = _PLAIN) -> Self:
        """For the body of a request, which must be an array."""
        if not data.lstrip().removeprefix(b"\xef\xbb\xbf").startswith(b"["):
            raise UserError("Expected a JSON array of objects.")
        return cls(STANDARD_INPUT, reading, data)

    async def import_into(
        self, database: Database, editor: Editor, *, dry_run: bool = False
    ) -> ImportResult:
        """Adds what the import has to say to `faults.warnings`."""
        try:
            return await import_objects(
                database,
                self.rows.values(),
                editor,
                as_of=self._reading.as_of,
                dry_run=dry_run,
                say=self.faults.warnings.append,
            )
        except MovedObjectsError as error:
            self.faults.is_conflict = True
            for owner in sorted(error.owners, key=lambda owner: self._lines[owner.object_id]):
                row = self.rows[owner.object_id]
                self.faults.unit, line = self._lines[owner.object_id]
                for column, given, stored in (
                    ("TenantId", row.tenant_id, owner.tenant_id),
                    ("ProjectId", row.project_id, owner.project_id),
                ):
                    if given != stored:
                        text = f"the object belongs to {stored}, and an import cannot move it"
                        self.faults.add(line, f"{text}; `chessboard objects move` can", column)
            self.faults.refuse_if_faulty()
            raise

    def _rows(self, path: Path, data: bytes) -> Iterator[Row]:
        if data.startswith(WORKBOOK_OPENING):
            return workbook_rows(data, self._required, self.faults)
        if path.suffix.lower() in (".xls", ".xlsx"):
            raise UserError(f"{path} is not an .xlsx workbook. Save it as one, with no password.")
        lines = lines_of(data, self.faults.name, self._reading.encoding, _ENCODING_ADVICE)
        opening = next(filter(None, map(str.strip, lines)), "")
        is_array = opening[:1] == "[" and opening[1:].lstrip()[:1] in "{]"
        if is_array or opening.startswith("{") or path.suffix.lower() in _JSON_SUFFIXES:
            return json_rows(lines, self.faults, is_array=is_array)
        return csv_rows(lines, self._required, self.faults)

    def _parse(self, row: Row) -> ObjectRow | None:
        values: list[Any] = self._defaults.copy()
        unreadable = []
        state_columns: Sequence[str] = ()
        for column, at in row.header.places.items():
            if at >= len(row.cells) or (cell := row.cells[at]) == "":
                continue
            if column not in state_columns and (column in _HOLD_COLUMNS or column == "SoldAt"):
                continue
            try:
                if text := cell.strip() if type(cell) is str else _text(cell, column):
                    values[_PLACES[column]] = value = self._parsers[column](text)
                    if column == "Status":
                        state_columns = _STATE_COLUMNS.get(value, ())
            except BadCellError as error:
                if self._is_strict(row, column):
                    self.faults.add(row.line, str(error), column)
                    unreadable.append(column)
                else:
                    self.faults.warn(row.line, f"{error}. The cell is ignored.", column)
        required = self._required
        if "HoldDealId" in state_columns and not self._reading.is_export:
            required = [*required, *state_columns]
            if not self._reading.as_of:
                text = "a hold needs --as-of, the time at which the CRM had it"
                self.faults.add(row.line, text, "Status")
                return None
        missing = [name for name in required if values[_PLACES[name]] is None]
        for column in missing:
            if column not in unreadable:
                self.faults.add(row.line, f"a value is required{option_for(column)}", column)
        return None if missing or unreadable else ObjectRow(*values)

    def _is_strict(self, row: Row, column: str) -> bool:
        if self._reading.is_export and column not in (*IDS, "Status"):
            return column in _HOLD_COLUMNS
        return column in row.header.strict or column in _HOLD_COLUMNS

    def _add(self, row: Row, parsed: ObjectRow) -> None:
        _, first_line = self._lines.setdefault(parsed.id, (self.faults.unit, row.line))
        first = self.rows.setdefault(parsed.id, parsed)
        if first is not parsed:
            place = f"{self._lines[parsed.id][0]} {first_line}"
            for column, ours, theirs in zip(COLUMNS, parsed, first, strict=True):
                if ours != theirs:
                    tell = self.faults.add if self._is_strict(row, column) else self.faults.warn
                    tell(row.line, f"{place} gives the same object another value", column)
        elif parsed.project_name and parsed.project_id:
            name = self._project_names.setdefault(parsed.project_id, parsed.project_name)
            if name != parsed.project_name:
                self.rows[parsed.id] = parsed._replace(project_name=name)
                text = f"an earlier row names this project {cells.quoted(name)}, which is kept"
                self.faults.warn(row.line, text, "ProjectName")


def _parsers(zone: tzinfo | None) -> dict[str, Callable[[str], Any]]:
    return {
        **dict.fromkeys((*IDS, "HoldDealId"), cells.guid),
        **dict.fromkeys(("Section", "Number", "ProjectName", "Building"), cells.label),
        **dict.fromkeys(("ReservedUntil", "BookedUntil"), partial(moment, zone=zone)),
        "SoldAt": partial(moment, zone=zone, day_will_do=True),
        "Floor": cells.floor,
        "Status": cells.status,
        "Rooms": cells.rooms,
        "Area": cells.area,
        "Price": cells.price,
    }


def _text(cell: Cell, column: str) -> str:
    """A workbook's or JSON's typed value, as a person would have typed it."""
    if isinstance(cell, date | time | timedelta):
        if column not in _TIMES:
            raise BadCellError(f"the spreadsheet has made it a date, {cell}; format it as text")
        if type(cell) is date and column != "SoldAt":
            raise BadCellError(
                f"{cell} is ambiguous, since a workbook stores a day and its midnight alike; "
                f"give the time of day, or for midnight the text {cell} 00:00"
            )
        return f"{cell} 00:00" if type(cell) is date else str(cell)
    if isinstance(cell, float) and column in ("Area", "Price"):
        return f"{cell:.2f}"
    return str(cell).removesuffix(".0")
