"""How an object differs from its row in the CRM's export, and what stands in a repair's way."""

from copy import deepcopy
from datetime import datetime
from enum import StrEnum

from domain.edits import Action
from domain.objects import rule
from domain.objects.property_object import PropertyObject
from domain.state import HELD, State, Status
from infra.clock import new_id, utc_now
from ops.objects.importing import ObjectRow
from ops.objects.times import is_same_time


class Kind(StrEnum):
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
    Kind.HIDDEN_HERE: "repair with --apply, and then use `objects unhide`",
    Kind.ARCHIVED_HERE: "end the hold in the CRM",
    Kind.UNKNOWN_HERE: "add it with `objects import`",
    Kind.ANOTHER_OWNER: "move it with `objects move`",
}


def kind_of(flat: PropertyObject, row: ObjectRow) -> Kind | None:
    """None if they agree in all that the row says."""
    if flat.archived_at:
        return Kind.ARCHIVED_HERE if row.status in HELD else None
    owner = row.tenant_id or flat.tenant_id, row.project_id or flat.project_id
    is_moved = owner != (flat.tenant_id, flat.project_id)
    return _kind_of_state(flat.state, row) or (Kind.ANOTHER_OWNER if is_moved else None)


def _kind_of_state(here: State, row: ObjectRow) -> Kind | None:
    if here.status in HELD and row.status in HELD:
        if row.hold_deal_id not in (None, here.hold_deal_id):
            return Kind.ANOTHER_HOLDER
        if row.status is not here.status:
            return Kind.ANOTHER_STAGE
        return None if is_same_time(here.held_until, row.held_until) else Kind.ANOTHER_TIMER
    if row.status is here.status:
        return None
    if here.status is Status.HIDDEN:
        # A CRM does not know that a developer has hidden a flat.
        return None if row.status is Status.FREE else Kind.HIDDEN_HERE
    if here.status is Status.SOLD:
        return Kind.SOLD_HERE
    if row.status is Status.SOLD:
        return Kind.SOLD_THERE
    if here.status in HELD:
        return Kind.HELD_HERE
    return Kind.HELD_THERE if row.status in HELD else Kind.HIDDEN_THERE


def is_outdated(flat: PropertyObject, row: ObjectRow, as_of: datetime) -> bool:
    """Whether what has happened since explains how the object differs from the row."""
    if not flat.changed_after(as_of):
        return False
    if not row.is_whole:
        return True
    trial = deepcopy(flat)
    snapshot = row.snapshot(flat, as_of, Action.RECONCILE, "", relist=True)
    rule.hear(trial, snapshot, None, utc_now(), new_id)
    is_unheeded = flat.state.status is Status.HIDDEN and trial.memory.crm_state()
    return trial.state == flat.state and not is_unheeded


def obstacle(
    kind: Kind, flat: PropertyObject | None, row: ObjectRow, *, relist: bool
) -> str | None:
    """What a person must do first, if the object cannot simply take the row's state."""
    if kind is Kind.SOLD_HERE and flat and flat.memory.inventory.sold_at:
        return "the inventory sold it; if that sale is over, use `objects relist`"
    if kind is Kind.SOLD_HERE and not relist:
        return "undo the sale with --relist"
    if kind in _FOR_A_PERSON:
        return _FOR_A_PERSON[kind]
    return None if row.is_whole else f"export its HoldDealId and {row.status}Until"
