"""The barrier: the latest moment by which everything published has been consumed.

It reads only the group's committed offsets, so it holds however many ingest actors there are.
"""

import asyncio
from collections.abc import Callable
from datetime import datetime
from typing import Any, NoReturn

from aiokafka import TopicPartition

from domain.contracts import Consumer
from infra import kafka
from infra.clock import Clock
from infra.metrics import BARRIER_AGE, CONSUMER_LAG
from infra.settings import Settings
from infra.telemetry import Telemetry

_TICK_S = 0.25


class Barrier:
    def __init__(
        self, consumer: Consumer, settings: Settings, telemetry: Telemetry, clock: Clock
    ) -> None:
        self.cleared: datetime | None = None
        self._consumer = consumer
        self._settings = settings
        self._telemetry = telemetry
        self._clock = clock
        self._started = clock()
        self._pending: tuple[datetime, dict[TopicPartition, int]] | None = None

    async def passed(self, moment: datetime) -> None:
        while self.cleared is None or self.cleared < moment:
            await asyncio.sleep(_TICK_S)

    async def report_age(self) -> None:
        """Apart from the sampling, so that the age also grows while Kafka is away."""
        age = self._clock() - (self.cleared or self._started)
        self._telemetry.gauge(BARRIER_AGE, age.total_seconds(), consumer=self._consumer.name)

    async def watch(self, progressed: Callable[[], None]) -> NoReturn:
        # Under read_committed the end would stop at an open transaction, and hide what follows it.
        async with (
            kafka.consumer(self._settings, isolation_level="read_uncommitted") as reader,
            kafka.admin(self._settings) as admin,
        ):
            while True:
                async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                    await self._sample(reader, admin)
                progressed()
                await asyncio.sleep(_TICK_S)

    async def _sample(self, reader: Any, admin: Any) -> None:
        prefix, now = self._settings.kafka_prefix, self._clock()
        topics = [prefix + topic for topic in self._consumer.topics]
        partitions = await kafka.partitions_of(admin, topics)
        ends = await reader.end_offsets(partitions)
        offsets = await admin.list_consumer_group_offsets(
            prefix + self._consumer.group, partitions=partitions
        )
        committed = {partition: max(found.offset, 0) for partition, found in offsets.items()}

        def behind(marks: dict[TopicPartition, int]) -> int:
            return sum(max(0, mark - committed.get(tp, 0)) for tp, mark in marks.items())

        self._telemetry.gauge(CONSUMER_LAG, behind(ends), consumer=self._consumer.name)
        # Under steady load the newest marks are never reached, so one sample is kept until it is.
        if not behind(ends):
            self.cleared, self._pending = now, None
        elif self._pending is None:
            self._pending = now, ends
        elif not behind(self._pending[1]):
            self.cleared, self._pending = self._pending[0], (now, ends)
