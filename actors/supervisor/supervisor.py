"""The supervisor: retries, waits, the sweep, recounts and retention.

It keeps no state, so a restart or a second supervisor changes nothing.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from actors.shard.entity import Repository
from actors.shard.routing import ShardLink, ShardPool
from actors.supervisor.edit_log import EditLog
from actors.supervisor.gauges import Gauges
from actors.supervisor.retention import Retention
from actors.supervisor.timers import Timers
from infra.loops import repeat, until_one_ends
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import projects
from persistence.service import upkeep

_VACUUM_EVERY_S = 10


class Supervisor:
    def __init__(
        self,
        settings: Settings,
        shards: Mapping[type[Repository[Any]], Sequence[ShardLink]],
        telemetry: Telemetry,
    ) -> None:
        self._settings = settings
        self._telemetry = telemetry
        self._timers = [
            Timers(
                repository(settings), ShardPool(links, telemetry, repository.consumer), telemetry
            )
            for repository, links in shards.items()
        ]
        self._database = Database(settings, "supervisor", timeout_s=30)
        self._quick_database = Database(settings, "supervisor", timeout_s=2.5)
        self._edit_log = EditLog(self._database, telemetry)
        names = [repository.consumer.name for repository in shards]
        self._gauges = Gauges(names, self._database, telemetry)
        self._slow_database = Database(settings, "upkeep", timeout_s=300)

    async def run(self) -> None:
        telemetry = self._telemetry
        try:
            await until_one_ends(
                *(timers.run() for timers in self._timers),
                repeat("recount", self.recount, telemetry, every_s=0.5, rest_ratio=30),
                repeat("measure", self._gauges.measure, telemetry, every_s=2, rest_ratio=30),
                repeat("edit log", self._edit_log.report, telemetry, every_s=1, rest_ratio=5),
                repeat("stalled batches", self.end_stalled_sessions, telemetry, every_s=1),
                repeat("vacuum", self.vacuum, telemetry, every_s=_VACUUM_EVERY_S, rest_ratio=30),
                Retention(self._settings).run(telemetry),
            )
        finally:
            self.close()

    def close(self) -> None:
        self._database.close()
        self._quick_database.close()
        self._slow_database.close()

    async def recount(self) -> None:
        async with self._database.connection() as connection:
            if not await projects.awaits_recount(connection):
                return
        async with self._database.transaction() as connection:
            await projects.recount(connection)

    async def end_stalled_sessions(self) -> None:
        async with self._quick_database.connection() as connection:
            if ended := await upkeep.end_stalled_sessions(connection):
                self._telemetry.log("warning", "stalled-batches-ended", Count=ended)

    async def vacuum(self) -> None:
        async with self._slow_database.connection() as connection:
            await upkeep.vacuum_queues(connection)
