"""What a person should know of an import that has succeeded."""

from collections import Counter
from collections.abc import Iterator, Sequence

from domain.outcomes import Outcome
from ops.files.lines import MAX_WARNINGS
from ops.objects.import_result import Kept
from persistence.objects.object_import import Place, RepeatedNumber

_IDS_SHOWN = 3


def of(
    repeated: Sequence[RepeatedNumber],
    events: Counter[Outcome],
    holds_ended: int,
    kept: Sequence[Kept],
) -> Iterator[str]:
    for each in repeated[:MAX_WARNINGS]:
        ids = ", ".join(map(str, each.object_ids[:_IDS_SHOWN]))
        yield (
            f"A number is repeated: {len(each.object_ids)} objects of project {each.project_id} "
            f"have {_described(each.place)} ({ids})."
        )
    if len(repeated) > MAX_WARNINGS:
        yield f"{len(repeated) - MAX_WARNINGS:,} more numbers are repeated."
    if events:
        yield f"Replayed, oldest first, the events that had come early: {events.total():,}."
    if refused := events[Outcome.DEAD_LETTERED]:
        yield f"Of these, {refused:,} are refused for another cause. See `chessboard dlq list`."
    if holds_ended:
        yield f"Stored holds that the file ends or replaces: {holds_ended:,}."
    for flat in kept[:MAX_WARNINGS]:
        place = _described(Place(flat.building, flat.section, None, flat.number))
        name = f"{flat.property_object_id} ({place})" if place else flat.property_object_id
        yield f"Object {name} stays {flat.status}, though its row says {flat.row_status}."
    if len(kept) > MAX_WARNINGS:
        yield f"{len(kept) - MAX_WARNINGS:,} more keep their status. The JSON has them all as Kept."


def _described(place: Place) -> str:
    labels = place._asdict().items()
    return ", ".join(f"{label} {value}" for label, value in labels if value is not None)
