"""An ingest's positions: kept in Postgres, and copied to Kafka for tools that show lag."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NoReturn

from aiokafka import TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError, UnknownTopicOrPartitionError
from aiokafka.structs import OffsetAndMetadata

from domain.wire.contracts import Consumer
from infra import kafka
from infra.kafka import group_offsets
from infra.kafka_epochs import Epochs
from infra.kafka_topics import topic_ids
from infra.metrics import OFFSETS_LOST, REWINDS
from infra.settings import Settings
from infra.telemetry import Telemetry
from ingest.resume import Resume, resume
from persistence.connection import incarnation
from persistence.database import Connection, Database
from persistence.events import gaps, positions
from persistence.events.gaps import Cause
from persistence.events.positions import Claim, ClaimLostError, Position, stamp
from persistence.rollbacks import lineage
from persistence.service import pauses

_TIMEOUT_S = 5.0
_CHECKED_POLL_S = 0.1
# A position that a crash loses only means a longer overlap, so it need not wait for the disk.
_SESSION = {"synchronous_commit": "off"}


class Positions:
    """All but `until_checked` and `claim` is for use inside a `claim` block."""

    incarnation: str
    _connection: Connection
    _claim: Claim

    def __init__(
        self, consumer: Consumer, client: Any, admin: Any, settings: Settings, telemetry: Telemetry
    ) -> None:
        self._name = consumer.name
        self._group = settings.kafka_prefix + consumer.group
        self._client = client
        self._admin = admin
        self._telemetry = telemetry
        self._database = Database(
            settings, f"positions {consumer.name}", timeout_s=_TIMEOUT_S, session=_SESSION
        )
        self._turn = asyncio.Lock()
        self._broker_epochs = Epochs(client)
        self._epochs: dict[TopicPartition, int] = {}
        self._resumes: dict[TopicPartition, Resume] = {}
        self._stored: dict[TopicPartition, int | None] = {}
        self._committed: dict[TopicPartition, int] = {}

    async def until_checked(self) -> None:
        """After a rollback, the group's offsets must be noted before a commit takes them back."""
        try:
            async with self._database.connection() as connection:
                while await lineage.is_unchecked(connection, self._name):
                    await asyncio.sleep(_CHECKED_POLL_S)
        finally:
            self._database.close()

    @asynccontextmanager
    async def claim(
        self, partitions: Collection[TopicPartition]
    ) -> AsyncIterator[dict[TopicPartition, int]]:
        """Gives the offsets to read from."""
        try:
            async with self._database.connection() as self._connection:
                async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                    await self._resume(partitions)
                yield {tp: each.offset or 0 for tp, each in self._resumes.items()}
        finally:
            self._database.close()

    def lag_behind(self, safe: Mapping[TopicPartition, int]) -> bool:
        return not safe.items() <= self._committed.items()

    async def record(self, safe: Mapping[TopicPartition, int]) -> None:
        """Raises if Postgres may have gone back since the claim, and so have lost some work."""
        async with self._turn:
            offsets = dict(safe)
            if moved := {tp: at for tp, at in offsets.items() if self._stored[tp] != at}:
                await self._claim.move(moved, self._epochs)
                self._stored |= moved
            else:
                await self._claim.confirm()
            await self._commit(
                {tp: at for tp, at in offsets.items() if self._committed.get(tp) != at}
            )

    async def is_paused(self) -> bool:
        async with self._turn:
            return await pauses.current(self._connection, pauses.Brake.READING) is not None

    async def check_lineage(self, fetched_from: Mapping[TopicPartition, int]) -> None:
        """Call it after each poll. Raises if what was fetched does not follow what was read."""
        for (tp, offset), epoch in self._broker_epochs.take().items():
            if fetched_from.get(tp) != offset:
                continue
            if (known := self._epochs.get(tp, epoch)) != epoch:
                end = await self._broker_epochs.end_of(tp, known)
                if end is not None and end < offset:
                    await self._go_back(tp, offset, end)
            self._epochs[tp] = epoch

    async def _go_back(self, tp: TopicPartition, offset: int, end: int) -> NoReturn:
        """Reading starts over, since work in flight would carry the position past the cut again."""
        oldest = (await self._client.beginning_offsets([tp]))[tp]
        await self._store_gap(tp, Cause.LOG_TRUNCATED, offset, cut := max(end, oldest))
        async with self._turn:
            back = {tp: min(cut, self._stored[tp] or oldest)}
            await self._commit(back)
            await self._claim.move(back, {})
            self._claim.give_up()
        raise ClaimLostError

    async def skip_to_oldest(self, partition: TopicPartition, wanted: int) -> int:
        """For an offset that Kafka does not have. Stores the gap, and gives the offset to read."""
        oldest: int = (await self._client.beginning_offsets([partition]))[partition]
        start = self._resumes[partition]
        self._epochs.pop(partition, None)
        needed = start.needed_from if wanted == (start.offset or 0) else wanted
        if wanted >= oldest:
            await self._store_gap(partition, Cause.LOG_TRUNCATED, wanted, oldest)
        elif needed is not None and needed < oldest:
            await self._store_gap(partition, Cause.RECORDS_DELETED, needed, oldest)
        return oldest

    async def _resume(self, partitions: Collection[TopicPartition]) -> None:
        known = await topic_ids(self._admin, list({tp.topic for tp in partitions}))
        group = await group_offsets(self._admin, self._group, partitions)
        self.incarnation = await incarnation.current(self._connection)
        if await lineage.is_unchecked(self._connection, self._name):
            raise ClaimLostError
        stored = await positions.load(self._connection, self._name)
        # A topic that is not shown for the moment keeps the id that it had.
        ids = {
            tp: known.get(tp) or (stored[tp].topic_id if tp in stored else None)
            for tp in partitions
        }
        self._resumes = {
            tp: resume(stored.get(tp), group[tp], topic_id) for tp, topic_id in ids.items()
        }
        for tp, each in self._resumes.items():
            if each.topic_is_new:
                await self._store_gap(tp, Cause.TOPIC_MADE_AGAIN, stored[tp].next_offset or 0, 0)
        if behind := [tp for tp, each in self._resumes.items() if each.postgres_is_behind]:
            self._telemetry.count(REWINDS)
            again = sum(group[tp].offset - (self._resumes[tp].offset or 0) for tp in behind)
            self._telemetry.log("warning", "postgres-behind", Partitions=len(behind), Offsets=again)
        self._stored = {tp: each.offset for tp, each in self._resumes.items()}
        self._committed = {}
        self._epochs = {
            tp: epoch
            for tp, at in self._stored.items()
            if at and tp in stored and (epoch := stored[tp].leader_epoch) is not None
        }
        self._claim = Claim(self._connection, self._name)
        await self._claim.take(
            {tp: Position(ids[tp], at, self._epochs.get(tp)) for tp, at in self._stored.items()}
        )
        # A restore between the load and the claim has left the claim valid, but its offsets stale.
        if await incarnation.current(self._connection) != self.incarnation:
            raise ClaimLostError

    async def _commit(self, offsets: Mapping[TopicPartition, int]) -> None:
        if not offsets:
            return
        stamped = {tp: OffsetAndMetadata(at, stamp(at)) for tp, at in offsets.items()}
        # Refused during a rebalance, or for a deleted topic. Nothing but lag tools depends on it.
        with suppress(CommitFailedError, IllegalStateError, UnknownTopicOrPartitionError):
            async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                await self._client.commit(stamped)
            self._committed |= offsets

    async def _store_gap(self, tp: TopicPartition, cause: Cause, wanted: int, oldest: int) -> None:
        async with self._turn:
            await gaps.add(self._connection, self._name, tp, cause, wanted, oldest)
        self._telemetry.count(OFFSETS_LOST)
        self._telemetry.log(
            "error",
            "offsets-lost",
            Topic=tp.topic,
            Partition=tp.partition,
            WantedOffset=wanted,
            ResumedAt=oldest,
            Cause=cause.value,
            Message="Kafka no longer has these events. Run `chessboard objects reconcile`.",
        )
