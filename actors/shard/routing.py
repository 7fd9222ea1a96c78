"""Which shard owns an entity, and who takes over while that shard is dead or frozen."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol
from uuid import UUID
from zlib import crc32

import msgspec

from actors.shard.commands import Batch, Wake
from infra.loops import Backoff
from infra.metrics import FAILOVERS, RETRIES
from infra.telemetry import Telemetry

_PATIENCE_S = 1.0
_PING_TIMEOUT_S = 0.75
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

    def __init__(self, shards: Sequence[ShardLink], telemetry: Telemetry) -> None:
        self.size = len(shards)
        self.faulted = 0
        """How many deliveries have met an infrastructure fault and have yet to get through."""
        self._shards = shards
        self._telemetry = telemetry
        self._probes: dict[int, asyncio.Task[None]] = {}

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
            for start in range(0, len(own), _WAKES_PER_BATCH):
                await self.deliver(home, Batch(wakes=own[start : start + _WAKES_PER_BATCH]))

        await asyncio.gather(*(deliver_all(home, own) for home, own in by_shard.items()))

    def close(self) -> None:
        for probe in self._probes.values():
            probe.cancel()

    async def _send(self, home: int, batch: bytes) -> str | None:
        while True:
            index = await self._first_live(home)
            try:
                return await self._call(self._shards[index], batch)
            except (ShardDownError, TimeoutError):
                if index not in self._probes:
                    self._probes[index] = asyncio.create_task(self._probe(index))
                    self._telemetry.count(FAILOVERS)
                    self._telemetry.log("warning", "shard-down", Shard=index)

    async def _first_live(self, home: int) -> int:
        while self.all_down:
            await asyncio.wait(self._probes.values(), return_when=asyncio.FIRST_COMPLETED)
        ring = ((home + step) % self.size for step in range(self.size))
        return next(index for index in ring if index not in self._probes)

    @staticmethod
    async def _call(shard: ShardLink, batch: bytes) -> str | None:
        """A slow shard is waited for as long as it answers pings."""
        call = asyncio.create_task(shard.handle(batch))
        try:
            while not (await asyncio.wait([call], timeout=_PATIENCE_S))[0]:
                await asyncio.wait_for(shard.ping(), _PING_TIMEOUT_S)
            return call.result()
        finally:
            call.cancel()

    async def _probe(self, index: int) -> None:
        while index in self._probes:
            await asyncio.sleep(_PROBE_EVERY_S)
            with suppress(ShardDownError):
                await self._shards[index].ping()
                del self._probes[index]
        self._telemetry.log("info", "shard-back", Shard=index)
