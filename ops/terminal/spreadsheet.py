"""CSV that Excel opens with a double click under Russian regional settings."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

LABELS = ("Building", "Section", "Number", "ProjectName")
"""The columns of free text that an import reads back."""

_MONTH = (
    "(?:янв|февр?|мар|апр|ма[йя]|июн|июл|авг|сент?|окт|нояб?|дек"
    "|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_NOT_TEXT = rf"""(?ix:
    (?P<null>null|\(null\)|<null>|\\N|nan)
    |(?P<error>\#(?:N/A|Н/Д|[A-ZА-Я/0]+[!?]|\#\#+))
    |(?P<whole>[0-9]+)[.,]00?
    |(?P<date>
        (?:[0-9]{{1,2}}[-.]{_MONTH}\.?(?:[-.][0-9]{{2,4}})?|{_MONTH}[-.][0-9]{{2}}
        |(?:[0-9]{{2}}\.[0-9]{{2}}\.|[0-9]{{1,2}}/[0-9]{{1,2}}/)(?:19|20)[0-9]{{2}}
        |(?:19|20)[0-9]{{2}}-[0-9]{{2}}-[0-9]{{2}})(?:[ T][0-9]+:[0-9:]+)?)
    |(?P<rounded>[0-9](?:[.,][0-9]+)?E\+[0-9]{{2}})
)"""
NOT_TEXT = re.compile(_NOT_TEXT)
"""What a database or a spreadsheet writes in place of a label, in a group that names the case."""

# A cell begins after a comma or a tab too, for a reader who splits on those, and quotes in the
# middle of a line do not stop that. Apostrophes that are there get one more, so it can be undone.
_FORMULA = r"""(?:^|(?<=[,\t\r\n])){0}(?=['"\s]*[=+\-@＝＋－＠])|^{0}(?='*[\t\r\n])"""
_MISREAD = rf"{_FORMULA}|^{{0}}(?='*"
_NEEDS_GUARD = re.compile(_FORMULA.format(""))
_LABEL_NEEDS_GUARD = re.compile(rf"{_MISREAD.format('')}{_NOT_TEXT}\Z)")
_GUARD = re.compile(_MISREAD.format("'") + rf"{_NOT_TEXT}\Z)")


def as_spreadsheet(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";")
    writer.writerow(headings)
    guards = [_LABEL_NEEDS_GUARD if name in LABELS else _NEEDS_GUARD for name in headings]
    writer.writerows(map(_cell, row, guards) for row in rows)
    # Without the byte order mark, Excel reads the file as Windows-1251.
    return text.getvalue().encode("utf-8-sig")


def unguarded(text: str) -> str:
    """A cell's text without the apostrophes that kept it text."""
    return _GUARD.sub("", text)


def _cell(value: object, needs_guard: re.Pattern[str]) -> str:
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
            value = msgspec.json.encode(value).decode() if value else ""
    return needs_guard.sub("'", str(value))
