"""Finding a list's flats among the stored ones by building, section and number."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from uuid import UUID

from domain.objects.kind import Kind
from ops.lists.object_row import ObjectRow
from ops.lists.places import PARTS, PlaceKey, folded, looks, place_key
from ops.terminal.spreadsheet import NOT_TEXT
from persistence.objects.places import Placed

_NUMBERED_APART = Kind.PARKING, Kind.STORAGE


def fits(rows: Collection[ObjectRow], stored: Sequence[Placed]) -> dict[UUID, list[Placed]]:
    """The stored objects that each row may mean, by the row's id. A new object's row has none.

    First come the live objects that agree in all that the file has. Of the rest, a row then fits
    those that differ only where either is blank. Archived ones come last, so as not to return.
    """
    if not stored:
        return {}
    parts = tuple(name for name in PARTS if any(getattr(row, name) for row in rows))
    live = [flat for flat in stored if not flat.is_archived]
    exact = _index(live, parts)
    found = {row.id: flats for row in rows if (flats := exact.get(place_key(row, parts)))}
    taken = {flat.id for flats in found.values() for flat in flats}
    rest = [flat for flat in live if flat.id not in taken]
    found |= _loosely((row for row in rows if row.id not in found), rest)
    archived = [flat for flat in stored if flat.is_archived]
    for row_id, flats in _loosely((row for row in rows if row.id not in found), archived):
        found[row_id] = flats[:1]
    return found


def measures(row: ObjectRow, flat: Placed) -> dict[str, tuple[object, object]]:
    """The floor and the area, as stored and in the row, where both are known."""
    pairs = {"floor": (flat.floor, row.floor), "area": (flat.area, row.area)}
    return {name: pair for name, pair in pairs.items() if None not in pair}


def remeasured(row: ObjectRow, flat: Placed) -> list[str]:
    """Each change of floor or area that the row would make, in words."""
    return [
        f"{name} {old} → {new}" for name, (old, new) in measures(row, flat).items() if old != new
    ]


def _loosely(
    rows: Iterable[ObjectRow], stored: Sequence[Placed]
) -> Iterator[tuple[UUID, list[Placed]]]:
    indexes: dict[tuple[str, ...], dict[PlaceKey, list[Placed]]] = {}
    for row in rows if stored else ():
        parts = tuple(name for name in PARTS if getattr(row, name))
        index = indexes.get(parts) or indexes.setdefault(parts, _index(stored, parts))
        project_id, number, *values = place_key(row, parts)
        keys = product([project_id], [number], *((value, None) for value in values))
        # Two are enough to refuse the row, and a number may recur in thousands of sections.
        flats = [flat for key in keys for flat in index.get(key, ())[:2] if _may_be(row, flat)]
        if flats:
            yield row.id, flats


def _may_be(row: ObjectRow, flat: Placed) -> bool:
    """An object of no stated kind is shown as a flat. A parking space must prove that it is it."""
    if flat.kind or row.kind not in _NUMBERED_APART:
        return True
    return bool(measures(row, flat)) and not remeasured(row, flat)


def _index(stored: Iterable[Placed], parts: Sequence[str]) -> dict[PlaceKey, list[Placed]]:
    index = defaultdict(list)
    for flat in stored:
        index[place_key(flat, parts)].append(flat)
    return index


def speller(
    stored: Iterable[tuple[UUID, str, str]], *, any_case: bool
) -> Callable[[ObjectRow], ObjectRow]:
    """Spells a building or a section as the first of `stored` does, or else as its first row."""
    fold = folded if any_case else looks
    spellings: dict[tuple[int, str, str], str] = {}
    for project_id, name, label in stored:
        if not NOT_TEXT.fullmatch(label):
            spellings.setdefault((project_id.int, name, fold(label)), label)

    @cache
    def spelling(project: int, name: str, label: str) -> str:
        return spellings.setdefault((project, name, fold(label)), label)

    def respelled(row: ObjectRow) -> ObjectRow:
        building = row.building and spelling(row.project_id.int, "building", row.building)
        section = row.section and spelling(row.project_id.int, "section", row.section)
        is_same = (building, section) == (row.building, row.section)
        return row if is_same else row._replace(building=building, section=section)

    return respelled
