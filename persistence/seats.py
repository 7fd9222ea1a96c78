"""Seats: advisory locks that decide, across all copies of the service, who does a job.

A seat only spares double work. Nothing goes wrong while two actors both think they have it.
"""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from infra.loops import until_one_ends
from infra.settings import Settings
from persistence.database import Connection, Database

_POLL_S = 0.2
_HEARTBEAT_S = 0.4
# A killed holder loses its seat at once; a frozen one when Postgres ends its silent session.
_SESSION = {"idle_session_timeout": "2000"}
_TIMEOUT_S = 3.0


class Seats:
    def __init__(self, settings: Settings, job: str, count: int) -> None:
        self._database = Database(settings, f"seat {job}", timeout_s=_TIMEOUT_S, session=_SESSION)
        self._job = job
        self._count = count
        self.standing_by = False
        """True while Postgres answers and others have every seat."""

    async def occupy(self, work: Callable[[int], Coroutine[Any, Any, object]]) -> None:
        """Wait for a seat, then run `work` with its number. Raises if the seat is lost."""
        try:
            async with self._database.connection() as connection:
                seat = await self._take(connection)
                await until_one_ends(work(seat), self._keep(connection))
        finally:
            self._database.close()

    async def _take(self, connection: Connection) -> int:
        try:
            while True:
                for seat in range(self._count):
                    if await connection.fetchval(
                        "select pg_try_advisory_lock(hashtext($1), $2)", self._job, seat
                    ):
                        return seat
                self.standing_by = True
                await asyncio.sleep(_POLL_S)
        finally:
            self.standing_by = False

    @staticmethod
    async def _keep(connection: Connection) -> NoReturn:
        while True:
            await asyncio.sleep(_HEARTBEAT_S)
            await connection.execute("select 1")
