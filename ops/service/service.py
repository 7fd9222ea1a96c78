"""One copy of the service, from its actors' start to a clean drain."""

import asyncio
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress

from aiohttp import web

from actors.consumers import REPOSITORIES
from actors.dependencies import probing
from domain.objects.crm_events import CHESSBOARD
from infra.clock import new_id
from infra.errors import UserError
from infra.loops import repeat, until_one_ends
from infra.metrics import ACTOR_DOWN, BARRIER_AGE, CONSUMER_LAG, LOG_LINES_DROPPED, READY, SHADOW
from infra.settings import Settings
from infra.telemetry import LibraryLogs, Report, Telemetry
from ops.console.app import Console
from ops.monitoring.totals import Totals
from ops.service import http
from ops.service.fleet import Fleet
from ops.service.job_recorder import JobRecorder
from ops.service.known_series import known_series
from ops.service.log_writer import LogWriter
from ops.service.meters import Meters
from ops.service.shadow import is_in_mode, other_mode_runs
from persistence import schema
from persistence.database import UNREACHABLE, Database
from persistence.rollbacks import lineage
from persistence.service import services, upkeep

_OUTBOX_DRAIN_S = 5.0


class Service:
    def __init__(
        self,
        settings: Settings,
        consumers: Sequence[str],
        listener: socket.socket,
        dashboard_url: str | None,
    ) -> None:
        self._id = new_id()
        self._settings = settings
        self._consumers = list(consumers)
        self._listener = listener
        self._dashboard_url = dashboard_url
        self._telemetry = Telemetry("service", settings.log_level)
        self._totals = Totals()
        self._console = Console(settings, self._totals)
        self._jobs = JobRecorder(settings, self._telemetry)
        self._logs = LogWriter()
        self._database = Database(settings, "service", timeout_s=5)
        self._stopping = asyncio.Event()
        self._unfit: UserError | None = None
        self._is_whole = False
        repositories = [REPOSITORIES[name] for name in consumers]
        self._meters = Meters(self._totals, known_series([each.consumer for each in repositories]))
        self._fleet = Fleet(settings, repositories, f"chessboard-{self._id}", self._take_report)

    async def run(self) -> None:
        """Until SIGTERM, SIGINT or SIGHUP."""
        logging.getLogger().addHandler(LibraryLogs(self._telemetry))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        try:
            async with http.serving(self._app(), self._listener):
                with probing(self._settings):
                    await until_one_ends(
                        self._fleet.listen(),
                        repeat("heartbeat", self._announce, self._telemetry, every_s=1),
                        repeat("own report", self._report, self._telemetry, every_s=0.5),
                        self._jobs.run(),
                        self._console.run(),
                        self._drain_when_asked(),
                    )
            await self._sign_off()
            if self._unfit:
                raise self._unfit
        finally:
            self._fleet.kill()
            self._database.close()
            self._logs.close()
            self._meters.close()

    def _app(self) -> web.Application:
        app = web.Application()
        app.add_routes([*http.probes(self._is_ready), self._meters.route()])
        app.add_routes(self._console.routes())
        return app

    def _is_ready(self) -> bool:
        return self._fleet.ready and self._is_whole and not self._stopping.is_set()

    def _take_report(self, report: Report) -> None:
        self._totals.add(report)
        self._jobs.hear(report.jobs)
        if dropped := self._logs.write(report):
            self._telemetry.count(LOG_LINES_DROPPED, dropped)

    async def _report(self) -> None:
        self._telemetry.gauge(READY, int(self._is_ready()))
        self._telemetry.gauge(SHADOW, int(self._settings.shadow))
        for member in self._fleet.members:
            self._telemetry.gauge(ACTOR_DOWN, int(member.state == "down"), actor=member.name)
        self._take_report(self._telemetry.collect())

    async def _announce(self) -> None:
        gauge = self._totals.gauge
        actors = [
            services.ActorDescription(
                member.name,
                member.label,
                member.state,
                member.vitals.pid if member.vitals else None,
                member.vitals.node if member.vitals else None,
                member.vitals.actor_id if member.vitals else None,
            )
            for member in self._fleet.members
        ]
        description = services.Description(
            self._id,
            http.url_of(self._listener),
            self._dashboard_url,
            self._is_ready(),
            self._fleet.shard_count,
            self._consumers,
            actors,
            {name: gauge(BARRIER_AGE, consumer=name) for name in self._consumers},
            {name: int(gauge(CONSUMER_LAG, consumer=name)) for name in self._consumers},
        )
        async with self._database.connection() as connection:
            # A copy that was cut off from Postgres was not listed when another changed these.
            try:
                await schema.pending_migrations(connection)
                await services.announce(connection, description)
                has_flats = CHESSBOARD.name in self._consumers
                self._is_whole = not has_flats or await lineage.is_whole(connection)
                if not await is_in_mode(connection, self._settings):
                    raise other_mode_runs(self._settings)
            except UserError as error:
                self._unfit = error
                self._stopping.set()

    async def _drain_when_asked(self) -> None:
        await self._stopping.wait()
        self._telemetry.log("info", "stopping")
        await self._fleet.stop_consuming()
        # What is not published by then stays in the outbox for the next relay.
        with suppress(*UNREACHABLE):
            async with asyncio.timeout(_OUTBOX_DRAIN_S), self._database.connection() as connection:
                while (await upkeep.outbox(connection)).age_s:
                    await asyncio.sleep(0.1)

    async def _sign_off(self) -> None:
        await self._fleet.collect_last_reports()
        with suppress(*UNREACHABLE):
            async with self._database.connection() as connection:
                await services.withdraw(connection, self._id)
        self._telemetry.log("info", "stopped")
        await self._report()
