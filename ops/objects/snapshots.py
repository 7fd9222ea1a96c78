"""A row as a statement of what the CRM had at some time: how an object differs, and taking it."""

from datetime import datetime, timedelta
from enum import StrEnum

from actors.objects.editing import Edit
from domain.outcomes import ErrorCode
from domain.property_object import PropertyObject
from domain.state import HELD, Source, State, Status
from infra.clock import utc_now
from infra.errors import UserError
from persistence.object_import import ObjectRow

STATE_LETTERS = (ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION, ErrorCode.NOT_FOUND)
"""The letters that were refused for the object's state, and so may settle under another."""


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
    Kind.HIDDEN_HERE: "unhide it with `objects unhide`, and reconcile again",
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


def outlasts_the_sweep(flat: PropertyObject, row: ObjectRow, as_of: datetime) -> bool:
    """Whether the sweep alone has changed the object since, on a guess that the row disproves."""
    if flat.state.source is not Source.HOLD_EXPIRY or flat.memory.newest_event > as_of:
        return False
    ran_out, until = flat.memory.swept, row.held_until
    is_extended = until is not None and until > ran_out and not _is_same_time(ran_out, until)
    return is_extended or row.status is Status.SOLD


def obstacle(kind: Kind, row: ObjectRow, *, relist: bool) -> str | None:
    """What a person must do first, if the object cannot simply take the row's state."""
    if kind is Kind.SOLD_HERE and not relist:
        return "undo the sale with --relist"
    if kind in _FOR_A_PERSON:
        return _FOR_A_PERSON[kind]
    return None if is_whole(row) else f"export its HoldDealId and {row.status}Until"


def is_whole(row: ObjectRow) -> bool:
    return row.status not in HELD or bool(row.hold_deal_id and row.held_until)


def _state_of(row: ObjectRow, at: datetime, source: Source) -> State:
    status = row.status or Status.FREE
    return State(
        status,
        at,
        source,
        row.hold_deal_id if status in HELD else None,
        row.reserved_until if status is Status.RESERVED else None,
        row.booked_until if status is Status.BOOKED else None,
        (row.sold_at or at) if status is Status.SOLD else None,
    )


def take(
    edit: Edit, row: ObjectRow, as_of: datetime, source: Source, name: str, reason: str
) -> None:
    """Give an object its row's state. `name` and `reason` are for its history."""
    here = edit.flat.state
    if _kind_of_state(here, row) is None:
        # Its own state, because the row may give a timer less exactly, or not at all.
        edit.take_snapshot(here, as_of, name, reason)
    elif row.status is Status.HIDDEN:
        edit.take_snapshot(State(Status.FREE, as_of, source), as_of, name, reason)
        if edit.flat.state.status is Status.FREE:
            edit.change(State(Status.HIDDEN, as_of, source), name, reason)
    else:
        edit.take_snapshot(_state_of(row, as_of, source), as_of, name, reason)


def require_past(as_of: datetime) -> None:
    """Until a time in the future, every event would be skipped."""
    if as_of > utc_now():
        raise UserError(
            f"--as-of {as_of.isoformat()} is in the future. Give the time at which the CRM's "
            "export began, and check its offset."
        )
