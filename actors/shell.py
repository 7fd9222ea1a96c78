"""The thin Ray shell around our plain classes."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Coroutine, Mapping
from typing import Any, ClassVar, NamedTuple

import ray
from ray.exceptions import RayError

from actors.dependencies import probing
from actors.shard.entity import Repository
from actors.shard.routing import ShardDownError
from actors.shard.shard import Shard
from infra.garbage import collect_rarely
from infra.pulse import Pulse
from infra.settings import Settings
from infra.telemetry import LibraryLogs, Report, Telemetry

_LOOK_EVERY_S = 0.25


class Launch(NamedTuple):
    """An argument, not a runtime environment: the Ray dashboard shows those, secrets included."""

    name: str
    label: str
    settings: Settings
    environment: Mapping[str, str]


class Vitals(NamedTuple):
    states: dict[str, str]
    """By the name of each job that the process hosts."""
    pid: int
    node: str
    actor_id: str
    reports: list[Report]


class ActorShell:
    """A restart reruns only `__init__`, so the loops start there and connect when they need to."""

    concurrency_groups: ClassVar[dict[str, int]] = {}

    def __init__(self, launch: Launch) -> None:
        os.environ.update(launch.environment)
        self._label = launch.label
        self._settings = launch.settings
        self._node = ray.get_runtime_context().get_node_id()
        self._actor_id = str(ray.get_runtime_context().get_actor_id())
        self._tasks: set[asyncio.Future[object]] = set()
        self._telemetry = Telemetry(launch.name, launch.settings.log_level)
        self._telemetries = [self._telemetry]
        self._told_states: dict[str, str] = {}
        logging.getLogger().addHandler(LibraryLogs(self._telemetry))
        # The Ray dashboard opens an actor's page on this stream.
        print("The log of this actor is under STDOUT.", file=sys.stderr, flush=True)
        collect_rarely()

    def __repr__(self) -> str:
        return getattr(self, "_label", type(self).__name__)

    def _start(self, loops: Coroutine[Any, Any, object]) -> asyncio.Future[object]:
        with probing(self._settings):
            task = asyncio.ensure_future(loops)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def _state(self) -> str:
        return "active"

    def _states(self) -> dict[str, str]:
        return {self._telemetry.actor: self._state()}

    async def flush(self) -> None:
        """Send what would be lost when the actor is killed."""

    async def vitals(self, patience_s: float) -> Vitals:
        """Held until there is news, since calls through Ray are much of an idle actor's CPU."""
        until = time.monotonic() + patience_s
        while time.monotonic() < until and self._states() == self._told_states:
            if any(each.has_news for each in self._telemetries):
                break
            await asyncio.sleep(_LOOK_EVERY_S)
        self._told_states = self._states()
        reports = [each.collect() for each in self._telemetries]
        # The actor's own output is what the Ray dashboard shows as its log.
        for report in reports:
            sys.stdout.buffer.writelines(report.log_texts())
        sys.stdout.buffer.flush()
        return Vitals(self._told_states, os.getpid(), self._node, self._actor_id, reports)


class ShardActor(ActorShell):
    concurrency_groups: ClassVar = {"ping": 1000}

    def __init__(self, launch: Launch, repository: type[Repository[Any]]) -> None:
        super().__init__(launch)
        self._shard = Shard(repository(launch.settings), self._telemetry)
        self._pulse = Pulse()
        self._start(self._shard.run())

    async def handle(self, batch: bytes) -> str | None:
        return await self._shard.handle(batch)

    @ray.method(concurrency_group="ping")
    async def ping(self) -> None:
        """Runs on a thread of its own, so a shard in the middle of a slow batch still answers."""
        self._pulse.check()

    async def flush(self) -> None:
        await self._shard.flush_spans()


class RemoteShard:
    """A `ShardActor`, as the `ShardLink` that plain classes use.

    It travels by name: Ray cannot promise to restart an actor whose arguments hold a handle.
    """

    def __init__(self, name: str, namespace: str) -> None:
        self._name = name
        self._namespace = namespace
        self._actor: Any = None

    async def handle(self, batch: bytes) -> str | None:
        fault: str | None = await self._call("handle", batch)
        return fault

    async def ping(self) -> None:
        await self._call("ping")

    async def _call(self, method: str, *arguments: object) -> Any:
        try:
            if self._actor is None:
                self._actor = await asyncio.to_thread(ray.get_actor, self._name, self._namespace)
            return await getattr(self._actor, method).remote(*arguments)
        except (RayError, ValueError):  # The latter: no actor has that name now.
            raise ShardDownError from None
