"""An object's pending events: those that wait, and those that lie in a dead letter.

Trying all of them after each event would make a long backlog quadratic. They are indexed so that
only the few whose answer can have changed are tried.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from datetime import datetime
from heapq import merge
from itertools import takewhile
from uuid import UUID

from msgspec import Struct

from domain.objects.crm_events import BookingConfirmed, BookingCreated, DealCompleted, ObjectEvent
from domain.objects.facts import NEVER
from domain.objects.property_object import PropertyObject
from domain.outcomes import ErrorCode
from domain.steps import Wait

RETRIED = (
    ErrorCode.HOLD_MISMATCH,
    ErrorCode.INVALID_STATUS_TRANSITION,
    ErrorCode.TENANT_MISMATCH,
    ErrorCode.NOT_FOUND,
    ErrorCode.VERSION_CONFLICT,
)
"""The letters that the object's next change may settle. Any other needs a person's replay."""

_RANKS = {BookingCreated: 0, BookingConfirmed: 1, DealCompleted: 2}
_RELEASE_RANK = 3


class Letter(Struct, frozen=True, gc=False):
    event: ObjectEvent
    code: ErrorCode
    refused_at: datetime


def crm_order(event: ObjectEvent) -> tuple[datetime, int, int, str]:
    """One booking's events with the same time go by their stage."""
    return event.created_at, _RANKS.get(type(event.payload), _RELEASE_RANK), *event.key


def _order(entry: Wait | Letter) -> tuple[datetime, int, int, str]:
    return crm_order(entry.event)


class Pending:
    """In time order, all together and by deal."""

    def __init__(self) -> None:
        self._all: list[Wait | Letter] = []
        self._by_key: dict[tuple[int, str], Wait | Letter] = {}
        self._by_deal: dict[UUID | None, list[Wait | Letter]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Iterator[Wait | Letter]:
        return iter(self._all)

    def add(self, entry: Wait | Letter) -> None:
        self.discard(entry.event)
        self._by_key[entry.event.key] = entry
        insort(self._all, entry, key=_order)
        insort(self._by_deal.setdefault(entry.event.payload.deal_id, []), entry, key=_order)

    def discard(self, event: ObjectEvent) -> bool:
        """False if no event with this MessageId was pending."""
        if (entry := self._by_key.pop(event.key, None)) is None:
            return False
        deal_id = entry.event.payload.deal_id
        for entries in (self._all, self._by_deal[deal_id]):
            del entries[bisect_left(entries, _order(entry), key=_order)]
        if not self._by_deal[deal_id]:
            del self._by_deal[deal_id]
        return True

    def newest_refused_by(self, moment: datetime) -> datetime:
        """The date of the newest event that had become a letter by then, unless dated ahead."""
        letters = (each for each in reversed(self._all) if isinstance(each, Letter))
        known = (each for each in letters if each.event.created_at <= each.refused_at <= moment)
        return next((each.event.created_at for each in known), NEVER)

    def worth_trying(self, flat: PropertyObject, last_deal: UUID | None) -> Iterator[Wait | Letter]:
        """While the object stays taken, a newer event of another deal gets the same answer."""
        newest = flat.memory.newest_claim
        older = takewhile(lambda entry: entry.event.created_at <= newest, self._all)
        deals = {flat.memory.holder, flat.memory.previous, last_deal}
        return iter(merge(older, *(self._by_deal.get(deal, ()) for deal in deals), key=_order))
