"""Moves one topic's outbox rows to Kafka in order, deleting each only once it is acknowledged."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NoReturn
from zlib import crc32

from aiokafka.errors import MessageSizeTooLargeError, RecordListTooLargeError

from infra import kafka
from infra.metrics import PUBLISHED
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence import outbox
from persistence.database import Database

_MAX_ROWS = 4000
_MAX_BYTES = 16 * 1024 * 1024
_KAFKA_BATCH_BYTES = 512 * 1024


class Publisher:
    def __init__(self, topic: str, settings: Settings, telemetry: Telemetry) -> None:
        self.has_work = asyncio.Event()
        self._topic = topic
        self._kafka_topic = settings.kafka_prefix + topic
        self._settings = settings
        self._telemetry = telemetry
        self._database = Database.for_batches(settings, "relay")

    async def run(self, progressed: Callable[[], None]) -> NoReturn:
        """Raises on a fault: a producer is not to be trusted after a failed delivery."""
        try:
            async with kafka.producer(
                self._settings, max_batch_size=_KAFKA_BATCH_BYTES, max_request_size=_MAX_BYTES
            ) as producer:
                while True:
                    self.has_work.clear()
                    taken = await self._publish_oldest(producer)
                    progressed()
                    if taken < _MAX_ROWS:
                        await self.has_work.wait()
        finally:
            self._database.close()

    async def _publish_oldest(self, producer: Any) -> int:
        async with self._database.connection() as connection:
            rows = await outbox.oldest(connection, self._topic, _MAX_ROWS, _MAX_BYTES)
        if not rows:
            return 0
        async with asyncio.timeout(2 * kafka.REQUEST_TIMEOUT_S):
            refused = await self._send(producer, rows)
        async with self._database.connection() as connection:
            await outbox.delete(
                connection, self._topic, [r.id for r in rows if r.id not in refused]
            )
            if refused:
                await outbox.mark_refused(connection, self._topic, list(refused))
                self._telemetry.log("error", "outbox-refused", Topic=self._topic, OutboxIds=refused)
        self._telemetry.count(PUBLISHED, len(rows) - len(refused), topic=self._topic)
        return len(rows)

    async def _send(self, producer: Any, rows: list[outbox.Row]) -> set[int]:
        """Gives the ids of the rows that are too large for the broker."""
        count = len(await producer.partitions_for(self._kafka_topic))
        by_partition: defaultdict[int, list[outbox.Row]] = defaultdict(list)
        for row in rows:
            # CRC32 is also the choice of librdkafka, which the .NET services use.
            by_partition[crc32(row.key or b"") % count].append(row)
        refused: set[int] = set()
        results = await asyncio.gather(
            *(self._send_in_order(producer, *each, refused) for each in by_partition.items()),
            return_exceptions=True,
        )
        if failure := next(filter(None, results), None):
            raise failure
        return refused

    async def _send_in_order(
        self, producer: Any, partition: int, rows: list[outbox.Row], refused: set[int]
    ) -> None:
        """One batch in flight at a time: a later message can never land before an earlier one."""
        while rows:
            batch = producer.create_batch()
            for _, key, value, headers in rows:
                if batch.append(timestamp=None, key=key, value=value, headers=headers) is None:
                    break
            sent, rows = rows[: batch.record_count()], rows[batch.record_count() :]
            try:
                await (await producer.send_batch(batch, self._kafka_topic, partition=partition))
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                if middle := len(sent) // 2:
                    await self._send_in_order(producer, partition, sent[:middle], refused)
                    await self._send_in_order(producer, partition, sent[middle:], refused)
                else:
                    refused.add(sent[0].id)
