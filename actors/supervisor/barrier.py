"""The barrier: the latest moment by which everything published has been consumed.

It compares the topics' ends with the positions in Postgres. So it holds however many ingests there
are, and it shuts when a restore has taken the database back.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any, NamedTuple, NoReturn, TypeAlias
from uuid import UUID

from aiokafka import TopicPartition

from domain.objects.crm_events import CHESSBOARD
from domain.wire.contracts import Consumer
from infra import kafka
from infra.clock import utc_now
from infra.layouts import reading
from infra.metrics import BARRIER_AGE, CONSUMER_LAG
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection, Database
from persistence.events import caught_up, positions
from persistence.events.positions import Partition, Position, stamp

_TICK_S = 0.25
_IDLE_TICK_S = 1.0
_IDLE_AFTER_S = 5.0
_TIMEOUT_S = 5.0
# A moment that a crash loses is soon written again, so it need not wait for the disk or a standby.
_SESSION = {"synchronous_commit": "off"}


class End(NamedTuple):
    """A partition's end at some moment."""

    topic_id: UUID | None
    end: int
    inherited: int = 0
    """Where the group stood, for a partition that has no position in Postgres yet."""

    def unread(self, position: Position | None) -> int:
        if position is None:
            return max(0, self.end - self.inherited)
        return max(0, self.end - ((position.is_in(self.topic_id) and position.next_offset) or 0))


Ends: TypeAlias = dict[TopicPartition, End]
Stored: TypeAlias = Mapping[Partition, Position]


def count_unread(ends: Ends, stored: Stored) -> int:
    return sum(end.unread(stored.get(partition)) for partition, end in ends.items())


class Samples:
    """Turns samples of the ends and the positions into the moment that has been cleared."""

    def __init__(self) -> None:
        self.cleared: datetime | None = None
        self._reached: Ends = {}
        self._pending: tuple[datetime, Ends] | None = None

    def add(self, now: datetime, ends: Ends, stored: Stored) -> None:
        if count_unread(self._reached, stored):  # Postgres has gone back.
            self.cleared, self._reached, self._pending = None, {}, None
        # Under steady load the newest ends are never reached, so one sample is kept until it is.
        if not count_unread(ends, stored):
            self.cleared, self._reached, self._pending = now, ends, None
        elif self._pending is None:
            self._pending = now, ends
        elif not count_unread(self._pending[1], stored):
            (self.cleared, self._reached), self._pending = self._pending, (now, ends)


class Barrier:
    def __init__(self, consumer: Consumer, settings: Settings, telemetry: Telemetry) -> None:
        self._consumer = consumer
        self._settings = settings
        self._telemetry = telemetry
        self._samples = Samples()
        self._last_cleared = utc_now()

    @property
    def cleared(self) -> datetime | None:
        return self._samples.cleared

    async def passed(self, moment: datetime) -> None:
        while self.cleared is None or self.cleared < moment:
            await asyncio.sleep(_TICK_S)

    async def report_age(self) -> None:
        """Apart from the sampling, so that the age also grows while Kafka is away."""
        age = utc_now() - self._last_cleared
        self._telemetry.gauge(BARRIER_AGE, age.total_seconds(), consumer=self._consumer.name)

    async def watch(self, progressed: Callable[[], None]) -> NoReturn:
        name = self._consumer.name
        database = Database(
            self._settings, f"barrier {name}", timeout_s=_TIMEOUT_S, session=_SESSION
        )
        previous, changed_at = None, 0.0
        try:
            async with _broker(self._settings, self._consumer) as broker:
                while True:
                    async with database.connection() as connection:
                        sample = await self._sample(broker, connection)
                    progressed()
                    if sample != previous:
                        previous, changed_at = sample, time.monotonic()
                    is_idle = time.monotonic() - changed_at > _IDLE_AFTER_S
                    await asyncio.sleep(_IDLE_TICK_S if is_idle else _TICK_S)
        finally:
            self._samples = Samples()  # The database that answers next may be an older one.
            database.close()

    async def _sample(self, broker: "_Broker", connection: Connection) -> tuple[Ends, Stored]:
        name, now = self._consumer.name, utc_now()
        ends = await broker.now()
        stored = await positions.load(connection, name)
        if not ends.keys() <= stored.keys():
            ends = await broker.with_inherited(ends)
        before = self.cleared
        self._samples.add(now, ends, stored)
        if self._consumer is CHESSBOARD and self.cleared and self.cleared != before:
            await caught_up.record(connection, utc_now() - self.cleared)
        self._last_cleared = self.cleared or self._last_cleared
        self._telemetry.gauge(CONSUMER_LAG, count_unread(ends, stored), consumer=name)
        return ends, stored


async def topic_ends(settings: Settings, consumer: Consumer) -> Ends:
    """Once nothing before these is `unread`, the service has read past the present moment."""
    async with _broker(settings, consumer) as broker:
        return await broker.with_inherited(await broker.now())


async def unread(connection: Connection, consumer: Consumer, ends: Ends) -> int:
    return count_unread(ends, await positions.load(connection, consumer.name))


class _Broker:
    def __init__(self, settings: Settings, consumer: Consumer, reader: Any, admin: Any) -> None:
        prefix, consumer = settings.kafka_prefix, reading(consumer, settings)
        self._topics = [prefix + topic for topic in consumer.topics]
        self._group = prefix + consumer.group
        self._reader = reader
        self._admin = admin

    async def now(self) -> Ends:
        async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
            ids = await kafka.all_topic_ids(self._admin, self._topics)
            offsets = await self._reader.end_offsets(list(ids))
        return {tp: End(topic_id, offsets[tp]) for tp, topic_id in ids.items()}

    async def with_inherited(self, ends: Ends) -> Ends:
        group = await kafka.group_offsets(self._admin, self._group, ends)
        return ends | {
            tp: ends[tp]._replace(inherited=offset)
            for tp, (offset, metadata) in group.items()
            if offset > 0 and metadata != stamp(offset)
        }


@asynccontextmanager
async def _broker(settings: Settings, consumer: Consumer) -> AsyncIterator[_Broker]:
    # Under read_committed the end would stop at an open transaction, and hide what follows it.
    async with (
        kafka.consumer(settings, isolation_level="read_uncommitted") as reader,
        kafka.admin(settings) as admin,
    ):
        yield _Broker(settings, consumer, reader, admin)
