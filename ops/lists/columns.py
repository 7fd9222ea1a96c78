"""The columns of an import or an export, and the headings that mean them."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from domain.objects.kind import Kind
from ops.lists.amounts import FOREIGN_MONEY
from ops.lists.limits import MAX_HEADING_CHARS

ID = "PropertyObjectId"
IDS = (ID, "TenantId", "ProjectId")
PLACE = ("Building", "Section", "Number")
AMOUNTS = ("Area", "Price")
DETAILS = ("Floor", "Rooms", *AMOUNTS, "Kind")
HOLD = ("HoldDealId", "ReservedUntil", "BookedUntil")
TIMES = ("ReservedUntil", "BookedUntil", "SoldAt")
IGNORE = "ignore"


def _with(names: Iterable[str], endings: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{name} {ending}" for ending in endings for name in names)


def _numbers_of(*things: str) -> tuple[str, ...]:
    return _with(("Номер", "№"), things)


_METRES = ("", "м²", "кв. м", "м. кв.", "m²")
_ROUBLES = (
    *("", "руб.", "р.", "RUB", "в рублях", "рублей"),
    *("тыс.", "тыс. руб.", "тыс. р.", "т. р.", "млн", "млн руб.", "млн р."),
)
_WHOLE_PRICES = (
    *("Общая стоимость", "Стоимость общая", "Цена общая", "Полная стоимость"),
    *("Стоимость квартиры", "Цена квартиры"),
)
_NUMBERS_OF_KINDS = {
    Kind.PARKING: _numbers_of("м/м", "машиноместа", "парковочного места"),
    Kind.STORAGE: _numbers_of("кладовой", "кладовки", "келлера"),
}
_OTHER_HEADINGS: dict[str, tuple[tuple[str, ...], ...]] = {
    ID: (),
    "TenantId": (),
    "ProjectId": (),
    "Section": (("Секция", "Секц.", *_numbers_of("секции")), ("Подъезд",), ("Блок",)),
    "Floor": (("Этаж", "Эт.", "Этаж/этажность", "Этаж/этажей"),),
    "Number": (
        (*_numbers_of("квартиры", "кв."), *sum(_NUMBERS_OF_KINDS.values(), ())),
        _numbers_of("помещения"),
        ("Номер",),
    ),
    "Status": (("Статус",),),
    "HoldDealId": (),
    "ReservedUntil": (),
    "BookedUntil": (),
    "SoldAt": (("Дата продажи",), ("Дата договора",), ("Дата сделки",)),
    "ProjectName": (("ЖК", "Жилой комплекс"), ("Проект",)),
    "Building": (("Корпус", "Корп.", *_numbers_of("корпуса")), ("Дом",), ("Литер",)),
    "Rooms": (
        ("Комнат", "Комн.", "Комнаты", "Кол-во комнат", "Количество комнат"),
        ("Комнатность",),
    ),
    "Area": (
        _with(("Общая площадь", "Площадь общая"), _METRES),
        _with(("Площадь", "Area"), _METRES),
    ),
    # Beside «Стоимость», «Цена» is often for one square metre, so neither comes first.
    "Price": (_with(_WHOLE_PRICES, _ROUBLES), _with(("Цена", "Стоимость", "Price"), _ROUBLES)),
    "Kind": (("Тип помещения", "Тип объекта", "Вид помещения"), ("Назначение",), ("Тип",)),
    "OffSale": (),
}
"""In groups, the surest first. A file with two headings of one group does not say which to read."""
COLUMNS = tuple(_OTHER_HEADINGS)
"""In the order of `ObjectRow`'s fields."""
_ONLY_LISTED = (
    *("StatusChangedAt", "StatusSource", "Version", "Sequence", "UpdatedByUserId", "RelistedAt"),
    *("HideWhenFree", "ArchivedAt"),
)
"""The other columns of `objects list`."""


def key_of(heading: str) -> str:
    """Equal whatever the case, spacing and punctuation. A sign such as `$` or `№` counts."""
    return _key_of(heading[:MAX_HEADING_CHARS])


@lru_cache(maxsize=4096)
def _key_of(heading: str) -> str:
    text = unicodedata.normalize("NFKC", heading).casefold().replace("ё", "е")
    # UTF-16 read as UTF-8 has a NUL after each letter, and must not pass for a header.
    kept = (c for c in text if c.isalnum() or c in "%\0" or FOREIGN_MONEY.match(c))
    return "".join(kept) or text.strip()


class Meaning(NamedTuple):
    column: str
    rank: int
    """Of two headings for one column, the lower is read."""


MAPPED = -1
"""The rank of a heading that a person has mapped. A column's own name has 0."""

_MEANINGS = {key_of(name): Meaning(IGNORE, 0) for name in _ONLY_LISTED} | {
    key_of(heading): Meaning(column, rank)
    for column, others in _OTHER_HEADINGS.items()
    for rank, group in reversed(list(enumerate(((column,), *others))))
    for heading in group
}
_KINDS = {key_of(name): kind for kind, names in _NUMBERS_OF_KINDS.items() for name in names}


def usual_column(heading: str) -> str | None:
    """What the heading means when no mapping names it."""
    meaning = _MEANINGS.get(key_of(heading))
    return meaning.column if meaning and meaning.column != IGNORE else None


def kind_numbered(heading: str) -> Kind | None:
    """«№ м/м» says that its rows are parking spaces."""
    return _KINDS.get(key_of(heading))


class Headings:
    """The headings that we know, and over them those of a mapping."""

    def __init__(self, mapped: Mapping[str, str]) -> None:
        own = {key_of(heading): Meaning(column, MAPPED) for heading, column in mapped.items()}
        self._meanings = _MEANINGS | own
        self.unmet = {key_of(heading): heading for heading in mapped}
        """The mapped headings that nobody has asked the meaning of."""

    def meaning(self, heading: str) -> Meaning | None:
        self.unmet.pop(key := key_of(heading), None)
        return self._meanings.get(key)

    def columns(self, headings: Iterable[str]) -> set[str]:
        return {each.column for each in map(self.meaning, headings) if each} - {IGNORE}

    def is_left_out(self, name: str) -> bool:
        """Whether a person has mapped this heading, or this sheet, to `ignore`."""
        return self.meaning(name) == (IGNORE, MAPPED)
