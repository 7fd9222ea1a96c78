"""The columns of an import or an export: their names, and which of a file's headings they are."""

from collections.abc import Sequence
from functools import lru_cache

from ops.files.lines import FileFaults, folded
from persistence.object_views import ObjectView

ID = "PropertyObjectId"
IDS = (ID, "TenantId", "ProjectId")

_OTHER_HEADINGS = {
    ID: (),
    "TenantId": (),
    "ProjectId": (),
    "Section": ("Секция", "Подъезд"),
    "Floor": ("Этаж",),
    "Number": ("Номер квартиры", "№ квартиры", "Номер помещения", "Номер"),
    "Status": ("Статус",),
    "HoldDealId": (),
    "ReservedUntil": (),
    "BookedUntil": (),
    "SoldAt": (),
    "ProjectName": ("ЖК", "Жилой комплекс", "Проект"),
    "Building": ("Корпус", "Дом", "Литер"),
    "Rooms": ("Комнат", "Комнатность", "Кол-во комнат", "Количество комнат"),
    "Area": tuple(
        f"{name}{unit}" for name in ("Общая площадь", "Площадь") for unit in ("", ", м²", ", кв. м")
    ),
    "Price": tuple(f"{name}{unit}" for name in ("Цена", "Стоимость") for unit in ("", ", руб.")),
}
COLUMNS = tuple(_OTHER_HEADINGS)
"""In the order of `ObjectRow`'s fields."""

_STRICT = (*IDS, "Section", "Floor", "Number", "Status")
_LISTED = {folded(name) for name in ObjectView.__struct_encode_fields__}


def _key(heading: str) -> str:
    # UTF-16 read as UTF-8 has a NUL after each letter, and must not pass for a header.
    return "" if "\0" in heading else folded(heading.replace("²", "2"))


_MEANINGS = {
    _key(heading): (column, rank)
    for column, others in _OTHER_HEADINGS.items()
    for rank, heading in enumerate((column, *others))
}


@lru_cache(maxsize=1024)
def column_of(heading: str) -> str | None:
    meaning = _MEANINGS.get(_key(heading))
    return meaning[0] if meaning else None


class Header:
    """Where each known column stands among a file's headings, or among a JSON object's keys."""

    def __init__(self, headings: Sequence[str], line: int, faults: FileFaults) -> None:
        self.places: dict[str, int] = {}
        """In the order of `COLUMNS`."""
        self.strict = {"Status"}
        """The columns in which an unreadable cell is a fault. Elsewhere it is a warning, since
        people keep free text under the other headings."""
        ranks: dict[str, int] = {}
        meanings = enumerate(_MEANINGS.get(_key(heading)) for heading in headings)
        known = sorted((COLUMNS.index(each[0]), each[1], at) for at, each in meanings if each)
        for index, rank, place in known:
            column = COLUMNS[index]
            if column not in self.places:
                self.places[column], ranks[column] = place, rank
                if column in _STRICT and not rank:
                    self.strict.add(column)
            elif column in self.strict and rank == ranks[column]:
                faults.add(line, f"{column} is named twice")
            else:
                read, other = headings[self.places[column]].strip(), headings[place].strip()
                faults.warn(line, f"{column} is read from {read!r}, and not from {other!r}")
        faults.ignored.update(
            heading.strip()
            for heading in headings
            if heading.strip() and not column_of(heading) and folded(heading) not in _LISTED
        )
