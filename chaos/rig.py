"""One drill's surroundings: a database and topics of its own, the proxy, and the service."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from chaos.copies import Copies
from chaos.proxy import Proxy
from domain.crm_events import CHESSBOARD
from infra.errors import UserError
from infra.settings import Settings
from ops.local.stack import LocalStack, throwaway_stack
from ops.servers.backends import apply_migrations, on_stack
from ops.servers.topics import create_topics, topics_of
from persistence.database import Database

SOURCE = Path(__file__).resolve().parent.parent

_START_TIMEOUT_S = 120


@dataclass
class Rig:
    stack: LocalStack
    settings: Settings
    """These reach Postgres directly. Only the service goes through the proxy."""
    database: Database
    proxy: Proxy
    copies: Copies


def own_stack() -> AbstractContextManager[LocalStack]:
    # A crashed broker must outwait its old session, and the service's backoff doubles meanwhile.
    return throwaway_stack(kafka_settings={"broker.session.timeout.ms": 3000})


@asynccontextmanager
async def rig_on(stack: LocalStack, logs: Path, source: Path = SOURCE) -> AsyncIterator[Rig]:
    """The service runs the code in `source`, and is ready when the block begins."""
    logs.mkdir(parents=True)
    settings = await _fresh_settings(stack)
    database, proxy = Database(settings, "chaos"), Proxy(stack.postgres.port)
    async with proxy.serving():
        dsn = settings.postgres_dsn.get_secret_value()
        proxied = SecretStr(dsn.replace(f":{stack.postgres.port}/", f":{proxy.port}/"))
        copies = Copies(
            settings.model_copy(update={"postgres_dsn": proxied}), database, source, logs
        )
        try:
            # With no fault yet, a copy that fails to start would only fail again.
            await asyncio.to_thread(copies.start().process.wait_until_ready)
            watching = asyncio.create_task(copies.watch())
            try:
                await until_whole(copies)
                yield Rig(stack, settings, database, proxy, copies)
            finally:
                watching.cancel()
        finally:
            copies.close()
            database.close()


async def until_whole(copies: Copies) -> None:
    try:
        await asyncio.wait_for(copies.until_whole(), _START_TIMEOUT_S)
    except TimeoutError:
        raise UserError(f"The service was not ready within {_START_TIMEOUT_S} s.") from None


async def _fresh_settings(stack: LocalStack) -> Settings:
    # Not from the environment, whose settings are meant for other servers.
    server = on_stack(Settings.model_construct(home=stack.home), stack)
    name = f"chaos{secrets.token_hex(4)}"
    with closing(Database(server, "chaos")) as admin:
        async with admin.connection() as connection:
            await connection.execute(f"create database {name}")
    dsn = SecretStr(f"{stack.postgres_dsn.rpartition('/')[0]}/{name}")
    settings = server.model_copy(update={"postgres_dsn": dsn, "kafka_prefix": f"{name}."})
    # The broker's own timestamps say when each event was really published.
    stamped = {"message.timestamp.type": "LogAppendTime"}
    await create_topics(settings, topics_of([CHESSBOARD.name]), config=stamped)
    await apply_migrations(settings)
    return settings
