"""`chessboard api`, from its port to a clean stop."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress

import uvloop

from infra import otlp
from infra.loops import repeat
from infra.metrics import API_UP
from infra.settings import Settings
from infra.telemetry import LibraryLogs, Report, Telemetry
from ops.api.app import Api
from ops.api.connections import serving
from ops.api.routes import PREFIX
from ops.monitoring.totals import Totals
from ops.servers.backends import current_settings
from ops.service import http
from ops.service.log_writer import LogWriter
from ops.service.meters import Meters
from persistence.connection.pooling import require_own_sessions
from persistence.database import UNREACHABLE, Database
from persistence.schema import pending_migrations


def run_api(say: Callable[[str], None]) -> None:
    """Until SIGTERM, SIGINT or SIGHUP."""
    otlp.check_environment()
    settings = current_settings()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # Often 1,024 otherwise.
    with http.listen_on(settings.api_host, settings.api_port, "API") as listener:
        uvloop.run(_run(settings, listener, say))


@asynccontextmanager
async def serving_api(
    settings: Settings, listener: socket.socket, write_logs: Callable[[Report], object]
) -> AsyncIterator[Telemetry]:
    telemetry, totals = Telemetry("api", settings.log_level), Totals()
    telemetry.gauge(API_UP, 1)

    async def report() -> None:
        totals.add(collected := telemetry.collect())
        write_logs(collected)

    with (
        closing(Meters(totals, [])) as meters,
        closing(Api(settings, telemetry, meters.registry)) as api,
    ):
        with suppress(*UNREACHABLE):
            await api.check_schema()
        loops = asyncio.gather(
            repeat("own report", report, telemetry, every_s=0.5),
            api.run(),
        )
        try:
            async with serving(api, listener):
                try:
                    yield telemetry
                finally:
                    api.end_waits()
        finally:
            loops.cancel()
            await asyncio.gather(loops, return_exceptions=True)
            await report()


async def _run(settings: Settings, listener: socket.socket, say: Callable[[str], None]) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    await require_own_sessions(settings)
    with closing(Database(settings, "api")) as database:
        async with database.connection() as connection:
            if await pending_migrations(connection):  # It refuses a newer schema.
                say("Not ready until the service or `chessboard migrate` has updated the schema.")
    with closing(LogWriter()) as logs:
        async with serving_api(settings, listener, logs.write) as telemetry:
            logging.getLogger().addHandler(LibraryLogs(telemetry))
            say(f"API: {http.url_of(listener)}{PREFIX}, described by {PREFIX}/openapi.json")
            await stopping.wait()
