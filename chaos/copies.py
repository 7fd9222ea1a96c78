"""The running copies of the service, kept up as a process manager would keep them."""

import asyncio
import re
import time
from collections.abc import Collection
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from typing import NoReturn

import psutil

from actors.consumers import REPOSITORIES
from domain.objects.crm_events import CHESSBOARD
from infra.settings import PREFIX, Settings
from ops.local.processes import is_alive, wait_until
from ops.service.process import ServiceProcess
from persistence.database import UNREACHABLE, Database
from persistence.service import services

_EVERY_CONSUMER = [f"--with={name}" for name in REPOSITORIES if name != CHESSBOARD.name]
_POLL_S = 0.2
_ORPHANS_TIMEOUT_S = 5


@dataclass
class Copy:
    process: ServiceProcess
    description: services.Description | None = None
    """The last that it gave, which stands while Postgres is down."""
    actors: dict[int, psutil.Process] = field(default_factory=dict)
    """By pid. One counts only if it descends from this copy."""

    def hear(self, description: services.Description) -> None:
        self.description = description
        for pid in {actor.pid for actor in description.actors if actor.pid} - set(self.actors):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                if any(each.pid == self.process.process.pid for each in process.parents()):
                    self.actors[pid] = process

    def descendants(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            if self.process.process.poll() is None:
                return psutil.Process(self.process.process.pid).children(recursive=True)
        return []


class Copies:
    def __init__(self, settings: Settings, database: Database, source: Path, logs: Path) -> None:
        self.shards, self.ingests = 2, 1
        self.wanted: list[Copy] = []
        self.crashes = 0
        """How many copies exited by themselves after they had started."""
        self._settings = settings
        self._database = database
        self._source = source
        self._logs = (logs / f"service-{number}.log" for number in count())
        self._ended: list[Copy] = []
        self._orphans: list[psutil.Process] = []
        self._heard_at = 0.0

    def start(self) -> Copy:
        self.wanted.append(Copy(self._launch()))
        return self.wanted[-1]

    async def stop(self, copy: Copy) -> None:
        self._retire(copy)
        await asyncio.to_thread(copy.process.stop)

    def kill(self, copy: Copy) -> None:
        self._retire(copy)
        copy.process.kill()

    async def watch(self) -> NoReturn:
        while True:
            with suppress(*UNREACHABLE):
                await self._hear()
            for copy in self.wanted:
                # A copy refuses to start while a server is down.
                if copy.process.process.poll() is not None:
                    self.crashes += copy.description is not None
                    copy.process, copy.description = self._launch(), None
            await asyncio.sleep(_POLL_S)

    async def until_started(self, copy: Copy) -> None:
        while not (copy.description and all(actor.pid for actor in copy.description.actors)):
            await asyncio.sleep(_POLL_S)

    async def until_ready(self, copy: Copy) -> None:
        while not (copy.description and copy.description.ready):
            await asyncio.sleep(_POLL_S)

    async def until_whole(self) -> None:
        """One copy is ready, and each of its actors is alive and works or stands by."""
        asked_at = time.monotonic()
        while not (self._heard_at > asked_at and self._is_whole()):
            await asyncio.sleep(_POLL_S)

    async def actor(self, role: str, states: Collection[str], random: Random) -> psutil.Process:
        """Wait for an actor whose name begins with that pattern, in a copy of ours."""
        while True:
            found = [
                process
                for actor, process in self._actors()
                if re.match(role, actor.name) and actor.state in states and _is_running(process)
            ]
            if found:
                return random.choice(found)
            await asyncio.sleep(_POLL_S)

    def close(self) -> None:
        for copy in list(self.wanted):
            self.kill(copy)
        for copy in self._ended:
            copy.process.kill()
        # Among them is each copy's janitor, which needs a moment to delete Ray's files.
        wait_until(lambda: not any(map(is_alive, self._orphans)), _ORPHANS_TIMEOUT_S)
        for process in self._orphans:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _launch(self) -> ServiceProcess:
        environment = {
            "PYTHONPATH": str(self._source),
            f"{PREFIX}RAY_DASHBOARD": "0",
            f"{PREFIX}SHARDS": str(self.shards),
            f"{PREFIX}INGESTS": str(self.ingests),
        }
        # Python and Ray's workers both look in the working directory before PYTHONPATH.
        with chdir(self._source):
            return ServiceProcess(
                self._settings, next(self._logs), arguments=_EVERY_CONSUMER, environment=environment
            )

    def _retire(self, copy: Copy) -> None:
        self.wanted.remove(copy)
        self._ended.append(copy)
        self._orphans += copy.descendants()

    async def _hear(self) -> None:
        async with self._database.connection() as connection:
            by_url = {each.url: each for each in await services.running(connection)}
        for copy in self.wanted:
            if description := by_url.get(copy.process.url):
                copy.hear(description)
        self._heard_at = time.monotonic()

    def _is_whole(self) -> bool:
        if len(self.wanted) != 1 or not (description := self.wanted[0].description):
            return False
        well = [
            actor
            for actor, process in self._actors()
            if actor.state in ("active", "standby") and _is_running(process)
        ]
        return description.ready and len(well) == len(description.actors)

    def _actors(self) -> list[tuple[services.ActorDescription, psutil.Process]]:
        return [
            (actor, process)
            for copy in self.wanted
            for actor in (copy.description.actors if copy.description else ())
            if (process := copy.actors.get(actor.pid or 0))
        ]


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() not in (
            psutil.STATUS_ZOMBIE,
            psutil.STATUS_STOPPED,
        )
    except psutil.NoSuchProcess:
        return False
