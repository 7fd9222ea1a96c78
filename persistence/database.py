"""One lazy Postgres connection that is thrown away after any error."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg

from infra.settings import Settings

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

UNREACHABLE = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
"""What a call raises when the server, the network or the sign-in fails."""
BAD_DATA = (
    asyncpg.DataError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.ProgramLimitExceededError,
)
"""Those of them for which trying again cannot help, as the values themselves were refused."""

# A suspended command or a dropped link must not keep its locks: a shard may be waiting for them.
_ANY_SESSION = {"idle_in_transaction_session_timeout": "4000", "jit": "off"}
BATCH_SESSION = {
    # A frozen actor's locks must go well inside the SLA, and its replacement must outwait them.
    "idle_in_transaction_session_timeout": "1500",
    "lock_timeout": "3000",
    # Queue tables swing between empty and huge, so their statistics mislead. Every statement of
    # such a session goes by key, and a nested loop also locks rows in the order that we sent them.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
}
_BATCH_TIMEOUT_S = 5.0
_CONNECT_TIMEOUT_S = 5.0


class Database:
    def __init__(
        self,
        settings: Settings,
        user: str,
        *,
        timeout_s: float = 60.0,
        session: Mapping[str, str] = {},
    ) -> None:
        """`user` names the session in `pg_stat_activity`; `timeout_s` bounds each statement."""
        self.settings = settings
        self._timeout_s = timeout_s
        self._session = {"application_name": f"chessboard {user}", **_ANY_SESSION, **session}
        self._connection: Connection | None = None
        self._lock = asyncio.Lock()

    @classmethod
    def for_batches(cls, settings: Settings, user: str) -> Self:
        return cls(settings, user, timeout_s=_BATCH_TIMEOUT_S, session=BATCH_SESSION)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self._lock:
            if self._connection is None or self._connection.is_closed():
                self._connection = await asyncpg.connect(
                    self.settings.postgres_dsn.get_secret_value(),
                    timeout=_CONNECT_TIMEOUT_S,
                    command_timeout=self._timeout_s,
                    server_settings=self._session,
                )
            try:
                yield self._connection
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


def columns(rows: list[tuple[Any, ...]]) -> "zip[tuple[Any, ...]]":
    """Turn rows into the arrays that `unnest` takes."""
    return zip(*rows, strict=True)
