"""The layer in front of the table that makes the arrival order of events irrelevant."""

from datetime import datetime, timedelta
from uuid import UUID

from msgspec import Struct

from domain import rules
from domain.crm_events import RELEASES, BookingCreated, DealCompleted, ObjectEvent
from domain.outcomes import Caution, ErrorCode, Outcome
from domain.state import Decision, State, Status

MAX_CLOCK_LEAD = timedelta(minutes=1)
WAITING_FOR = "waiting for "


class Past(Struct, gc=False):
    """What an object remembers of the CRM's timeline."""

    mark: datetime | None = None
    """`CreatedAt` of the newest settled event that began or advanced a hold, or sold the object."""
    ended_holds: dict[UUID, datetime] = {}
    """Each deal's newest release."""
    relisted_at: datetime | None = None

    def remember(self, event: ObjectEvent, now: datetime) -> None:
        """Take note of an event that was applied or skipped. A stale one leaves no trace."""
        at = event.created_at
        # A CRM clock that is far ahead would otherwise make every later event stale.
        if at - now > MAX_CLOCK_LEAD or (self.mark is not None and at <= self.mark):
            return
        if isinstance(event.payload, RELEASES):
            # Not the mark: the next buyer may follow a release by less than the clocks differ.
            deal_id = event.payload.deal_id
            self.ended_holds[deal_id] = max(at, self.ended_holds.get(deal_id, at))
        elif not _superseded_by(self, event):
            self.mark = at

    def prune(self) -> None:
        """Forget the releases that the mark has passed: it makes the same events stale."""
        if self.ended_holds and (mark := self.mark):
            self.ended_holds = {deal: at for deal, at in self.ended_holds.items() if at > mark}


def decide(state: State, past: Past, event: ObjectEvent, *, may_wait: bool) -> Decision:
    """Skip an event that is stale, hold back one that is early, else give the table's answer."""
    if newer := _superseded_by(past, event):
        reason = f"stale: older than {newer}"
        return Decision(Outcome.SKIPPED_STALE, reason, cautions=(Caution.OUT_OF_ORDER,))
    decision = rules.decide(state, event)
    if may_wait and (decision.code is ErrorCode.HOLD_MISMATCH or _rebooks(state, past, event)):
        reason = f"{WAITING_FOR}deal {state.hold_deal_id}'s release"
        return Decision(Outcome.WAITING, reason, code=decision.code)
    return decision


def _superseded_by(past: Past, event: ObjectEvent) -> str | None:
    at, payload = event.created_at, event.payload
    if isinstance(payload, DealCompleted):
        if past.relisted_at and at < past.relisted_at:
            return f"the relisting at {past.relisted_at.isoformat()}"
        return None
    if past.mark and at < past.mark:
        return f"the event of {past.mark.isoformat()}"
    if past.ended_holds and not isinstance(payload, RELEASES):
        released_at = past.ended_holds.get(payload.deal_id)
        if released_at and at < released_at:
            return f"its deal's release at {released_at.isoformat()}"
    return None


def _rebooks(state: State, past: Past, event: ObjectEvent) -> bool:
    """A new reservation by the deal that has the booking means that the booking has ended."""
    return (
        state.status is Status.BOOKED
        and isinstance(event.payload, BookingCreated)
        and past.mark is not None
        and event.created_at > past.mark
    )
