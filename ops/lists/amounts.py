"""Areas in square metres, and prices in roubles."""

import re
from decimal import Decimal

from ops.lists.cells import BadCellError, digits, quoted, word

MAX_AREA, MAX_PRICE = 10**5, 10**11
NO_PRICE = Decimal(0)
"""The object has no list price now, where a blank cell keeps the stored one."""

FOREIGN_MONEY = re.compile(
    r"[$€£¥₸₴₺₾֏]|\b(?:usd|eur|aed|kzt|byn|cny|долл\w*|евро|тенге|у\. ?е)\b", re.IGNORECASE
)
_SCALES = {
    1000: re.compile(r"(?<![^\W\d])(?:тыс|т\.? ?р(?:уб)?\b|thousand)"),
    10**6: re.compile(r"млн|миллион|million|mln"),
}
_MAX_SCALED_PRICE = 10**9
"""A price in roubles under a heading in thousands comes out above this."""
_PRICE = re.compile(r"цен[аы]|стоимость|price|cost")
_NOT_THE_PRICE = {
    "it is in another currency": FOREIGN_MONEY,
    "its unit is not clear": re.compile(r"000|млрд|billion"),
    "it is for one square metre": re.compile(r"[мm]2|кв\.? ?м|метр|sq|meter|metre"),
}
_ON_REQUEST = re.compile(
    r"(?:цена )?(?:по запросу|договорная|по договоренности|уточняйте|не указана|нет цены)\.?"
    r"|(?:price )?(?:on|upon|by) (?:request|application)|poa"
)
_PRICE_UNIT = re.compile(
    r"^(?:₽|rub) ?| ?(?:(?:тыс(?:яч[аи]?)?|млн|т(?=\.? ?р))\.? ?)?"
    r"(?:(?:руб(?:л(?:ь|я|ей))?|р|₽|rub|rur)\.?)?$"
)
_WHOLE_ROUBLES = re.compile(r"[1-9][0-9]{0,9}")
_AREA_UNIT = re.compile(r" ?(?:[мm]2|кв\.? ?м|м\.? ?кв|sq\.? ?m)\.?$")
_AMOUNT = re.compile(
    r"(?P<whole>[0-9]{1,24}|[0-9]{1,3}(?P<group>[ .,'’])[0-9]{3}(?:(?P=group)[0-9]{3}){0,4})"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]{1,30}))?"
)
_THOUSAND_OR_FRACTION = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_HUNDREDTH = Decimal("0.01")


def area(text: str) -> Decimal:
    return _rounded(_number(_AREA_UNIT.sub("", digits(text)), text), MAX_AREA, text)


def price(text: str, scale: int = 1) -> Decimal:
    """`scale` is the heading's: 1,000 under «Цена, тыс. руб.». Zero is no price."""
    if scale == 1 and _WHOLE_ROUBLES.fullmatch(text):  # Most are, and few repeat.
        return Decimal(f"{text}.00")
    spelled = digits(text)
    if _ON_REQUEST.fullmatch(spelled):
        return NO_PRICE
    if FOREIGN_MONEY.search(spelled):
        raise BadCellError(f"{quoted(text)} is in another currency, and a price is in roubles")
    if (bare := _PRICE_UNIT.sub("", spelled)) != spelled:
        if scale not in (1, scale_of(spelled)):
            raise BadCellError(f"{quoted(text)} is not in the unit that its heading names")
        spelled, scale = bare, scale_of(spelled)
    value = _number(spelled, text) * scale
    if scale > 1 and value >= _MAX_SCALED_PRICE:
        raise BadCellError(f"{quoted(text)} is too large to be in thousands or millions")
    return _rounded(value, MAX_PRICE, text) if value else NO_PRICE


def scale_of(text: str) -> int:
    """How many roubles the unit is that a heading or a cell names."""
    return next((scale for scale, sign in _SCALES.items() if sign.search(word(text))), 1)


def why_not_the_price(heading: str) -> str | None:
    """For a heading of some price other than the object's own in roubles."""
    text = word(heading)
    if _PRICE.search(text):
        return next((why for why, sign in _NOT_THE_PRICE.items() if sign.search(text)), None)
    return None


def _number(spelled: str, text: str) -> Decimal:
    if _THOUSAND_OR_FRACTION.fullmatch(spelled):
        raise BadCellError(
            f"{quoted(text)} is ambiguous, as its last three digits may be a fraction or not; "
            "write it as 12 450 or 12,45"
        )
    if not (match := _AMOUNT.fullmatch(spelled)):
        raise BadCellError(f"{quoted(text)} is not a number above 0")
    whole = match["whole"].replace(match["group"], "") if match["group"] else match["whole"]
    return Decimal(f"{whole}.{match['fraction'] or 0}")


def _rounded(value: Decimal, limit: int, text: str) -> Decimal:
    """To the two decimal places that are stored."""
    if value >= limit or not 0 < (value := value.quantize(_HUNDREDTH)) < limit:
        raise BadCellError(f"{quoted(text)} is not a number above 0 and below {limit:,}")
    return value
