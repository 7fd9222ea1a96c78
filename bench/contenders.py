"""What is measured: the service here, and the Spring consumer in `bench.peer`."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

import psutil

from bench.lab import Schema, service_schema
from infra.settings import Settings
from ops.servers.backends import open_database
from ops.service.process import ServiceProcess, environment_of
from persistence.events import outbox
from persistence.service import services

LOG_NAME = "output.log"


class Running(NamedTuple):
    processes: dict[str, psutil.Process]
    """Those that do the work, by name. The first is the ancestor of all that the contender runs."""


class Contender(NamedTuple):
    name: str
    schema: Schema
    start: Callable[[Settings], AbstractAsyncContextManager[Running]]
    queues: tuple[str, ...]
    """The tables that are empty when it has finished what it has read."""


def the_service(environment: Mapping[str, str] = {}) -> Contender:
    start = partial(service, environment=environment)
    return Contender("Service", service_schema, start, (outbox.UNSENT, "waiting_events"))


@asynccontextmanager
async def service(
    settings: Settings, environment: Mapping[str, str] = {}
) -> AsyncIterator[Running]:
    with ServiceProcess(settings, settings.home / LOG_NAME, environment=environment) as process:
        yield Running({"driver": psutil.Process(process.process.pid), **await _actors(settings)})


async def command(settings: Settings, *words: str) -> Any:
    """Run a `chessboard` command in a process of its own, and give its JSON."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "ops.cli", *words, "--json"),
        env=environment_of(settings),
        stdout=asyncio.subprocess.PIPE,
    )
    output, _ = await process.communicate()
    return json.loads(output)


async def _actors(settings: Settings) -> dict[str, psutil.Process]:
    async with open_database(settings) as database, database.connection() as connection:
        while True:
            for copy in await services.running(connection):
                if copy.ready and all(actor.pid for actor in copy.actors):
                    # Jobs that share a process go by the name of the first.
                    names = {actor.pid: actor.name for actor in reversed(copy.actors)}
                    return {name: psutil.Process(pid) for pid, name in names.items()}
            await asyncio.sleep(0.1)
