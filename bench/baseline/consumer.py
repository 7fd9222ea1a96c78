"""One process of the baseline: a worker for each of its partitions, and perhaps the relay."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any, NoReturn

import asyncpg
from aiokafka import TopicPartition

from actors.objects.repository import ObjectRepository
from actors.relay.publisher import Publisher
from actors.shard.report import BatchReport
from bench.baseline import store
from domain.crm_events import CHESSBOARD, ObjectEvent
from domain.messages import Record
from domain.property_object import STATUS_TOPIC
from domain.steps import Step, duplicate
from infra import kafka
from infra.clock import utc_now
from infra.loops import until_one_ends
from infra.settings import Settings
from infra.telemetry import Telemetry
from ops.servers.topics import PARTITIONS
from persistence.database import BATCH_SESSION, Connection

_MAX_QUEUED = 2000
_RELAY_POLL_S = 0.1
_FLUSH_EVERY_S = 0.25


class Baseline:
    def __init__(self, settings: Settings, number: int, processes: int, eager_relay: bool) -> None:
        """An eager relay wakes at each commit, which is best for latency and bad for throughput."""
        self._settings = settings
        self._hosts_relay = number == processes - 1
        self._eager_relay = eager_relay
        self._telemetry = Telemetry(f"baseline-{number}", settings.log_level)
        self._publisher = Publisher(STATUS_TOPIC, settings, self._telemetry)
        self._steps: list[Step] = []
        self._offsets: dict[TopicPartition, int] = {}
        partitions = [
            TopicPartition(settings.kafka_prefix + topic, partition)
            for topic in CHESSBOARD.topics
            for partition in range(PARTITIONS)
        ]
        self._queues: dict[TopicPartition, asyncio.Queue[Any]] = {
            partition: asyncio.Queue() for partition in partitions[number::processes]
        }

    async def run(self) -> None:
        """Connects, says so on standard output, and begins when standard input is closed."""
        work: list[Coroutine[Any, Any, object]] = [
            self._work(partition, await self._connect()) for partition in self._queues
        ]
        if self._hosts_relay:
            work += self._publisher.run(lambda: None), self._poll_outbox()
        group = self._settings.kafka_prefix + CHESSBOARD.group
        async with kafka.consumer(self._settings, group_id=group) as client:
            print("ready", flush=True)
            await asyncio.to_thread(sys.stdin.read)
            client.assign(list(self._queues))
            await until_one_ends(*work, self._fetch(client), self._flush(client))

    async def _connect(self) -> Connection:
        return await asyncpg.connect(
            self._settings.postgres_dsn.get_secret_value(),
            server_settings={"jit": "off", **BATCH_SESSION},
            statement_cache_size=1000,
        )

    async def _fetch(self, client: Any) -> NoReturn:
        while True:
            for partition, records in (await client.getmany(timeout_ms=100)).items():
                for record in records:
                    self._queues[partition].put_nowait(record)
            full = {each for each, queue in self._queues.items() if queue.qsize() > _MAX_QUEUED}
            paused = client.paused()
            client.pause(*(full - paused))
            client.resume(*(paused - full))

    async def _work(self, partition: TopicPartition, connection: Connection) -> NoReturn:
        topic = partition.topic.removeprefix(self._settings.kafka_prefix)
        while True:
            each = await self._queues[partition].get()
            record = Record(topic, each.partition, each.offset, each.key, each.value, each.headers)
            steps = await self._apply(connection, CHESSBOARD.read(record))
            self._steps += steps
            self._offsets[partition] = each.offset + 1
            if self._eager_relay and any(step.published for step in steps):
                self._publisher.has_work.set()

    async def _apply(self, connection: Connection, event: ObjectEvent) -> list[Step]:
        while True:
            if actor := await store.read(connection, event, self._settings):
                actor.begin(utc_now())
                actor.receive(event)
            steps = actor.steps if actor else [duplicate(event)]
            if await store.write(connection, actor.flat if actor else None, steps):
                return steps

    async def _poll_outbox(self) -> NoReturn:
        while True:
            await asyncio.sleep(_RELAY_POLL_S)
            self._publisher.has_work.set()

    async def _flush(self, client: Any) -> NoReturn:
        """Offsets, counts and the service's own log lines, all in bulk."""
        observer = BatchReport(ObjectRepository(self._settings), self._telemetry, None, utc_now)
        while True:
            await asyncio.sleep(_FLUSH_EVERY_S)
            steps, offsets, self._steps, self._offsets = self._steps, self._offsets, [], {}
            if steps:
                observer.committed(steps)
                sys.stderr.buffer.write(self._telemetry.collect().logs)
                await client.commit(offsets)
