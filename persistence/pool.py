"""A few lazy connections, for a process that serves many callers at once.

It lends a `Database`, which asyncpg's pool cannot: edits take one, and it checks an idle link and
drops a silent one at once, where that pool would wait on it to cancel the statement.
"""

from asyncio import Semaphore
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
        self._idle = list(self._databases)
        # Callers are served in order. A queue lets a newcomer take what a waiter was woken for.
        self._turns = Semaphore(len(self._databases))

    @asynccontextmanager
    async def database(self) -> AsyncIterator[Database]:
        async with self._turns:
            database = self._idle.pop()
            try:
                yield database
            finally:
                self._idle.append(database)

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        async with self.database() as database, database.connection() as connection:
            yield connection

    def close(self) -> None:
        for database in self._databases:
            database.close()
