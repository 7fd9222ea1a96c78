"""The service and the baseline as processes that are fully started before they read anything."""

import asyncio
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

import psutil
from prometheus_client.parser import text_string_to_metric_families

from domain.crm_events import CHESSBOARD
from infra.errors import UserError
from infra.metrics import LIVE_OBJECTS
from infra.settings import Settings
from ops.servers.backends import open_database
from ops.service.process import ServiceProcess, environment_of
from persistence import services
from persistence.seats import Seats


class Running(NamedTuple):
    processes: dict[str, psutil.Process]
    live_objects: Callable[[], list[int]] = list
    """For each shard."""


Contender: TypeAlias = Callable[[Settings], AbstractAsyncContextManager[Running]]


@asynccontextmanager
async def service(settings: Settings, environment: Mapping[str, str]) -> AsyncIterator[Running]:
    """Its ingests stand by for a seat that we hold until every actor is up."""
    with ExitStack() as cleanup:
        running: list[Running] = []

        async def start(_: object) -> None:
            process = ServiceProcess(
                settings, settings.home / "output.log", environment=environment
            )
            cleanup.callback(process.stop)
            await asyncio.to_thread(process.wait_until_ready)
            processes = {"driver": psutil.Process(process.process.pid), **await _actors(settings)}
            running.append(Running(processes, lambda: _live_objects(process)))

        await Seats(settings, f"ingest {CHESSBOARD.name}", 1).occupy(start)
        yield running[0]


async def _actors(settings: Settings) -> dict[str, psutil.Process]:
    async with open_database(settings) as database, database.connection() as connection:
        while not (ready := [each for each in await services.running(connection) if each.ready]):
            await asyncio.sleep(0.1)
    return {actor.name: psutil.Process(actor.pid) for actor in ready[0].actors}


def _live_objects(process: ServiceProcess) -> list[int]:
    families = text_string_to_metric_families(process.get("/metrics"))
    gauges = (family for family in families if family.name == LIVE_OBJECTS.name)
    return [int(sample.value) for gauge in gauges for sample in gauge.samples]


@asynccontextmanager
async def baseline(
    settings: Settings, processes: int, *, eager_relay: bool = False
) -> AsyncIterator[Running]:
    log_path = settings.home / "output.log"
    with ExitStack() as cleanup:
        log = cleanup.enter_context(log_path.open("ab"))
        children = []
        for number in range(processes):
            arguments = [str(number), str(processes), *(["--eager-relay"] * eager_relay)]
            child = subprocess.Popen(
                [sys.executable, "-m", "bench.baseline", *arguments],
                cwd=Path(__file__).parent.parent,
                env=environment_of(settings),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
            children.append(cleanup.enter_context(child))
            cleanup.callback(child.kill)
        if not all(child.stdout and child.stdout.readline() for child in children):
            raise UserError(f"The baseline did not start:\n{log_path.read_text()[-2000:]}")
        for child in children:
            assert child.stdin is not None
            child.stdin.close()
        yield Running({f"baseline-{n}": psutil.Process(c.pid) for n, c in enumerate(children)})
