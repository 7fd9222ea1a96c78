"""Sends a script on its schedule, however the service is doing."""

import asyncio
import time
from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

from infra import kafka
from infra.settings import Settings
from ops.loadtest.outages import persist
from ops.loadtest.wire import TOPICS, Script

LATE_S = 0.25

_MAX_BATCH_BYTES = 1_000_000
_MAX_MESSAGES = 1500
"""They fit in one Kafka batch even if all go to one partition."""
_MAX_TICK_S = 0.025
_RATE_OF_MAX_TICK = 1000


class Sender:
    """What is overdue goes at once, so a script that starts in the past makes a backlog."""

    def __init__(self, settings: Settings, script: Script) -> None:
        self.sent = 0
        self.late = 0
        """How many messages left more than `LATE_S` after their time."""
        self.max_lag_s = 0.0
        self._settings = settings
        self._script = script

    async def run(self) -> None:
        """After a broker's fault, all that was not acknowledged is sent again."""
        await persist(self._send_the_rest, lambda: self.sent)

    async def _send_the_rest(self) -> None:
        settings, starts_at = self._settings, self._script.starts_at
        order, rate = self._script.workload.order, self._script.workload.plan.rate
        # A request per event would cost the generator and the broker more than the service's work.
        tick_s = _MAX_TICK_S * min(1, rate / _RATE_OF_MAX_TICK)
        async with kafka.producer(
            settings, max_batch_size=_MAX_BATCH_BYTES, max_request_size=2 * _MAX_BATCH_BYTES
        ) as producer:
            partitions = {
                topic: len(await producer.partitions_for(settings.kafka_prefix + topic))
                for topic in TOPICS
            }
            while self.sent < len(order):
                elapsed_s = time.time() - starts_at
                due = min(int(elapsed_s * rate // 1) + 1, len(order))
                if (end := min(due, self.sent + _MAX_MESSAGES)) > self.sent:
                    async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                        await self._send(producer, order[self.sent : end], partitions)
                    self.max_lag_s = max(self.max_lag_s, elapsed_s - self.sent / rate)
                    self.late += max(0, min(end, int((elapsed_s - LATE_S) * rate)) - self.sent)
                    self.sent = end
                if end == due < len(order):
                    next_s = max(self.sent / rate, elapsed_s + tick_s)
                    await asyncio.sleep(starts_at + next_s - time.time())

    async def _send(
        self, producer: Any, events: Iterable[int], partitions: Mapping[str, int]
    ) -> None:
        batches: dict[tuple[str, int], Any] = {}
        for topic, key, value in map(self._script.message, events):
            where = topic, crc32(key) % partitions[topic]
            if where not in batches:
                batches[where] = producer.create_batch()
            batches[where].append(timestamp=None, key=key, value=value)
        prefix = self._settings.kafka_prefix
        deliveries = [
            await producer.send_batch(batch, prefix + topic, partition=partition)
            for (topic, partition), batch in batches.items()
        ]
        for result in await asyncio.gather(*deliveries, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
