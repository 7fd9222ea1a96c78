"""Telling what a file is by its content, and refusing by name what we do not read."""

import re
from collections.abc import Iterator
from pathlib import Path

from infra.errors import UserError
from ops.files.lines import FileFaults, Text, encoding_of
from ops.lists import json_rows
from ops.lists.advice import Advice
from ops.lists.columns import Headings
from ops.lists.csv_rows import csv_rows
from ops.lists.header import RawRow
from ops.lists.workbook import is_workbook
from ops.lists.workbook_rows import workbook_rows

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".xlsb", ".ods")
_ENCODING_ADVICE = 'Name its encoding with --encoding, or save it as .xlsx or "CSV UTF-8".'
_SAVE_AS = "Save its table as CSV or as an Excel workbook (.xlsx)."
_OTHER_FILES = {b"%PDF-": "a PDF file", b"\x1f\x8b": "compressed with gzip"}
_OTHER_TEXTS = {
    "an HTML page": re.compile(r"(?is)<(?:!doctype html|html|table)\b|<\?xml[^<]*<html\b"),
    "XML": re.compile(r"<(?:\?xml|!--|[\w:.-]+(?:\s[^<>]*)?>\s*(?:<|$))"),
}
_ARRAY = re.compile(r"\[\s*(?:[{\]]|$)")


def raw_rows(
    path: Path,
    data: bytes,
    encoding: str | None,
    known: Headings,
    faults: FileFaults,
    advice: Advice,
) -> tuple[Iterator[RawRow], bool]:
    """Also gives whether they are a table's. In JSON, each row has a header of its own."""
    if is_workbook(data):
        return workbook_rows(data, known, faults, advice), True
    for signature, what in _OTHER_FILES.items():
        if data.startswith(signature):
            raise UserError(f"{faults.name} is {what}, which an import does not read. {_SAVE_AS}")
    if path.suffix.lower() in _WORKBOOK_SUFFIXES:
        raise UserError(f"{path} is not an .xlsx workbook. Save it as one, or as CSV.")
    text = Text(data, faults.name, encoding or encoding_of(data), _ENCODING_ADVICE)
    if text.encoding == "cp1251" and not encoding:
        faults.warnings.append(f"Reading {faults.name} as Windows-1251.")
    for what, opening in _OTHER_TEXTS.items():
        if opening.match(text.opening):
            raise UserError(f"{faults.name} is {what}, which an import does not read. {_SAVE_AS}")
    if _ARRAY.match(text.opening):
        return json_rows.array_rows(json_rows.array_items(text, faults), known, faults), False
    if text.opening.startswith("{") or path.suffix.lower() in _JSON_SUFFIXES:
        json_rows.require_not_nested(text, known, faults.name)
        return json_rows.line_rows(text, known, faults), False
    return csv_rows(text, known, faults), True
