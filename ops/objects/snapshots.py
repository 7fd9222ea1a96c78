"""A row as a statement of what the CRM had at some time: how an object differs, and taking it."""

from copy import deepcopy
from datetime import datetime, timedelta
from enum import StrEnum

from domain import rule
from domain.edits import Action
from domain.property_object import PropertyObject
from domain.state import HELD, Source, State, Status
from domain.statements import Snapshot
from infra.clock import new_id, utc_now
from infra.errors import UserError
from persistence.object_import import ObjectRow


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
        return None if _is_same_time(here.held_until, row.held_until) else Kind.ANOTHER_TIMER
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


def _is_same_time(here: datetime | None, there: datetime | None) -> bool:
    """As far as the file tells: exports cut or round a time to the second or the minute."""
    if here is None or there is None:
        return True
    step = timedelta(seconds=1 if there.second or there.microsecond else 60)
    return abs(here - there) < step


def is_outdated(flat: PropertyObject, row: ObjectRow, as_of: datetime) -> bool:
    """Whether what has happened since explains how the object differs from the row."""
    if not flat.changed_after(as_of):
        return False
    if not is_whole(row):
        return True
    trial = deepcopy(flat)
    snapshot = statement(flat, row, as_of, Action.RECONCILE, "", relist=True)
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
    return None if is_whole(row) else f"export its HoldDealId and {row.status}Until"


def is_whole(row: ObjectRow) -> bool:
    return row.status not in HELD or bool(row.hold_deal_id and row.held_until)


def statement(
    flat: PropertyObject,
    row: ObjectRow,
    as_of: datetime,
    action: Action,
    reason: str,
    *,
    relist: bool = False,
) -> Snapshot:
    """The row must be whole."""
    status, until = row.status or Status.FREE, row.held_until
    if row.hold_deal_id == flat.memory.holder:
        # The row may give a timer less exactly.
        known = filter(None, (flat.state.held_until, flat.memory.swept))
        until = next((each for each in known if _is_same_time(each, until)), until)
    source = Source.OPERATOR if action is Action.RECONCILE else Source.TALENT
    state = State(
        status,
        as_of,
        source,
        row.hold_deal_id if status in HELD else None,
        until if status is Status.RESERVED else None,
        until if status is Status.BOOKED else None,
        (row.sold_at or as_of) if status is Status.SOLD else None,
    )
    return Snapshot(
        action=action, source=source, reason=reason, as_of=as_of, state=state, may_relist=relist
    )


def require_past(as_of: datetime) -> None:
    """Until a time in the future, every event would be skipped."""
    if as_of > utc_now():
        raise UserError(
            f"--as-of {as_of.isoformat()} is in the future. Give the time at which the CRM's "
            "export began, and check its offset."
        )
