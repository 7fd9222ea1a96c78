"""Merges partitions by event time, so that a backlog is applied in the order in which it happened.

The merge only makes disorder rare. The ordering layer is what makes the result right.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter
from typing import NamedTuple

from aiokafka import TopicPartition
from msgspec import Struct

from domain.wire.messages import Record

PATIENCE_S = 2.0
"""How long a partition that yields nothing may hold the others back."""
MAX_BUFFER_BYTES = 1024 * 1024
"""For each partition. It is passed by one fetch at most."""
_SLICE_RECORDS = 250
_WILD_AFTER_S = 86_400


class Item(Struct, gc=False):
    """A record on its way to a shard. Its time is in epoch seconds, and infinite if it has none."""

    time: float
    size_bytes: int
    shard: int
    record: Record


class Slice(NamedTuple):
    items: list[Item]
    """Oldest first."""
    positions: dict[TopicPartition, int]
    """Those that moved. Every record before them is in this slice or in an earlier one."""
    watermark: float
    """Nothing older is known to be left. Infinite when nothing at all is."""


time_of, size_of = attrgetter("time"), attrgetter("size_bytes")


@dataclass(slots=True)
class _Buffer:
    items: list[Item] = field(default_factory=list)
    by_offset: deque[Item] = field(default_factory=deque)
    """From the first item that may still be held."""
    size_bytes: int = 0
    last_time: float = -inf
    fetched_to: int | None = None
    has_unread: bool = True
    empty_since: float | None = None
    has_moved: bool = False

    def bound(self, now: float) -> float:
        """How far in event time this partition lets the merge go in one slice."""
        if len(self.items) > _SLICE_RECORDS:
            return self.items[_SLICE_RECORDS].time
        if not self.has_unread:
            return inf
        if self.items:
            return self.items[-1].time
        if self.empty_since is None:
            self.empty_since = now
        return -inf if now - self.empty_since < PATIENCE_S else inf

    def take(self, watermark: float) -> list[Item]:
        count = bisect_right(self.items, watermark, key=time_of)
        taken = self.items[:count]
        del self.items[:count]
        self.size_bytes -= sum(map(size_of, taken))
        self.has_moved |= bool(taken)
        by_offset = self.by_offset
        if not self.items:
            by_offset.clear()
        while by_offset and by_offset[0].time <= watermark:
            by_offset.popleft()
        return taken


class Merge:
    """With `by_time` off it only buffers, and each partition keeps its own order."""

    def __init__(self, partitions: Iterable[TopicPartition], *, by_time: bool = True) -> None:
        self._buffers = {partition: _Buffer() for partition in partitions}
        self._by_time = by_time

    @property
    def is_empty(self) -> bool:
        return not any(buffer.items for buffer in self._buffers.values())

    def full(self) -> set[TopicPartition]:
        return {tp for tp, each in self._buffers.items() if each.size_bytes >= MAX_BUFFER_BYTES}

    def add(
        self, partition: TopicPartition, items: list[Item], fetched_to: int, end: int, now: float
    ) -> None:
        """`fetched_to` is the offset that follows the items, and `end` the partition's end."""
        buffer = self._buffers[partition]
        buffer.has_unread = fetched_to < end
        if fetched_to != buffer.fetched_to:
            buffer.fetched_to, buffer.empty_since, buffer.has_moved = fetched_to, None, True
        if not items:
            return
        buffer.size_bytes += sum(map(size_of, items))
        buffer.items += items
        buffer.by_offset += items
        if self._by_time:
            wild = now + _WILD_AFTER_S
            # Sorted by its own date, such a record would hold the position until the backlog ends.
            for item in items:
                if item.time > wild:
                    item.time = buffer.last_time
                buffer.last_time = item.time
            buffer.items.sort(key=time_of)

    def take(self, now: float) -> Slice:
        """Take the next records that no partition can still precede."""
        buffers = self._buffers
        watermark = inf
        if self._by_time:
            watermark = min([buffer.bound(now) for buffer in buffers.values()], default=inf)
        items: list[Item] = []
        positions: dict[TopicPartition, int] = {}
        for partition, buffer in buffers.items():
            if buffer.items:
                items += buffer.take(watermark)
            if buffer.has_moved and buffer.fetched_to is not None:
                held = buffer.by_offset
                positions[partition] = held[0].record.offset if held else buffer.fetched_to
                buffer.has_moved = False
        if self._by_time:
            items.sort(key=time_of)
        return Slice(items, positions, watermark)
