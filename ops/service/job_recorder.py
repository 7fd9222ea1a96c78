"""Stores what the actors say of their jobs, and measures which jobs are overdue."""

from collections.abc import Iterable

from infra.jobs import Job
from infra.loops import repeat
from infra.metrics import JOB_OVERDUE, JOB_SUCCEEDED_AT
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.service import jobs

_EVERY_S = 2


class JobRecorder:
    """It runs in the driver, so that no job's own trouble can keep it from being reported."""

    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self._database = Database(settings, "jobs", timeout_s=5)
        self._telemetry = telemetry
        self._heard: dict[tuple[str, float], Job] = {}

    def hear(self, reported: Iterable[Job]) -> None:
        self._heard |= {(job.name, job.started_at): job for job in reported}

    async def run(self) -> None:
        try:
            await repeat("recording jobs", self.record, self._telemetry, every_s=_EVERY_S)
        finally:
            self.close()

    def close(self) -> None:
        self._database.close()

    async def record(self) -> None:
        heard, self._heard = self._heard, {}
        async with self._database.connection() as connection:
            await jobs.record(connection, heard.values())
            stored = await jobs.every(connection)
        for job in stored:
            self._telemetry.gauge(JOB_OVERDUE, int(job.overdue), task=job.name)
            if job.last_success_at:
                succeeded_at = job.last_success_at.timestamp()
                self._telemetry.gauge(JOB_SUCCEEDED_AT, succeeded_at, task=job.name)
