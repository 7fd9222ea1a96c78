"""Reads the partitions of one assignment: poll, merge, route, and record what is durable."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any, NoReturn

from aiokafka import TopicPartition
from aiokafka.errors import OffsetOutOfRangeError, TopicAuthorizationFailedError

from actors.shard.routing import ShardPool, owner
from domain.wire.contracts import Consumer
from domain.wire.messages import Record
from infra.jobs import report_failure
from infra.kafka_patches import UnreadablePartitionError, as_parsed
from infra.loops import describe, until_one_ends
from infra.metrics import FAULTS
from infra.settings import Settings
from infra.telemetry import Telemetry
from ingest.merge import Item, Merge
from ingest.positions import Positions
from ingest.router import ALONE, Router, Seat

FETCH_OPTIONS = {
    # Any other policy skips lost offsets without a word.
    "auto_offset_reset": "none",
    "value_deserializer": as_parsed,
    "max_partition_fetch_bytes": 256 * 1024,
    # A new record ends a fetch at once. These two only set how often an idle ingest wakes.
    "fetch_max_wait_ms": 500,
    "consumer_timeout_ms": 1000,
}

_IDLE_POLL_MS = 500
_HOLDING_POLL_MS = 100
_RECORD_EVERY_S = 0.1
_CONFIRM_EVERY_S = 1.0
_UNREADABLE_REST_S = 2.0
_REVOKE_DRAIN_S = 1.0
_STOP_DRAIN_S = 10.0
_RECORD_OVERHEAD_BYTES = 100


class Reader:
    def __init__(
        self,
        consumer: Consumer,
        client: Any,
        shards: ShardPool,
        seat: Seat,
        settings: Settings,
        telemetry: Telemetry,
        positions: Positions,
        offsets: Mapping[TopicPartition, int],
    ) -> None:
        by_time = consumer.merges_by_time and settings.ordering == "event-time"
        self._consumer = consumer
        self._client = client
        self._shards = shards
        self._prefix = settings.kafka_prefix
        self._telemetry = telemetry
        self._positions = positions
        self._fetched_to = dict(offsets)
        self._merge = Merge(offsets, by_time=by_time)
        self._router = Router(
            shards, seat if by_time else ALONE, self._hand_over, positions.incarnation
        )
        self._resting_until: dict[TopicPartition, float] = {}
        self._moved = asyncio.Event()
        self._is_draining = False
        self._is_paused = False

    async def run(
        self, revoked: asyncio.Event, stopping: asyncio.Event, progressed: Callable[[], None]
    ) -> None:
        """Work that outlasts the drain is read again by the next owner, and the inbox drops it."""

        async def read_and_drain() -> None:
            await until_one_ends(self._keep_polling(), revoked.wait(), stopping.wait())
            self._is_draining = True
            await self._router.wait_until_empty(
                _STOP_DRAIN_S if stopping.is_set() else _REVOKE_DRAIN_S
            )
            await self._positions.record(self._router.checkpoints.safe)

        await until_one_ends(self._apply(), self._keep_recording(progressed), read_and_drain())

    async def _apply(self) -> None:
        async def watch() -> NoReturn:
            while True:
                if self._shards.all_down:
                    job.failed("No shard answers")
                elif not self._shards.faulted and self._router.checkpoints.has_moved_on():
                    job.succeeded()
                await asyncio.sleep(_CONFIRM_EVERY_S)

        with self._telemetry.job(f"applying {self._consumer.name}", every_s=0) as job:
            await until_one_ends(self._router.run(), watch())

    async def _keep_polling(self) -> NoReturn:
        self._seek(self._fetched_to)
        while True:
            self._hand_over()
            try:
                await self._poll()
            except OffsetOutOfRangeError as error:
                for tp, wanted in error.args[0].items():
                    self._seek({tp: await self._positions.skip_to_oldest(tp, wanted)})
            except TopicAuthorizationFailedError as error:
                self._rest([tp for tp in self._fetched_to if tp.topic == error.args[0]], error)
            except UnreadablePartitionError as error:
                self._seek(self._fetched_to)
                self._rest([error.partition], error)

    async def _poll(self) -> None:
        client = self._client
        timeout_ms = _IDLE_POLL_MS if self._merge.is_empty or self._is_paused else _HOLDING_POLL_MS
        fetched = await client.getmany(timeout_ms=timeout_ms)
        await self._positions.check_lineage(self._fetched_to)
        if fetched or self._is_paused or not self._merge.is_empty:
            # Asked after the fetch, so that nothing published after a pause is ever handed over.
            # Shielded, because a drain needs the connection next.
            self._is_paused = await asyncio.shield(self._positions.is_paused())
        now = time.time()
        for tp in self._fetched_to:
            # The end is unknown until the broker has accepted the offset that we read from.
            if (end := client.last_stable_offset(tp)) is not None:
                self._fetched_to[tp] = position = await client.position(tp)
                self._merge.add(tp, self._items(tp, fetched.get(tp, ())), position, end, now)

    def _items(self, tp: TopicPartition, messages: Sequence[Any]) -> list[Item]:
        """The only work that is done for each record, so it is kept to one pass."""
        topic, partition = tp.topic.removeprefix(self._prefix), tp.partition
        address, shard_count = self._consumer.address, self._shards.size
        items = []
        for each in messages:
            offset, value = each.offset, each.value
            record = Record(topic, partition, offset, each.key, value, each.headers, each.timestamp)
            entity_id, created_at = address(record)
            if entity_id is None and self._consumer.ignores(record):
                continue
            items.append(
                Item(
                    created_at.timestamp() if created_at else inf,
                    len(value or b"") + _RECORD_OVERHEAD_BYTES,
                    # A record that names no entity is a dead letter, which any shard can store.
                    owner(entity_id, shard_count) if entity_id else 0,
                    record,
                )
            )
        return items

    def _hand_over(self) -> None:
        """Runs after each poll and each stored batch, since either may let records through."""
        if self._is_draining:
            return
        while self._router.has_room() and not self._is_paused:
            taken = self._merge.take(time.time())
            self._router.accept(taken)
            if not taken.items or taken.watermark == inf:
                break
        self._pause_the_full()
        if self._positions.lag_behind(self._router.checkpoints.safe):
            self._moved.set()

    def _pause_the_full(self) -> None:
        """A paused consumer still polls, or the group would expel it."""
        now = time.monotonic()
        resting = {tp for tp, until in self._resting_until.items() if until > now}
        wanted = set(self._fetched_to) if self._shards.faulted else self._merge.full() | resting
        paused = self._client.paused()
        self._client.pause(*wanted - paused)
        self._client.resume(*paused - wanted)

    def _seek(self, offsets: Mapping[TopicPartition, int]) -> None:
        for tp, offset in offsets.items():
            self._client.seek(tp, offset)
            self._fetched_to[tp] = offset

    def _rest(self, partitions: Collection[TopicPartition], error: Exception) -> None:
        self._resting_until |= dict.fromkeys(partitions, time.monotonic() + _UNREADABLE_REST_S)
        report_failure(describe(error))
        self._telemetry.count(FAULTS)
        self._telemetry.log(
            "error", "fault", Task="fetch", Error=describe(error), RetryInS=_UNREADABLE_REST_S
        )

    async def _keep_recording(self, progressed: Callable[[], None]) -> NoReturn:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_CONFIRM_EVERY_S):
                    await self._moved.wait()
            self._moved.clear()
            await self._positions.record(self._router.checkpoints.safe)
            # A partition that is still unreadable fails again soon after its rest.
            rested_until = max(self._resting_until.values(), default=-inf)
            if time.monotonic() > rested_until + _UNREADABLE_REST_S:
                progressed()
            await asyncio.sleep(_RECORD_EVERY_S)
