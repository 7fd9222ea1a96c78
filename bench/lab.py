"""One stack, on which each run gets a fresh database and fresh topics."""

import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import count

import asyncpg
from pydantic import SecretStr

from domain.crm_events import CHESSBOARD
from domain.property_object import STATUS_TOPIC
from infra import kafka
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.local.stack import LocalStack
from ops.servers.backends import apply_migrations
from ops.servers.topics import create_topics, topics_of

POSTGRES_SETTINGS = {"shared_preload_libraries": "pg_stat_statements"}


class Lab:
    def __init__(self, stack: LocalStack) -> None:
        self.stack = stack
        self.ids = Ids()
        self._templates: dict[int, str] = {}
        self._numbers = count()

    @asynccontextmanager
    async def trial(self, objects: int) -> AsyncIterator[Settings]:
        name, template = f"run{next(self._numbers)}", await self._template(objects)
        # Copying files forces a checkpoint, so every run starts just after one.
        await sql(
            self._settings("postgres"),
            f"create database {name} template {template} strategy file_copy",
        )
        settings, topics = self._settings(name), topics_of([CHESSBOARD.name])
        settings.home.mkdir()
        await create_topics(settings, [STATUS_TOPIC], config=_STAMPED_BY_THE_BROKER)
        await create_topics(settings, topics)
        yield settings
        await sql(self._settings("postgres"), f"drop database {name} with (force)")
        async with kafka.admin(settings) as admin:
            await admin.delete_topics([settings.kafka_prefix + topic for topic in topics])
        shutil.rmtree(settings.home)

    async def _template(self, objects: int) -> str:
        if objects not in self._templates:
            name = self._templates[objects] = f"objects{objects}"
            await sql(self._settings("postgres"), f"create database {name}")
            settings = self._settings(name)
            await apply_migrations(settings)
            await add_objects(settings, self.ids, objects)
            await sql(settings, "vacuum (freeze, analyze) objects")
            await sql(settings, "create extension pg_stat_statements")
        return self._templates[objects]

    def _settings(self, database: str) -> Settings:
        """The defaults, whatever the environment says."""
        return Settings.model_construct(
            postgres_dsn=SecretStr(f"{self.stack.postgres_dsn.rpartition('/')[0]}/{database}"),
            kafka_bootstrap=self.stack.kafka_bootstrap,
            kafka_prefix=f"{database}.",
            home=self.stack.home / database,
        )


_STAMPED_BY_THE_BROKER: Mapping[str, str] = {"message.timestamp.type": "LogAppendTime"}


async def sql(settings: Settings, query: str) -> list[asyncpg.Record]:
    connection = await asyncpg.connect(settings.postgres_dsn.get_secret_value())
    try:
        return await connection.fetch(query)
    finally:
        await connection.close()
