"""The sale state of one property object, and a decision about it."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from msgspec import Struct

from domain.outcomes import Caution, ErrorCode, Outcome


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
    OPERATOR = "Operator"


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


class Decision(Struct, frozen=True, gc=False):
    """What to do with an event. `state` is set only when the object changes."""

    outcome: Outcome
    reason: str = ""
    state: State | None = None
    code: ErrorCode | None = None
    cautions: tuple[Caution, ...] = ()
