"""Sends each record to the shard that owns its entity: in batches, in order, within bounds."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from aiokafka import TopicPartition

from actors.shard.commands import Batch
from actors.shard.routing import ShardPool, owner
from domain.contracts import Consumer
from domain.messages import Record
from infra.loops import until_one_ends
from ingest.offsets import Checkpoint, Checkpoints

MAX_BATCH_RECORDS = 1500
MAX_BATCH_BYTES = 8 * 1024 * 1024
MAX_BYTES_IN_FLIGHT = 64 * 1024 * 1024


class Router:
    def __init__(self, consumer: Consumer, shards: ShardPool) -> None:
        self.checkpoints = Checkpoints()
        self._consumer = consumer
        self._shards = shards
        self._lanes: list[deque[tuple[Record, Checkpoint]]] = [deque() for _ in range(shards.size)]
        self._filled = [asyncio.Event() for _ in range(shards.size)]
        self._progress = asyncio.Event()
        self._max_records = 3 * MAX_BATCH_RECORDS * shards.size

    def has_room(self) -> bool:
        return (
            not self._shards.faulted
            and self.checkpoints.records < self._max_records
            and self.checkpoints.size_bytes < MAX_BYTES_IN_FLIGHT
        )

    def accept(self, records: Sequence[Record], positions: dict[TopicPartition, int]) -> None:
        size_bytes = sum(len(record.value or b"") for record in records)
        checkpoint = self.checkpoints.open(positions, len(records), size_bytes)
        for record in records:
            entity_id = self._consumer.entity_of(record.value)
            # A record that names no entity is a dead letter, which any shard can store.
            home = owner(entity_id, self._shards.size) if entity_id else 0
            self._lanes[home].append((record, checkpoint))
        for lane, filled in zip(self._lanes, self._filled, strict=True):
            if lane:
                filled.set()

    async def wait_for_room(self, timeout_s: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not self.has_room():
                    await self._next_progress()
        return self.has_room()

    async def wait_until_empty(self, timeout_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while self.checkpoints.records:
                    await self._next_progress()

    async def run(self) -> None:
        await until_one_ends(*(self._serve(home) for home in range(self._shards.size)))

    async def _next_progress(self) -> None:
        self._progress.clear()
        await self._progress.wait()

    async def _serve(self, home: int) -> NoReturn:
        """One batch in flight, holding whatever queued meanwhile: none waits to be filled."""
        while True:
            await self._filled[home].wait()
            taken = self._take(home)
            await self._shards.deliver(home, Batch(records=[record for record, _ in taken]))
            for _, checkpoint in taken:
                checkpoint.pending -= 1
            self.checkpoints.advance()
            self._progress.set()

    def _take(self, home: int) -> list[tuple[Record, Checkpoint]]:
        lane = self._lanes[home]
        taken: list[tuple[Record, Checkpoint]] = []
        size_bytes = 0
        while lane and len(taken) < MAX_BATCH_RECORDS and size_bytes < MAX_BATCH_BYTES:
            taken.append(lane.popleft())
            size_bytes += len(taken[-1][0].value or b"")
        if not lane:
            self._filled[home].clear()
        return taken
