"""A model of the CRM: what it may publish next about an object, and what is then true of it.

It knows none of the service's rules, or the check would compare the service with itself.
"""

from array import array
from enum import IntEnum
from itertools import permutations
from random import Random
from typing import NamedTuple


class Kind(IntEnum):
    RESERVED = 0
    CONFIRMED = 1
    RESERVE_EXPIRED = 2
    BOOKING_EXPIRED = 3
    BOOKING_CANCELLED = 4
    DEAL_COMPLETED = 5
    DEAL_CANCELLED = 6


STATUSES = "Free", "Reserved", "Booked", "Sold"
MOVES = {move: number for number, move in enumerate(permutations(STATUSES, 2), start=1)}
"""A number for each pair of an old and a new status."""


class Truth(NamedTuple):
    status: str = "Free"
    deal: int | None = None
    """The holder or the buyer; on a free object, the last holder if that deal is still open."""
    booking: int = 0
    since: int = 0
    """The event that set the timer, or made the sale."""


class Crm:
    """Events are numbered in the order they happened; a deal or booking has its first event's."""

    def __init__(self, objects: int, random: Random) -> None:
        self.truths = [Truth()] * objects
        self.kinds = array("b")
        self.objects = array("i")
        self.deals = array("i")
        self.bookings = array("i")
        self.moves = array("b")
        """The change of status that each event reports, or 0. Negative if the last one did too."""
        self._random = random.random

    @property
    def transitions(self) -> int:
        return sum(move > 0 for move in self.moves)

    def act(self, flat: int, *, may_sell: bool) -> None:
        """Make one thing happen to an unsold object. It publishes one event, or two."""
        truth = self.truths[flat]
        move = self._on_free if truth.status == "Free" else self._on_held
        self.truths[flat] = new = move(flat, truth, may_sell)
        number = MOVES.get((truth.status, new.status), 0)
        self.moves.extend((number, -number)[: len(self.kinds) - len(self.moves)])

    def _on_free(self, flat: int, truth: Truth, may_sell: bool) -> Truth:
        roll, number = self._random(), len(self.kinds)
        if roll < 0.02 and may_sell:
            return Truth("Sold", number, since=self._publish(Kind.DEAL_COMPLETED, flat, number))
        if roll < 0.12 and truth.deal is not None:
            self._publish(Kind.DEAL_CANCELLED, flat, truth.deal)
            return Truth()
        deal = truth.deal if roll < 0.35 and truth.deal is not None else number
        return Truth("Reserved", deal, number, self._publish(Kind.RESERVED, flat, deal, number))

    def _on_held(self, flat: int, truth: Truth, may_sell: bool) -> Truth:
        status, deal, booking, _ = truth
        assert deal is not None
        roll, booked = self._random(), status == "Booked"
        if may_sell and roll < (0.4 if booked else 0.02):
            return Truth("Sold", deal, since=self._publish(Kind.DEAL_COMPLETED, flat, deal))
        roll = self._random()
        if roll < 0.1:
            extension = Kind.CONFIRMED if booked else Kind.RESERVED
            return Truth(status, deal, booking, self._publish(extension, flat, deal, booking))
        if roll < 0.6 and not booked:
            number = self._publish(Kind.CONFIRMED, flat, deal, booking)
            return Truth("Booked", deal, booking, number)
        return self._release(flat, deal, booking, booked)

    def _release(self, flat: int, deal: int, booking: int, booked: bool) -> Truth:
        roll = self._random()
        kinds: tuple[Kind, ...]
        if roll < 0.45:
            kinds = (Kind.BOOKING_EXPIRED if booked else Kind.RESERVE_EXPIRED,)
        elif roll < 0.75:
            kinds = (Kind.BOOKING_CANCELLED,)
        elif roll < 0.84:
            kinds = (Kind.DEAL_CANCELLED,)
        elif roll < 0.92:
            kinds = (Kind.DEAL_CANCELLED, Kind.BOOKING_CANCELLED)
        else:
            kinds = (Kind.BOOKING_CANCELLED, Kind.DEAL_CANCELLED)
        for kind in kinds:
            self._publish(kind, flat, deal, booking)
        return Truth(deal=None if Kind.DEAL_CANCELLED in kinds else deal)

    def _publish(self, kind: Kind, flat: int, deal: int, booking: int = 0) -> int:
        self.kinds.append(kind)
        self.objects.append(flat)
        self.deals.append(deal)
        self.bookings.append(booking)
        return len(self.kinds) - 1
