"""An object's events that overtook a release: those that wait, and those already dead-lettered.

Trying all of them after each event would make a long backlog quadratic. They are indexed so that
only the few whose answer can have changed are tried.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from datetime import datetime
from heapq import merge
from itertools import takewhile
from uuid import UUID

from domain.crm_events import ObjectEvent
from domain.ordering import rank
from domain.property_object import PropertyObject
from domain.steps import Wait


def crm_order(event: ObjectEvent) -> tuple[datetime, int, int, str]:
    return event.created_at, rank(event), *event.key


class EventIndex:
    """Events in time order, all together and by deal."""

    def __init__(self) -> None:
        self._all: list[ObjectEvent] = []
        self._by_deal: dict[UUID | None, list[ObjectEvent]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def add(self, event: ObjectEvent) -> None:
        insort(self._all, event, key=crm_order)
        insort(self._by_deal.setdefault(event.payload.deal_id, []), event, key=crm_order)

    def discard(self, event: ObjectEvent) -> None:
        deal_id = event.payload.deal_id
        for events in (self._all, self._by_deal.get(deal_id, [])):
            index = bisect_left(events, crm_order(event), key=crm_order)
            if index < len(events) and events[index].key == event.key:
                del events[index]
        if self._by_deal.get(deal_id) == []:
            del self._by_deal[deal_id]

    def worth_trying(self, flat: PropertyObject, last_deal: UUID | None) -> Iterator[ObjectEvent]:
        """Any other event is a foreign deal's, and newer than the hold: it still waits."""
        if flat.state.hold_deal_id is None:
            return iter(self._all)
        newest = flat.memory.newest_start
        older = takewhile(lambda event: event.created_at <= newest, self._all)
        deals = {flat.state.hold_deal_id, flat.memory.previous, last_deal}
        return iter(merge(older, *(self._by_deal.get(deal, ()) for deal in deals), key=crm_order))


class EarlyEvents:
    def __init__(self) -> None:
        self.waits: dict[tuple[int, str], Wait] = {}
        self.letters = EventIndex()
        self._waiting = EventIndex()

    def __len__(self) -> int:
        return len(self.waits) + len(self.letters)

    def add_wait(self, wait: Wait) -> None:
        self.waits[wait.event.key] = wait
        self._waiting.add(wait.event)

    def end_wait(self, event: ObjectEvent) -> Wait:
        self._waiting.discard(event)
        return self.waits.pop(event.key)

    def worth_trying(
        self, flat: PropertyObject, last_deal: UUID | None, *, with_letters: bool
    ) -> Iterator[ObjectEvent]:
        waiting = self._waiting.worth_trying(flat, last_deal)
        if not with_letters:
            return waiting
        return iter(merge(waiting, self.letters.worth_trying(flat, last_deal), key=crm_order))
