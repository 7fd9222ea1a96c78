"""The decision table: what kind of outcome each CRM event has for an object in each state."""

from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct

from domain.objects.crm_events import (
    BookingCancelled,
    BookingConfirmed,
    BookingCreated,
    BookingExpired,
    DealCancelled,
    DealCompleted,
    ObjectEvent,
    ObjectPayload,
    timer_of,
)
from domain.outcomes import APPLIED, Caution, ErrorCode, Outcome
from domain.state import BOOKED, FREE, HIDDEN, RESERVED, SOLD, State, Status
from domain.wire.contracts import Event
from domain.wire.envelope import text_of


class Verdict(Struct, frozen=True, gc=False):
    """What becomes of an event. It names no state: that is derived from the memory."""

    outcome: Outcome
    reason: str = ""
    code: ErrorCode | None = None
    cautions: tuple[Caution, ...] = ()
    is_direct: bool = False
    """The object is to show just what the event says."""


Cell: TypeAlias = Verdict | Callable[[State, Event[Any]], Verdict]

OUT_OF_ORDER = (Caution.OUT_OF_ORDER,)
WRONG_TENANT = Verdict(
    Outcome.DEAD_LETTERED, "the event's TenantId is not the object's", ErrorCode.TENANT_MISMATCH
)
_STATUS_OF_PHASE: dict[str | None, Status] = {"Reserve": RESERVED, "Booking": BOOKED}

apply = Verdict(APPLIED, is_direct=True)
book_warn = Verdict(APPLIED, "booked with no reservation", cautions=OUT_OF_ORDER, is_direct=True)
sell_warn = Verdict(APPLIED, "sold with no booking", cautions=OUT_OF_ORDER, is_direct=True)
behind = Verdict(Outcome.SKIPPED_STALE, "stale: already booked", cautions=OUT_OF_ORDER)
no_hold = Verdict(Outcome.SKIPPED_NO_HOLD, "this deal holds nothing here")
late = Verdict(Outcome.SKIPPED_SOLD, "a sale is not undone", cautions=(Caution.LATE_ON_SOLD,))
hidden = Verdict(
    Outcome.SKIPPED_NO_HOLD, "a hidden object has no hold", cautions=(Caution.RELEASE_ON_HIDDEN,)
)


def retime(state: State, event: ObjectEvent) -> Verdict:
    if timer_of(event.payload) == state.held_until:
        return repeat(state, event)
    return Verdict(Outcome.TIMER_EXTENDED, is_direct=True)


def expire(state: State, event: Event[BookingExpired]) -> Verdict:
    if _STATUS_OF_PHASE.get(text_of(event.payload.phase), state.status) is state.status:
        return apply
    return Verdict(APPLIED, cautions=(Caution.PHASE_MISMATCH,), is_direct=True)


def repeat(state: State, _: ObjectEvent) -> Verdict:
    return Verdict(Outcome.SKIPPED_REPEAT, f"already {state.status}")


def foreign(state: State, event: ObjectEvent) -> Verdict:
    reason = f"{state.status} by deal {state.hold_deal_id}, not by deal {event.payload.deal_id}"
    return Verdict(Outcome.DEAD_LETTERED, reason, ErrorCode.HOLD_MISMATCH)


def illegal(state: State, event: ObjectEvent) -> Verdict:
    reason = f"{event.payload.event_type} cannot apply to a {state.status} object"
    return Verdict(Outcome.DEAD_LETTERED, reason, ErrorCode.INVALID_STATUS_TRANSITION)


# fmt: off
TABLE: dict[type[ObjectPayload], tuple[Cell, ...]] = {
    #                             Reserved by         Booked by
    #                  Free       this deal  another  this deal another  Sold     Hidden
    BookingCreated:   (apply,     retime,    foreign, behind,   foreign, illegal, illegal),
    BookingConfirmed: (book_warn, apply,     foreign, retime,   foreign, illegal, illegal),
    BookingExpired:   (no_hold,   expire,    foreign, expire,   foreign, late,    hidden),
    BookingCancelled: (no_hold,   apply,     foreign, apply,    foreign, late,    hidden),
    DealCompleted:    (sell_warn, sell_warn, foreign, apply,    foreign, repeat,  illegal),
    DealCancelled:    (no_hold,   apply,     no_hold, apply,    no_hold, late,    hidden),
}
# fmt: on
_COLUMN = {FREE: 0, RESERVED: 1, BOOKED: 3, SOLD: 5, HIDDEN: 6}


def look_up(state: State, event: ObjectEvent) -> Verdict:
    """The table's answer for an event of the object's own tenant."""
    holder = state.hold_deal_id
    held_by_another = holder is not None and holder.int != event.payload.deal_id.int
    cell = TABLE[type(event.payload)][_COLUMN[state.status] + held_by_another]
    return cell if isinstance(cell, Verdict) else cell(state, event)
