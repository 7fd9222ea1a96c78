"""What an object remembers of all that has been said about it. Its state is derived from this.

Of the CRM's timeline it keeps a few maxima. A maximum does not depend on the order in which its
values came, so neither does the hold. Only the methods here assign its fields.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from msgspec import Struct, json
from msgspec.structs import replace

from domain.objects.crm_events import (
    BookingConfirmed,
    BookingCreated,
    DealCancelled,
    ObjectEvent,
    sent_at,
)
from domain.objects.facts import (
    ANY_BOOKING,
    NEVER,
    TICK,
    UNKNOWN_DEAL,
    Hiding,
    Release,
    Sale,
    Start,
    StatedHold,
    booking_of,
)
from domain.objects.inventory import NO_WORD, Inventory
from domain.objects.reasons import Reason
from domain.state import BOOKED, CRM, RESERVED, SOLD, State

_KEPT = 20
"""How many entries a list keeps, where nothing else bounds it."""
_MAX_HASHES, _HASH_BYTES, _HASH_PRIME = 32, 3, 16_777_213


class Memory(Struct, omit_defaults=True, gc=False):
    """It is stored under these names."""

    holder: UUID | None = None
    """The deal whose created or confirmed event is the newest. Its hold may have ended."""
    created: Start | None = None
    confirmed: Start | None = None
    floor: datetime = NEVER
    """The newest start of any other deal, which is `previous`. Whatever is older has ended."""
    previous: UUID | None = None
    ended: dict[UUID, list[Release]] = {}
    """Each deal's newest releases, until the floor passes them."""
    taken_at: datetime = NEVER
    """When a hold began that has no place in the timeline. No older export ends it."""
    ahead_at: datetime | None = None
    """When the CRM last sent an event that was dated ahead, until its clock is put right."""

    swept: datetime = NEVER
    """The sweep's guess: the holder's timers up to this one ran out, and the release was lost."""
    spared_until: datetime = NEVER
    """A snapshot has seen the hold outlive its timer, so the sweep waits for the next one."""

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
    relisted_lag_s: float = 0
    """A sale that is dated no more than this before the relisting may have followed it."""

    snapshot_at: datetime = NEVER
    """A snapshot stated the CRM's whole state as of this time."""
    stale_until: datetime = NEVER
    """An event that is dated up to this time surely happened before that snapshot."""
    holds_stated_at: datetime = NEVER
    """The newest snapshot, or complete export that lacks the object."""
    sales_stated_at: datetime = NEVER
    """The newest such export that listed sales too."""
    stated: StatedHold | None = None
    """Another deal's start that may be newer comes first, but only one that surely is ends it."""

    former_tenants: dict[UUID, datetime] | None = None
    """Each owned the object until the given time."""
    carried: tuple[UUID, ...] = ()
    """The deals that began under a former tenant."""
    moved_at: datetime = NEVER
    """When it last went to another project or tenant."""

    hidings: dict[Reason, Hiding] = {}
    inventory: Inventory = NO_WORD
    repriced_at: datetime = NEVER
    """When a person last set its price. A list that is dated earlier does not undo that."""

    messages: bytes = b""
    """A short hash of each of its first messages' ids."""

    def copy(self) -> "Memory":
        """`deepcopy` is slow."""
        return json.decode(json.encode(self), type=Memory)

    # What follows from it

    @property
    def newest_start(self) -> datetime:
        newest, created, confirmed = self.floor, self.created, self.confirmed
        if created and created.at > newest:
            newest = created.at
        return confirmed.at if confirmed and confirmed.at > newest else newest

    @property
    def holder_seen_at(self) -> datetime:
        """The newest start, or the snapshot that saw its hold. Only a clock's lag is between."""
        starts = filter(None, (self.created, self.confirmed))
        return max([self.floor, *(each.last_seen_at for each in starts)])

    @property
    def newest_claim(self) -> datetime:
        """The newest event that began or advanced a hold, or sold the object."""
        return max(self.newest_start, self.newest_sale) if self.sale else self.newest_start

    @property
    def newest_sale(self) -> datetime:
        return max((each.at for each in (self.sale, self.resale) if each), default=NEVER)

    @property
    def newest_event(self) -> datetime:
        releases = (each.last_known_at for each in self._releases())
        return max(self.newest_claim, self.holds_stated_at, self.taken_at, *releases)

    @property
    def knows_a_deal(self) -> bool:
        return bool(self.holder or self.previous or self.relisted_deal or self.ended)

    def crm_state(self) -> State | None:
        """The sale or the hold that the CRM has now, by all that it has told us."""
        if sale := self.sale:
            return State(SOLD, sale.at, CRM, sold_at=sale.sold_at)
        return self.hold()

    def hold(self) -> State | None:
        created, confirmed = self.created, self.confirmed
        if confirmed and self._stands(confirmed):
            if confirmed.until > self.swept:
                at, until = confirmed.last_seen_at, confirmed.until
                return State(BOOKED, at, CRM, self.holder, booked_until=until)
            if created and created.at <= confirmed.at:
                return None
        if created and created.until > self.swept and self._stands(created):
            return State(RESERVED, created.last_seen_at, CRM, self.holder, created.until)
        return None

    def release_of(self, deal_id: UUID, at: datetime, booking: int) -> Release | None:
        """The one that ends the hold which this deal starts at that time."""
        return next((each for each in self.ended.get(deal_id, ()) if each.ends(at, booking)), None)

    def has_ended(self, event: ObjectEvent) -> bool:
        """Whether a known release ends the hold that this event starts."""
        if not self.ended:
            return False
        booking = booking_of(event.record.key)
        return bool(self.release_of(event.payload.deal_id, event.created_at, booking))

    def continues_hold(self, event: ObjectEvent) -> bool:
        """Whether the event's deal had the object when it happened, whatever the sweep guessed."""
        if event.payload.deal_id != self.holder:
            return False
        starts = [each for each in (self.created, self.confirmed) if each]
        return not any(
            each.last_known_at < event.created_at and all(_ends(each, start) for start in starts)
            for each in self.ended.get(event.payload.deal_id, ())
        )

    def cancelled_at(self, deal_id: UUID | None) -> datetime:
        return self.cancelled.get(deal_id, NEVER) if self.cancelled and deal_id else NEVER

    def is_terminated(self, sale: Sale) -> bool:
        return self.cancelled_at(sale.deal_id) >= sale.at

    def cancelled_buyer(self, sale: Sale) -> UUID | None:
        """Where the buyer is not known, any deal that was cancelled since may be the buyer."""
        if sale.deal_id != UNKNOWN_DEAL:
            return sale.deal_id if self.is_terminated(sale) else None
        return self.cancelled_since(sale.sold_at)

    def cancelled_since(self, moment: datetime) -> UUID | None:
        """The last deal to be cancelled, unless that was earlier."""
        last = max(self.cancelled or (), key=self.cancelled_at, default=None)
        return last if self.cancelled_at(last) >= moment else None

    def is_misdated_at(self, moment: datetime) -> bool:
        """Whether events that had all come by then may bear later dates."""
        return self.ahead_at is not None and self.ahead_at <= moment

    def tells_of_holds_after(self, moment: datetime, holder: UUID | None) -> bool:
        """Of an unknown holder, a cancelled deal does not: its own hold may be long over."""
        if self.is_misdated_at(moment):
            return self.holds_stated_at > moment
        releases = (
            each.at
            for deal_id, releases in self.ended.items()
            for each in releases
            if (deal_id == holder if holder else each.at != self.cancelled_at(deal_id))
        )
        return max(self.newest_claim, self.holds_stated_at, *releases) > moment

    def why_sale_is_over(self, deal_id: UUID | None, at: datetime) -> str | None:
        """What has overtaken a sale that this deal made at that time."""
        if relisted_at := self.relisted_at:
            was_cancelled = at < relisted_at and at <= self.cancelled_at(deal_id)
            is_surely_before = (relisted_at - at).total_seconds() > self.relisted_lag_s
            is_relisted = deal_id == self.relisted_deal and (was_cancelled or is_surely_before)
            if at <= self.sales_floor or is_relisted:
                return f"the relisting at {relisted_at.isoformat()}"
        if self.cancelled_at(deal_id) >= at:
            start = self.floor if deal_id == self.holder else self.newest_start
            if self.snapshot_at < self.holds_stated_at and start <= self.holds_stated_at:
                start = NEVER  # The floor is that of a missing row, which silences no sale.
            other = self.sale.at if self.sale and self.sale.deal_id != deal_id else NEVER
            if max(start, other) > at:
                return "another deal's event, and its own deal was cancelled"
        return None

    def surely_before(self, as_of: datetime, max_lag: timedelta) -> datetime:
        """The date up to which the CRM's events surely happened before its export began.

        Its clock may be slow by `max_lag`. An event that we had by then was before, whatever that
        clock says, and so was any that is dated earlier.
        """
        # The same export again must change nothing, whether it has a row or lacks one.
        if as_of == self.snapshot_at:
            return self.stale_until
        if as_of == self.holds_stated_at:
            return min(as_of, self.floor)
        dates = [as_of - max_lag, self.stale_until, self.floor]
        dates += (each.at for each in (self.sale, self.resale) if each and each.heard_at <= as_of)
        for start in filter(None, (self.created, self.confirmed)):
            if start.heard_at <= as_of or not self._stands(start):
                dates.append(start.at)
        return min(as_of, max(dates))

    # The CRM's events

    def remember(self, event: ObjectEvent, now: datetime, skew: timedelta) -> None:
        """Take note of a start or a release, however late."""
        payload, at, booking = event.payload, event.created_at, booking_of(event.record.key)
        if type(payload) is BookingCreated:
            if self._becomes_holder(event):
                start = Start(at, payload.reserve_expires_at, booking, now)
                self.created = _newer(self.created, start) if self.created else start
        elif type(payload) is BookingConfirmed:
            if self._becomes_holder(event):
                start = Start(at, payload.booking_expires_at, booking, now)
                self.confirmed = _newer(self.confirmed, start) if self.confirmed else start
        else:
            came_at = sent_at(event, now)
            heard_at = came_at if at - came_at > skew else None
            if type(payload) is DealCancelled:
                self.end_hold(payload.deal_id, Release(at, heard_at=heard_at))
                self._cancel(payload.deal_id, at)
            else:
                release = Release(at, booking, heard_at, skew.total_seconds())
                self.end_hold(payload.deal_id, release)
        if self.stated:
            self._fall_back_on_snapshot()

    def end_hold(self, deal_id: UUID, release: Release) -> None:
        if release.last_known_at < self.floor:
            return
        known = self.ended.get(deal_id)
        if not known:
            self.ended[deal_id] = [release]
        elif not any(each.covers(release) for each in known):
            others = (each for each in known if not release.covers(each))
            self.ended[deal_id] = [*others, release][-_KEPT:]

    def note_sale(self, sale: Sale) -> bool:
        """True if the CRM has sold the object to another deal too."""
        if not self.sale:
            self.sale = sale
            return False
        if sale.deal_id == self.sale.deal_id:
            self.sale = _renewed(self.sale, sale)
            return False
        if self.resale and sale.deal_id == self.resale.deal_id:
            self.resale = _renewed(self.resale, sale)
            return False
        if not self.resale or sale.at > self.resale.at:
            self.resale = sale
        return self.sale.deal_id != UNKNOWN_DEAL

    def take_hold(
        self, deal_id: UUID, at: datetime, until: datetime, *, is_booked: bool, is_stated: bool
    ) -> None:
        """Agree with a hold that has no place in the timeline.

        If it `is_stated` as a state and not by an event, no release from before `at` ends it.
        """
        self.drop_hold()
        self.taken_at = at
        # Dated as early as it can be, so that no event turns stale by it.
        releases = (each.at + TICK for each in self.ended.get(deal_id, ()))
        start = Start(
            max([self.newest_start, *releases]), until, stated_at=at if is_stated else NEVER
        )
        self._hand_over(deal_id, self.newest_start)
        self.created, self.confirmed = (None, start) if is_booked else (start, None)

    def drop_hold(self, at: datetime = NEVER, said_at: datetime = NEVER) -> None:
        """End every start that is known, and any that is dated up to `at`."""
        if self.holder:
            starts = filter(None, (self.created, self.confirmed))
            said_at = max([said_at, *(each.stated_at + TICK for each in starts)])
            self.end_hold(self.holder, Release(max(at, self.newest_start), said_at=said_at))
        self._fall_back_on_snapshot()

    def note_clock_ahead(self, came_at: datetime) -> None:
        self.ahead_at = max(came_at, self.ahead_at or NEVER)

    def rewind_before(self, as_of: datetime) -> None:
        """Events that had come when an export began are older than it, whatever their dates."""
        if self.is_misdated_at(as_of) and as_of > self.snapshot_at:
            self.rewind(as_of)

    def rewind(self, limit: datetime, not_before: datetime = NEVER) -> None:
        """Move the times from `limit` on to just after all the others, in their order."""
        facts = self.created, self.confirmed, self.sale, self.resale, *self._releases()
        times = {self.floor, self.sales_floor, *(each.at for each in facts if each)}
        times.update((self.cancelled or {}).values())
        others = times - self._unrelated_releases()
        last = max((each for each in others if each < limit), default=NEVER)
        ahead = sorted(each for each in times if each >= limit)
        # Not further back than a snapshot, which they followed.
        earliest = max(self.holds_stated_at, not_before)
        last = max(last, min(earliest, limit - TICK * (len(ahead) + 1)))
        new = {each: each for each in times} | {t: last + n * TICK for n, t in enumerate(ahead, 1)}
        self.floor, self.sales_floor = new[self.floor], new[self.sales_floor]
        for name in ("created", "confirmed", "sale", "resale"):
            if fact := getattr(self, name):
                setattr(self, name, replace(fact, at=new[fact.at]))
        self.ended = {
            deal: [replace(each, at=new[each.at]) for each in releases]
            for deal, releases in self.ended.items()
        }
        self.cancelled = self.cancelled and {deal: new[t] for deal, t in self.cancelled.items()}
        self.ahead_at = None

    def note_message(self, message_id: UUID) -> bool:
        """False if there is no room for its hash."""
        if has_room := len(self.messages) < _MAX_HASHES * _HASH_BYTES:
            self.messages += _hash(message_id)
        return has_room

    def may_have_seen(self, message_id: UUID) -> bool:
        return _hash(message_id) in self.messages

    # The sweep and snapshots

    def guess_ended(self, timer: datetime) -> None:
        self.swept = timer
        self._fall_back_on_snapshot()

    def spare(self, until: datetime) -> None:
        self.spared_until = max(until, self.spared_until)

    def note_snapshot(self, as_of: datetime, cut: datetime) -> None:
        self.snapshot_at, self.stale_until = as_of, max(cut, self.stale_until)

    def note_no_sale(self, as_of: datetime) -> None:
        self.sales_stated_at = as_of

    def restart_at(self, as_of: datetime, cut: datetime, hold: State | None) -> None:
        """Put this hold, or none, in place of the holds up to `cut`. What is newer stays."""
        if as_of < self.holds_stated_at or (as_of < self.taken_at and self.hold()):
            return
        self.holds_stated_at, self.floor, self.stated = as_of, max(self.floor, cut), None
        self.previous = self.previous or self.holder or next(iter(self.ended), None)
        self._keep_releases_after(cut)
        self.created = self.created if self.created and self.created.at > cut else None
        self.confirmed = self.confirmed if self.confirmed and self.confirmed.at > cut else None
        has_newer_start = bool(self.created or self.confirmed)
        if self.floor > as_of or not (hold and hold.hold_deal_id and hold.held_until):
            self.holder = self.holder if has_newer_start else None
            return
        deal_id = hold.hold_deal_id
        self.stated = stated = StatedHold(deal_id, as_of, hold.held_until, hold.status is BOOKED)
        if not has_newer_start:
            self._hand_over(deal_id, self.floor)
            self._forget_false_releases(deal_id, as_of)
        if deal_id != self.holder:
            self.previous = deal_id
            self._fall_back_on_snapshot()
            return
        self.swept = NEVER if hold.held_until >= self._longest_timer() else self.swept
        self._start(stated)

    # Sales that people end or state

    def end_sale(self, at: datetime, max_lag: timedelta) -> None:
        """End the CRM's sale as of that time. One that has followed it takes over.

        `max_lag` is how far the CRM's clock may be behind the one that gave `at`.
        """
        sale, resale = self.sale, self.resale
        assert sale is not None
        if resale and not self.is_terminated(sale):
            # The older one is what the person means, even if the two came in reverse.
            sale, resale = sorted((sale, resale), key=lambda each: each.at)
        self.floor, self.sales_floor = max(self.floor, sale.at), max(self.sales_floor, sale.at)
        self.end_hold(sale.deal_id, Release(sale.at))
        if self.holder and self.newest_start <= sale.at:
            self.end_hold(self.holder, Release(sale.at))
        self.relisted_deal, self.relisted_at = sale.deal_id, at
        self.relisted_lag_s = max_lag.total_seconds()
        self.sale, self.resale = resale if resale and resale.at > self.sales_floor else None, None
        self._fall_back_on_snapshot()

    def state_sales(self, sale: Sale | None, resale: Sale | None = None) -> None:
        """Put these in place of the CRM's sales."""
        self.sale, self.resale = sale, resale

    # People and the inventory

    def hide(self, reason: Reason, hiding: Hiding) -> None:
        self.hidings[reason] = hiding

    def unhide(self, *reasons: Reason) -> None:
        self.hidings = {key: each for key, each in self.hidings.items() if key not in reasons}

    def note_repricing(self, now: datetime) -> None:
        self.repriced_at = now

    def amend_inventory(self, **fields: Any) -> None:
        self.inventory = replace(self.inventory, **fields)

    def move(self, former_tenant_id: UUID | None, now: datetime) -> None:
        self.moved_at = now
        if former_tenant_id:
            self.former_tenants = (self.former_tenants or {}) | {former_tenant_id: now}
            self.carry(self.holder, *(sale.deal_id for sale in (self.sale, self.resale) if sale))

    def carry(self, *deals: UUID | None) -> None:
        others = (each for each in self.carried if each not in deals)
        self.carried = (*others, *dict.fromkeys(filter(None, deals)))[-_KEPT:]

    def prune(self) -> None:
        """Forget the releases that the floor has passed: it ends the same holds."""
        if self.floor is not NEVER:
            self._keep_releases_after(self.floor - TICK)

    def _releases(self) -> Iterator[Release]:
        return (each for releases in self.ended.values() for each in releases)

    def _unrelated_releases(self) -> set[datetime]:
        """The dates of other deals' releases that followed the last event to be dated ahead."""
        return {
            each.at
            for deal_id, releases in self.ended.items()
            for each in releases
            if deal_id != self.holder and each.booking != ANY_BOOKING and not each.heard_at
            if self.ahead_at and each.at > self.ahead_at
        }

    def _keep_releases_after(self, moment: datetime) -> None:
        self.ended = {
            deal: kept
            for deal, releases in self.ended.items()
            if (kept := [each for each in releases if each.last_known_at > moment])
        }

    def _longest_timer(self) -> datetime:
        return max([NEVER, *(each.until for each in (self.created, self.confirmed) if each)])

    def _stands(self, start: Start) -> bool:
        if start.at < self.floor and start.stated_at < self.floor:
            return False
        for release in self.ended.get(self.holder, ()) if self.ended and self.holder else ():
            if _ends(release, start):
                return False
        return True

    def _start(self, stated: StatedHold) -> None:
        start = Start(self.floor, stated.until, stated_at=stated.as_of)
        if stated.is_booked:
            self.confirmed = _newer(start, self.confirmed) if self.confirmed else start
        else:
            self.created = _newer(start, self.created) if self.created else start

    def _fall_back_on_snapshot(self) -> None:
        """A hold that came before the snapshot's may only have been late, and has now ended."""
        if not (stated := self.stated):
            return
        is_released = any(
            each.may_follow(stated.as_of) for each in self.ended.get(stated.deal_id, ())
        )
        has_run_out = self.holder == stated.deal_id and not self.hold()
        if is_released or has_run_out or self.newest_start > stated.as_of:
            self.stated = None
        elif not self.hold():
            self._hand_over(stated.deal_id, self.newest_start)
            self._start(stated)

    def _becomes_holder(self, event: ObjectEvent) -> bool:
        """Whether the start's deal is the holder now. An older deal's start raises the floor."""
        deal_id, at = event.payload.deal_id, event.created_at
        if self.holder is not None and deal_id == self.holder:
            return True
        newest = self.newest_start
        if at >= newest and (not self.has_ended(event) or at > self.holder_seen_at):
            self._hand_over(deal_id, newest)
            return True
        if at >= self.floor:
            self.floor, self.previous = min(at, newest), deal_id
        return False

    def _hand_over(self, deal_id: UUID, floor: datetime) -> None:
        if deal_id != self.holder:
            self.previous, self.spared_until = self.holder or self.previous, NEVER
        self.floor, self.swept = floor, NEVER
        self.holder, self.created, self.confirmed = deal_id, None, None

    def _cancel(self, deal_id: UUID, at: datetime) -> None:
        cancelled = self.cancelled = self.cancelled or {}
        cancelled[deal_id] = max(at, cancelled.get(deal_id, NEVER))
        if len(cancelled) > _KEPT:
            del cancelled[min(cancelled, key=cancelled.__getitem__)]

    def _forget_false_releases(self, deal_id: UUID, held_at: datetime) -> None:
        """Those that had arrived by a time at which the deal still held, whatever their dates."""
        known = self.ended.pop(deal_id, [])
        if true := [each for each in known if not (each.heard_at and each.heard_at <= held_at)]:
            self.ended[deal_id] = true
        if self.cancelled and len(true) < len(known):
            self.cancelled.pop(deal_id, None)


def _ends(release: Release, start: Start) -> bool:
    return release.ends(start.at, start.booking) and release.may_follow(start.stated_at)


def _newer(known: Start, start: Start) -> Start:
    """Of two with one date, the longer timer is the newer."""
    if known.at <= start.at <= known.stated_at:
        # Either the event or the snapshot may be the newer, so the hold lasts as long as both say.
        return replace(start, until=max(start.until, known.until), stated_at=known.stated_at)
    is_newer = (start.at, start.until, start.booking) > (known.at, known.until, known.booking)
    return start if is_newer else known


def _renewed(known: Sale, sale: Sale) -> Sale:
    """The deal's first event may have been false, so the sale goes by the date of its last."""
    return replace(sale, sold_at=known.sold_at) if sale.at > known.at else known


def _hash(message_id: UUID) -> bytes:
    return (message_id.int % _HASH_PRIME).to_bytes(_HASH_BYTES)
