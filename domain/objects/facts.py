"""The single facts that an object's memory keeps. Most are stored by position: add fields last."""

from datetime import UTC, datetime, timedelta
from uuid import UUID
from zlib import crc32

from msgspec import Struct

from domain.state import Source

NEVER = datetime(1900, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
ANY_BOOKING = 0
UNKNOWN_DEAL = UUID(int=0)
"""The buyer in a sale that a snapshot or an outside writer stated."""


class Clocks(Struct, frozen=True, gc=False):
    """What is assumed of the CRM's clocks."""

    max_lead: timedelta
    """How far from ours, either way, a right clock may be."""
    skew: timedelta
    """How far apart its own clocks may be."""


class Start(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A created or confirmed event, or a hold that a snapshot stated."""

    at: datetime
    until: datetime
    booking: int = ANY_BOOKING
    heard_at: datetime = NEVER
    """When it was applied, by our own clock."""
    stated_at: datetime = NEVER
    """A snapshot saw this hold at that time, so no earlier release ends it."""

    @property
    def last_seen_at(self) -> datetime:
        return self.stated_at if self.stated_at > self.at else self.at


class StatedHold(Struct, frozen=True, array_like=True, gc=False):
    """The hold that the newest snapshot saw."""

    deal_id: UUID
    as_of: datetime
    until: datetime
    is_booked: bool


class Release(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    at: datetime
    booking: int = ANY_BOOKING
    heard_at: datetime | None = None
    """When it arrived, if that was well before its own date."""
    skew_s: float = 0
    """A start of another booking that is dated no more than this before it may have followed it."""
    said_at: datetime = NEVER
    """When a person said so, by our own clock."""

    @property
    def last_known_at(self) -> datetime:
        return self.said_at if self.said_at > self.at else self.at

    def may_follow(self, moment: datetime) -> bool:
        """Not if it had arrived by then, whatever its date."""
        return self.last_known_at > moment and not (self.heard_at and self.heard_at <= moment)

    def ends(self, at: datetime, booking: int) -> bool:
        """Whether it ends the hold that a start with this date and booking began."""
        return at <= self.at and (booking == ANY_BOOKING or self._reaches(at, booking))

    def covers(self, other: "Release") -> bool:
        """Whether it ends all that the other does."""
        is_later = other.at <= self.at and other.said_at <= self.last_known_at
        return is_later and self._reaches(other.at, other.booking)

    def _reaches(self, at: datetime, booking: int) -> bool:
        is_its_own = self.booking in (booking, ANY_BOOKING)
        return is_its_own or (self.at - at).total_seconds() > self.skew_s


class Sale(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    deal_id: UUID
    at: datetime
    sold_at: datetime
    heard_at: datetime = NEVER


class Hiding(Struct, frozen=True, omit_defaults=True, gc=False):
    """Someone wants the object off sale."""

    source: Source = Source.DEVELOPER
    when_free: bool = False
    author: str | None = None
    login: str | None = None


def booking_of(key: bytes | None) -> int:
    """Booking events are keyed by their BookingId. It only ever settles near ties of times."""
    return crc32(key) if key else ANY_BOOKING
