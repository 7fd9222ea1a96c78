"""What is down, and since when. A gauge keeps its last value when its source dies, so we ask."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime
from math import inf
from typing import NoReturn

from infra import kafka
from infra.clock import utc_now
from infra.loops import until_one_ends
from infra.metrics import ACTOR_DOWN, BARRIER_AGE
from ops.console.trend import gauges_by
from ops.monitoring.totals import Totals
from persistence.database import Database
from persistence.service import pauses

KAFKA, POSTGRES, PAUSE = "Kafka", "Postgres", "Pause"
CHECK_EVERY_S = 3


class Outages:
    def __init__(self, database: Database, totals: Totals) -> None:
        self.since: dict[str, datetime] = {}
        """By the name of a server or an actor, or `PAUSE`."""
        self._database = database
        self._totals = totals

    async def watch(self) -> None:
        await until_one_ends(
            self._watch_server(KAFKA, self._ask_kafka),
            self._watch_server(POSTGRES, self._ask_postgres),
            self._watch_actors(),
        )

    async def _watch_server(self, name: str, ask: Callable[[], Awaitable[None]]) -> NoReturn:
        while True:
            asked_at = utc_now()
            try:
                await ask()
            except Exception:  # Whatever a client raises, the service must go on.
                self.since.setdefault(name, asked_at)
            else:
                self.since.pop(name, None)
            await asyncio.sleep(CHECK_EVERY_S)

    async def _watch_actors(self) -> NoReturn:
        while True:
            for actor, is_down in gauges_by(self._totals, ACTOR_DOWN, "actor").items():
                if is_down:
                    self.since.setdefault(actor, utc_now())
                else:
                    self.since.pop(actor, None)
            await asyncio.sleep(CHECK_EVERY_S)

    async def _ask_kafka(self) -> None:
        """Only while the barrier is shut: its opening shows that Kafka answers."""
        ages_s = gauges_by(self._totals, BARRIER_AGE, "consumer").values()
        if min(ages_s, default=inf) < CHECK_EVERY_S:
            return
        async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S), kafka.admin(self._database.settings):
            pass

    async def _ask_postgres(self) -> None:
        async with self._database.connection() as connection:
            if pause := await pauses.current(connection, pauses.Brake.READING):
                self.since[PAUSE] = pause.paused_at
            else:
                self.since.pop(PAUSE, None)
