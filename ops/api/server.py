"""`chessboard api`, from its port to a clean stop."""

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

import uvloop

from infra import otlp
from infra.loops import repeat
from infra.metrics import API_UP
from infra.settings import Settings
from infra.telemetry import LibraryLogs, Telemetry
from ops.api.app import Api
from ops.api.routes import PREFIX
from ops.monitoring.totals import Totals
from ops.servers.backends import current_settings, open_database
from ops.service import http
from ops.service.log_writer import LogWriter
from ops.service.meters import Meters

_DRAIN_S = 10


def run_api(say: Callable[[str], None]) -> None:
    """Until SIGTERM, SIGINT or SIGHUP."""
    otlp.check_environment()
    settings = current_settings()
    with http.listen_on(settings.api_host, settings.api_port, "API") as listener:
        uvloop.run(_run(settings, listener, say))


@asynccontextmanager
async def serving_api(
    settings: Settings, listener: socket.socket, write_logs: Callable[[bytes], object]
) -> AsyncIterator[Telemetry]:
    telemetry, totals = Telemetry("api", settings.log_level), Totals()
    telemetry.gauge(API_UP, 1)

    async def report() -> None:
        totals.add(collected := telemetry.collect())
        write_logs(bytes(collected.logs))

    with closing(Api(settings, telemetry)) as api, closing(Meters(totals, [])) as meters:
        app = api.application()
        app.add_routes([meters.route()])
        reporting = asyncio.create_task(repeat("own report", report, telemetry, every_s=0.5))
        try:
            async with http.serving(app, listener, drain_s=_DRAIN_S):
                yield telemetry
        finally:
            reporting.cancel()
            await report()


async def _run(settings: Settings, listener: socket.socket, say: Callable[[str], None]) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with open_database(settings):
        pass  # It refuses a schema that is not this release's.
    with closing(LogWriter()) as logs:
        async with serving_api(settings, listener, logs.write) as telemetry:
            logging.getLogger().addHandler(LibraryLogs(telemetry))
            say(f"API: {http.url_of(listener)}{PREFIX}, described by {PREFIX}/openapi.json")
            await stopping.wait()
