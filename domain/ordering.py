"""The layer in front of the table that makes the arrival order of events irrelevant.

An object remembers a few maxima of the CRM's timeline, and its hold is derived from them. A maximum
does not depend on the order in which its values came, so neither does the hold.
"""

from datetime import UTC, datetime, timedelta
from uuid import UUID
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from domain import rules
from domain.crm_events import (
    BookingConfirmed,
    BookingCreated,
    DealCancelled,
    DealCompleted,
    ObjectEvent,
)
from domain.outcomes import APPLIED, WAITING, Caution, ErrorCode, Outcome
from domain.state import BOOKED, CRM, FREE, HIDDEN, RESERVED, SOLD, Decision, State

WAITING_FOR = "waiting for "
NEVER = datetime(1900, 1, 1, tzinfo=UTC)

_TICK = timedelta(microseconds=1)
_CANCELLED_DEALS_KEPT = 20
_ANY_BOOKING = 0
_UNKNOWN_DEAL = UUID(int=0)
_OUT_OF_ORDER = (Caution.OUT_OF_ORDER,)


class Clocks(Struct, frozen=True, gc=False):
    """What is assumed of the CRM's clocks."""

    max_lead: timedelta
    """An event dated further ahead of our clock would make every later one stale."""
    skew: timedelta
    """How far apart its own clocks may be."""


class Start(Struct, frozen=True, array_like=True, order=True, gc=False):
    """A created or confirmed event. Of two with one time, the longer timer is the newer."""

    at: datetime
    until: datetime
    booking: int = _ANY_BOOKING


class Release(Struct, frozen=True, array_like=True, gc=False):
    at: datetime
    booking: int = _ANY_BOOKING

    def ends(self, at: datetime, booking: int) -> bool:
        """At equal times a release follows its own booking's start, and precedes another's."""
        if self.at != at:
            return self.at > at
        return booking == self.booking or _ANY_BOOKING in (booking, self.booking)


class Sale(Struct, frozen=True, array_like=True, gc=False):
    deal_id: UUID
    at: datetime
    sold_at: datetime


class Memory(Struct, omit_defaults=True, gc=False):
    """What an object remembers of the CRM's timeline. It is stored as JSON, under these names."""

    holder: UUID | None = None
    """The deal whose created or confirmed event is the newest. Its hold may have ended."""
    created: Start | None = None
    confirmed: Start | None = None
    floor: datetime = NEVER
    """The newest start of any other deal, which is `previous`. Whatever is older has ended."""
    previous: UUID | None = None
    ended: dict[UUID, Release] = {}
    """Each deal's newest release, until the floor passes it."""
    swept: datetime = NEVER
    """The sweep's guess: the holder's timers up to this one ran out, and the release was lost."""

    sale: Sale | None = None
    """What made the object Sold, if the CRM did."""
    resale: Sale | None = None
    """The newest sale by another deal, which takes over when `sale` is ended."""
    cancelled: dict[UUID, datetime] = {}
    """The deals that were cancelled last. A sale by one of them was terminated."""
    sales_floor: datetime = NEVER
    """The newest sale that a relisting ended."""
    relisted_deal: UUID | None = None
    relisted_at: datetime | None = None

    snapshot_at: datetime = NEVER
    """An import or a reconciliation stated the CRM's state as of this time."""
    former_tenants: dict[UUID, datetime] = {}
    """Each owned the object until the given time."""
    moved_at: datetime = NEVER
    """When it last went to another project or tenant."""

    @property
    def newest_start(self) -> datetime:
        newest, created, confirmed = self.floor, self.created, self.confirmed
        if created and created.at > newest:
            newest = created.at
        return confirmed.at if confirmed and confirmed.at > newest else newest

    @property
    def mark(self) -> datetime:
        """The newest event that began or advanced a hold, or sold the object."""
        return max(self.newest_start, self.sale.at) if self.sale else self.newest_start

    @property
    def newest_event(self) -> datetime:
        others = [each.at for each in (*self.ended.values(), self.resale) if each]
        return max(self.mark, self.snapshot_at, *others)

    def hold(self) -> State | None:
        """The hold that the CRM has now, by all that it has told us."""
        created, confirmed = self.created, self.confirmed
        if confirmed and self._stands(confirmed):
            if confirmed.until > self.swept:
                at, until = confirmed.at, confirmed.until
                return State(BOOKED, at, CRM, self.holder, booked_until=until)
            if created and created.at <= confirmed.at:
                return None
        if created and created.until > self.swept and self._stands(created):
            return State(RESERVED, created.at, CRM, self.holder, created.until)
        return None

    def remember(self, event: ObjectEvent) -> None:
        """Take note of a start or a release, however late."""
        payload, at = event.payload, event.created_at
        if type(payload) is BookingCreated:
            if self._becomes_holder(event):
                start = Start(at, payload.reserve_expires_at, booking_of(event))
                self.created = max(start, self.created) if self.created else start
        elif type(payload) is BookingConfirmed:
            if self._becomes_holder(event):
                start = Start(at, payload.booking_expires_at, booking_of(event))
                self.confirmed = max(start, self.confirmed) if self.confirmed else start
        elif type(payload) is DealCancelled:
            self.end_hold(payload.deal_id, at)
            self._cancel(payload.deal_id, at)
        else:
            self.end_hold(payload.deal_id, at, booking_of(event))

    def end_hold(self, deal_id: UUID, at: datetime, booking: int = _ANY_BOOKING) -> None:
        known = self.ended.get(deal_id)
        if at < self.floor or (known and known.at > at):
            return
        is_another = known and known.at == at and known.booking != booking
        self.ended[deal_id] = Release(at, _ANY_BOOKING if is_another else booking)

    def note_resale(self, sale: Sale) -> None:
        """Take note of a sale that found the object Sold."""
        known = self.sale, self.resale
        is_new = not any(each and each.deal_id == sale.deal_id for each in known)
        if is_new and (not self.resale or sale.at > self.resale.at):
            self.resale = sale

    def relist(self, state: State, now: datetime) -> Sale | None:
        """End the sale that made the object Sold. Gives the sale that has followed it, if any."""
        sale, resale = self.sale, self.resale
        if sale and resale and self._is_undone(resale) and not self._is_undone(sale):
            # The terminated one is what the person means, though the two came in reverse.
            sale, resale = sorted((sale, resale), key=lambda each: each.at)
        if sale:
            self.raise_floor(sale.at)
            self.end_hold(sale.deal_id, sale.at)
        self.sales_floor = max(self.sales_floor, sale.at if sale else state.changed_at)
        self.relisted_deal, self.relisted_at = sale.deal_id if sale else None, now
        self.sale, self.resale = resale if resale and resale.at > self.sales_floor else None, None
        return self.sale

    def take_snapshot(self, state: State, as_of: datetime) -> None:
        self.snapshot_at = as_of
        self.raise_floor(as_of)
        self.holder = self.created = self.confirmed = None
        self.ended = {deal: each for deal, each in self.ended.items() if each.at > as_of}
        self.adopt(state)
        if state.sold_at and self.sale and self._is_undone(self.sale):
            # The CRM has it Sold after the termination, so someone has bought it since.
            self.resale = self.resale or Sale(_UNKNOWN_DEAL, as_of, as_of)

    def adopt(self, state: State) -> None:
        """Agree with a state that was not derived from this memory, and keep what still holds."""
        if state.status is not SOLD:
            self.sale = self.resale = None
        if _same_hold(self.hold(), state):
            return
        if self.holder:
            self.end_hold(self.holder, self.newest_start)
        if state.hold_deal_id and state.held_until:
            # Dated as early as it can be, so that no event turns stale by it.
            release = self.ended.get(state.hold_deal_id)
            at = max(self.newest_start, release.at + _TICK) if release else self.newest_start
            self._hand_over(state.hold_deal_id, self.newest_start)
            start = Start(at, state.held_until)
            self.created, self.confirmed = (start, None) if state.reserved_until else (None, start)

    def raise_floor(self, at: datetime) -> None:
        self.floor = max(self.floor, at)

    def prune(self) -> None:
        """Forget the releases that the floor has passed: it ends the same holds."""
        self.ended = {deal: each for deal, each in self.ended.items() if each.at >= self.floor}

    def has_ended(self, event: ObjectEvent) -> bool:
        """Whether a known release ends the hold that this event starts."""
        release = self.ended.get(event.payload.deal_id)
        return release is not None and release.ends(event.created_at, booking_of(event))

    def is_terminated(self, deal_id: UUID, sold_at: datetime) -> bool:
        return self.cancelled.get(deal_id, NEVER) >= sold_at

    def _is_undone(self, sale: Sale) -> bool:
        return self.is_terminated(sale.deal_id, sale.at)

    def _stands(self, start: Start) -> bool:
        release = self.ended.get(self.holder) if self.ended and self.holder else None
        return start.at >= self.floor and not (release and release.ends(start.at, start.booking))

    def _becomes_holder(self, event: ObjectEvent) -> bool:
        """Whether the start's deal is the holder now. An older deal's start raises the floor."""
        deal_id, at = event.payload.deal_id, event.created_at
        if self.holder is not None and deal_id == self.holder:
            return True
        newest = self.newest_start
        if at > newest or (at == newest and not self.has_ended(event)):
            self._hand_over(deal_id, newest)
            return True
        if at >= self.floor:
            self.floor, self.previous = at, deal_id
        return False

    def _hand_over(self, deal_id: UUID, floor: datetime) -> None:
        self.floor, self.previous = floor, self.holder
        self.holder, self.created, self.confirmed, self.swept = deal_id, None, None, NEVER

    def _cancel(self, deal_id: UUID, at: datetime) -> None:
        self.cancelled[deal_id] = max(at, self.cancelled.get(deal_id, NEVER))
        if len(self.cancelled) > _CANCELLED_DEALS_KEPT:
            del self.cancelled[min(self.cancelled, key=self.cancelled.__getitem__)]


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
    at, answer = event.created_at, rules.decide(state, event)
    if at <= memory.snapshot_at:
        return _stale(f"the snapshot of {memory.snapshot_at.isoformat()}")
    if at > now and at - now > clocks.max_lead:
        waits = may_wait and answer.code is ErrorCode.HOLD_MISMATCH
        answer = _waiting(state) if waits else decide_by_table(state, memory, event, now)
        return replace(answer, cautions=(*answer.cautions, Caution.CLOCK_AHEAD))

    if type(event.payload) is DealCompleted:
        if newer := _sale_superseded_by(memory, event):
            return _stale(newer)
        if not answer.code:
            return _take_sale(state, memory, event, event.payload, answer, at)
    elif not answer.code or _is_past(state, memory, event, None if may_wait else clocks.skew):
        return _derive(state, memory, event, answer)
    return _waiting(state) if may_wait and answer.code is ErrorCode.HOLD_MISMATCH else answer


def decide_by_table(state: State, memory: Memory, event: ObjectEvent, now: datetime) -> Decision:
    """The table's answer, whatever the event's time. `memory` only follows the result."""
    answer, payload = rules.decide(state, event), event.payload
    if isinstance(payload, DealCompleted) and not answer.code:
        return _take_sale(state, memory, event, payload, answer, min(event.created_at, now))
    if answer.state:
        memory.adopt(answer.state)
    return _with_termination(state, memory, event, answer)


def passes_through_free(old: State, new: State) -> bool:
    """Whether the specification has no direct move between the two."""
    if old.status is FREE or new.status is FREE:
        return False
    if old.hold_deal_id and new.hold_deal_id:
        back = old.status is BOOKED and new.status is RESERVED
        return back or old.hold_deal_id != new.hold_deal_id
    return old.status is not new.status and not (old.hold_deal_id and new.status is SOLD)


def _derive(state: State, memory: Memory, event: ObjectEvent, answer: Decision) -> Decision:
    """Remember a start or a release, and move to the hold that follows from all that is known."""
    memory.remember(event)
    if answer.state and _same_hold(memory.hold(), answer.state):
        return answer
    is_listed = state.status is not SOLD and state.status is not HIDDEN
    hold = memory.hold() if is_listed else None
    if not _same_hold(hold, state):
        return _late_move(state, hold or State(FREE, event.created_at, CRM))
    if answer.state or answer.code or (is_listed and event.created_at < memory.newest_start):
        return _stale(_superseded_by(memory, event))
    return _with_termination(state, memory, event, answer)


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


def _take_sale(
    state: State,
    memory: Memory,
    event: ObjectEvent,
    payload: DealCompleted,
    answer: Decision,
    at: datetime,
) -> Decision:
    sale, caution = Sale(payload.deal_id, at, payload.completed_at), None
    if state.status is not SOLD:
        memory.sale = sale
        if memory.is_terminated(sale.deal_id, event.created_at):
            caution = Caution.SALE_TERMINATED
    else:
        buyers = [each.deal_id for each in (memory.sale, memory.resale) if each]
        if memory.sale and sale.deal_id not in buyers:
            caution = Caution.SECOND_SALE
        memory.note_resale(sale)
    return replace(answer, cautions=(*answer.cautions, caution)) if caution else answer


def _with_termination(
    state: State, memory: Memory, event: ObjectEvent, answer: Decision
) -> Decision:
    """Warn if the event cancels the deal that bought the object, or may do so."""
    if state.sold_at is None or not isinstance(event.payload, DealCancelled):
        return answer
    sale = memory.sale
    if sale.deal_id == event.payload.deal_id if sale else event.created_at >= state.sold_at:
        return replace(answer, cautions=(*answer.cautions, Caution.SALE_TERMINATED))
    return answer


def _sale_superseded_by(memory: Memory, event: ObjectEvent) -> str | None:
    deal_id, at = event.payload.deal_id, event.created_at
    if (relisted_at := memory.relisted_at) and (
        at <= memory.sales_floor or (deal_id == memory.relisted_deal and at < relisted_at)
    ):
        return f"the relisting at {relisted_at.isoformat()}"
    if memory.is_terminated(deal_id, at):
        start = memory.floor if deal_id == memory.holder else memory.newest_start
        sale = memory.sale.at if memory.sale and memory.sale.deal_id != deal_id else NEVER
        if max(start, sale) > at:
            return "another deal's event, and its own deal was cancelled"
    return None


def _superseded_by(memory: Memory, event: ObjectEvent) -> str:
    if event.created_at < memory.mark:
        return f"the event of {memory.mark.isoformat()}"
    if memory.has_ended(event):
        return f"its deal's release at {memory.ended[event.payload.deal_id].at.isoformat()}"
    return "the sweep" if memory.swept > NEVER and not memory.hold() else "what has followed it"


def _same_hold(hold: State | None, state: State) -> bool:
    if hold is None or hold.hold_deal_id is None or state.hold_deal_id is None:
        return hold is None and state.hold_deal_id is None
    timers = hold.reserved_until == state.reserved_until and hold.booked_until == state.booked_until
    return timers and hold.hold_deal_id.int == state.hold_deal_id.int


def booking_of(event: ObjectEvent) -> int:
    """Booking events are keyed by their BookingId. It only ever breaks a tie of times."""
    key = event.record.key
    return crc32(key) if key else _ANY_BOOKING


def _stale(newer: str) -> Decision:
    return Decision(Outcome.SKIPPED_STALE, f"stale: older than {newer}", cautions=_OUT_OF_ORDER)


def _waiting(state: State) -> Decision:
    reason = f"{WAITING_FOR}deal {state.hold_deal_id}'s release"
    return Decision(WAITING, reason, code=ErrorCode.HOLD_MISMATCH)


_RANKS = {BookingCreated: 0, BookingConfirmed: 1, DealCompleted: 2}
_RELEASE_RANK = 3


def rank(event: ObjectEvent) -> int:
    """The order of one booking's events that have the same time."""
    return _RANKS.get(type(event.payload), _RELEASE_RANK)
