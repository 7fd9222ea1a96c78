"""What a sheet's name, a title or a heading says of every row under it."""

import re
from itertools import chain

from domain.objects.kind import Kind
from ops.lists import amounts, words
from ops.lists.cells import BadCellError, quoted, word
from ops.lists.columns import kind_numbered, usual_column
from ops.lists.header import Header
from ops.lists.words import Vocabulary

_PART = re.compile(r"(\w+) (?:№ ?)?([0-9][\w./-]{0,9}|\w)")
_BUILDING = re.compile(
    r"\b(?:корпус|корп\.|литер|building) ?№? ?([0-9]\w{0,9}|\w\b)", re.IGNORECASE
)
_PRICES_IN = re.compile(
    r"(?:(?:цен|стоимост|price)[^0-9]{0,40}?\b(?:в|in) |(?:цены|prices) ?[,(] ?)([^0-9]{1,12})"
)


def kind(header: Header, kinds: Vocabulary[Kind]) -> Kind | None:
    """Raises `UnknownWordError` if the sheet's name leaves it open."""
    if "Number" in header.places and (numbered := kind_numbered(header.heading("Number"))):
        return numbered
    if "Kind" not in header.places and words.mentions_other_than_flats(header.sheet):
        return kinds.read(header.sheet)
    alone = (cells[0] for cells in header.titles if len(cells) == 1)
    # «Квартиры» also heads lists that have a shop or two.
    titled = (each for each in map(kinds.meaning, alone) if each and each is not Kind.FLAT)
    return next(titled, None) or kinds.meaning(header.sheet)


def part_of_project(header: Header) -> dict[str, str]:
    """The building or the section, by its column, of a sheet that is named as «Корпус 2» is."""
    match = _PART.fullmatch(header.sheet)
    column = match and usual_column(match[1])
    if match and column in ("Building", "Section") and column not in header.places:
        return {column: match[2]}
    return {}


def likely_building(header: Header) -> str | None:
    """To suggest to a person, and never to store: a title may name several, or a street's house."""
    found = (_BUILDING.search(caption) for caption in chain(*header.titles, [header.sheet]))
    return next((match[1] for match in found if match), None)


def price_scale(header: Header) -> int:
    """1,000 under «Цена, тыс. руб.», or under the title «Цены в тыс. руб.»."""
    scale = amounts.scale_of(header.heading("Price"))
    for title in chain(*header.titles):
        for unit in _PRICES_IN.findall(word(title)):
            if amounts.FOREIGN_MONEY.match(unit):
                raise BadCellError(f"the title {quoted(title)} names another currency")
            scale = scale if scale > 1 else amounts.scale_of(unit)
    return scale
