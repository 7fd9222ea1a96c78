"""One test's own database and topics on the shared real servers."""

import asyncio
import inspect
import json
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from uuid import uuid4

import asyncpg
import msgspec

from actors.consumers import REPOSITORIES
from actors.dependencies import probing
from actors.objects.repository import ObjectRepository
from actors.relay.relay import Relay
from actors.shard.commands import Batch
from actors.shard.shard import Shard
from actors.supervisor.supervisor import Supervisor
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.telemetry import Telemetry
from ingest.ingest import Ingest
from ops.servers.topics import create_topics, topics_of
from ops.service.process import ServiceProcess, environment_of
from persistence.events import outbox
from persistence.events.outbox import UNSENT
from tests.support.crm import PROJECT, TENANT

_LOST = asyncpg.InterfaceError, asyncpg.PostgresConnectionError, asyncpg.AdminShutdownError, OSError


async def eventually(check, timeout_s=60):
    """Poll until `check` gives something true, and give that."""
    deadline = time.monotonic() + timeout_s
    while True:
        result = check()
        if result := (await result if inspect.isawaitable(result) else result):
            return result
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {check}"
        await asyncio.sleep(0.05)


@dataclass
class Running:
    """The service's parts as plain objects in the test's event loop, without Ray."""

    telemetry: Telemetry
    shards: dict
    ingests: list


class World:
    def __init__(self, settings):
        self.settings = settings
        self._closers = []
        self._kept = None

    def configure(self, **changes):
        self.settings = self.settings.model_copy(update=changes)

    def close(self):
        for close in self._closers:
            close()
        while self._kept:
            self._kept.pop().terminate()

    # Postgres

    async def connect(self):
        dsn = self.settings.postgres_dsn.get_secret_value()
        return await asyncpg.connect(dsn, statement_cache_size=0)

    @contextmanager
    def keeping_connections(self):
        """Meanwhile `sql` uses them again: opening one costs as much as a hundred queries."""
        self._kept = []
        try:
            yield
        finally:
            self.close()
            self._kept = None

    async def sql(self, query, *arguments):
        async with self._connected() as connection:
            return [dict(row) for row in await connection.fetch(query, *arguments)]

    @asynccontextmanager
    async def _connected(self):
        connection = self._kept.pop() if self._kept else None
        try:
            if connection:
                await connection.execute("select")
        except _LOST:
            connection = connection.terminate()
        connection = connection or await self.connect()
        try:
            yield connection
        except BaseException:
            connection.terminate()
            raise
        if self._kept is None:
            await connection.close()
        else:
            self._kept.append(connection)

    async def count(self, table):
        return (await self.sql(f"select count(*) from {table}"))[0]["count"]

    async def add_flats(self, ids, status="Free", *, adopt=True):
        await self.sql("insert into projects (id) values ($1) on conflict do nothing", PROJECT)
        await self.sql(
            """
            insert into objects (id, tenant_id, project_id, status, status_changed_at,
                                 status_source, sold_at, updated_by_user_id)
            select unnest($1::uuid[]), $2, $3, $4, now(), 'Talent',
                   case when $4 = 'Sold' then now() end, gen_random_uuid()
            """,
            *(list(ids), TENANT, PROJECT, status),
        )
        if adopt:
            await self.adopt()

    async def adopt(self):
        """Take in the outside writes that are marked, as a running service soon would."""
        async with self._connected() as connection, connection.transaction():
            await connection.execute("set local chessboard.logs_changes = on")
            ids = await connection.fetchval("select array(select distinct entity_id from rechecks)")
            await ObjectRepository(self.settings).heed_letters(connection, ids)

    async def add_flat(self, status="Free"):
        await self.add_flats([flat := uuid4()], status)
        return flat

    async def flat(self, flat):
        return (await self.sql("select * from objects where id = $1", flat))[0]

    async def history(self, entity):
        return await self.sql("select * from history where entity_id = $1 order by id", entity)

    async def taken(self):
        """The ids of the messages that have reached the history."""
        rows = await self.sql("select message_id from history where message_id is not null")
        return {row["message_id"] for row in rows}

    async def has_taken(self, count):
        return len(await self.taken()) == count

    async def open_letters(self):
        return await self.sql("select * from dead_letters where closed_at is null order by id")

    async def unsent(self, topic=None):
        """The messages that the relay has yet to publish."""
        async with self._connected() as connection:
            return await outbox.unsent(connection, topic)

    async def unsent_json(self, topic=CHESSBOARD.output_topic):
        return [json.loads(message.value) for message in await self.unsent(topic)]

    async def drop_unsent(self):
        await self.sql("delete from outbox")
        await self.sql("update relayed set id = (select max(id) from change_log)")

    # Kafka

    async def create_topics(self, *consumers, partitions=1):
        await create_topics(self.settings, topics_of(consumers or ["chessboard"]), partitions)

    async def send(self, *messages, **producer_options):
        async with kafka.producer(self.settings, **producer_options) as producer:
            sent = [
                await producer.send(
                    self.settings.kafka_prefix + each.topic,
                    each.encoded,
                    each.key,
                    headers=each.headers,
                )
                for each in messages
            ]
            await asyncio.gather(*sent)

    async def read(self, topic):
        return await kafka.read_all(self.settings, [self.settings.kafka_prefix + topic])

    async def read_json(self, topic):
        return [json.loads(record.value) for record in await self.read(topic)]

    @asynccontextmanager
    async def _lag_meter(self, consumer):
        """Starting Kafka's clients costs far more than asking them, so a wait starts them once."""
        topics = [self.settings.kafka_prefix + topic for topic in consumer.topics]
        group = self.settings.kafka_prefix + consumer.group
        async with (
            # The client learns of one topic at a time, and by default rests 100 ms after each.
            kafka.consumer(self.settings, retry_backoff_ms=5) as reader,
            kafka.admin(self.settings) as admin,
        ):
            partitions = await kafka.partitions_of(admin, topics)

            async def lag():
                ends = await reader.end_offsets(partitions)
                committed = await kafka.group_offsets(admin, group, partitions)
                return sum(end - max(committed[tp].offset, 0) for tp, end in ends.items())

            yield lag

    async def lag(self, consumer=CHESSBOARD):
        async with self._lag_meter(consumer) as lag:
            return await lag()

    async def settled(self, consumer=CHESSBOARD, *, waits=True, timeout_s=60):
        """Wait until all that was sent is consumed and published, and (`waits`) nothing waits."""
        unfinished = f"select from {UNSENT} union all select from waiting_events where $1"
        unfinished += " union all select from rechecks where due_at <= now() limit 1"
        async with self._lag_meter(consumer) as lag:

            async def done():
                return not (await lag() or await self.sql(unfinished, waits))

            await eventually(done, timeout_s)

    # The product

    def shard(self, repository=ObjectRepository, telemetry=None, **options):
        """A shard to drive directly with `apply`; it needs Postgres only."""
        shard = Shard(repository(self.settings), telemetry or Telemetry("shard", "info"), **options)
        self._closers.append(shard.close)
        return shard

    @asynccontextmanager
    async def running(self, *consumers, ingests=1, shards=2, seats=None):
        """With more `seats` than `ingests`, another copy can read beside this one."""
        telemetry = Telemetry("test", "info")
        repositories = [REPOSITORIES[name] for name in consumers or ["chessboard"]]
        pools = {
            each: [self.shard(each, telemetry) for _ in range(shards)] for each in repositories
        }
        readers = [
            Ingest(repository.consumer, seats or ingests, pool, self.settings, telemetry)
            for repository, pool in pools.items()
            for _ in range(ingests)
        ]
        others = Supervisor(self.settings, pools, telemetry), Relay(self.settings, telemetry)
        with probing(self.settings):
            tasks = [asyncio.create_task(part.run()) for part in (*readers, *others)]
        try:
            await eventually(lambda: all(reader.state == "active" for reader in readers))
            yield Running(telemetry, pools, readers)
            await asyncio.gather(*(reader.stop() for reader in readers))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def service(self, *arguments, **environment):
        """The real `chessboard run` on a private Ray. Use it in a `with` block."""
        return ServiceProcess(
            self.settings,
            self.settings.home / f"service-{uuid4().hex[:6]}.log",
            arguments=arguments,
            environment={"CHESSBOARD_RAY_DASHBOARD": "0"} | environment,
        )

    def cli(self, *arguments, **environment):
        """The real command. It blocks: beside `running()`, call it through `asyncio.to_thread`."""
        return subprocess.run(
            [sys.executable, "-m", "ops.cli", *map(str, arguments)],
            env=environment_of(self.settings) | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )


async def apply(shard, *messages, wakes=()):
    """Hand a shard one batch, as an ingest or the supervisor would."""
    batch = Batch([each.record() for each in messages], list(wakes))
    assert await shard.handle(msgspec.msgpack.encode(batch)) is None
