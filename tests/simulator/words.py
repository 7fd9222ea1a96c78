"""What the parties of a life say, and what they see. Nothing here comes from the service."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

HELD = "Reserved", "Booked"


class WrongError(AssertionError):
    pass


@dataclass(slots=True, eq=False)
class Episode:
    """One hold or one sale, as it really went. Its times are true ones."""

    deal: UUID
    tenant: UUID
    booking: bytes
    status: str
    began: datetime
    until: datetime | None = None
    sold_at: datetime | None = None
    ended: datetime | None = None

    def had_ended_by(self, moment):
        return self.ended is not None and self.ended <= moment


@dataclass(slots=True, eq=False)
class Fact:
    """An event of the CRM, or what its export has for the flat."""

    name: str
    true_at: datetime
    at: datetime
    """The date that it bears."""
    episode: Episode | None = None
    """The one that it tells of, or whose end it tells of."""
    deal: UUID | None = None
    tenant: UUID | None = None
    status: str | None = None
    """What it says that the flat is. None for a release, and for a row that is missing."""
    until: datetime | None = None
    sold_at: datetime | None = None
    is_false: bool = False
    shape: str | None = None
    """Of an export: "whole", "two columns", "holds only" or "holds and sales"."""

    @property
    def is_claim(self):
        return self.status not in (None, "Free")


class Message(NamedTuple):
    """One sending of an event."""

    number: int
    fact: Fact
    flaw: str | None = None
    """What keeps it from being judged: "set aside", or the part that cannot be read."""


class Listing(NamedTuple):
    """What a list of the inventory has for the flat."""

    word: str
    """A status, or "blank" for an empty cell, or "missing" from a complete list."""
    dated: datetime | None = None
    price: int | None = None
    floor: int | None = None
    sold_at: datetime | None = None


class Board(NamedTuple):
    """What people see of the flat after a request: its card, `status`, and the request's answer."""

    status: str | None = None
    """None until it has been created."""
    holder: UUID | None = None
    until: datetime | None = None
    sold_at: datetime | None = None
    off_sale: frozenset = frozenset()
    price: int | None = None
    floor: int | None = None
    letters: tuple = ()
    """The open ones, as (code, the message's number). The service's own have no number."""
    concerns: frozenset = frozenset()
    waiting: int = 0
    version: int = 0
    published: tuple = ()
    """As (from, to, sequence, source, implied)."""
    changed: tuple = ()
    """What the history has gained of details, as (field, from, to)."""
    answer: str | None = None
    """Either "refused", or the kind of difference that a reconciliation has left."""

    @property
    def card(self):
        return self[:7]

    @property
    def published_by_the_service(self):
        return tuple(each for each in self.published if each[3] != "Outside")
