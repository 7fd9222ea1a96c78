"""The service as a process that is fully started before it reads anything."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from typing import NamedTuple, TypeAlias

import psutil
from prometheus_client.parser import text_string_to_metric_families

from domain.crm_events import CHESSBOARD
from infra.metrics import LIVE_OBJECTS
from infra.settings import Settings
from ops.servers.backends import open_database
from ops.service.process import ServiceProcess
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
