"""Which Postgres and Kafka a command talks to: the configured ones, or the local stack."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from pydantic import SecretStr

from infra.errors import UserError
from infra.settings import Settings, load_settings
from ops.local.stack import LocalStack
from ops.servers.topics import TOPICS_BY_CONSUMER, create_topics, topics_of
from ops.terminal.output import say
from persistence.connection.pooling import require_own_sessions
from persistence.database import Database
from persistence.schema import migrate, pending_migrations

_MIGRATION_TIMEOUT_S = 3600


def is_configured(settings: Settings) -> bool:
    return bool(settings.postgres_dsn or settings.kafka_bootstrap)


def on_stack(settings: Settings, stack: LocalStack) -> Settings:
    return settings.model_copy(
        update={
            "postgres_dsn": SecretStr(stack.postgres_dsn),
            "kafka_bootstrap": stack.kafka_bootstrap,
        }
    )


def prepare(settings: Settings, stack: LocalStack) -> Settings:
    """Give a running local stack its topics and schema, and give the settings that reach it."""
    settings = on_stack(settings, stack)
    asyncio.run(create_topics(settings, topics_of(TOPICS_BY_CONSUMER)))
    asyncio.run(apply_migrations(settings))
    return settings


def prepare_throwaway(stack: LocalStack) -> Settings:
    """Default settings, not loaded ones: the environment's are meant for other servers."""
    return prepare(Settings.model_construct(home=stack.home), stack)


def current_settings(*, postgres: bool = True, kafka: bool = False) -> Settings:
    """The settings for a command that needs the named servers."""
    settings = load_settings()
    if not is_configured(settings):
        stack = LocalStack(settings.home)
        needed = ("Postgres", postgres, stack.postgres), ("Kafka", kafka, stack.kafka)
        if down := [name for name, is_needed, each in needed if is_needed and not each.running]:
            raise UserError(
                f"The local stack is not running {' or '.join(down)}. Start it with `chessboard "
                "local up`, or set CHESSBOARD_POSTGRES_DSN and CHESSBOARD_KAFKA_BOOTSTRAP."
            )
        return on_stack(settings, stack)
    if postgres and not settings.postgres_dsn:
        raise _half_configured("CHESSBOARD_POSTGRES_DSN", "CHESSBOARD_KAFKA_BOOTSTRAP")
    if kafka and not settings.kafka_bootstrap:
        raise _half_configured("CHESSBOARD_KAFKA_BOOTSTRAP", "CHESSBOARD_POSTGRES_DSN")
    return settings


def _half_configured(missing: str, present: str) -> UserError:
    return UserError(
        f"{present} is set but {missing} is not. Set both, or neither to use the local stack."
    )


async def apply_migrations(settings: Settings) -> list[int]:
    await require_own_sessions(settings)
    with closing(Database(settings, "migrate", timeout_s=_MIGRATION_TIMEOUT_S)) as database:
        return await migrate(database, say)


@asynccontextmanager
async def open_database(settings: Settings, *, timeout_s: float = 600) -> AsyncIterator[Database]:
    """A command's connection to a database whose schema is this release's."""
    await require_own_sessions(settings)
    with closing(Database(settings, "cli", timeout_s=timeout_s)) as database:
        async with database.connection() as connection:
            if await pending_migrations(connection):
                raise UserError("The database's schema is out of date. Run `chessboard migrate`.")
        yield database
