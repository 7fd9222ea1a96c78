"""Importing a CSV or JSON Lines file: every row is checked before anything changes."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

import msgspec

from infra.errors import UserError
from ops.editor import Editor
from ops.files.lines import FileFaults, json_lines, read_lines
from ops.objects.cells import PARSERS, REQUIRED, BadCellError
from ops.objects.importing import ImportResult, MovedObjectsError, ObjectRow, import_objects
from ops.objects.sheet import sheet_rows
from persistence.database import Database

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SCALAR: msgspec.json.Decoder[str | int | float | None] = msgspec.json.Decoder(
    str | int | float | None
)


class ObjectFile:
    """Raises `UserError` with the file's faults, if it has any."""

    def __init__(self, path: Path) -> None:
        self.faults = FileFaults(path)
        self.rows: dict[UUID, ObjectRow] = {}
        self._lines: dict[UUID, int] = {}
        lines = read_lines(path)
        opening = next(filter(None, map(str.strip, lines)), "")
        is_json = opening.startswith("{") or path.suffix.lower() in _JSON_SUFFIXES
        for line, cells in self._json_rows(lines) if is_json else sheet_rows(lines, self.faults):
            if row := self._parse(line, cells):
                self._add(line, row)
        self.faults.refuse_if_faulty()
        if not self.rows:
            raise UserError(f"{path} lists no objects. Nothing was changed.")

    async def import_into(self, database: Database, editor: Editor) -> ImportResult:
        try:
            return await import_objects(database, self.rows.values(), editor)
        except MovedObjectsError as error:
            for owner in sorted(error.owners, key=lambda owner: self._lines[owner.object_id]):
                row, line = self.rows[owner.object_id], self._lines[owner.object_id]
                for column, given, stored in (
                    ("TenantId", row.tenant_id, owner.tenant_id),
                    ("ProjectId", row.project_id, owner.project_id),
                ):
                    if given != stored:
                        text = f"the object belongs to {stored}, and an import cannot move it"
                        self.faults.add(line, text, column)
            self.faults.refuse_if_faulty()
            raise

    def _json_rows(self, lines: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
        for line, fields in json_lines(lines, PARSERS, self.faults):
            cells = {}
            for column, raw in fields.items():
                try:
                    cells[column] = _as_cell(_SCALAR.decode(raw))
                except msgspec.DecodeError:
                    self.faults.add(line, "expected text, a number or null", column)
            if len(cells) == len(fields):
                yield line, cells

    def _parse(self, line: int, cells: Mapping[str, str]) -> ObjectRow | None:
        values: list[Any] = []
        for column, parse in PARSERS.items():
            text = cells.get(column, "").strip()
            try:
                if not text and column in REQUIRED:
                    raise BadCellError("a GUID is required")
                values.append(parse(text) if text else None)
            except BadCellError as error:
                self.faults.add(line, str(error), column)
        return ObjectRow(*values) if len(values) == len(PARSERS) else None

    def _add(self, line: int, row: ObjectRow) -> None:
        first_line = self._lines.setdefault(row.id, line)
        first = self.rows.setdefault(row.id, row)
        if first is not row:
            for column, ours, theirs in zip(PARSERS, row, first, strict=True):
                if ours != theirs:
                    text = f"line {first_line} gives the same object another value"
                    self.faults.add(line, text, column)


def _as_cell(value: str | float | None) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
