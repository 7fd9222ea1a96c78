"""What the cells of an import accept. A parser gets text that is not blank."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from uuid import UUID

from domain.objects.kind import Kind
from domain.state import Status

MAX_LABEL_CHARS = 100
LOWEST_FLOOR, HIGHEST_FLOOR = -20, 300
MAX_AREA, MAX_PRICE = 10**5, 10**11
NO_PRICE = Decimal(0)
"""The object has no list price now, where a blank cell keeps the stored one."""

GUID = re.compile(r"\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?", re.IGNORECASE)
# A spreadsheet may write 3 as 3.0 or 3,00. Three zeros could be a thousand.
_FLOOR = re.compile(r"([+-]?[0-9]{1,9})(?:[.,]00?)?")
_ROOMS = re.compile(r"([0-9]{1,2})(?:[.,]00?|[- ]?(?:к|комн|комнатная)\.?)?")
_UNIT = re.compile(r"(?:м2|кв\.? ?м|руб|р|₽)\.?$")
_AMOUNT = re.compile(
    r"(?P<whole>[0-9]{1,24}|[0-9]{1,3}(?P<group>[ .,'])[0-9]{3}(?:(?P=group)[0-9]{3}){0,4})"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?"
)
_THOUSAND_OR_FRACTION = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_EXPONENT = re.compile(r"[0-9](?:[.,][0-9]{1,20})?e[+-]?[0-9]{1,2}")
_ON_REQUEST = re.compile(
    r"(?:цена )?(?:по запросу|договорная|по договор[её]нности|уточняйте|не указана|нет цены)\.?"
    r"|(?:price )?(?:on|upon|by) (?:request|application)|poa"
)
_RUSSIAN_STATUSES = {
    Status.FREE: r"свобод(ен|на|но|ны|н(ый|ая|ое|ые))|прода[ею]тся|в продаже",
    Status.RESERVED: r"резерв|в резерве",
    Status.BOOKED: r"бронь|платная бронь|забронирован[аоы]?",
    Status.SOLD: r"продан[аоы]?",
    Status.HIDDEN: r"скрыт[аоы]?|снят[аоы]? с продажи|не для продажи|закрыт[аоы]? для продажи",
}
_KIND_WORDS = {
    Kind.FLAT: r"apartment|studio|квартир[аы]|апартаменты?|студия|пентхаус|жил(ой|ая|ое)",
    Kind.COMMERCIAL: r"office|retail|нежил(ой|ая|ое)|коммер(ция|ческ(ий|ая|ое))|офис|магазин|псн",
    Kind.PARKING: r"машино[- ]?место|м/м|паркинг|парковка|парковочное место|гараж",
    Kind.STORAGE: r"кладов(ая|ка|ое)|келлер",
}
_QUOTED_CHARS = 40


class BadCellError(Exception):
    """The text says what the column expects."""


class WrongCellError(BadCellError):
    """To go on without the cell would store something untrue, under whatever heading."""


class UnknownWordError(BadCellError):
    def __init__(self, text: str, expected: str) -> None:
        super().__init__(f"{quoted(text)} is not {expected}")
        self.word = text


@lru_cache(maxsize=1024)  # Tenants and projects repeat on every row.
def guid(text: str) -> UUID:
    if not GUID.fullmatch(text):
        raise BadCellError(f"{quoted(text)} is not a GUID")
    value = UUID(text)
    if not value.int:
        raise BadCellError("the GUID is all zeros, which means that it was never set")
    return value


def label(text: str) -> str:
    # Labels that look alike must be equal, or one section would be two columns of the board.
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > MAX_LABEL_CHARS:
        raise BadCellError(f"the text is over {MAX_LABEL_CHARS} characters")
    if "\0" in text:
        raise BadCellError("the text holds a NUL character")
    return text


def floor(text: str) -> int:
    match = _FLOOR.fullmatch(_digits(text))
    if not match or not LOWEST_FLOOR <= int(match[1]) <= HIGHEST_FLOOR:
        raise BadCellError(
            f"{quoted(text)} is not a whole number from {LOWEST_FLOOR} to {HIGHEST_FLOOR}"
        )
    return int(match[1])


@lru_cache(maxsize=64)
def status(text: str) -> Status:
    for each, russian in _RUSSIAN_STATUSES.items():
        if re.fullmatch(f"{each.casefold()}|{russian}", word(text)):
            return each
    raise UnknownWordError(text, "a status that we know, such as Free or Продана")


@lru_cache(maxsize=64)
def kind(text: str) -> Kind:
    for each, others in _KIND_WORDS.items():
        if re.fullmatch(f"({each.casefold()}|{others})( помещение)?", word(text)):
            return each
    raise UnknownWordError(text, "a kind that we know, such as Flat or Нежилое")


def rooms(text: str) -> int:
    if word(text) in ("студия", "studio"):
        return 0
    if not (match := _ROOMS.fullmatch(_digits(text))):
        raise BadCellError(f"{quoted(text)} is not a number of rooms, nor Студия")
    return int(match[1])


def area(text: str) -> Decimal:
    return _amount(text, MAX_AREA)


def price(text: str) -> Decimal:
    return NO_PRICE if _ON_REQUEST.fullmatch(word(text)) else _amount(text, MAX_PRICE)


def _amount(text: str, limit: int) -> Decimal:
    digits = _UNIT.sub("", _digits(text)).strip()
    if _THOUSAND_OR_FRACTION.fullmatch(digits):
        raise BadCellError(
            f"{quoted(text)} is ambiguous, as its last three digits may be a fraction or not; "
            "write it as 12 450 or 12,45"
        )
    error = BadCellError
    if match := _AMOUNT.fullmatch(digits.removeprefix("-").lstrip()):
        whole = "".join(filter(str.isdigit, match["whole"]))
        value = round(Decimal(f"{whole}.{match['fraction'] or 0}"), 2)
        if digits.startswith("-") or value >= limit:
            error = WrongCellError
        elif value:
            return value
    raise error(f"{quoted(text)} is not a number above 0 and below {limit:,}")


def _digits(text: str) -> str:
    """With a plain minus, and an exponent multiplied out."""
    text = word(text).replace("\N{MINUS SIGN}", "-")
    if _EXPONENT.fullmatch(text.removeprefix("-")):
        return f"{Decimal(text.replace(',', '.')):.2f}"
    return text


def word(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("ё", "е").split())


def quoted(text: str) -> str:
    return repr(text[:_QUOTED_CHARS] + "…" * (len(text) > _QUOTED_CHARS))
