"""How an object differs from its row in the CRM's export, and what stands in a repair's way."""

from enum import StrEnum

from msgspec.structs import replace

from domain.objects import rule
from domain.objects.property_object import PropertyObject
from domain.objects.snapshots import HeldSomehow, OfAnExport, Snapshot
from domain.state import HELD, State, Status
from infra.clock import new_id, utc_now
from ops.lists.object_row import ObjectRow
from ops.lists.times import is_same_time
from persistence.objects.reconciliations import Shown


class DifferenceKind(StrEnum):
    """Here is this service, and there is the file."""

    HELD_THERE = "held-there"
    HELD_HERE = "held-here"
    ANOTHER_HOLDER = "another-holder"
    ANOTHER_STAGE = "another-stage"
    ANOTHER_TIMER = "another-timer"
    SOLD_THERE = "sold-there"
    SOLD_HERE = "sold-here"
    HIDDEN_THERE = "hidden-there"
    HIDDEN_HERE = "hidden-here"
    ARCHIVED_HERE = "archived-here"
    UNKNOWN_HERE = "unknown-here"
    ANOTHER_OWNER = "another-owner"


_FOR_A_PERSON = {
    DifferenceKind.HIDDEN_HERE: "once a repair has recorded its row, use `objects unhide`",
    DifferenceKind.ARCHIVED_HERE: "end the hold in the CRM",
    DifferenceKind.UNKNOWN_HERE: "add it with `objects import`",
    DifferenceKind.ANOTHER_OWNER: "move it with `objects move`",
}


def plainly_agrees(shown: Shown, row: ObjectRow) -> bool:
    """True for nearly every object, which then need not be loaded."""
    return not (shown.is_archived or _kind_of_state(shown, row) or _is_moved(shown, row))


def kind_of(flat: PropertyObject, row: ObjectRow) -> DifferenceKind | None:
    """None if they agree in all that the row says."""
    if flat.archived_at:
        return DifferenceKind.ARCHIVED_HERE if row.status in HELD else None
    # The CRM knows neither of our doubts nor of a sale that was made outside it.
    is_doubted = flat.is_hidden_by_doubt_alone and row.status is not Status.HIDDEN
    is_sold_elsewhere = row.status is Status.FREE and _is_sold_elsewhere(flat)
    kind = _kind_of_state(rule.UNSTATED if is_doubted or is_sold_elsewhere else flat.state, row)
    return kind or (DifferenceKind.ANOTHER_OWNER if _is_moved(flat, row) else None)


def _is_sold_elsewhere(flat: PropertyObject) -> bool:
    return bool(flat.state.sold_at) and not (flat.memory.sale or flat.memory.inventory.is_recanted)


def _is_moved(flat: PropertyObject | Shown, row: ObjectRow) -> bool:
    owner = row.tenant_id or flat.tenant_id, row.project_id or flat.project_id
    return owner != (flat.tenant_id, flat.project_id)


def _kind_of_state(here: State | Shown, row: ObjectRow) -> DifferenceKind | None:
    if here.status in HELD and row.status in HELD:
        if row.hold_deal_id not in (None, here.hold_deal_id):
            return DifferenceKind.ANOTHER_HOLDER
        if row.status is not here.status:
            return DifferenceKind.ANOTHER_STAGE
        return (
            None if is_same_time(here.held_until, row.held_until) else DifferenceKind.ANOTHER_TIMER
        )
    if row.status is here.status:
        return None
    if here.status is Status.HIDDEN:
        # A CRM does not know that a developer has hidden a flat.
        return None if row.status is Status.FREE else DifferenceKind.HIDDEN_HERE
    if here.status is Status.SOLD:
        return DifferenceKind.SOLD_HERE
    if row.status is Status.SOLD:
        return DifferenceKind.SOLD_THERE
    if here.status in HELD:
        return DifferenceKind.HELD_HERE
    return DifferenceKind.HELD_THERE if row.status in HELD else DifferenceKind.HIDDEN_THERE


def is_outdated(flat: PropertyObject, statement: OfAnExport) -> bool:
    """Whether what has happened since explains how the object differs from the export."""
    if isinstance(statement, HeldSomehow):
        return flat.memory.tells_of_holds_after(statement.as_of, statement.deal_id)
    if not isinstance(statement, Snapshot):
        return flat.crm_spoke_after(statement.as_of)
    if not flat.changed_after(statement.as_of):
        return False
    trial = replace(flat, memory=flat.memory.copy())  # Nothing else of it changes in place.
    rule.hear(trial, replace(statement, may_relist=True), None, utc_now(), new_id)
    is_unheeded = flat.state.status is Status.HIDDEN and trial.memory.crm_state()
    return trial.state == flat.state and not is_unheeded


def obstacle(
    kind: DifferenceKind, flat: PropertyObject | None, row: ObjectRow, *, relist: bool
) -> str | None:
    """What a person must do first, if the object cannot simply take the row's state."""
    if kind is DifferenceKind.SOLD_HERE and flat and flat.memory.inventory.sold_at:
        return "the inventory sold it; if that sale is over, use `objects relist`"
    if kind is DifferenceKind.SOLD_HERE and not relist:
        return "undo the sale with `objects reconcile --relist`"
    if kind in _FOR_A_PERSON:
        return _FOR_A_PERSON[kind]
    return None if row.is_whole else f"export its HoldDealId and {row.status}Until"
