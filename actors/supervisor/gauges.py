"""The gauges that are read from Postgres, and so are the same for every copy of the service."""

from collections.abc import Sequence

from domain.objects.crm_events import CHESSBOARD
from infra import metrics
from infra.clock import utc_now
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import concerns, positions
from persistence.objects import reconciliations
from persistence.service import pauses, upkeep
from persistence.service.pauses import Brake


class Gauges:
    def __init__(self, consumers: Sequence[str], database: Database, telemetry: Telemetry) -> None:
        self._consumers = consumers
        self._database = database
        self._telemetry = telemetry

    async def measure(self) -> None:
        async with self._database.connection() as connection:
            backlog = await upkeep.backlog(connection)
            waits = await upkeep.waits(connection)
            open_concerns = await concerns.count_open(connection)
            on = {brake for brake in Brake if await pauses.current(connection, brake)}
            reconciled = await reconciliations.last(connection)
            last_read_at = await positions.last_read_at(connection, CHESSBOARD.name)
        gauge = self._telemetry.gauge
        gauge(metrics.OUTBOX_AGE, backlog.outbox_age_s)
        gauge(metrics.OUTBOX_REFUSED, backlog.outbox_refused)
        for name in self._consumers:
            gauge(metrics.WAITING, backlog.waiting.get(name, 0), consumer=name)
            gauge(metrics.WAITS_OVERDUE, waits[name].late if name in waits else 0, consumer=name)
            gauge(metrics.OPEN_LETTERS, backlog.open_letters.get(name, 0), consumer=name)
        for kind, count in open_concerns.items():
            gauge(metrics.CONCERNS, count, kind=kind)
        gauge(metrics.PAUSED, int(Brake.READING in on))
        gauge(metrics.SWEEP_PAUSED, int(Brake.SWEEP in on))
        if last_read_at:
            gauge(metrics.CRM_SILENCE, max(0.0, (utc_now() - last_read_at).total_seconds()))
        if reconciled:
            gauge(metrics.RECONCILED_AT, reconciled.finished_at.timestamp())
            gauge(metrics.RECONCILE_DIFFERENCES, reconciled.remaining)
