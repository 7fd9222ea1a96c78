"""The columns of an import or an export: their names, and which of a file's headings they are."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ops.files.lines import FileFaults

ID = "PropertyObjectId"
IDS = (ID, "TenantId", "ProjectId")
PLACE = ("Building", "Section", "Number")
TIMES = ("ReservedUntil", "BookedUntil", "SoldAt")
IGNORE = "ignore"

_AREAS = ("Общая площадь", "Площадь общая", "Площадь", "Area")
_PRICES = ("Цена", "Стоимость", "Общая стоимость", "Стоимость общая", "Цена общая", "Price")
_OTHER_HEADINGS = {
    ID: (),
    "TenantId": (),
    "ProjectId": (),
    "Section": ("Секция", "Подъезд", "Блок"),
    "Floor": ("Этаж",),
    "Number": ("Номер квартиры", "№ квартиры", "№ кв.", "Номер помещения", "№ помещения", "Номер"),
    "Status": ("Статус",),
    "HoldDealId": (),
    "ReservedUntil": (),
    "BookedUntil": (),
    "SoldAt": ("Дата продажи", "Дата договора"),
    "ProjectName": ("ЖК", "Жилой комплекс", "Проект"),
    "Building": ("Корпус", "Дом", "Литер"),
    "Rooms": ("Комнат", "Комнатность", "Кол-во комнат", "Количество комнат"),
    "Area": tuple(f"{name}{unit}" for name in _AREAS for unit in ("", ", м²", ", кв. м", ", m²")),
    "Price": tuple(f"{name}{unit}" for name in _PRICES for unit in ("", ", руб.", ", р.", ", RUB")),
    "Kind": ("Тип помещения", "Тип объекта", "Вид помещения", "Назначение", "Тип"),
}
COLUMNS = tuple(_OTHER_HEADINGS)
"""In the order of `ObjectRow`'s fields."""

_ONLY_LISTED = (
    *("StatusChangedAt", "StatusSource", "Version", "Sequence", "UpdatedByUserId", "RelistedAt"),
    *("HideWhenFree", "ArchivedAt", "OffSale"),
)

FOREIGN_MONEY = re.compile(
    r"[$€£¥₸₴₺₾֏]|\b(?:usd|eur|aed|kzt|byn|cny|долл\w*|евро|тенге|у\. ?е)\b", re.IGNORECASE
)
_PRICE = re.compile(r"цена|стоимость|price|cost")
_NOT_THE_PRICE = {
    "it is in another currency": FOREIGN_MONEY,
    "it is in thousands or millions": re.compile(r"тыс|млн|\bт\. ?р|thousand|million|000"),
    "it is for one square metre": re.compile(r"[мm]2|кв\.? ?м|метр|sq|meter|metre"),
}
_STRICT = (*IDS, "Section", "Floor", "Number", "Status")


@lru_cache(maxsize=1024)
def key_of(heading: str) -> str:
    """Equal whatever the case, spacing and punctuation. A sign such as `$` or `№` counts."""
    text = unicodedata.normalize("NFKC", heading).casefold().replace("ё", "е")
    # UTF-16 read as UTF-8 has a NUL after each letter, and must not pass for a header.
    kept = (c for c in text if c.isalnum() or c in "%\0" or FOREIGN_MONEY.match(c))
    return "".join(kept) or text.strip()


class Meaning(NamedTuple):
    column: str
    rank: int
    """Of two headings for one column, the lower is read. 0 is the column's own name."""


_MEANINGS = {
    key_of(heading): Meaning(column, rank)
    for column, others in _OTHER_HEADINGS.items()
    for rank, heading in reversed(list(enumerate((column, *others))))
}
_LISTED = {key_of(name): Meaning(IGNORE, 0) for name in _ONLY_LISTED}
_BLOCK = _MEANINGS[key_of("Блок")]


class Headings:
    """The headings that we know, and over them those of a mapping."""

    def __init__(self, mapped: dict[str, str]) -> None:
        own = {key_of(heading): Meaning(column, -1) for heading, column in mapped.items()}
        self._meanings = _LISTED | _MEANINGS | own

    def meaning(self, heading: str) -> Meaning | None:
        return self._meanings.get(key_of(heading))

    def columns(self, headings: Sequence[str]) -> set[str]:
        return {each.column for each in map(self.meaning, headings) if each} - {IGNORE}


def why_not_the_price(heading: str) -> str | None:
    text = unicodedata.normalize("NFKC", heading).casefold()
    if _PRICE.search(text):
        return next((why for why, sign in _NOT_THE_PRICE.items() if sign.search(text)), None)
    return None


class Header:
    """Where each known column stands among a file's headings, or among a JSON object's keys."""

    def __init__(
        self, cells: Sequence[str], known: Headings, line: int, faults: FileFaults
    ) -> None:
        self.line = line
        self.headings = [" ".join(cell.split()) for cell in cells]
        self.places: dict[str, int] = {}
        """In the order of `COLUMNS`."""
        self.unknown: list[int] = []
        self.strict = {"Status"}
        """The columns in which an unreadable cell is a fault. Elsewhere it is a warning, since
        people keep free text under the other headings."""
        self.named_twice: list[str] = []
        ranks: dict[str, int] = {}
        for index, rank, place in sorted(self._known(known, faults)):
            column = COLUMNS[index]
            if column not in self.places:
                self.places[column], ranks[column] = place, rank
                if column in _STRICT and not rank:
                    self.strict.add(column)
                continue
            both = self.headings[self.places[column]], self.headings[place]
            if column in self.strict and rank == ranks[column]:
                self.named_twice.append(f"{column} is named twice, as {both[0]!r} and {both[1]!r}")
            else:
                faults.warn(line, f"{column} is read from {both[0]!r}, and not from {both[1]!r}")
        if ID not in self.places:
            self.strict.update(PLACE)

    def _known(self, known: Headings, faults: FileFaults) -> list[tuple[int, int, int]]:
        meanings = [known.meaning(heading) for heading in self.headings]
        if any(each and each != _BLOCK and each.column == "Section" for each in meanings):
            # A block that has sections of its own is a building.
            block = Meaning("Building", len(COLUMNS))
            meanings = [block if each == _BLOCK else each for each in meanings]
        found = []
        for at, (heading, meaning) in enumerate(zip(self.headings, meanings, strict=True)):
            if meaning:
                if meaning.column != IGNORE:
                    found.append((COLUMNS.index(meaning.column), meaning.rank, at))
            elif why := why_not_the_price(heading):
                faults.warn(self.line, f"{heading!r} is not read as the price in roubles, as {why}")
            else:
                self.unknown.append(at)
                if heading:
                    faults.ignored.add(heading)
        return found
