"""One drill's surroundings: a database and topics of its own, the proxies, and the service."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from aiokafka.admin import NewTopic
from pydantic import SecretStr

from actors.consumers import REPOSITORIES
from chaos.copies import Copies
from chaos.proxy import Proxy
from chaos.servers import Servers
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.loadtest.outages import persist
from ops.local.ports import LOOPBACK
from ops.servers.backends import apply_migrations
from ops.servers.topics import PARTITIONS, topics_of
from persistence.database import Database

SOURCE = Path(__file__).resolve().parent.parent
CONSUMERS = [repository.consumer for repository in REPOSITORIES.values()]

_START_TIMEOUT_S = 240
# The broker's own timestamps say when each event was really published.
_STAMPED = {"message.timestamp.type": "LogAppendTime"}


@dataclass
class Rig:
    servers: Servers
    settings: Settings
    """These reach the primary through `own_proxy`."""
    database: Database
    proxy: Proxy
    """The service's way to the primary, on which faults strike."""
    own_proxy: Proxy
    copies: Copies


@asynccontextmanager
async def rig_on(servers: Servers, logs: Path, source: Path = SOURCE) -> AsyncIterator[Rig]:
    """The service runs the code in `source`, and is ready when the block begins."""
    logs.mkdir(parents=True)
    name = f"chaos{secrets.token_hex(4)}"
    proxy, own_proxy = Proxy(servers.postgres.port), Proxy(servers.postgres.port)
    async with proxy.serving(), own_proxy.serving(), _made(servers, name, own_proxy) as settings:
        database = Database(settings, "chaos")
        copies = Copies(_settings(servers, name, proxy.port), database, source, logs)
        try:
            # With no fault yet, a copy that fails to start would only fail again.
            await asyncio.to_thread(copies.start().process.wait_until_ready)
            watching = asyncio.create_task(copies.watch())
            try:
                await until_whole(copies)
                yield Rig(servers, settings, database, proxy, own_proxy, copies)
            finally:
                watching.cancel()
        finally:
            copies.close()
            database.close()


async def until_whole(copies: Copies) -> None:
    try:
        async with asyncio.timeout(_START_TIMEOUT_S):
            await copies.until_whole()
    except TimeoutError:
        raise UserError(f"The service was not ready within {_START_TIMEOUT_S} s.") from None


async def until_in_sync(servers: Servers, settings: Settings) -> None:
    """Until every broker has all of each of the drill's partitions."""

    async def is_in_sync() -> bool:
        async with kafka.admin(settings) as admin:
            topics = await admin.describe_topics(_topics(settings))
        in_sync = [[len(each["isr"]) for each in topic["partitions"]] for topic in topics]
        return all(min(counts, default=0) == len(servers.brokers) for counts in in_sync)

    while not await persist(is_in_sync):
        await asyncio.sleep(0.25)


async def administer(servers: Servers, *statements: str) -> None:
    """On the primary, outside the drill's database."""
    settings = _settings(servers, "postgres", servers.postgres.port)
    with closing(Database(settings, "chaos")) as database:
        async with database.connection() as connection:
            for statement in statements:
                await connection.execute(statement)


@asynccontextmanager
async def _made(servers: Servers, name: str, proxy: Proxy) -> AsyncIterator[Settings]:
    settings = _settings(servers, name, proxy.port)
    await administer(servers, f"create database {name}")
    await apply_migrations(settings)
    copies = len(servers.brokers)
    new = [NewTopic(each, PARTITIONS, copies, topic_configs=_STAMPED) for each in _topics(settings)]
    async with kafka.admin(settings) as admin:
        await admin.create_topics(new)
    async with asyncio.timeout(_START_TIMEOUT_S):
        await until_in_sync(servers, settings)
    yield settings
    # Or each later drill's replicas would copy them, and its brokers load them.
    await administer(servers, f"drop database {name} with (force)")
    async with kafka.admin(settings) as admin:
        await admin.delete_topics(_topics(settings))


def _topics(settings: Settings) -> list[str]:
    return [settings.kafka_prefix + topic for topic in topics_of(REPOSITORIES)]


def _settings(servers: Servers, name: str, port: int) -> Settings:
    """Not from the environment, whose settings are meant for other servers."""
    dsn = urlsplit(servers.postgres.dsn)
    return Settings.model_construct(
        postgres_dsn=SecretStr(
            f"postgresql://{dsn.username}:{dsn.password}@{LOOPBACK}:{port}/{name}"
        ),
        kafka_bootstrap=servers.kafka_bootstrap,
        kafka_prefix=f"{name}.",
        home=servers.home,
    )
