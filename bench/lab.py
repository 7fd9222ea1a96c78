"""One stack, on which each run gets a fresh database and fresh topics."""

import logging
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from itertools import count
from typing import TypeAlias

import asyncpg
from pydantic import SecretStr

from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.local.stack import LocalStack, throwaway_stack
from ops.servers.backends import apply_migrations
from ops.servers.topics import create_topics, topics_of

POSTGRES_SETTINGS = {"shared_preload_libraries": "pg_stat_statements"}
OUTPUT_TOPICS = CHESSBOARD.output_topic, CHESSBOARD.dlq_topic
WARM_UP_SHARE = 0.25

_STAMPED_BY_THE_BROKER = {"message.timestamp.type": "LogAppendTime"}

Schema: TypeAlias = Callable[[Settings, Mapping[Ids, int]], Awaitable[None]]
"""Gives an empty database a contender's tables, and so many free objects of each series."""


async def service_schema(settings: Settings, objects: Mapping[Ids, int]) -> None:
    await apply_migrations(settings)
    for ids, number in objects.items():
        await add_objects(settings, ids, number)


async def aged_schema(settings: Settings, objects: Mapping[Ids, int], steps: int) -> None:
    await service_schema(settings, objects)
    await add_history(settings, steps)


async def add_history(settings: Settings, steps: int) -> None:
    """Spread evenly over the objects, in the very partition that new steps go to."""
    await sql(
        settings,
        """
        insert into history (
            consumer, entity_id, event_type, outcome, reason, message_id, event_at, deal_id,
            from_status, source_partition, source_offset
        )
        select 'chessboard', id, 'DealCancelledEvent', 'skipped-no-hold', '', id, now(), id,
               'Free', 0, turn
        from objects, generate_series(1, $1 / (select count(*) from objects)) as turn
        """,
        steps,
    )
    await sql(settings, "vacuum (freeze, analyze) history")


class Lab:
    def __init__(self, stack: LocalStack) -> None:
        self.stack = stack
        self.warm_up_ids = Ids()
        self.ids = Ids()
        self._templates: dict[tuple[Schema, int], str] = {}
        self._numbers = count()

    @asynccontextmanager
    async def trial(self, objects: int, schema: Schema = service_schema) -> AsyncIterator[Settings]:
        """The database has that many objects of `ids`, and a quarter as many of `warm_up_ids`."""
        name, template = f"run{next(self._numbers)}", await self._template(schema, objects)
        # Copying files forces a checkpoint, so every run starts just after one.
        await sql(
            self._settings("postgres"),
            f"create database {name} template {template} strategy file_copy",
        )
        settings, topics = self._settings(name), topics_of([CHESSBOARD.name])
        settings.home.mkdir()
        await create_topics(settings, OUTPUT_TOPICS, config=_STAMPED_BY_THE_BROKER)
        await create_topics(settings, topics)
        yield settings
        await sql(self._settings("postgres"), f"drop database {name} with (force)")
        async with kafka.admin(settings) as admin:
            await admin.delete_topics([settings.kafka_prefix + topic for topic in topics])
        shutil.rmtree(settings.home)

    async def _template(self, schema: Schema, objects: int) -> str:
        if (schema, objects) not in self._templates:
            name = self._templates[schema, objects] = f"objects{len(self._templates)}"
            await sql(self._settings("postgres"), f"create database {name}")
            settings = self._settings(name)
            for_warm_up = round(objects * WARM_UP_SHARE)
            await schema(settings, {self.warm_up_ids: for_warm_up, self.ids: objects})
            await sql(settings, "vacuum (freeze, analyze) objects")
            await sql(settings, "create extension pg_stat_statements")
        return self._templates[schema, objects]

    def _settings(self, database: str) -> Settings:
        """The defaults, whatever the environment says."""
        return Settings.model_construct(
            postgres_dsn=SecretStr(f"{self.stack.postgres_dsn.rpartition('/')[0]}/{database}"),
            kafka_bootstrap=self.stack.kafka_bootstrap,
            kafka_prefix=f"{database}.",
            home=self.stack.home / database,
        )


@contextmanager
def open_lab() -> Iterator[Lab]:
    """On a throwaway Postgres and Kafka. Enter it outside the event loop."""
    logging.getLogger().addHandler(logging.NullHandler())  # aiokafka warns of what it retries.
    with throwaway_stack(POSTGRES_SETTINGS) as stack:
        yield Lab(stack)


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator["asyncpg.Connection[asyncpg.Record]"]:
    connection = await asyncpg.connect(settings.postgres_dsn.get_secret_value())
    try:
        yield connection
    finally:
        await connection.close()


async def sql(settings: Settings, query: str, *arguments: object) -> list[asyncpg.Record]:
    async with connect(settings) as connection:
        return await connection.fetch(query, *arguments)
