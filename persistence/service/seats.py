"""Seats: advisory locks that decide, across all copies of the service, who does a job.

A seat only spares double work. Nothing goes wrong while two actors both think they have it.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import closing
from typing import Any, NoReturn

from infra.loops import until_one_ends
from infra.pulse import Pulse, on_side_thread
from infra.settings import Settings
from persistence.connection.environment import scoped
from persistence.database import Connection, Database

_POLL_S = 0.25
_HEARTBEAT_S = 0.5
# A killed holder loses its seat at once; a frozen one when Postgres ends its silent session.
_SESSION = {"idle_session_timeout": "2500"}
_TIMEOUT_S = 1.5

_TAKE = f"select pg_try_advisory_lock(hashtext({scoped('$1')}), $2)"


class Seats:
    def __init__(self, settings: Settings, job: str, count: int) -> None:
        self._settings = settings
        self._job = job
        self._count = count
        self.standing_by = False
        """True while Postgres answers and others have every seat."""

    async def occupy(self, work: Callable[[int], Coroutine[Any, Any, object]]) -> None:
        """Wait for a seat, then run `work` with its number. Raises if the seat is lost."""
        seat: Future[int] = Future()

        async def work_when_seated() -> None:
            await work(await asyncio.wrap_future(seat))

        await until_one_ends(work_when_seated(), on_side_thread(self._hold(seat, Pulse())))

    async def _hold(self, seat: Future[int], pulse: Pulse) -> NoReturn:
        user = f"seat {self._job}"
        with closing(Database(self._settings, user, timeout_s=_TIMEOUT_S, session=_SESSION)) as own:
            async with own.connection() as connection:
                seat.set_result(await self._take(connection, pulse))
                while True:
                    await asyncio.sleep(_HEARTBEAT_S)
                    pulse.check()
                    await connection.execute("select")

    async def _take(self, connection: Connection, pulse: Pulse) -> int:
        try:
            while True:
                pulse.check()
                for number in range(self._count):
                    if await connection.fetchval(_TAKE, self._job, number):
                        return number
                self.standing_by = True
                await asyncio.sleep(_POLL_S)
        finally:
            self.standing_by = False
