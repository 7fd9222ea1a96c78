"""Sends each record to the shard that owns its entity: in batches, in order, within bounds."""

import asyncio
import secrets
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from math import inf
from typing import NamedTuple, NoReturn, TypeAlias

from actors.shard.alignment import HEARTBEAT_S
from actors.shard.commands import Batch, Progress
from actors.shard.routing import ShardPool
from infra.loops import until_one_ends
from ingest.checkpoints import Checkpoint, Checkpoints
from ingest.merge import Item, Slice, size_of

MAX_BATCH_RECORDS = 1500
MAX_BATCH_BYTES = 8 * 1024 * 1024
MAX_BYTES_IN_FLIGHT = 64 * 1024 * 1024


class Seat(NamedTuple):
    """An ingest's place among those whose records the shards put in one order."""

    number: int
    of: int


ALONE = Seat(0, 1)

_Share: TypeAlias = tuple[list[Item], Checkpoint]
"""Some of a checkpoint's records, all for one shard."""


class Router:
    def __init__(
        self, shards: ShardPool, seat: Seat, on_progress: Callable[[], None], incarnation: str
    ) -> None:
        self.checkpoints = Checkpoints()
        self._shards = shards
        self._seat = seat
        self._on_progress = on_progress
        self._incarnation = incarnation
        self._lanes: list[deque[_Share]] = [deque() for _ in range(shards.size)]
        self._has_news = [asyncio.Event() for _ in range(shards.size)]
        self._progress = asyncio.Event()
        self._max_records = 3 * MAX_BATCH_RECORDS * shards.size
        self._watermark = -inf
        # Postgres may have gone back since the shards filled their caches. This empties them.
        self._generation = secrets.randbits(62) + 1

    def has_room(self) -> bool:
        return (
            not self._shards.faulted
            and self.checkpoints.records < self._max_records
            and self.checkpoints.size_bytes < MAX_BYTES_IN_FLIGHT
        )

    def accept(self, taken: Slice) -> None:
        items, lanes = taken.items, self._lanes
        checkpoint = self.checkpoints.open(taken.positions, len(items), sum(map(size_of, items)))
        shares: list[list[Item]] = [[] for _ in lanes]
        for item in items:
            shares[item.shard].append(item)
        others_wait = self._seat != ALONE and taken.watermark != self._watermark
        self._watermark = taken.watermark
        for lane, share, has_news in zip(lanes, shares, self._has_news, strict=True):
            if share:
                lane.append((share, checkpoint))
            if lane or others_wait:
                has_news.set()

    async def wait_until_empty(self, timeout_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while self.checkpoints.records:
                    self._progress.clear()
                    await self._progress.wait()

    async def run(self) -> None:
        loops = [self._serve(home) for home in range(self._shards.size)]
        if self._seat != ALONE:
            loops.append(self._repeat_the_watermark())
        await until_one_ends(*loops)

    async def _repeat_the_watermark(self) -> NoReturn:
        while True:
            for has_news in self._has_news:
                has_news.set()
            await asyncio.sleep(HEARTBEAT_S)

    async def _serve(self, home: int) -> NoReturn:
        """One batch in flight, holding whatever queued meanwhile: none waits to be filled."""
        while True:
            await self._has_news[home].wait()
            taken = self._take(home)
            await self._shards.deliver(home, self._batch(home, taken))
            for items, checkpoint in taken:
                checkpoint.pending -= len(items)
            self.checkpoints.advance()
            self._progress.set()
            self._on_progress()

    def _take(self, home: int) -> list[_Share]:
        lane = self._lanes[home]
        taken: list[_Share] = []
        room, room_bytes = MAX_BATCH_RECORDS, MAX_BATCH_BYTES
        while lane and room and room_bytes > 0:
            items, checkpoint = lane.popleft()
            sizes = list(accumulate(map(size_of, items[:room])))
            count = min(bisect_left(sizes, room_bytes) + 1, len(sizes))
            if count < len(items):
                lane.appendleft((items[count:], checkpoint))
            taken.append((items[:count], checkpoint))
            room, room_bytes = room - count, room_bytes - sizes[count - 1]
        if not lane:
            self._has_news[home].clear()
        return taken

    def _batch(self, home: int, taken: list[_Share]) -> Batch:
        records = [item.record for items, _ in taken for item in items]
        batch = Batch(records=records, generation=self._generation, incarnation=self._incarnation)
        if self._seat != ALONE:
            lane = self._lanes[home]
            times = [item.time for items, _ in taken for item in items]
            watermark = lane[0][0][0].time if lane else self._watermark
            batch.progress = Progress(*self._seat, times, watermark)
        return batch
