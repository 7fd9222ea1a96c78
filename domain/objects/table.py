"""The decision table: what each CRM event does to an object in each state."""

from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec.structs import replace

from domain.objects.crm_events import (
    BookingCancelled,
    BookingConfirmed,
    BookingCreated,
    BookingExpired,
    DealCancelled,
    DealCompleted,
    ObjectEvent,
    ObjectPayload,
)
from domain.outcomes import APPLIED, Caution, ErrorCode, Outcome
from domain.state import BOOKED, CRM, FREE, HIDDEN, RESERVED, SOLD, Decision, State, Status
from domain.wire.contracts import Event
from domain.wire.envelope import text_of

Rule: TypeAlias = Callable[[State, Event[Any]], Decision]

_OUT_OF_ORDER = (Caution.OUT_OF_ORDER,)
_STATUS_OF_PHASE: dict[str | None, Status] = {"Reserve": RESERVED, "Booking": BOOKED}


def reserve(_: State, event: Event[BookingCreated]) -> Decision:
    deal_id, until = event.payload.deal_id, event.payload.reserve_expires_at
    state = State(RESERVED, event.created_at, CRM, deal_id, reserved_until=until)
    return Decision(APPLIED, state=state)


def book(_: State, event: Event[BookingConfirmed]) -> Decision:
    deal_id, until = event.payload.deal_id, event.payload.booking_expires_at
    state = State(BOOKED, event.created_at, CRM, deal_id, booked_until=until)
    return Decision(APPLIED, state=state)


def sell(_: State, event: Event[DealCompleted]) -> Decision:
    state = State(SOLD, event.created_at, CRM, sold_at=event.payload.completed_at)
    return Decision(APPLIED, state=state)


def book_warn(state: State, event: Event[BookingConfirmed]) -> Decision:
    return replace(book(state, event), reason="booked with no reservation", cautions=_OUT_OF_ORDER)


def sell_warn(state: State, event: Event[DealCompleted]) -> Decision:
    return replace(sell(state, event), reason="sold with no booking", cautions=_OUT_OF_ORDER)


def retime(state: State, event: Event[BookingCreated | BookingConfirmed]) -> Decision:
    if isinstance(event.payload, BookingCreated):
        retimed = replace(state, reserved_until=event.payload.reserve_expires_at)
    else:
        retimed = replace(state, booked_until=event.payload.booking_expires_at)
    if retimed == state:
        return repeat(state, event)
    return Decision(Outcome.TIMER_EXTENDED, state=retimed)


def release(state: State, event: ObjectEvent) -> Decision:
    payload, at = event.payload, event.created_at
    cautions: tuple[Caution, ...] = ()
    if isinstance(payload, DealCancelled):
        at = payload.cancelled_at
    elif isinstance(payload, BookingExpired):
        at = payload.expired_at
        if _STATUS_OF_PHASE.get(text_of(payload.phase), state.status) is not state.status:
            cautions = (Caution.PHASE_MISMATCH,)
    return Decision(APPLIED, state=State(FREE, at, CRM), cautions=cautions)


def repeat(state: State, _: ObjectEvent) -> Decision:
    return Decision(Outcome.SKIPPED_REPEAT, f"already {state.status}")


def behind(_: State, __: ObjectEvent) -> Decision:
    return Decision(Outcome.SKIPPED_STALE, "stale: already booked", cautions=_OUT_OF_ORDER)


def no_hold(_: State, __: ObjectEvent) -> Decision:
    return Decision(Outcome.SKIPPED_NO_HOLD, "this deal holds nothing here")


def hidden(_: State, __: ObjectEvent) -> Decision:
    reason = "a hidden object has no hold"
    return Decision(Outcome.SKIPPED_NO_HOLD, reason, cautions=(Caution.RELEASE_ON_HIDDEN,))


def late(_: State, __: ObjectEvent) -> Decision:
    return Decision(Outcome.SKIPPED_SOLD, "a sale is not undone", cautions=(Caution.LATE_ON_SOLD,))


def foreign(state: State, event: ObjectEvent) -> Decision:
    reason = f"{state.status} by deal {state.hold_deal_id}, not by deal {event.payload.deal_id}"
    return Decision(Outcome.DEAD_LETTERED, reason, code=ErrorCode.HOLD_MISMATCH)


def illegal(state: State, event: ObjectEvent) -> Decision:
    reason = f"{event.payload.event_type} cannot apply to a {state.status} object"
    return Decision(Outcome.DEAD_LETTERED, reason, code=ErrorCode.INVALID_STATUS_TRANSITION)


# fmt: off
TABLE: dict[type[ObjectPayload], tuple[Rule, ...]] = {
    #                             Reserved by         Booked by
    #                  Free       this deal  another  this deal another  Sold     Hidden
    BookingCreated:   (reserve,   retime,    foreign, behind,   foreign, illegal, illegal),
    BookingConfirmed: (book_warn, book,      foreign, retime,   foreign, illegal, illegal),
    BookingExpired:   (no_hold,   release,   foreign, release,  foreign, late,    hidden),
    BookingCancelled: (no_hold,   release,   foreign, release,  foreign, late,    hidden),
    DealCompleted:    (sell_warn, sell_warn, foreign, sell,     foreign, repeat,  illegal),
    DealCancelled:    (no_hold,   release,   no_hold, release,  no_hold, late,    hidden),
}
# fmt: on
_COLUMN = {FREE: 0, RESERVED: 1, BOOKED: 3, SOLD: 5, HIDDEN: 6}

WRONG_TENANT = Decision(
    Outcome.DEAD_LETTERED,
    "the event's TenantId is not the object's",
    code=ErrorCode.TENANT_MISMATCH,
)


def decide(state: State, event: ObjectEvent) -> Decision:
    """The table's answer for an event of the object's own tenant."""
    holder = state.hold_deal_id
    held_by_another = holder is not None and holder.int != event.payload.deal_id.int
    return TABLE[type(event.payload)][_COLUMN[state.status] + held_by_another](state, event)
