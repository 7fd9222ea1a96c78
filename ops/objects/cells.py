"""What the cells of an import accept. A parser gets text that is not blank."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from uuid import UUID

from domain.state import Status

MAX_LABEL_CHARS = 100
LOWEST_FLOOR, HIGHEST_FLOOR = -20, 300
MAX_AREA, MAX_PRICE = 10**5, 10**11

GUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)
# A spreadsheet may write 3 as 3.0 or 3,00. Three zeros could be a thousand.
_FLOOR = re.compile(r"([+-]?[0-9]{1,9})(?:[.,]00?)?")
_ROOMS = re.compile(r"([0-9]{1,2})(?:[.,]00?|[- ]?(?:к|комн|комнатная)\.?)?")
_UNIT = re.compile(r"(?:м2|м²|кв\.? ?м|руб|р|₽)\.?$")
_AMOUNT = re.compile(
    r"(?P<whole>[0-9]{1,15}|[0-9]{1,3}(?P<group>[ .,'])[0-9]{3}(?:(?P=group)[0-9]{3}){0,4})"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?"
)
_THOUSAND_OR_FRACTION = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_RUSSIAN_STATUSES = {
    Status.FREE: r"свобод(ен|на|но|ны|н(ый|ая|ое|ые))|прода[ею]тся|в продаже",
    Status.RESERVED: r"резерв|в резерве",
    Status.BOOKED: r"бронь|платная бронь|забронирован[аоы]?",
    Status.SOLD: r"продан[аоы]?",
    Status.HIDDEN: r"скрыт[аоы]?|снят[аоы]? с продажи|не для продажи|закрыт[аоы]? для продажи",
}
_QUOTED_CHARS = 40


class BadCellError(Exception):
    """The text says what the column expects."""


@lru_cache(maxsize=1024)  # Tenants and projects repeat on every row.
def guid(text: str) -> UUID:
    if not GUID.fullmatch(text):
        raise BadCellError(f"{quoted(text)} is not a GUID")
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
            f"{quoted(text)} is not a whole number from {LOWEST_FLOOR} to {HIGHEST_FLOOR}"
        )
    return int(match[1])


@lru_cache(maxsize=64)
def status(text: str) -> Status:
    word = _word(text)
    for each, russian in _RUSSIAN_STATUSES.items():
        if word == each.casefold() or re.fullmatch(russian, word):
            return each
    raise BadCellError(
        f"{quoted(text)} is not Free, Reserved, Booked, Sold or Hidden, "
        "nor Свободна, Резерв, Бронь, Продана or Скрыта"
    )


def rooms(text: str) -> int:
    word = _word(text)
    if word in ("студия", "studio"):
        return 0
    if not (match := _ROOMS.fullmatch(word)):
        raise BadCellError(f"{quoted(text)} is not a number of rooms, nor Студия")
    return int(match[1])


def area(text: str) -> Decimal:
    return _amount(text, MAX_AREA)


def price(text: str) -> Decimal:
    return _amount(text, MAX_PRICE)


def _amount(text: str, limit: int) -> Decimal:
    digits = _UNIT.sub("", _word(text)).strip()
    if _THOUSAND_OR_FRACTION.fullmatch(digits):
        raise BadCellError(
            f"{quoted(text)} is ambiguous, as its last three digits may be a fraction or not; "
            "write it as 12 450 or 12,45"
        )
    if match := _AMOUNT.fullmatch(digits):
        whole = "".join(filter(str.isdigit, match["whole"]))
        value = round(Decimal(f"{whole}.{match['fraction'] or 0}"), 2)
        if 0 < value < limit:
            return value
    raise BadCellError(f"{quoted(text)} is not a number above 0 and below {limit:,}")


def _word(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("ё", "е").split())


def quoted(text: str) -> str:
    return repr(text[:_QUOTED_CHARS] + "…" * (len(text) > _QUOTED_CHARS))
