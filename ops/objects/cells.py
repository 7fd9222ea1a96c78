"""The columns of an import, and what each accepts. A parser gets text that is not blank."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from uuid import UUID

from domain.state import Status

MAX_LABEL_CHARS = 100
LOWEST_FLOOR, HIGHEST_FLOOR = -20, 300

GUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)
# A spreadsheet may write 3 as 3.0 or 3,00. Three zeros could be a thousand.
_FLOOR = re.compile(r"([+-]?[0-9]{1,9})(?:[.,]00?)?")
_STATUSES = {status.casefold(): status for status in (Status.FREE, Status.HIDDEN, Status.SOLD)}
_QUOTED_CHARS = 40


class BadCellError(Exception):
    """The text says what the column expects."""


@lru_cache(maxsize=1024)  # Tenants and projects repeat on every row.
def guid(text: str) -> UUID:
    if not GUID.fullmatch(text):
        raise BadCellError(f"{_quoted(text)} is not a GUID")
    value = UUID(text)
    if not value.int:
        raise BadCellError("the GUID is all zeros, which means that it was never set")
    return value


def label(text: str) -> str:
    if len(text) > MAX_LABEL_CHARS:
        raise BadCellError(f"the text is over {MAX_LABEL_CHARS} characters")
    if "\0" in text:
        raise BadCellError("the text holds a NUL character")
    # Labels that look alike must be equal, or one section would be two columns of the board.
    return " ".join(unicodedata.normalize("NFC", text).split())


def floor(text: str) -> int:
    match = _FLOOR.fullmatch(text.replace("\N{MINUS SIGN}", "-"))
    if not match or not LOWEST_FLOOR <= int(match[1]) <= HIGHEST_FLOOR:
        raise BadCellError(
            f"{_quoted(text)} is not a whole number from {LOWEST_FLOOR} to {HIGHEST_FLOOR}"
        )
    return int(match[1])


def status(text: str) -> Status:
    if text.casefold() not in _STATUSES:
        raise BadCellError(f"{_quoted(text)} is not Free, Hidden or Sold")
    return _STATUSES[text.casefold()]


def _quoted(text: str) -> str:
    return repr(text[:_QUOTED_CHARS] + "…" * (len(text) > _QUOTED_CHARS))


PARSERS: dict[str, Callable[[str], object]] = {
    "PropertyObjectId": guid,
    "TenantId": guid,
    "ProjectId": guid,
    "Section": label,
    "Floor": floor,
    "Number": label,
    "Status": status,
}
"""In the order of `ObjectRow`'s fields."""

REQUIRED = ("PropertyObjectId", "TenantId", "ProjectId")
