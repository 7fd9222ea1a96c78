"""One consumer's work that time or an outside change triggers. The owning shard carries it out."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from itertools import islice
from typing import Any

from actors.barrier import Barrier
from actors.commands import Batch, Wake
from actors.entity import Handler
from actors.routing import ShardPool, owner
from domain.crm_events import CHESSBOARD
from infra.clock import Clock
from infra.loops import keep_running, repeat, until_one_ends
from infra.telemetry import Telemetry
from persistence import objects, waiting
from persistence.database import Database

_TICK_S = 0.2
_MAX_WAKES = 20_000
_WAKES_PER_BATCH = 500


class Timekeeper:
    def __init__(
        self, handler: Handler[Any], shards: ShardPool, telemetry: Telemetry, clock: Clock
    ) -> None:
        self._handler = handler
        self._settings = handler.settings
        self._name = handler.consumer.name
        self._shards = shards
        self._telemetry = telemetry
        self._clock = clock
        self._barrier = Barrier(handler.consumer, handler.settings, telemetry, clock)
        self._database = Database(handler.settings, f"timekeeper {self._name}", timeout_s=15)

    async def run(self) -> None:
        name, telemetry = self._name, self._telemetry
        loops = [
            keep_running(f"{name} barrier", self._barrier.watch, telemetry),
            repeat(f"{name} barrier age", self._barrier.report_age, telemetry, every_s=0.5),
            repeat(f"{name} waits", self.wake_waits, telemetry, every_s=_TICK_S, rest_ratio=2),
        ]
        if self._handler.consumer is CHESSBOARD:
            every_s = self._settings.sweep_interval_s
            loops.append(repeat("sweep", self.sweep, telemetry, every_s=every_s))
        try:
            await until_one_ends(*loops)
        finally:
            self._database.close()
            self._shards.close()

    async def wake_waits(self) -> None:
        cleared = self._barrier.cleared
        async with self._database.connection() as connection:
            ids = set(await self._handler.changed_under_waits(connection, _MAX_WAKES))
            if cleared:
                ids.update(await waiting.due(connection, self._name, cleared, _MAX_WAKES))
        await self._send(Wake(entity_id, cleared) for entity_id in ids)

    async def sweep(self) -> None:
        """Free the holds that ran out, once the backlog cannot hold their confirmation."""
        before = self._clock() - timedelta(seconds=self._settings.sweep_grace_s)
        async with self._database.connection() as connection:
            expired = await objects.expired_holds(connection, before, _MAX_WAKES)
        if expired:
            await self._barrier.passed(self._clock())
            await self._send(Wake(object_id, expired_timer=timer) for object_id, timer in expired)

    async def _send(self, wakes: Iterable[Wake]) -> None:
        by_shard: defaultdict[int, list[Wake]] = defaultdict(list)
        for wake in wakes:
            by_shard[owner(wake.entity_id, self._shards.size)].append(wake)
        await asyncio.gather(*(self._send_to(home, some) for home, some in by_shard.items()))

    async def _send_to(self, home: int, wakes: list[Wake]) -> None:
        rest = iter(wakes)
        while some := list(islice(rest, _WAKES_PER_BATCH)):
            await self._shards.deliver(home, Batch(wakes=some))
