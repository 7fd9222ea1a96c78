"""A file of objects, to import or to reconcile with. Every row is checked before any is used."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Self
from uuid import UUID

from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.files.lines import (
    STANDARD_INPUT,
    Fault,
    FileFaults,
    encoding_of,
    lines_of,
    read_bytes,
)
from ops.lists import mapping, places
from ops.lists.cells import quoted
from ops.lists.columns import COLUMNS, Header, Headings, key_of
from ops.lists.json_rows import json_rows
from ops.lists.object_row import ObjectRow
from ops.lists.rows import Reading, RowParser
from ops.lists.sheet import Row, csv_rows, workbook_rows
from ops.lists.workbook import is_workbook

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_ENCODING_ADVICE = 'Name its encoding with --encoding, or save it as .xlsx or "CSV UTF-8".'
_PLAIN = Reading()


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
        self.faults = FileFaults(path, is_partial=reading.is_partial)
        self.rows: dict[UUID, ObjectRow] = {}
        """If the file has no ids, each row has a new one."""
        self._parser = RowParser(reading, self.faults)
        self._lines: dict[UUID, tuple[str, int]] = {}
        self._ids_by_line: dict[int, UUID] = {}
        self._project_names: dict[UUID, str] = {}
        self._headers: set[Header] = set()
        self._is_table = True
        for row in self._rows(path, read_bytes(path) if data is None else data):
            self._read(row)
        self._parser.finish()
        if not self.has_ids:
            self._find_repeated_places()
        self.refuse_if_faulty()
        if not self.rows and not self.faults.found:
            raise UserError(f"Nothing was changed, as {self.faults.name} lists no objects.")

    @classmethod
    def from_json(cls, data: bytes, reading: Reading = _PLAIN) -> Self:
        """For the body of a request, which must be an array."""
        if not data.lstrip().removeprefix(b"\xef\xbb\xbf").startswith(b"["):
            raise UserError("Expected a JSON array of objects.")
        return cls(STANDARD_INPUT, reading._replace(encoding="utf-8"), data)

    @property
    def has_ids(self) -> bool:
        return self._parser.has_ids

    def has_heading(self, heading: str) -> bool:
        return any(key_of(heading) in map(key_of, each.headings) for each in self._headers)

    def identify(self, row_id: UUID, object_id: UUID) -> None:
        """Give a row that had no id its stored object's."""
        self.rows[object_id] = self.rows.pop(row_id)._replace(id=object_id)
        self._lines[object_id] = self._lines.pop(row_id)

    def line_of(self, row_id: UUID) -> str:
        return "{} {}".format(*self._lines[row_id])

    def fault(self, row_id: UUID, text: str, column: str | None = None) -> None:
        self.faults.unit, line = self._lines[row_id]
        self.faults.add(line, text, column)

    def refuse_if_faulty(self) -> None:
        """A partial import drops the faulty rows' objects instead."""
        self.faults.refuse_if_faulty(self.advice())
        for fault in self.faults.found:
            if object_id := self._ids_by_line.get(fault.line):
                self.rows.pop(object_id, None)

    def refusals(self) -> list[RefusedRow]:
        """Every row that a partial import has dropped, in their order."""
        faults: dict[int, list[Fault]] = defaultdict(list)
        for fault in self.faults.found:
            faults[fault.line].append(fault)
        causes = {
            line: "; ".join(
                f"{each.column}: {each.text}" if each.column else each.text for each in found
            )
            for line, found in faults.items()
        }
        for line, object_id in self._ids_by_line.items():
            if object_id not in self.rows:
                causes.setdefault(line, "another row of this object is refused")
        return [
            RefusedRow(line, self._ids_by_line.get(line), causes[line]) for line in sorted(causes)
        ]

    def advice(self) -> str:
        """How to map the headings and words that mean nothing to us, if there are any."""
        words = self._parser.unknown_words
        unknown = {"COLUMN": sorted(self.faults.ignored), "STATUS": words["Status"]}
        return mapping.advice(self.reading.command, unknown | {"KIND": words["Kind"]})

    def _rows(self, path: Path, data: bytes) -> Iterator[Row]:
        known = Headings(self.reading.mapping.columns)
        if is_workbook(data):
            return workbook_rows(data, known, self.faults)
        if path.suffix.lower() in (".xls", ".xlsx", ".xlsb", ".ods"):
            raise UserError(f"{path} is not an .xlsx workbook. Save it as one, or as CSV.")
        encoding = self.reading.encoding or encoding_of(data)
        if encoding == "cp1251" and not self.reading.encoding:
            self.faults.warnings.append(f"Reading {self.faults.name} as Windows-1251.")
        lines = lines_of(data, self.faults.name, encoding, _ENCODING_ADVICE)
        opening = next(filter(None, map(str.strip, lines)), "")
        is_array = opening[:1] == "[" and opening[1:].lstrip()[:1] in "{]"
        if is_array or opening.startswith("{") or path.suffix.lower() in _JSON_SUFFIXES:
            self._is_table = False
            return json_rows(lines, known, self.faults, is_array=is_array)
        return csv_rows(lines, known, self.faults)

    def _read(self, row: Row) -> None:
        if row.header not in self._headers:
            self._headers.add(row.header)
            if not self._parser.begin(row.header, is_table=self._is_table):
                self.refuse_if_faulty()
        parsed = self._parser.parse(row)
        if parsed.id and self.reading.is_partial:
            self._ids_by_line[row.line] = parsed.id
        last = self.faults.found[-1][:2] if self.faults.found else None
        if parsed.id and last != (self.faults.unit, row.line):
            self._add(row, parsed)

    def _add(self, row: Row, parsed: ObjectRow) -> None:
        self._lines.setdefault(parsed.id, (self.faults.unit, row.line))
        first = self.rows.setdefault(parsed.id, parsed)
        if first is not parsed:
            text = f"{self.line_of(parsed.id)} gives the same object another value"
            for column, ours, theirs in zip(COLUMNS, parsed, first, strict=True):
                if ours != theirs:
                    is_strict = self._parser.is_strict(row, column)
                    (self.faults.add if is_strict else self.faults.warn)(row.line, text, column)
        elif parsed.project_name and parsed.project_id:
            name = self._project_names.setdefault(parsed.project_id, parsed.project_name)
            if name != parsed.project_name:
                self.rows[parsed.id] = parsed._replace(project_name=name)
                text = f"an earlier row names this project {quoted(name)}, which is kept"
                self.faults.warn(row.line, text, "ProjectName")

    def _find_repeated_places(self) -> None:
        firsts: dict[places.PlaceKey, UUID] = {}
        for row in self.rows.values():
            first = firsts.setdefault(places.place_key(row), row.id)
            if first != row.id:
                self.fault(row.id, f"{self.line_of(first)} has {places.described(row)} too")
