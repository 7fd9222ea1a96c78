"""Ids, labels, floors and rooms. Every parser of cells gets text that is not blank."""

import re
import unicodedata
from decimal import Decimal
from uuid import UUID

import msgspec

MAX_LABEL_CHARS = 100
LOWEST_FLOOR, HIGHEST_FLOOR = -20, 300

GUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)
_NOT_STORABLE = re.compile("[\0\ud800-\udfff]")
# A spreadsheet may write 3 as 3.0 or 3,00. Three zeros could be a thousand.
_FLOOR = re.compile(
    r"(?:этаж |эт\.? ?|floor )?(?P<floor>[+-]?[0-9]{1,9})(?:[.,]00?|-?(?:й|ый|ой|ий))?"
    r"(?: ?(?:/|из|of) ?(?P<floors>[0-9]{1,3}))?(?: ?(?:этаж|эт\.?))?"
)
_STUDIO = re.compile(r"(?:квартира[- ])?(?:с|c|ст|cт|студ|студия|студии|st|studio)\.?")
_ROOMED = r"(?:кк?|k|ккв|ком|комн|комнат[аы]?|комнатн(?:ая|ые)|rooms?)\.?(?: ?(?:кв\.?|квартира))?"
_EURO = r"(?:е|e|евро|euro)"
_ROOMS = re.compile(
    rf"([0-9]{{1,2}})(?:[.,]00?|(?:-?(?:х|x|но))?[- ]?{_ROOMED}(?: \(?евро\)?)?"
    rf"|[- ]?\(?{_EURO}\)?)?"
    rf"|{_EURO}[- ]?([0-9])"
)
_COUNTS = ("одно", "двух", "трех", "четырех", "пяти", "шести")
_ROOMS_IN_WORDS = re.compile(rf"({'|'.join(_COUNTS)}){_ROOMED}")
_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]{1,20})?e[+-]?[0-9]{1,2}")
_QUOTED_CHARS = 40


class BadCellError(Exception):
    """The text says what the column expects."""


def guid(text: str) -> UUID:
    try:
        value = msgspec.convert(text, UUID)  # It knows the usual spelling, and is much faster.
    except (msgspec.ValidationError, UnicodeError):
        if not GUID.fullmatch(text):
            raise BadCellError(f"{quoted(text)} is not a GUID") from None
        value = UUID(text)
    if not value.int:
        raise BadCellError("the GUID is all zeros, which means that it was never set")
    return value


def label(text: str) -> str:
    # Labels that look alike must be equal, or one section would be two columns of the board.
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > MAX_LABEL_CHARS:
        raise BadCellError(f"the text is over {MAX_LABEL_CHARS} characters")
    if _NOT_STORABLE.search(text):
        raise BadCellError("the text holds a NUL character, or is not valid Unicode")
    return text


def floor(text: str) -> int:
    """`14/25` is the 14th floor of 25."""
    match = _FLOOR.fullmatch(digits(text))
    if match:
        highest = min(int(match["floors"] or HIGHEST_FLOOR), HIGHEST_FLOOR)
        if LOWEST_FLOOR <= int(match["floor"]) <= highest:
            return int(match["floor"])
    raise BadCellError(
        f"{quoted(text)} is not a whole number from {LOWEST_FLOOR} to {HIGHEST_FLOOR}"
    )


def rooms(text: str) -> int:
    """A studio has none."""
    spelled = digits(text)
    if match := _ROOMS.fullmatch(spelled):
        return int(match[1] or match[2])
    if match := _ROOMS_IN_WORDS.fullmatch(spelled):
        return _COUNTS.index(match[1]) + 1
    if _STUDIO.fullmatch(spelled):
        return 0
    raise BadCellError(f"{quoted(text)} is not a number of rooms, nor Студия")


def digits(text: str) -> str:
    """As `word`, with a plain minus, and an exponent multiplied out."""
    text = word(text).replace("\N{MINUS SIGN}", "-")
    if _EXPONENT.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')):.6f}".removesuffix("0000")
    return text


def word(text: str) -> str:
    """Equal whatever the case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("ё", "е").split())


def quoted(text: str) -> str:
    return repr(text[:_QUOTED_CHARS] + "…" * (len(text) > _QUOTED_CHARS))
