"""How booking events move a deal, whatever order they arrive in: the newest one decides."""

from datetime import datetime

from msgspec import Struct

from domain.contracts import Event
from domain.crm_events import BookingCreated, BookingExpired
from domain.deals import deal as rules
from domain.deals.changes import Change
from domain.deals.deal import Deal
from domain.deals.enums import DealStatus
from domain.ordering import Release, booking_of


class BookingEvent(Struct, frozen=True):
    at: datetime
    booking: int
    is_expiry: bool

    @classmethod
    def of(cls, event: Event[BookingCreated | BookingExpired]) -> "BookingEvent":
        return cls(event.created_at, booking_of(event), isinstance(event.payload, BookingExpired))

    def follows(self, other: "BookingEvent") -> bool:
        if self.is_expiry == other.is_expiry:
            return self.at > other.at
        expiry, start = (self, other) if self.is_expiry else (other, self)
        return Release(expiry.at, expiry.booking).ends(start.at, start.booking) == self.is_expiry


def move_by(deal: Deal, event: BookingEvent, now: datetime) -> Change[Deal] | None:
    """The system's own move, if the deal is where the event can move it from."""
    if event.is_expiry and deal.status is DealStatus.BOOKING:
        return rules.return_to_application(deal, now, None)
    if not event.is_expiry and deal.status is DealStatus.APPLICATION:
        return rules.book(deal, now, None)
    return None
