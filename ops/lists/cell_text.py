"""A cell as a person would have typed it, whatever a spreadsheet or a database has done to it."""

import re
from datetime import date, time, timedelta

from ops.lists.cells import MAX_LABEL_CHARS, BadCellError, WrongCellError, quoted
from ops.lists.columns import FOREIGN_MONEY, PLACE, TIMES
from ops.lists.workbook import Cell, Formatted, Unknown
from ops.terminal.spreadsheet import NOT_TEXT, unguarded

_KEPT_AS_TEXT = re.compile(r'="((?:[^"]|"")*)"')
_PADDED = re.compile(r"(0+)(?:\.(0+))?")
_LOCALE = re.compile(r"\[\$(?=[^\]])")
_RETYPE = "format the column as text, and type it again"


class Verbatim(str):
    """Text that has been through no spreadsheet, as JSON's."""


def text_of(cell: Cell, column: str) -> str:
    """Empty for a blank cell."""
    if type(cell) is str:
        return _typed(cell.strip(), column)
    if isinstance(cell, Verbatim):
        return cell.strip()
    if isinstance(cell, Unknown):
        raise WrongCellError(
            "the formula has no saved value; open the file in a spreadsheet, and save it"
        )
    if isinstance(cell, date | time | timedelta):
        return _time(cell, column)
    if isinstance(cell, Formatted):
        return _formatted(*cell, column)
    if isinstance(cell, float) and column in ("Area", "Price"):
        return f"{cell:.2f}"
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _typed(text: str, column: str) -> str:
    if "'" in text and len(text) <= 3 * MAX_LABEL_CHARS:
        return unguarded(text).strip()
    if text.startswith('="') and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1].replace('""', '"').strip()
    if not (match := NOT_TEXT.fullmatch(text)):
        return text
    if match["error"] and column == "Status":
        raise WrongCellError(f"{quoted(text)} is a formula's error, so the status is unknown")
    if match["null"] or match["error"]:
        return ""
    if column in PLACE and not match["whole"]:
        what = "a date" if match["date"] else "a rounded number"
        raise WrongCellError(f"a spreadsheet has made it {what}, {text}; {_RETYPE}")
    return match["whole"] if match["whole"] and column != "ProjectName" else text


def _time(cell: date | time | timedelta, column: str) -> str:
    if column not in TIMES:
        error = WrongCellError if column in PLACE else BadCellError
        raise error(f"a spreadsheet has made it a date, {cell}; {_RETYPE}")
    if type(cell) is date and column != "SoldAt":
        raise BadCellError(
            f"{cell} is ambiguous, since a workbook stores a day and its midnight alike; "
            f"give the time of day, or for midnight the text {cell} 00:00"
        )
    return str(cell)


def _formatted(value: float, number_format: str, column: str) -> str:
    if column == "Price" and (money := FOREIGN_MONEY.search(_LOCALE.sub("", number_format))):
        raise BadCellError(f"the cell is formatted as {money[0]}, and a price is in roubles")
    if column in PLACE and (padded := _PADDED.fullmatch(number_format)):
        whole, _, fraction = f"{value:.15g}".partition(".")
        fraction = fraction and f".{fraction.ljust(len(padded[2] or ''), '0')}"
        return whole.zfill(len(padded[1])) + fraction
    return text_of(value, column)
