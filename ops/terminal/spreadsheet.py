"""CSV that Excel opens with a double click under Russian regional settings."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

# Text with apostrophes before such a sign gets one more, so that the guard can be undone.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def as_spreadsheet(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";")
    writer.writerow(headings)
    writer.writerows(map(_cell, row) for row in rows)
    # Without the byte order mark, Excel reads the file as Windows-1251.
    return text.getvalue().encode("utf-8-sig")


def unguarded(text: str) -> str:
    """A cell's text without the apostrophe that kept it from being a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case int():
            return str(value)
        case float() | Decimal():
            return f"{value:.15g}".replace(".", ",")
        case datetime():
            return value.isoformat()
        case list() | dict() | msgspec.Struct():
            return msgspec.json.encode(value).decode() if value else ""
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) else text
