"""One lazy Postgres connection that is thrown away after any error."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any, Self
from uuid import UUID

import asyncpg

from infra.settings import Settings
from persistence.connection import dsn
from persistence.connection.connecting import Connection as Connection
from persistence.connection.connecting import connect

UNREACHABLE = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
"""What a call raises when the server, the network or the sign-in fails."""
BAD_DATA = (
    asyncpg.DataError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.ProgramLimitExceededError,
)
"""Those of them for which trying again cannot help, as the values themselves were refused."""
TOO_SLOW = (asyncpg.QueryCanceledError,)
"""The server is alive, and ended a statement that ran too long. Silence is a `TimeoutError`."""
LOCKED = (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError)
"""The server is alive, and another session holds a lock that the statement needs."""

IDLE_IN_TRANSACTION_MS = "4000"

# Whatever our SQL relies on is set here, since a database or a role may have other defaults.
_ANY_SESSION = {
    "default_transaction_isolation": "read committed",
    "lock_timeout": "0",
    "idle_session_timeout": "0",
    # A suspended command or a dropped link must not keep its locks: a shard may be waiting.
    "idle_in_transaction_session_timeout": IDLE_IN_TRANSACTION_MS,
    "datestyle": "ISO",
    "timezone": "UTC",
    "standard_conforming_strings": "on",
    "jit": "off",
    # A trigger logs the changes of any session that lacks it.
    "chessboard.logs_changes": "on",
}
BATCH_SESSION = {
    # A frozen actor's locks must go well inside the SLA, and its replacement must outwait them.
    "idle_in_transaction_session_timeout": "1500",
    "lock_timeout": "2000",
    # Queue tables swing between empty and huge, so their statistics mislead. Every statement of
    # such a session goes by key, and a nested loop also locks rows in the order that we sent them.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
}
_BATCH_TIMEOUT_S = 2.5
# A live server ends a slow statement itself. One that has not answered this much later is silent.
_REPLY_S = 0.5
# A link that fell silent while it was unused must not cost a statement's whole timeout.
_CHECK_AFTER_IDLE_S = 2.0
_CHECK_TIMEOUT_S = 1.0


class Database:
    def __init__(
        self,
        settings: Settings,
        user: str = "program",
        *,
        timeout_s: float = 60.0,
        session: Mapping[str, str] = {},
    ) -> None:
        """`user` names the session in `pg_stat_activity`; `timeout_s` bounds each statement."""
        self.settings = settings
        self._user = user
        self._timeout_s = timeout_s
        self._session = session
        self._connection: Connection | None = None
        self._used_at = 0.0
        self._lock = asyncio.Lock()

    @classmethod
    def for_batches(cls, settings: Settings, user: str) -> Self:
        return cls(settings, user, timeout_s=_BATCH_TIMEOUT_S, session=BATCH_SESSION)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self._lock:
            try:
                yield await self._working() or await self._open()
                self._used_at = time.monotonic()
            except BaseException:
                # This is also the rollback: a real one would hang on a silent network.
                self.close()
                raise

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """Commits when the block ends. An error raised by the commit leaves the result unknown."""
        async with self.connection() as connection:
            await connection.execute("begin")
            yield connection
            await connection.execute("commit")

    def close(self) -> None:
        if self._connection is not None:
            self._connection.terminate()
            self._connection = None

    async def _working(self) -> Connection | None:
        if self._connection is None or self._connection.is_closed():
            return None
        if time.monotonic() - self._used_at > _CHECK_AFTER_IDLE_S:
            try:
                await self._connection.execute("select", timeout=_CHECK_TIMEOUT_S)
            except UNREACHABLE:
                self.close()
        return self._connection

    async def _open(self) -> Connection:
        target = dsn.of(self.settings)
        self._connection = connection = await connect(
            target, self._user, self._timeout_s + _REPLY_S
        )
        limits = {"statement_timeout": str(round(self._timeout_s * 1000))}
        if connection.get_server_version().major >= 17:
            limits["transaction_timeout"] = "0"
        session = {**_ANY_SESSION, **limits, **target.session, **self._session}
        await connection.execute(
            "select set_config(name, value, false) from unnest($1::text[], $2::text[])"
            " as setting (name, value)",
            list(session),
            list(session.values()),
        )
        return connection


async def locked_rows(connection: Connection, table: str, ids: Collection[UUID]) -> set[UUID]:
    """Those of the table's rows that another transaction has locked."""
    rows = await connection.fetch(
        f"""
        select id from {table} where id = any($1)
        except select id from (
            select id from {table} where id = any($1) for no key update skip locked
        ) as free
        """,
        list(ids),
    )
    return {row[0] for row in rows}


def columns(rows: Iterable[tuple[Any, ...]]) -> "zip[tuple[Any, ...]]":
    """Turn rows into the arrays that `unnest` takes."""
    return zip(*rows, strict=True)
