"""The sale state of one property object."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct


class Status(StrEnum):
    FREE = "Free"
    RESERVED = "Reserved"
    BOOKED = "Booked"
    SOLD = "Sold"
    HIDDEN = "Hidden"


# For code that runs per event: on Python 3.11, naming an enum's member costs three function calls.
FREE, RESERVED, BOOKED, SOLD, HIDDEN = Status
HELD = RESERVED, BOOKED


class Source(StrEnum):
    """Who made the last change of status."""

    CRM = "Crm"
    HOLD_EXPIRY = "HoldExpiry"
    DEVELOPER = "Developer"
    TALENT = "Talent"
    """The inventory."""
    OPERATOR = "Operator"
    """A support engineer, or a snapshot of the CRM that one has brought."""


CRM = Source.CRM


class State(Struct, frozen=True, gc=False):
    status: Status
    changed_at: datetime
    source: Source
    hold_deal_id: UUID | None = None
    reserved_until: datetime | None = None
    booked_until: datetime | None = None
    sold_at: datetime | None = None

    @property
    def held_until(self) -> datetime | None:
        return self.reserved_until or self.booked_until


def same_hold(hold: State | None, state: State) -> bool:
    if hold is None or hold.hold_deal_id is None or state.hold_deal_id is None:
        return hold is None and state.hold_deal_id is None
    timers = hold.reserved_until == state.reserved_until and hold.booked_until == state.booked_until
    return timers and hold.hold_deal_id.int == state.hold_deal_id.int


def passes_through_free(old: State, new: State) -> bool:
    """Whether the specification has no direct move between the two."""
    if old.status is FREE or new.status is FREE:
        return False
    if old.hold_deal_id and new.hold_deal_id:
        back = old.status is BOOKED and new.status is RESERVED
        return back or old.hold_deal_id != new.hold_deal_id
    return old.status is not new.status and not (old.hold_deal_id and new.status is SOLD)
