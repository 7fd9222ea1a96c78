"""How booking events move a deal, whatever order they arrive in: the newest one decides."""

from datetime import datetime

from msgspec import Struct

from domain.deals import deal as rules
from domain.deals.changes import Transition
from domain.deals.deal import Deal
from domain.deals.enums import DealStatus
from domain.objects.crm_events import BookingCreated, BookingExpired
from domain.objects.facts import Release, booking_of
from domain.wire.contracts import Event


class BookingEvent(Struct, frozen=True):
    at: datetime
    booking: int
    is_expiry: bool
    staged_at: datetime | None = None
    """When the deal's status had last changed once this event was handled."""

    @classmethod
    def of(cls, event: Event[BookingCreated | BookingExpired], at: datetime) -> "BookingEvent":
        return cls(at, booking_of(event.record.key), isinstance(event.payload, BookingExpired))

    def follows(self, other: "BookingEvent") -> bool:
        if self.is_expiry == other.is_expiry:
            return self.at > other.at
        expiry, start = (self, other) if self.is_expiry else (other, self)
        return Release(expiry.at, expiry.booking).ends(start.at, start.booking) == self.is_expiry


def is_stale(event: BookingEvent, last: BookingEvent | None, staged_at: datetime | None) -> bool:
    """Whether a newer booking event is known, or a command has changed the status since."""
    by_command = staged_at != (last.staged_at if last else None)
    if by_command and staged_at and event.at < staged_at:
        return True
    return last is not None and not event.follows(last)


def move_by(deal: Deal, event: BookingEvent, now: datetime) -> Transition[Deal] | None:
    """The system's own move, if the deal is where the event can move it from."""
    if event.is_expiry and deal.status is DealStatus.BOOKING:
        return rules.return_to_application(deal, now, None)
    if not event.is_expiry and deal.status is DealStatus.APPLICATION:
        return rules.book(deal, now, None)
    return None
