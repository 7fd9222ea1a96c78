"""Which shard owns an entity, and who takes over while that shard is dead or frozen."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import ceil
from typing import Any, Protocol
from uuid import UUID
from zlib import crc32

import msgspec

from actors.shard.commands import Batch, Wake
from domain.wire.contracts import Consumer
from infra.batches import batched
from infra.loops import Backoff
from infra.metrics import FAILOVERS, RETRIES
from infra.telemetry import Telemetry

_PATIENCE_S = 0.5
_PING_TIMEOUT_S, _LONGEST_PING_TIMEOUT_S = 1.5, 30.0
_BATCHES_REMEMBERED = 20
_TICK_S = 0.25
_PROBE_EVERY_S = 0.2
_WAKES_PER_BATCH = 500


class ShardDownError(Exception):
    """The shard did not answer. It may still have done the work."""


class ShardLink(Protocol):
    async def handle(self, batch: bytes) -> str | None: ...
    async def ping(self) -> None: ...


def owner(entity_id: UUID, shard_count: int) -> int:
    """The same in every process and release, which Python's `hash` is not."""
    return crc32(entity_id.bytes) % shard_count


class ShardPool:
    """Moving work needs no hand-over: the version check and the inbox make any routing safe."""

    def __init__(
        self, shards: Sequence[ShardLink], telemetry: Telemetry, consumer: Consumer
    ) -> None:
        self.size = len(shards)
        self.faulted = 0
        """How many deliveries have met an infrastructure fault and have yet to get through."""
        self._shards = shards
        self._counts_retries = consumer.counts_retries
        self._telemetry = telemetry
        self._probes: dict[int, asyncio.Task[None]] = {}
        self._batches_s: deque[tuple[float, float]] = deque(maxlen=_BATCHES_REMEMBERED)
        """When each of the last batches was stored, and how long it had taken."""

    @property
    def all_down(self) -> bool:
        return len(self._probes) == self.size

    async def deliver(self, home: int, batch: Batch) -> None:
        """Return once the batch is durable, however long that takes."""
        encoded = msgspec.msgpack.encode(batch)
        if not (fault := await self._send(home, encoded)):
            return
        backoff = Backoff(self._telemetry, f"delivery to shard {home}")
        self.faulted += 1
        try:
            while fault:
                if self._counts_retries:
                    self._telemetry.count(RETRIES, cause="infrastructure")
                await backoff.after(fault)
                fault = await self._send(home, encoded)
        finally:
            self.faulted -= 1

    async def wake(self, wakes: Iterable[Wake]) -> None:
        """Deliver each to its entity's owner."""
        by_shard: defaultdict[int, list[Wake]] = defaultdict(list)
        for wake in wakes:
            by_shard[owner(wake.entity_id, self.size)].append(wake)

        async def deliver_all(home: int, own: list[Wake]) -> None:
            for some in batched(own, _WAKES_PER_BATCH):
                await self.deliver(home, Batch(wakes=some))

        await asyncio.gather(*(deliver_all(home, own) for home, own in by_shard.items()))

    def close(self) -> None:
        for probe in self._probes.values():
            probe.cancel()

    async def _send(self, home: int, batch: bytes) -> str | None:
        # A shard that was only slow is still at work on the batch, and is not given it twice.
        calls: dict[int, asyncio.Task[str | None]] = {}
        try:
            while True:
                index = await self._first_live(home)
                if index not in calls:
                    calls[index] = asyncio.create_task(self._shards[index].handle(batch))
                asked_at = time.monotonic()
                if await self._outlasts(self._shards[index], calls[index]):
                    with suppress(ShardDownError):
                        if not (fault := calls.pop(index).result()):
                            self._batches_s.append((now := time.monotonic(), now - asked_at))
                        return fault
                self._declare_down(index)
        finally:
            for call in calls.values():
                _abandon(call)

    def _declare_down(self, index: int) -> None:
        if index not in self._probes:
            self._probes[index] = asyncio.create_task(self._probe(index))
            self._telemetry.count(FAILOVERS)
            self._telemetry.log("warning", "shard-down", Shard=index)

    async def _first_live(self, home: int) -> int:
        while self.all_down:
            await asyncio.wait(self._probes.values(), return_when=asyncio.FIRST_COMPLETED)
        ring = ((home + step) % self.size for step in range(self.size))
        return next(index for index in ring if index not in self._probes)

    def _ping_timeout_s(self) -> float:
        """A machine that is short of CPU delays a ping about as much as it delays a batch.

        Failing over there only gives a starved shard another one's work too.
        """
        since = time.monotonic() - _LONGEST_PING_TIMEOUT_S
        slowest_s = max((took_s for at, took_s in self._batches_s if at > since), default=0)
        return min(max(_PING_TIMEOUT_S, 3 * slowest_s), _LONGEST_PING_TIMEOUT_S)

    async def _outlasts(self, shard: ShardLink, call: asyncio.Task[str | None]) -> bool:
        """Wait for the call to end, for as long as the shard answers pings."""
        while not await _one_ends_within(_PATIENCE_S, call):
            ping = asyncio.create_task(shard.ping())
            try:
                await _one_ends_within(self._ping_timeout_s(), call, ping)
                if not ping.done() or ping.exception():
                    return call.done()
            finally:
                _abandon(ping)
        return True

    async def _probe(self, index: int) -> None:
        while index in self._probes:
            await asyncio.sleep(_PROBE_EVERY_S)
            with suppress(ShardDownError):
                await self._shards[index].ping()
                del self._probes[index]
        self._telemetry.log("info", "shard-back", Shard=index)


async def _one_ends_within(seconds: float, *tasks: asyncio.Task[Any]) -> bool:
    """Counts ticks, so that time in which this process did not run is not held against a shard."""
    for _ in range(ceil(seconds / _TICK_S)):
        done, _pending = await asyncio.wait(
            tasks, timeout=_TICK_S, return_when=asyncio.FIRST_COMPLETED
        )
        if done:
            return True
    return False


def _abandon(task: asyncio.Task[Any]) -> None:
    if not task.cancel() and not task.cancelled():
        task.exception()  # asyncio logs an error that nobody has looked at.
