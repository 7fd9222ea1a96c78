"""What an object remembers of all that has been said about it. Its state is derived from this.

Of the CRM's timeline it keeps a few maxima. A maximum does not depend on the order in which its
values came, so neither does the hold.
"""

from datetime import UTC, datetime, timedelta
from uuid import UUID
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from domain.objects.crm_events import BookingConfirmed, BookingCreated, DealCancelled, ObjectEvent
from domain.state import BOOKED, CRM, RESERVED, SOLD, Source, State

NEVER = datetime(1900, 1, 1, tzinfo=UTC)
UNKNOWN_DEAL = UUID(int=0)
"""The buyer in a sale that a snapshot or an outside writer stated."""

_TICK = timedelta(microseconds=1)
_DEALS_KEPT = 20
_ANY_BOOKING = 0


class Start(Struct, frozen=True, array_like=True, order=True, gc=False):
    """A created or confirmed event. Of two with one time, the longer timer is the newer."""

    at: datetime
    until: datetime
    booking: int = _ANY_BOOKING


class Release(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    at: datetime
    booking: int = _ANY_BOOKING
    heard_at: datetime | None = None
    """When it arrived, if that was well before its own date."""

    def ends(self, at: datetime, booking: int) -> bool:
        """At equal times a release follows its own booking's start, and precedes another's."""
        if self.at != at:
            return self.at > at
        return booking == self.booking or _ANY_BOOKING in (booking, self.booking)


class Sale(Struct, frozen=True, array_like=True, gc=False):
    deal_id: UUID
    at: datetime
    sold_at: datetime


class Wish(Struct, frozen=True, omit_defaults=True, gc=False):
    """A person wants the object off sale. It stands until `unhide`."""

    source: Source = Source.DEVELOPER
    when_free: bool = False
    author: str | None = None
    login: str | None = None


class Inventory(Struct, frozen=True, omit_defaults=True, gc=False):
    """What still stands of the inventory's word."""

    is_off_sale: bool = False
    sold_at: datetime | None = None
    heard_at: datetime = NEVER
    """When its word last changed."""
    relisted_at: datetime = NEVER


class Memory(Struct, omit_defaults=True, gc=False):
    """It is stored under these names."""

    holder: UUID | None = None
    """The deal whose created or confirmed event is the newest. Its hold may have ended."""
    created: Start | None = None
    confirmed: Start | None = None
    floor: datetime = NEVER
    """The newest start of any other deal, which is `previous`. Whatever is older has ended."""
    previous: UUID | None = None
    ended: dict[UUID, Release] = {}
    """Each deal's newest release, until the floor passes it."""
    is_ahead: bool = False
    """Whether some of these times came from a clock that is far ahead of ours."""

    swept: datetime = NEVER
    """The sweep's guess: the holder's timers up to this one ran out, and the release was lost."""
    swept_at: datetime = NEVER

    sale: Sale | None = None
    """The CRM's sale."""
    resale: Sale | None = None
    """The newest sale by another deal, which takes over when `sale` is ended."""
    cancelled: dict[UUID, datetime] | None = None
    """The deals that were cancelled last. A sale by one of them was terminated."""
    sales_floor: datetime = NEVER
    """The newest sale that a relisting ended."""
    relisted_deal: UUID | None = None
    relisted_at: datetime | None = None

    snapshot_at: datetime = NEVER
    """A snapshot stated the CRM's state as of this time."""
    former_tenants: dict[UUID, datetime] | None = None
    """Each owned the object until the given time."""
    carried: tuple[UUID, ...] = ()
    """The deals that began under a former tenant."""
    moved_at: datetime = NEVER
    """When it last went to another project or tenant."""

    wish: Wish | None = None
    inventory: Inventory = Inventory()

    messages: bytes = b""
    """A short hash of each of its first messages' ids."""

    @property
    def newest_start(self) -> datetime:
        newest, created, confirmed = self.floor, self.created, self.confirmed
        if created and created.at > newest:
            newest = created.at
        return confirmed.at if confirmed and confirmed.at > newest else newest

    @property
    def newest_claim(self) -> datetime:
        """The newest event that began or advanced a hold, or sold the object."""
        return max(self.newest_start, self.sale.at) if self.sale else self.newest_start

    @property
    def newest_event(self) -> datetime:
        others = [each.at for each in (*self.ended.values(), self.resale) if each]
        return max(self.newest_claim, self.snapshot_at, *others)

    def crm_state(self) -> State | None:
        """The sale or the hold that the CRM has now, by all that it has told us."""
        if sale := self.sale:
            return State(SOLD, sale.at, CRM, sold_at=sale.sold_at)
        return self.hold()

    def hold(self) -> State | None:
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

    def has_ended(self, event: ObjectEvent) -> bool:
        """Whether a known release ends the hold that this event starts."""
        release = self.ended.get(event.payload.deal_id)
        return release is not None and release.ends(event.created_at, booking_of(event))

    def continues_hold(self, event: ObjectEvent) -> bool:
        """Whether the event's deal had the object when it happened, whatever the sweep guessed."""
        if event.payload.deal_id != self.holder:
            return False
        release = self.ended.get(event.payload.deal_id)
        return not (release and self.newest_start <= release.at < event.created_at)

    def cancelled_at(self, deal_id: UUID | None) -> datetime:
        return self.cancelled.get(deal_id, NEVER) if self.cancelled and deal_id else NEVER

    def is_terminated(self, sale: Sale) -> bool:
        return self.cancelled_at(sale.deal_id) >= sale.at

    def remember(self, event: ObjectEvent, heard_at: datetime | None = None) -> None:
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
            self.end_hold(payload.deal_id, Release(at, heard_at=heard_at))
            self._cancel(payload.deal_id, at)
        else:
            self.end_hold(payload.deal_id, Release(at, booking_of(event), heard_at))

    def carry(self, *deals: UUID | None) -> None:
        others = (each for each in self.carried if each not in deals)
        self.carried = (*others, *dict.fromkeys(filter(None, deals)))[-_DEALS_KEPT:]

    def end_hold(self, deal_id: UUID, release: Release) -> None:
        known = self.ended.get(deal_id)
        if release.at < self.floor or (known and known.at > release.at):
            return
        is_another = known and known.at == release.at and known.booking != release.booking
        self.ended[deal_id] = replace(release, booking=_ANY_BOOKING) if is_another else release

    def note_sale(self, sale: Sale) -> bool:
        """True if the CRM has sold the object to another deal too."""
        if not self.sale:
            self.sale = sale
            return False
        if any(each and each.deal_id == sale.deal_id for each in (self.sale, self.resale)):
            return False
        if not self.resale or sale.at > self.resale.at:
            self.resale = sale
        return self.sale.deal_id != UNKNOWN_DEAL

    def end_sale(self, now: datetime) -> None:
        """End the CRM's sale. One that has followed it takes over."""
        sale, resale = self.sale, self.resale
        assert sale is not None
        if resale and self.is_terminated(resale) and not self.is_terminated(sale):
            # The terminated one is what the person means, though the two came in reverse.
            sale, resale = sorted((sale, resale), key=lambda each: each.at)
        self.floor, self.sales_floor = max(self.floor, sale.at), max(self.sales_floor, sale.at)
        self.end_hold(sale.deal_id, Release(sale.at))
        if self.holder and self.newest_start <= sale.at:
            self.end_hold(self.holder, Release(sale.at))
        self.relisted_deal, self.relisted_at = sale.deal_id, now
        self.sale, self.resale = resale if resale and resale.at > self.sales_floor else None, None

    def restart_at(self, as_of: datetime, hold: State | None) -> None:
        """Put this hold, or none, in place of the holds up to that time. What is newer stays."""
        self.floor = max(self.floor, as_of)
        self.ended = {deal: each for deal, each in self.ended.items() if each.at > as_of}
        self.created = self.created if self.created and self.created.at > as_of else None
        self.confirmed = self.confirmed if self.confirmed and self.confirmed.at > as_of else None
        has_newer_start = bool(self.created or self.confirmed)
        if self.floor > as_of or not (hold and hold.hold_deal_id and hold.held_until):
            self.holder = self.holder if has_newer_start else None
            return
        deal_id, start = hold.hold_deal_id, Start(as_of, hold.held_until)
        if not has_newer_start:
            if deal_id != self.holder or self.swept_at <= as_of:
                self._hand_over(deal_id, as_of)
            self._forget_false_release(deal_id, as_of)
        if deal_id != self.holder:
            self.previous = deal_id
        elif hold.status is BOOKED:
            self.confirmed = self.confirmed or start
        else:
            self.created = self.created or start

    def take_hold(self, state: State) -> None:
        """Agree with a state that was not derived from the timeline."""
        if same_hold(self.hold(), state):
            return
        if self.holder:
            self.end_hold(self.holder, Release(self.newest_start))
        if state.hold_deal_id and state.held_until:
            # Dated as early as it can be, so that no event turns stale by it.
            release = self.ended.get(state.hold_deal_id)
            at = max(self.newest_start, release.at + _TICK) if release else self.newest_start
            self._hand_over(state.hold_deal_id, self.newest_start)
            start = Start(at, state.held_until)
            self.created, self.confirmed = (start, None) if state.reserved_until else (None, start)

    def rewind(self, limit: datetime) -> None:
        """Move the times past `limit` to just after all the others, in their order."""
        facts = self.created, self.confirmed, self.sale, self.resale, *self.ended.values()
        times = {self.floor, self.sales_floor, self.snapshot_at, *(f.at for f in facts if f)}
        times.update((self.cancelled or {}).values())
        last = max((each for each in times if each <= limit), default=NEVER)
        ahead = sorted(each for each in times if each > limit)
        new = {each: each for each in times} | {t: last + n * _TICK for n, t in enumerate(ahead, 1)}
        self.floor, self.sales_floor = new[self.floor], new[self.sales_floor]
        for name in ("created", "confirmed", "sale", "resale"):
            if fact := getattr(self, name):
                setattr(self, name, replace(fact, at=new[fact.at]))
        self.ended = {deal: replace(each, at=new[each.at]) for deal, each in self.ended.items()}
        self.cancelled = self.cancelled and {deal: new[t] for deal, t in self.cancelled.items()}
        self.is_ahead = False

    def prune(self) -> None:
        """Forget the releases that the floor has passed: it ends the same holds."""
        self.ended = {deal: each for deal, each in self.ended.items() if each.at >= self.floor}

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
        self.holder, self.created, self.confirmed = deal_id, None, None
        self.swept = self.swept_at = NEVER

    def _cancel(self, deal_id: UUID, at: datetime) -> None:
        cancelled = self.cancelled = self.cancelled or {}
        cancelled[deal_id] = max(at, cancelled.get(deal_id, NEVER))
        if len(cancelled) > _DEALS_KEPT:
            del cancelled[min(cancelled, key=cancelled.__getitem__)]

    def _forget_false_release(self, deal_id: UUID, held_at: datetime) -> None:
        """One that had arrived by a time at which the deal still held, whatever its own date."""
        release = self.ended.get(deal_id)
        if release and release.heard_at and release.heard_at <= held_at:
            del self.ended[deal_id]
            if self.cancelled:
                self.cancelled.pop(deal_id, None)


def same_hold(hold: State | None, state: State) -> bool:
    if hold is None or hold.hold_deal_id is None or state.hold_deal_id is None:
        return hold is None and state.hold_deal_id is None
    timers = hold.reserved_until == state.reserved_until and hold.booked_until == state.booked_until
    return timers and hold.hold_deal_id.int == state.hold_deal_id.int


def booking_of(event: ObjectEvent) -> int:
    """Booking events are keyed by their BookingId. It only ever breaks a tie of times."""
    key = event.record.key
    return crc32(key) if key else _ANY_BOOKING
