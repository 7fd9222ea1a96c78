"""Giving the rows of a list with no ids their objects' ids."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from uuid import UUID

from ops.lists.import_file import ObjectFile
from ops.lists.object_row import ObjectRow
from ops.lists.places import derived_id, described
from ops.objects import matching
from persistence.database import Connection
from persistence.objects import places
from persistence.objects.places import Placed

_Pair = tuple[ObjectRow, Placed]


async def identify(connection: Connection, file: ObjectFile, stored: Sequence[Placed]) -> None:
    pairs = _one_to_one(file, _fits(file, stored))
    if not file.reading.is_remeasured:
        _refuse_another_building(file, pairs)
    if named := sum(bool(row.building and not flat.building) for row, flat in pairs):
        file.faults.warnings.append(f"Stored objects that had no building, and get one: {named:,}.")
    matched = {row.id for row, _ in pairs}
    new = [row for row in file.rows.values() if row.id not in matched]
    ids = {row.id: flat.id for row, flat in pairs if row.id != flat.id}
    file.identify(ids | await _in_place_of_taken(connection, new))


def _fits(file: ObjectFile, stored: Sequence[Placed]) -> dict[UUID, list[Placed]]:
    """With `--building`, stored flats that have none are that building's only if they look it."""
    found = matching.fits(file.rows.values(), stored)
    if file.reading.building and not file.reading.is_remeasured:
        pairs = [(file.rows[row_id], flats[0]) for row_id, flats in found.items()]
        if _remeasured_majority((row, flat) for row, flat in pairs if not flat.building):
            return matching.fits(file.rows.values(), [flat for flat in stored if flat.building])
    return found


def _one_to_one(file: ObjectFile, found: Mapping[UUID, Sequence[Placed]]) -> list[_Pair]:
    pairs: dict[UUID, _Pair] = {}
    for row_id, flats in found.items():
        row = file.rows[row_id]
        if len(flats) > 1:
            both = " and ".join(f"{flat.id} ({described(flat)})" for flat in flats[:2])
            file.fault(row_id, f"the row fits more than one object, such as {both}")
            if not row.building and flats[0].building != flats[1].building:
                file.advice.name_building(file.titled_building)
        elif (first := pairs.setdefault(flats[0].id, (row, flats[0]))[0]) is not row:
            text = f"{file.line_of(first.id)} fits the same object, {described(flats[0])}"
            file.fault(row_id, text)
    file.refuse_if_faulty()
    return list(pairs.values())


def _refuse_another_building(file: ObjectFile, pairs: Sequence[_Pair]) -> None:
    """Buildings repeat each other's numbers, and a list may name its own in the title alone."""
    changed = _remeasured_majority(
        (r, flat) for r, flat in pairs if not (r.building and flat.building)
    )
    # One flat's floor or area alone may be a correction.
    if sum(len(matching.remeasured(*pair)) for pair in changed[:2]) > 1:
        row, flat = changed[0]
        file.advice.name_building(row.building or file.titled_building)
        file.fault(
            row.id,
            f"this may be another building's list, as most of the stored flats that it fits "
            f"would change floor or area ({len(changed):,}, such as {described(flat)}: "
            f"{', '.join(matching.remeasured(row, flat))}); if they really have, add --remeasured",
        )
        file.refuse_if_faulty()


def _remeasured_majority(pairs: Iterable[_Pair]) -> list[_Pair]:
    """Those that change floor or area, if they are most of those that can be compared."""
    compared = [pair for pair in pairs if matching.measures(*pair)]
    changed = [pair for pair in compared if matching.remeasured(*pair)]
    return changed if 2 * len(changed) > len(compared) else []


async def _in_place_of_taken(connection: Connection, new: Sequence[ObjectRow]) -> dict[UUID, UUID]:
    """A renumbered or moved object keeps the id of its first place, so a row's may be taken."""
    others: dict[UUID, UUID] = {}
    wanted, attempts = {row.id: row for row in new}, count(1)
    while wanted and (taken := await places.existing(connection, list(wanted))):
        attempt = next(attempts)
        wanted = {derived_id(wanted[each], attempt): wanted[each] for each in taken}
        others |= {row.id: object_id for object_id, row in wanted.items()}
    return others
