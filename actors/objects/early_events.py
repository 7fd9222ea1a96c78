"""An object's events that overtook a release: those that wait, and those already dead-lettered.

Trying all of them after each event would make a long backlog quadratic. They are indexed so that
only the few whose answer can have changed are tried.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from heapq import merge
from itertools import islice, takewhile
from uuid import UUID

from actors.shard.entity import time_order
from domain.crm_events import ObjectEvent
from domain.property_object import PropertyObject
from domain.steps import Wait


class EventIndex:
    """Events in time order, all together and by deal."""

    def __init__(self) -> None:
        self._all: list[ObjectEvent] = []
        self._by_deal: dict[UUID | None, list[ObjectEvent]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def add(self, event: ObjectEvent) -> None:
        insort(self._all, event, key=time_order)
        insort(self._by_deal.setdefault(event.payload.deal_id, []), event, key=time_order)

    def discard(self, event: ObjectEvent) -> None:
        deal_id = event.payload.deal_id
        for events in (self._all, self._by_deal.get(deal_id, [])):
            index = bisect_left(events, time_order(event), key=time_order)
            if index < len(events) and events[index].key == event.key:
                del events[index]
        if self._by_deal.get(deal_id) == []:
            del self._by_deal[deal_id]

    def worth_trying(self, flat: PropertyObject, last_deal: UUID | None) -> Iterator[ObjectEvent]:
        """Any other event is a foreign deal's on a held object, and not stale: it still waits."""
        mark, holder = flat.past.mark, flat.state.hold_deal_id
        if holder is None:
            yield from islice(self._all, 1)
        if mark is not None:
            yield from takewhile(lambda event: event.created_at < mark, self._all)
        yield from self._by_deal.get(holder, ())
        yield from self._by_deal.get(last_deal, ())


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
        return iter(merge(waiting, self.letters.worth_trying(flat, last_deal), key=time_order))
