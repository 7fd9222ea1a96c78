"""The layer in front of the table that makes the arrival order of the CRM's events irrelevant."""

from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from domain.objects import table
from domain.objects.crm_events import (
    BookingConfirmed,
    BookingCreated,
    DealCancelled,
    DealCompleted,
    ObjectEvent,
)
from domain.objects.memory import NEVER, UNKNOWN_DEAL, Memory, Sale, same_hold
from domain.outcomes import APPLIED, WAITING, Caution, ErrorCode, Outcome
from domain.state import BOOKED, CRM, FREE, HIDDEN, RESERVED, SOLD, Decision, State

WAITING_FOR = "waiting for "

_LARGEST_ZONE_MISTAKE = timedelta(hours=14)
_OUT_OF_ORDER = (Caution.OUT_OF_ORDER,)


class Clocks(Struct, frozen=True, gc=False):
    """What is assumed of the CRM's clocks."""

    max_lead: timedelta
    """How far ahead of ours a right clock may be."""
    skew: timedelta
    """How far apart its own clocks may be."""


def decide(
    state: State,
    memory: Memory,
    event: ObjectEvent,
    now: datetime,
    clocks: Clocks,
    *,
    may_wait: bool,
) -> Decision:
    """What the event does to the object. Unless it waits or is refused, `memory` takes it in."""
    at = event.created_at
    if memory.is_ahead and may_wait and not _was_ahead(event, now, clocks):
        # The clock has been put right, and its old dates would make every new event stale.
        memory.rewind(now + clocks.max_lead)
    if at <= now or at - now <= clocks.skew:
        return _in_order(state, memory, event, clocks, None, may_wait=may_wait)
    if at - now > clocks.max_lead + _LARGEST_ZONE_MISTAKE:
        waits = may_wait and table.decide(state, event).code is ErrorCode.HOLD_MISMATCH
        answer = _waiting(state) if waits else decide_by_table(state, memory, event, now)
    else:
        answer = _in_order(state, memory, event, clocks, now, may_wait=may_wait)
        if at - now <= clocks.max_lead:
            return answer
        memory.is_ahead |= not answer.code
    return replace(answer, cautions=(*answer.cautions, Caution.CLOCK_AHEAD))


def decide_by_table(state: State, memory: Memory, event: ObjectEvent, now: datetime) -> Decision:
    """The table's answer, whatever the event's time. `memory` only follows the result."""
    answer, payload = table.decide(state, event), event.payload
    if isinstance(payload, DealCompleted) and not answer.code:
        sale = Sale(payload.deal_id, min(event.created_at, now), payload.completed_at)
        return _take_sale(state, memory, sale, answer)
    if answer.state:
        memory.take_hold(answer.state)
    return _with_termination(state, event, memory.sale, answer)


def passes_through_free(old: State, new: State) -> bool:
    """Whether the specification has no direct move between the two."""
    if old.status is FREE or new.status is FREE:
        return False
    if old.hold_deal_id and new.hold_deal_id:
        back = old.status is BOOKED and new.status is RESERVED
        return back or old.hold_deal_id != new.hold_deal_id
    return old.status is not new.status and not (old.hold_deal_id and new.status is SOLD)


def stale(newer: str) -> Decision:
    return Decision(Outcome.SKIPPED_STALE, f"stale: older than {newer}", cautions=_OUT_OF_ORDER)


def _was_ahead(event: ObjectEvent, now: datetime, clocks: Clocks) -> bool:
    """Judged as of its publication, so that an event is not taken for right by being read late."""
    sent_s = min(now.timestamp(), (event.record.timestamp_ms or float("inf")) / 1000)
    return event.created_at.timestamp() - sent_s > clocks.max_lead.total_seconds()


def _in_order(
    state: State,
    memory: Memory,
    event: ObjectEvent,
    clocks: Clocks,
    heard_at: datetime | None,
    *,
    may_wait: bool,
) -> Decision:
    answer, payload = table.decide(state, event), event.payload
    if type(payload) is DealCompleted:
        sale = Sale(payload.deal_id, event.created_at, payload.completed_at)
        if newer := _sale_superseded_by(memory, sale):
            return stale(newer)
        if not answer.code:
            return _take_sale(state, memory, sale, answer)
    elif not answer.code or _is_past(state, memory, event, None if may_wait else clocks.skew):
        memory.remember(event, heard_at)
        return _follow_timeline(state, memory, event, answer)
    return _waiting(state) if may_wait and answer.code is ErrorCode.HOLD_MISMATCH else answer


def _follow_timeline(
    state: State, memory: Memory, event: ObjectEvent, answer: Decision
) -> Decision:
    """Move to the hold that follows from all that is known, now that the event is part of it."""
    if answer.state and same_hold(memory.hold(), answer.state):
        return answer
    is_listed = state.status is not SOLD and state.status is not HIDDEN
    hold = memory.hold() if is_listed else None
    if not same_hold(hold, state):
        return _late_move(state, hold or State(FREE, event.created_at, CRM))
    if answer.state or answer.code or (is_listed and event.created_at < memory.newest_start):
        return stale(_superseded_by(memory, event))
    return _with_termination(state, event, memory.sale, answer)


def _late_move(state: State, new: State) -> Decision:
    reason = "it changes what the newer events mean"
    if new.status is state.status and not passes_through_free(state, new):
        retimed = replace(state, reserved_until=new.reserved_until, booked_until=new.booked_until)
        return Decision(Outcome.TIMER_EXTENDED, reason, retimed, cautions=_OUT_OF_ORDER)
    return Decision(APPLIED, reason, new, cautions=_OUT_OF_ORDER)


def _is_past(state: State, memory: Memory, event: ObjectEvent, skew: timedelta | None) -> bool:
    """Whether a start or release that the table refuses belongs to a hold that is already over."""
    at, newest = event.created_at, memory.newest_start
    if not isinstance(event.payload, BookingCreated | BookingConfirmed):
        is_previous = skew is not None and event.payload.deal_id == memory.previous
        return at <= newest or bool(is_previous and skew and at - newest <= skew)
    if state.hold_deal_id:
        return at < newest or (at == newest and memory.has_ended(event))
    return at < newest or memory.has_ended(event) or bool(memory.sale and at <= memory.sale.at)


def _take_sale(state: State, memory: Memory, sale: Sale, answer: Decision) -> Decision:
    if state.status is not SOLD and memory.inventory.sold_at:
        # The inventory spoke of this sale before the CRM did.
        memory.inventory = replace(memory.inventory, sold_at=None)
    if memory.note_sale(sale):
        return replace(answer, cautions=(*answer.cautions, Caution.SECOND_SALE))
    if memory.sale is sale and memory.is_terminated(sale):
        return replace(answer, cautions=(*answer.cautions, Caution.SALE_TERMINATED))
    return answer


def _with_termination(
    state: State, event: ObjectEvent, sale: Sale | None, answer: Decision
) -> Decision:
    """Warn if the event cancels the deal that bought the object, or may do so."""
    if state.sold_at is None or not isinstance(event.payload, DealCancelled):
        return answer
    if sale and sale.deal_id != UNKNOWN_DEAL:
        is_buyer = sale.deal_id == event.payload.deal_id
    else:
        is_buyer = event.created_at >= state.sold_at
    warning = (Caution.SALE_TERMINATED,) if is_buyer else ()
    return replace(answer, cautions=answer.cautions + warning)


def _sale_superseded_by(memory: Memory, sale: Sale) -> str | None:
    deal_id, at = sale.deal_id, sale.at
    if (relisted_at := memory.relisted_at) and (
        at <= memory.sales_floor or (deal_id == memory.relisted_deal and at < relisted_at)
    ):
        return f"the relisting at {relisted_at.isoformat()}"
    if memory.is_terminated(sale):
        start = memory.floor if deal_id == memory.holder else memory.newest_start
        other = memory.sale.at if memory.sale and memory.sale.deal_id != deal_id else NEVER
        if max(start, other) > at:
            return "another deal's event, and its own deal was cancelled"
    return None


def _superseded_by(memory: Memory, event: ObjectEvent) -> str:
    if event.created_at < memory.newest_claim:
        return f"the event of {memory.newest_claim.isoformat()}"
    if memory.has_ended(event):
        return f"its deal's release at {memory.ended[event.payload.deal_id].at.isoformat()}"
    return "the sweep" if memory.swept > NEVER and not memory.hold() else "what has followed it"


def _waiting(state: State) -> Decision:
    reason = f"{WAITING_FOR}deal {state.hold_deal_id}'s release"
    return Decision(WAITING, reason, code=ErrorCode.HOLD_MISMATCH)
