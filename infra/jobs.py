"""What each background job says of itself: its last success and its last error.

Every loop of `infra.loops` is a job. Other work becomes one inside `Telemetry.job`.
"""

import time
from contextvars import ContextVar

from msgspec import Struct


class Job(Struct):
    """Times are seconds since the epoch."""

    name: str
    every_s: float | None
    """How soon after one success the next is due. None for a job that may have nothing to do."""
    started_at: float
    succeeded_at: float | None = None
    failed_at: float | None = None
    error: str | None = None

    def succeeded(self) -> None:
        self.succeeded_at = time.time()

    def failed(self, error: str) -> None:
        """People read the error, so it must hold no secret and no price."""
        self.failed_at, self.error = time.time(), error


class HeldUpError(Exception):
    """Every server works, but something that a person set up stands in a job's way."""


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


def report_failure(error: str) -> None:
    """For a fault that is retried deep inside a job, and so never reaches the job's own loop."""
    if job := current_job.get():
        job.failed(error)


def report_success() -> None:
    """For a pass that takes long, and is getting on."""
    if job := current_job.get():
        job.succeeded()
