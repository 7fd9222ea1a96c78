"""Loops that outlive any infrastructure fault."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any, NoReturn

from infra.jobs import HeldUpError, report_failure
from infra.metrics import FAULTS
from infra.telemetry import Telemetry

FIRST_DELAY_S = 1.0
MAX_DELAY_S = 60.0
_MAX_REST_S = 10.0

recovery: ContextVar[Callable[[float], Coroutine[Any, Any, None]] | None] = ContextVar(
    "recovery", default=None
)
"""Returns once a server has come back since the given monotonic time, which ends a backoff."""


def describe(error: BaseException) -> str:
    """One line about an error. The later lines of a Postgres error quote the row's values."""
    first_line = str(error).partition("\n")[0]
    name = type(error).__name__
    return f"{name}: {first_line.removeprefix(f'{name}: ')[:300]}".removesuffix(": ")


class Backoff:
    """Sleeps of 1, 2, 4 … 60 s, without end. A server's return starts them over."""

    def __init__(self, telemetry: Telemetry, task: str) -> None:
        self._telemetry = telemetry
        self._task = task
        self._delay_s = FIRST_DELAY_S
        self._tried_at = time.monotonic()

    async def after(self, fault: str) -> None:
        delay_s, self._delay_s = self._delay_s, min(self._delay_s * 2, MAX_DELAY_S)
        report_failure(fault)
        self._telemetry.count(FAULTS)
        self._telemetry.log("error", "fault", Task=self._task, Error=fault, RetryInS=delay_s)
        if recovered := recovery.get():
            with suppress(TimeoutError):
                async with asyncio.timeout(delay_s):
                    await recovered(self._tried_at)
                self.reset()
            self._tried_at = time.monotonic()
        else:
            await asyncio.sleep(delay_s)

    def reset(self) -> None:
        self._delay_s = FIRST_DELAY_S
        self._tried_at = time.monotonic()


async def keep_running(
    task: str,
    work: Callable[[Callable[[], None]], Awaitable[object]],
    telemetry: Telemetry,
    *,
    every_s: float | None = 0,
) -> NoReturn:
    """Run `work` as the job `task`, and start it again whenever it ends.

    It calls its argument whenever it makes progress, which is due again `every_s` later. With None
    it may have nothing to do, and is overdue only while it fails.
    """
    backoff = Backoff(telemetry, task)

    def progressed() -> None:
        backoff.reset()
        job.succeeded()

    with telemetry.job(task, every_s=every_s) as job:
        while True:
            try:
                await work(progressed)
            except HeldUpError as error:
                job.failed(str(error))
                telemetry.log("warning", "job-held-up", Task=task, Error=str(error))
                await asyncio.sleep(MAX_DELAY_S)
            except (Exception, asyncio.CancelledError) as error:
                # aiokafka lets the cancellation of its own tasks escape; only ours ends this loop.
                if (current := asyncio.current_task()) and current.cancelling():
                    raise asyncio.CancelledError from error
                await backoff.after(describe(error))


async def repeat(
    task: str,
    one_pass: Callable[[], Awaitable[object]],
    telemetry: Telemetry,
    *,
    every_s: float,
    rest_ratio: float = 0,
) -> NoReturn:
    """Rest between passes, for `rest_ratio` times a pass's length if that is over `every_s`."""

    async def pass_and_rest(progressed: Callable[[], None]) -> None:
        started = time.monotonic()
        await one_pass()
        progressed()
        # One pass that stood behind a lock must not put the next one off for minutes.
        rest_s = min((time.monotonic() - started) * rest_ratio, _MAX_REST_S)
        await asyncio.sleep(max(every_s, rest_s))

    await keep_running(task, pass_and_rest, telemetry, every_s=every_s)


async def until_one_ends(*work: Coroutine[Any, Any, object]) -> None:
    """Run side by side; when one returns or raises, cancel the rest and do the same."""
    tasks = [asyncio.create_task(coroutine) for coroutine in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
