"""The layer in front of the table that makes the arrival order of the CRM's events irrelevant."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from domain.objects import table
from domain.objects.crm_events import (
    BookingConfirmed,
    DealCancelled,
    DealCompleted,
    ObjectEvent,
    sent_at,
    timer_of,
)
from domain.objects.facts import ANY_BOOKING, NEVER, UNKNOWN_DEAL, Clocks, Sale, booking_of
from domain.objects.memory import Memory
from domain.objects.table import OUT_OF_ORDER, Verdict
from domain.outcomes import APPLIED, WAITING, Caution, ErrorCode, Outcome
from domain.state import HIDDEN, SOLD, State, same_hold

WAITING_FOR = "waiting for "
LARGEST_ZONE_MISTAKE = timedelta(hours=14)


def judge(
    state: State,
    memory: Memory,
    event: ObjectEvent,
    now: datetime,
    clocks: Clocks,
    *,
    may_wait: bool,
) -> Verdict:
    """What becomes of the event. Unless it waits or is refused, `memory` takes it in."""
    if memory.ahead_at and _shows_clock_put_right(memory, event, now, clocks.skew):
        # The old dates would make every new event stale.
        if event.created_at >= memory.ahead_at - clocks.skew:
            # Any further back, and an export that began before they came would end them.
            memory.rewind(event.created_at, not_before=memory.ahead_at - clocks.max_lead)
        elif may_wait and memory.newest_event > now + clocks.max_lead:  # Both were read late.
            memory.rewind(now + clocks.max_lead)
    if event.created_at <= now or (lead := event.created_at - now) <= clocks.skew:
        return _in_order(state, memory, event, now, clocks.skew, may_wait=may_wait)
    if lead > clocks.max_lead + LARGEST_ZONE_MISTAKE:
        waits = may_wait and table.look_up(state, event).code is ErrorCode.HOLD_MISMATCH
        verdict = _waiting(state) if waits else judge_by_table(state, memory, event, now)
    else:
        verdict = _in_order(state, memory, event, now, clocks.skew, may_wait=may_wait)
        if not verdict.code:
            memory.note_clock_ahead(sent_at(event, now))
    return _with(verdict, Caution.CLOCK_AHEAD) if lead > clocks.max_lead else verdict


def judge_by_table(state: State, memory: Memory, event: ObjectEvent, now: datetime) -> Verdict:
    """The table's answer, whatever the event's time. `memory` only follows it."""
    verdict, payload = table.look_up(state, event), event.payload
    if isinstance(payload, DealCompleted) and not verdict.code:
        sale = Sale(payload.deal_id, min(event.created_at, now), payload.completed_at, now)
        return _take_sale(state, memory, sale, verdict)
    if verdict.is_direct and (until := timer_of(payload)):
        at, is_booked = min(event.created_at, now), isinstance(payload, BookingConfirmed)
        memory.take_hold(payload.deal_id, at, until, is_booked=is_booked, is_stated=False)
    elif verdict.is_direct:
        memory.drop_hold()
    return _with_termination(state, event, memory, verdict)


def stale(newer: str) -> Verdict:
    return Verdict(Outcome.SKIPPED_STALE, f"stale: older than {newer}", cautions=OUT_OF_ORDER)


def _shows_clock_put_right(
    memory: Memory, event: ObjectEvent, now: datetime, skew: timedelta
) -> bool:
    if event.created_at > sent_at(event, now) + skew:
        return False
    if timer_of(event.payload) or isinstance(event.payload, DealCompleted | DealCancelled):
        return True
    # Another booking's release may just as well be an old one that comes late.
    booking, starts = booking_of(event.record.key), (memory.created, memory.confirmed)
    return any(each and each.booking in (booking, ANY_BOOKING) for each in starts)


def _in_order(
    state: State,
    memory: Memory,
    event: ObjectEvent,
    now: datetime,
    skew: timedelta,
    *,
    may_wait: bool,
) -> Verdict:
    verdict, payload = table.look_up(state, event), event.payload
    if type(payload) is DealCompleted:
        if newer := memory.why_sale_is_over(payload.deal_id, event.created_at):
            return stale(newer)
        if not verdict.code:
            sale = Sale(payload.deal_id, event.created_at, payload.completed_at, now)
            return _take_sale(state, memory, sale, verdict)
    elif not verdict.code or _is_past(state, memory, event, None if may_wait else skew):
        memory.remember(event, now, skew)
        return _in_the_timeline(state, memory, event, verdict)
    return _waiting(state) if may_wait and verdict.code is ErrorCode.HOLD_MISMATCH else verdict


def _in_the_timeline(state: State, memory: Memory, event: ObjectEvent, verdict: Verdict) -> Verdict:
    """The table's verdict, corrected by all that is known now that the event is part of it."""
    is_listed = state.status is not SOLD and state.status is not HIDDEN
    hold = memory.hold() if is_listed else None
    if verdict.is_direct and _says_just_that(event, hold):
        return verdict
    if not same_hold(hold, state):
        is_retimed = hold and (hold.status, hold.hold_deal_id) == (state.status, state.hold_deal_id)
        outcome = Outcome.TIMER_EXTENDED if is_retimed else APPLIED
        return Verdict(outcome, "it changes what the newer events mean", cautions=OUT_OF_ORDER)
    if verdict.is_direct or verdict.code or (is_listed and event.created_at < memory.newest_start):
        return stale(_superseded_by(memory, event))
    return _with_termination(state, event, memory, verdict)


def _says_just_that(event: ObjectEvent, hold: State | None) -> bool:
    payload = event.payload
    if hold is None or hold.hold_deal_id is None:
        return timer_of(payload) is None
    timer = hold.booked_until if type(payload) is BookingConfirmed else hold.reserved_until
    is_its_deal = hold.hold_deal_id.int == payload.deal_id.int
    return is_its_deal and timer is not None and timer == timer_of(payload)


def _is_past(state: State, memory: Memory, event: ObjectEvent, skew: timedelta | None) -> bool:
    """Whether a start or release that the table refuses belongs to a hold that is already over."""
    at, newest = event.created_at, memory.newest_start
    if not timer_of(event.payload):
        is_previous = skew is not None and event.payload.deal_id == memory.previous
        return at <= memory.holder_seen_at or bool(is_previous and skew and at - newest <= skew)
    if state.hold_deal_id:
        return at < newest or (at <= memory.holder_seen_at and memory.has_ended(event))
    return at < newest or memory.has_ended(event) or at <= memory.newest_sale


def _take_sale(state: State, memory: Memory, sale: Sale, verdict: Verdict) -> Verdict:
    if state.status is not SOLD and memory.inventory.sold_at:
        memory.amend_inventory(sold_at=None)  # It spoke of this sale before the CRM did.
    if memory.note_sale(sale):
        return _with(verdict, Caution.SECOND_SALE)
    if memory.sale is sale and memory.is_terminated(sale):
        return _with(verdict, Caution.SALE_TERMINATED)
    return verdict


def _with_termination(
    state: State, event: ObjectEvent, memory: Memory, verdict: Verdict
) -> Verdict:
    """Warn if the event cancels the deal that bought the object, or may do so."""
    if state.sold_at is None or not isinstance(event.payload, DealCancelled):
        return verdict
    sale, resale = memory.sale, memory.resale
    if resale and resale.deal_id == UNKNOWN_DEAL and event.created_at >= resale.sold_at:
        is_buyer = True
    elif sale and sale.deal_id != UNKNOWN_DEAL:
        is_buyer = sale.deal_id == event.payload.deal_id
    else:
        is_buyer = event.created_at >= state.sold_at
    return _with(verdict, Caution.SALE_TERMINATED) if is_buyer else verdict


def _with(verdict: Verdict, caution: Caution) -> Verdict:
    return replace(verdict, cautions=(*verdict.cautions, caution))


def _superseded_by(memory: Memory, event: ObjectEvent) -> str:
    at = event.created_at
    if at < memory.newest_claim:
        return f"the event of {memory.newest_claim.isoformat()}"
    if release := memory.release_of(event.payload.deal_id, at, booking_of(event.record.key)):
        return f"its deal's release at {release.at.isoformat()}"
    return "the sweep" if memory.swept > NEVER and not memory.hold() else "what has followed it"


def _waiting(state: State) -> Verdict:
    reason = f"{WAITING_FOR}deal {state.hold_deal_id}'s release"
    return Verdict(WAITING, reason, ErrorCode.HOLD_MISMATCH)
