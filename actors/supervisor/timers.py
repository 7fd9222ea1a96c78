"""One consumer's work that time or an outside change triggers. The owning shard carries it out."""

import asyncio
from typing import Any

from actors.shard.commands import Wake
from actors.shard.entity import Repository
from actors.shard.routing import ShardPool
from actors.supervisor.barrier import Barrier
from actors.supervisor.sweep import Sweep
from domain.objects.crm_events import CHESSBOARD
from infra.loops import keep_running, repeat, until_one_ends
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import waiting

_TICK_S = 0.1
_IDLE_S = 0.4
_MAX_WAKES = 20_000


class Timers:
    def __init__(
        self, repository: Repository[Any], shards: ShardPool, telemetry: Telemetry
    ) -> None:
        self._repository = repository
        self._settings = repository.settings
        self._name = repository.consumer.name
        self._shards = shards
        self._telemetry = telemetry
        self._barrier = Barrier(repository.consumer, repository.settings, telemetry)
        self._database = Database(repository.settings, f"timers {self._name}", timeout_s=3)
        self._sweep_database = Database(repository.settings, "sweep", timeout_s=60)

    async def run(self) -> None:
        name, telemetry = self._name, self._telemetry
        loops = [
            keep_running(f"{name} barrier", self._barrier.watch, telemetry),
            repeat(f"{name} barrier age", self._barrier.report_age, telemetry, every_s=0.5),
            repeat(f"{name} waits", self.wake_waits, telemetry, every_s=_TICK_S, rest_ratio=2),
        ]
        if self._repository.consumer is CHESSBOARD:
            sweep = Sweep(self._settings, self._sweep_database, self._barrier, self._shards)
            every_s = self._settings.sweep_interval_s
            loops.append(repeat("sweep", sweep.run_once, telemetry, every_s=every_s))
        try:
            await until_one_ends(*loops)
        finally:
            self._database.close()
            self._sweep_database.close()
            self._shards.close()

    async def wake_waits(self) -> None:
        cleared = self._barrier.cleared
        async with self._database.connection() as connection:
            ids = set(await self._repository.due_for_a_look(connection, _MAX_WAKES))
            ids.update(await waiting.due(connection, self._name, cleared, _MAX_WAKES))
        await self._shards.wake(Wake(entity_id, cleared) for entity_id in ids)
        if not ids:
            await asyncio.sleep(_IDLE_S)
