"""Moves one topic's messages to Kafka in order: the outbox's, and then the log's status events.

The cursor on the log never waits. An event that Kafka does not take at once moves to the outbox.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count
from typing import NoReturn
from zlib import crc32

from aiokafka.errors import KafkaError, TopicAuthorizationFailedError

from actors.relay.forms import packer_for
from actors.relay.sender import Sender
from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from infra.jobs import report_failure
from infra.loops import FIRST_DELAY_S, describe
from infra.metrics import FAULTS, PARTITION_STALLED, PUBLISHED
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import change_log, outbox
from persistence.rollbacks import lineage

_MAX_ROWS = 4000
_MAX_BYTES = 16 * 1024 * 1024
_KAFKA_BATCH_BYTES = 512 * 1024
_PATIENCE_S = 0.5
"""How long the other partitions wait for a slow one."""


class Publisher:
    def __init__(self, topic: str, settings: Settings, telemetry: Telemetry) -> None:
        self.has_work = asyncio.Event()
        self._topic = topic
        self._settings = settings
        self._telemetry = telemetry
        self._database = Database.for_batches(settings, "relay")
        self._sending: dict[int, asyncio.Task[bool]] = {}
        self._stalled: set[int] = set()
        """The partitions whose last attempt failed."""
        # A message of the log has no row, so it is sent under a negative id.
        self._log_ids = count(-1, -1)
        self._set_aside: dict[int, int] = {}
        """The outbox's ids of the log's messages that a slow partition may yet acknowledge."""

    async def run(self, progressed: Callable[[], None]) -> NoReturn:
        """Raises on a fault of Postgres, of the whole topic, or of all brokers."""
        topic = self._settings.kafka_prefix + self._topic
        packer = packer_for(self._topic, self._settings)
        try:
            while True:
                async with kafka.producer(
                    self._settings, max_batch_size=_KAFKA_BATCH_BYTES, max_request_size=_MAX_BYTES
                ) as producer:
                    sender = Sender(
                        producer, topic, packer, keeps_order=self._topic == STATUS_TOPIC
                    )
                    await self._publish_through(sender, progressed)
        finally:
            self._database.close()
            self._telemetry.gauge(PARTITION_STALLED, 0, topic=self._topic)

    async def _publish_through(self, sender: Sender, progressed: Callable[[], None]) -> None:
        """Returns when the producer has stopped delivering anything, and must be replaced."""
        try:
            while True:
                self.has_work.clear()
                slow = list(self._sending)
                has_more = await self._send_oldest(sender)
                # Ended first: their rows are then all among those that are recorded.
                ended = [key for key, task in self._sending.items() if task.done()]
                await self._record(sender)
                if not all(self._sending.pop(partition).result() for partition in ended):
                    return
                if not self._sending:
                    self._set_aside.clear()
                if not self._stalled:
                    progressed()
                self._telemetry.gauge(PARTITION_STALLED, len(self._sending), topic=self._topic)
                if not has_more and not any(partition in slow for partition in ended):
                    await self.has_work.wait()
        finally:
            tasks, self._sending = self._sending.values(), {}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _send_oldest(self, sender: Sender) -> bool:
        """True if more may be waiting."""
        async with self._database.connection() as connection:
            if self._topic == STATUS_TOPIC:
                if not await lineage.is_whole(connection):
                    return False
                sender.own_headers = [(lineage.MARK_HEADER, await lineage.mark(connection))]
            # Read first: the outbox then has all that another relay set aside up to that row.
            relayed = await change_log.relayed(connection)
            rows = await outbox.oldest(
                connection, self._topic, _MAX_ROWS, _MAX_BYTES, list(self._sending)
            )
        if not rows:
            self._stalled &= self._sending.keys()  # Another relay may have sent their rows.
            return self._topic == STATUS_TOPIC and await self._send_log(sender, relayed)
        for partition, own in (await self._start_sending(sender, rows)).items():
            async with self._database.connection() as connection:
                await outbox.mark_waiting(connection, self._topic, [r[0] for r in own], partition)
        return True

    async def _send_log(self, sender: Sender, relayed: int) -> bool:
        """Whatever the outbox still has is refused or behind a refused one, or has no partition."""
        async with self._database.connection() as connection:
            if not (found := await change_log.messages_after(connection, relayed, _MAX_ROWS)):
                return False
            held = await outbox.refused_keys(connection, self._topic)
        left = dict(zip(self._log_ids, found.messages, strict=False))
        rows = [(n, m.key, m.value, m.headers) for n, m in left.items() if m.key not in held]
        if rows:
            await self._start_sending(sender, rows)
        sender.acknowledged = [n for n in sender.acknowledged if not left.pop(n, None)]
        async with self._database.transaction() as connection:
            if not await change_log.mark_relayed(connection, relayed, found.through):
                raise ConnectionError("another relay has moved on, or Postgres has gone back")
            ids = await outbox.add(connection, list(left.values()))
        self._set_aside |= zip(left, ids, strict=True)
        self._telemetry.count(PUBLISHED, len(found.messages) - len(left), topic=self._topic)
        return found.has_more

    async def _start_sending(
        self, sender: Sender, rows: Sequence[outbox.Queued]
    ) -> dict[int, list[outbox.Queued]]:
        """A partition that is still sending gets no more. Gives the rows of each such one."""
        partitions = await sender.partition_count()
        by_partition: defaultdict[int, list[outbox.Queued]] = defaultdict(list)
        for row in rows:
            # CRC32 is also the choice of librdkafka, which the .NET services use.
            by_partition[crc32(row[1] or b"") % partitions].append(row)
        behind = {each: by_partition.pop(each) for each in self._sending if each in by_partition}
        started = {
            partition: asyncio.create_task(self._send(sender, partition, own))
            for partition, own in by_partition.items()
        }
        self._sending |= started
        if started:
            _, slow = await asyncio.wait(started.values(), timeout=_PATIENCE_S)
            for task in slow:
                task.add_done_callback(lambda _: self.has_work.set())
        return behind

    async def _send(self, sender: Sender, partition: int, rows: Sequence[outbox.Queued]) -> bool:
        """False if it failed and no other partition has taken a message meanwhile either."""
        started_at = time.monotonic()
        try:
            await sender.send(partition, rows)
        except TopicAuthorizationFailedError:
            raise
        except (KafkaError, TimeoutError) as error:
            self._telemetry.count(FAULTS)
            self._stalled.add(partition)
            report_failure(f"Partition {partition} takes no messages: {describe(error)}")
            place = {"Topic": self._topic, "Partition": partition}
            self._telemetry.log("error", "partition-stalled", **place, Error=describe(error))
            await asyncio.sleep(started_at + FIRST_DELAY_S - time.monotonic())
            return sender.acknowledged_at > started_at
        self._stalled.discard(partition)
        return True

    async def _record(self, sender: Sender) -> None:
        row_id = self._set_aside.pop
        acknowledged = [row_id(each, each) for each in sender.acknowledged]
        refused = {row_id(each, each): why for each, why in sender.refused.items()}
        sender.acknowledged, sender.refused = [], {}
        if acknowledged:
            async with self._database.connection() as connection:
                await outbox.delete(connection, self._topic, acknowledged)
            self._telemetry.count(PUBLISHED, len(acknowledged), topic=self._topic)
        if refused:
            async with self._database.connection() as connection:
                await outbox.mark_refused(connection, self._topic, list(refused))
            found = {"OutboxIds": list(refused), "Errors": sorted(set(refused.values()))}
            self._telemetry.log("error", "outbox-refused", Topic=self._topic, **found)
