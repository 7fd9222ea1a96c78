"""The gauges that are read from Postgres, and so are the same for every copy of the service."""

from collections.abc import Sequence

from infra import metrics
from infra.telemetry import Telemetry
from persistence import upkeep
from persistence.database import Database


class Gauges:
    def __init__(self, consumers: Sequence[str], database: Database, telemetry: Telemetry) -> None:
        self._consumers = consumers
        self._database = database
        self._telemetry = telemetry

    async def measure(self) -> None:
        async with self._database.connection() as connection:
            backlog = await upkeep.backlog(connection)
        gauge = self._telemetry.gauge
        gauge(metrics.OUTBOX_AGE, backlog.outbox_age_s)
        gauge(metrics.OUTBOX_REFUSED, backlog.outbox_refused)
        for name in self._consumers:
            gauge(metrics.WAITING, backlog.waiting.get(name, 0), consumer=name)
            gauge(metrics.OPEN_LETTERS, backlog.open_letters.get(name, 0), consumer=name)
