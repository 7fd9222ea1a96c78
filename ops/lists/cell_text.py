"""A cell as a person would have typed it, whatever a spreadsheet or a database has done to it."""

import re
from datetime import date, time, timedelta
from enum import Enum
from typing import NamedTuple, TypeAlias

from ops.lists.cells import MAX_LABEL_CHARS, BadCellError, quoted
from ops.lists.columns import AMOUNTS, DETAILS, PLACE, TIMES
from ops.terminal.spreadsheet import LABELS, NOT_TEXT, unguarded

_KEPT_AS_TEXT = re.compile(r'="((?:[^"]|"")*)"')
_DASHES = ("-", "–", "—")
_RETYPE = "format the column as text, and type it again"

_PADDED = re.compile(r"(0+)(?:\.(0+))?")
_FORMAT_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>General|@|[0#][0#?.,]*(?:E[+-]0+)?)|\?|(?P<bare>.)",
    re.IGNORECASE,
)


class Verbatim(str):
    """Text that has been through no spreadsheet, as JSON's."""


class Words(str):
    """A JSON list of texts, with commas between them."""


class Unreadable(Enum):
    """A cell that is not blank, and has no value."""

    UNSAVED_FORMULA = "the formula has no saved value; open the file in a spreadsheet, and save it"
    NESTED = "expected text, a number or null"

    def __str__(self) -> str:
        return "…"


class Formatted(NamedTuple):
    """A number whose format may add to its meaning, as `000` and `0 "$"` do."""

    value: float
    format: str

    def __str__(self) -> str:
        return str(self.value)


Cell: TypeAlias = str | float | Formatted | date | time | timedelta | Unreadable


def text_of(cell: Cell, column: str) -> str:
    """Empty for a blank cell."""
    if type(cell) is str:
        return _typed(cell.strip(), column)
    if isinstance(cell, Verbatim):
        return cell.strip()
    if isinstance(cell, Words) and column != "OffSale":
        raise BadCellError(Unreadable.NESTED.value)
    if isinstance(cell, Unreadable):
        raise BadCellError(cell.value)
    if isinstance(cell, date | time | timedelta):
        return _time(cell, column)
    if isinstance(cell, Formatted):
        return _formatted(*cell, column)
    if isinstance(cell, bool) and column in LABELS:
        raise BadCellError(f"{cell} is neither text nor a number")
    if isinstance(cell, float):
        # Three decimal places could be read as thousands.
        return f"{cell:.8f}" if column in AMOUNTS else f"{cell:.15g}"
    return str(cell)


def _typed(text: str, column: str) -> str:
    if text.isdecimal():
        return text
    if "'" in text and len(text) <= 3 * MAX_LABEL_CHARS:
        return unguarded(text).strip()
    if text.startswith('="') and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1].replace('""', '"').strip()
    if text in _DASHES and (column in DETAILS or column in TIMES):
        return ""
    if not (match := NOT_TEXT.fullmatch(text)):
        return text
    if match["error"]:
        raise BadCellError(f"{quoted(text)} is a spreadsheet's error, so the value is unknown")
    if match["null"]:
        return ""
    if column in PLACE and not match["whole"]:
        what = "a date" if match["date"] else "a rounded number"
        raise BadCellError(f"a spreadsheet has made it {what}, {text}; {_RETYPE}")
    return match["whole"] if match["whole"] and column != "ProjectName" else text


def _time(cell: date | time | timedelta, column: str) -> str:
    if column not in TIMES:
        raise BadCellError(f"a spreadsheet has made it a date, {cell}; {_RETYPE}")
    if type(cell) is date and column != "SoldAt":
        raise BadCellError(
            f"{cell} is ambiguous, since a workbook stores a day and its midnight alike; "
            f"give the time of day, or for midnight the text {cell} 00:00"
        )
    return str(cell)


def _formatted(value: float, number_format: str, column: str) -> str:
    if column in AMOUNTS:
        return _with_unit(value, number_format, column)
    if column in PLACE and (padded := _PADDED.fullmatch(number_format)):
        whole, _, fraction = f"{value:.15g}".partition(".")
        fraction = fraction and f".{fraction.ljust(len(padded[2] or ''), '0')}"
        return whole.zfill(len(padded[1])) + fraction
    return text_of(value, column)


def _with_unit(value: float, number_format: str, column: str) -> str:
    """The whole number, and the words that its format shows beside it or in its place."""
    digits, words = _shown(number_format, is_zero=not value)
    if digits.endswith(",") and column == "Price":
        # Each last comma shows the number a thousand times smaller than it is.
        words = re.sub(r"(?i)тыс\w*\.?|млн\.?|^[kкmм]\b", "", words).strip() or "руб."
    if not digits and words[:1].isalpha():
        return words
    return f"{text_of(value, column)} {words.lstrip('- ')}".strip()


def _shown(number_format: str, *, is_zero: bool) -> tuple[str, str]:
    """A format's digits and its words. Its third section, if it has one, is for zero."""
    sections = [["", ""]]
    for token in _FORMAT_TOKEN.finditer(number_format):
        if token["bare"] == ";":
            sections.append(["", ""])
        elif token.lastgroup:
            sections[-1][token.lastgroup != "digits"] += token[token.lastgroup]
    digits, words = sections[2 if is_zero and len(sections) > 2 else 0]
    return digits, words.strip()
