"""A few lazy connections, for a process that serves many callers at once.

It lends a `Database`, which asyncpg's pool cannot: edits take one, and it checks an idle link and
drops a silent one at once, where that pool would wait on it to cancel the statement.
"""

from asyncio import LifoQueue
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from persistence.database import Connection, Database

VIEWING_SESSION = {
    "default_transaction_read_only": "on",
    "statement_timeout": "3s",
    # One project or object may own nearly every row, and the next one almost none.
    "plan_cache_mode": "force_custom_plan",
}


class Pool:
    def __init__(self, databases: Iterable[Database]) -> None:
        self._databases = list(databases)
        # Last in, first out: a quiet process then opens only one.
        self._idle: LifoQueue[Database] = LifoQueue()
        for database in self._databases:
            self._idle.put_nowait(database)

    @asynccontextmanager
    async def database(self) -> AsyncIterator[Database]:
        database = await self._idle.get()
        try:
            yield database
        finally:
            self._idle.put_nowait(database)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self.database() as database, database.connection() as connection:
            yield connection

    def close(self) -> None:
        for database in self._databases:
            database.close()
