"""A file of objects, to import or to reconcile with. Every row is checked before any is used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self
from uuid import UUID

from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.files.lines import MAX_FAULTS, STANDARD_INPUT, FileFaults, Text, read_bytes
from ops.lists import captions, forms, json_rows, places
from ops.lists.advice import Advice
from ops.lists.cells import quoted
from ops.lists.column_plan import ColumnPlan
from ops.lists.columns import COLUMNS, ID, Headings
from ops.lists.header import Header, RawRow
from ops.lists.limits import MAX_COLUMNS, MAX_REQUEST_ROWS, MAX_REQUEST_VALUES
from ops.lists.object_row import ObjectRow
from ops.lists.readers import Readers
from ops.lists.reading import Reading
from ops.lists.rows import RowParser
from ops.lists.times import require_past

_PLAIN = Reading()
_PLANS_REMEMBERED = 256


class RefusedRow(Wire):
    """A row that a partial import left out. `Row` counts from 1."""

    row: int
    property_object_id: UUID | None
    cause: str


class ObjectFile:
    """Raises `UserError` with the file's faults, if it has any."""

    def __init__(self, path: Path, reading: Reading = _PLAIN, data: bytes | None = None) -> None:
        """`data` is the file's content, for a caller that has it already."""
        self.reading = reading
        self.advice = Advice(reading.command)
        self.faults = FileFaults(path, self.advice.text, is_partial=reading.is_partial)
        self.rows: dict[UUID, ObjectRow] = {}
        """If the file has no ids, each row has the one that is derived from its place."""
        self.has_ids = True
        self.titled_building: str | None = None
        self._known = Headings(reading.mapping.columns)
        self._readers = Readers(reading)
        self._parser = RowParser(reading, self._readers, self.faults, self.advice)
        self._plans: dict[Header, ColumnPlan] = {}
        self._headings: set[str] = set()
        self._lines: dict[UUID, tuple[str, int]] = {}
        self._ids_by_line: dict[int, UUID] = {}
        self._project_names: dict[UUID, str] = {}
        self._read(*self._raw_rows(path, read_bytes(path) if data is None else data))
        self.refuse_if_faulty()
        if not self.rows and not self.faults.count:
            raise UserError(f"Nothing was changed, as {self.faults.name} lists no objects.")

    @classmethod
    def from_json(cls, data: bytes, reading: Reading = _PLAIN) -> Self:
        """For the body of a request, which must be an array."""
        if reading.as_of:
            require_past(reading.as_of, "asOf")
        return cls(STANDARD_INPUT, reading._replace(is_request=True), data)

    @property
    def unmet_headings(self) -> set[str]:
        """Those of the mapping that the file does not have."""
        return set(self._known.unmet.values())

    def identify(self, ids: Mapping[UUID, UUID]) -> None:
        """Give rows that had no id other ones, by those that they have now."""
        moved = {new: (self.rows.pop(old), self._lines.pop(old)) for old, new in ids.items()}
        for object_id, (row, line) in moved.items():
            self.rows[object_id], self._lines[object_id] = row._replace(id=object_id), line

    def line_of(self, row_id: UUID) -> str:
        return "{} {}".format(*self._lines[row_id])

    def fault(self, row_id: UUID, text: str, column: str | None = None) -> None:
        self.faults.unit, line = self._lines[row_id]
        self.faults.add(line, text, column)

    def refuse_if_faulty(self) -> None:
        """A partial import drops the faulty rows' objects instead."""
        self.faults.refuse_if_faulty()
        for line in self.faults.lines:
            if object_id := self._ids_by_line.get(line):
                self.rows.pop(object_id, None)

    def refusals(self) -> tuple[list[RefusedRow], int]:
        """The rows that a partial import has dropped, up to a limit, and the count of them all."""
        causes: dict[int, list[str]] = defaultdict(list)
        for _, line, column, text in self.faults.found:
            causes[line].append(f"{column}: {text}" if column else text)
        dropped = {line for line, id_ in self._ids_by_line.items() if id_ not in self.rows}
        for line in dropped - self.faults.lines:
            causes[line].append("another row of this object is refused")
        listed = [
            RefusedRow(line, self._ids_by_line.get(line), "; ".join(causes[line]))
            for line in sorted(causes)[:MAX_FAULTS]
        ]
        return listed, len(dropped | self.faults.lines)

    def _raw_rows(self, path: Path, data: bytes) -> tuple[Iterator[RawRow], bool]:
        known, faults = self._known, self.faults
        if not self.reading.is_request:
            return forms.raw_rows(path, data, self.reading.encoding, known, faults, self.advice)
        # Each costs far more memory than its two or three bytes. No body of real rows has as many.
        if data.count(b",") > MAX_REQUEST_VALUES:
            raise UserError(f"The body has over {MAX_REQUEST_VALUES:,} values. Send it in parts.")
        text = Text(data, faults.name, "utf-8", "Send it as UTF-8.")
        if not text.opening.startswith("["):
            raise UserError("Expected a JSON array of objects.")
        if len(items := json_rows.array_items(text, faults)) > MAX_REQUEST_ROWS:
            raise UserError(f"The body has over {MAX_REQUEST_ROWS:,} rows. Send it in parts.")
        return json_rows.array_rows(items, known, faults), False

    def _read(self, rows: Iterable[RawRow], is_table: bool) -> None:
        for row in rows:
            plan = self._plans.get(row.header) or self._begin(row.header, is_table)
            if plan.faults and is_table:
                continue
            parsed, is_good = self._parser.parse(row, plan)
            if parsed.id and self.reading.is_partial:
                self._ids_by_line[row.line] = parsed.id
            for text in plan.faults:
                self.faults.add(row.line, text)
            if is_good and not plan.faults:
                self._add(row, plan, parsed)
        self._parser.finish()

    def _begin(self, header: Header, is_table: bool) -> ColumnPlan:
        """The first header says whether the file has ids."""
        if not self._plans:
            self.has_ids = ID in header.places or not self.reading.is_command
        elif len(self._plans) > _PLANS_REMEMBERED:
            self._plans.clear()
        plan = ColumnPlan(header, self.reading, self._readers, self.advice, has_ids=self.has_ids)
        self._plans[header] = plan
        self._headings.update(filter(None, header.headings))
        if len(self._headings) > MAX_COLUMNS:
            raise UserError(
                f"Nothing was changed: {self.faults.name} has over {MAX_COLUMNS:,} different "
                "columns or keys. Remove those that an import does not read."
            )
        plan.tell_unread(self.faults)
        if is_table:
            self.titled_building = self.titled_building or captions.likely_building(header)
            plan.faults += plan.lacks()
            for text in plan.faults:
                self.faults.add(header.line, text)
        return plan

    def _add(self, row: RawRow, plan: ColumnPlan, parsed: ObjectRow) -> None:
        first = self.rows.setdefault(parsed.id, parsed)
        if first is not parsed:
            self._compare(row, plan, parsed, first)
            return
        self._lines[parsed.id] = self.faults.unit, row.line
        if parsed.project_name:
            name = self._project_names.setdefault(parsed.project_id, parsed.project_name)
            if name != parsed.project_name:
                self._parser.offer_to_leave_out(row, plan, "ProjectName")
                text = f"an earlier row names this project {quoted(name)}"
                self.faults.add(row.line, text, "ProjectName")

    def _compare(self, row: RawRow, plan: ColumnPlan, parsed: ObjectRow, first: ObjectRow) -> None:
        """Exports that were joined repeat an object. Two rows of one place may be two objects."""
        earlier = self.line_of(first.id)
        if not self.has_ids:
            self.faults.add(row.line, f"{earlier} has {places.described(parsed)} too")
            return
        for column, ours, theirs in zip(COLUMNS, parsed, first, strict=True):
            if ours != theirs:
                self._parser.offer_to_leave_out(row, plan, column)
                self.faults.add(row.line, f"{earlier} gives the same object another value", column)
