"""Finding a list's flats among the stored ones by building, section and number."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, TypeAlias
from uuid import UUID

from domain.objects.kind import Kind
from ops.lists.object_row import ObjectRow
from ops.terminal.spreadsheet import NOT_TEXT
from persistence.objects.places import Placed

Key: TypeAlias = tuple[Any, ...]

_LOOKALIKES = str.maketrans("ABCEHKMOPTXYaceopxy", "АВСЕНКМОРТХУасеорху")
_PARTS = ("building", "section", "kind")


def looks(label: str) -> str:
    """Equal for labels that differ only in Latin and Cyrillic letters of one shape."""
    return label.translate(_LOOKALIKES)


@lru_cache(maxsize=4096)
def _folded(label: str) -> str:
    # Earlier imports stored `1.0` as it was typed.
    whole = (match := NOT_TEXT.fullmatch(label)) and match["whole"]
    return looks((whole or label).upper()).replace("Ё", "Е")


def key_of(flat: ObjectRow | Placed, parts: Sequence[str] = _PARTS) -> Key:
    return flat.project_id, flat.number and _folded(flat.number), *(_part(flat, p) for p in parts)


def _part(flat: ObjectRow | Placed, name: str) -> str | None:
    value: str | None = getattr(flat, name)
    # Parking spaces and storerooms are numbered apart, while a flat may become a shop.
    return value and _folded(Kind.FLAT if name == "kind" and value == Kind.COMMERCIAL else value)


def described(flat: ObjectRow | Placed) -> str:
    labels = ((name, getattr(flat, name)) for name in ("building", "section", "number"))
    return ", ".join(f"{name} {value}" for name, value in labels if value) or str(flat.id)


def fits(rows: Collection[ObjectRow], stored: Sequence[Placed]) -> dict[UUID, list[Placed]]:
    """The stored objects that each row may mean, by the row's id. A new object's row has none.

    First come the live objects that agree in all that the file has. Of the rest, a row then fits
    those that differ only where either is blank. Archived ones come last, so as not to return.
    """
    parts = tuple(name for name in _PARTS if any(getattr(row, name) for row in rows))
    live = [flat for flat in stored if not flat.is_archived]
    exact = _index(live, parts)
    found = {row.id: flats for row in rows if (flats := exact.get(key_of(row, parts)))}
    taken = {flat.id for flats in found.values() for flat in flats}
    rest = [flat for flat in live if flat.id not in taken]
    found |= _loosely((row for row in rows if row.id not in found), rest)
    archived = [flat for flat in stored if flat.is_archived]
    for row_id, flats in _loosely((row for row in rows if row.id not in found), archived):
        found[row_id] = flats[:1]
    return found


def _loosely(
    rows: Iterable[ObjectRow], stored: Sequence[Placed]
) -> Iterator[tuple[UUID, list[Placed]]]:
    indexes: dict[tuple[str, ...], dict[Key, list[Placed]]] = {}
    for row in rows if stored else ():
        parts = tuple(name for name in _PARTS if getattr(row, name))
        index = indexes.get(parts) or indexes.setdefault(parts, _index(stored, parts))
        project_id, number, *values = key_of(row, parts)
        keys = product([project_id], [number], *((value, None) for value in values))
        # Two are enough to refuse the row, and a number may recur in thousands of sections.
        if flats := [flat for key in keys for flat in index.get(key, ())[:2]]:
            yield row.id, flats


def _index(stored: Iterable[Placed], parts: Sequence[str]) -> dict[Key, list[Placed]]:
    index = defaultdict(list)
    for flat in stored:
        index[key_of(flat, parts)].append(flat)
    return index


def speller(
    stored: Iterable[tuple[UUID, str, str]], *, any_case: bool
) -> Callable[[ObjectRow], ObjectRow]:
    """Spells a building or a section as the first of `stored` does, or else as its first row."""
    fold = _folded if any_case else looks
    spellings: dict[Key, str] = {}
    for project_id, name, label in stored:
        if not NOT_TEXT.fullmatch(label):
            spellings.setdefault((project_id, name, fold(label)), label)

    def respelled(row: ObjectRow) -> ObjectRow:
        building, section = (
            label and spellings.setdefault((row.project_id, name, fold(label)), label)
            for name, label in (("building", row.building), ("section", row.section))
        )
        is_same = (building, section) == (row.building, row.section)
        return row if is_same else row._replace(building=building, section=section)

    return respelled
