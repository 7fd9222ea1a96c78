"""An object's place: its project, building, section and number. It stands in for a missing id."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol, TypeAlias
from uuid import UUID, uuid5

from domain.objects.kind import Kind
from ops.terminal.spreadsheet import NOT_TEXT

PlaceKey: TypeAlias = tuple[Any, ...]

PARTS = ("building", "section", "kind")
"""What tells apart the objects of one number."""

_LOOKALIKES = str.maketrans("ABCEHKMOPTXYaceopxy", "АВСЕНКМОРТХУасеорху")


class HasPlace(Protocol):
    @property
    def id(self) -> UUID: ...
    @property
    def project_id(self) -> UUID: ...
    @property
    def building(self) -> str | None: ...
    @property
    def section(self) -> str | None: ...
    @property
    def number(self) -> str | None: ...


def looks(label: str) -> str:
    """Equal for labels that differ only in Latin and Cyrillic letters of one shape."""
    return label.translate(_LOOKALIKES)


@lru_cache(maxsize=4096)
def folded(label: str) -> str:
    """As `looks`, and whatever the case."""
    # Earlier imports stored `1.0` as it was typed.
    whole = (match := NOT_TEXT.fullmatch(label)) and match["whole"]
    return looks((whole or label).upper()).replace("Ё", "Е")


def place_key(flat: HasPlace, parts: Sequence[str] = PARTS) -> PlaceKey:
    return flat.project_id, flat.number and folded(flat.number), *[_part(flat, p) for p in parts]


def _part(flat: HasPlace, name: str) -> str | None:
    value: str | None = getattr(flat, name)
    # Parking spaces and storerooms are numbered apart, while a flat may become a shop.
    return value and folded(Kind.FLAT if name == "kind" and value == Kind.COMMERCIAL else value)


def derived_id(flat: HasPlace, attempt: int = 0) -> UUID:
    """The id of a new object. A later attempt is for when another object has the earlier id.

    After a restore, a repeated import must give the ids that the CRM's events name. So no release
    may change what this gives.
    """
    project_id, number, building, section, kind = place_key(flat)
    place = building or "", section or "", number or "", kind or folded(Kind.FLAT)
    return uuid5(project_id, "\n".join((*place, str(attempt))))


def described(flat: HasPlace) -> str:
    return in_words(flat.building, flat.section, flat.number) or str(flat.id)


def in_words(building: str | None, section: str | None, number: str | None) -> str:
    labels = ("building", building), ("section", section), ("number", number)
    return ", ".join(f"{name} {value}" for name, value in labels if value)
