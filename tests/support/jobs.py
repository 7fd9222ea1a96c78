"""Background jobs as `status` sees them, beside `world.running()`, which has no driver."""

from contextlib import closing, contextmanager
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.supervisor import retention
from infra import loops
from ops.health.overdue_jobs import overdue_jobs
from ops.service.job_recorder import JobRecorder
from persistence.database import Database
from persistence.service import jobs, services
from tests.support.world import eventually


@pytest.fixture
def impatient(monkeypatch):
    """A job is overdue after a second, not a minute, and is tried again at once."""
    monkeypatch.setattr(jobs, "GRACE", timedelta(seconds=1))
    monkeypatch.setattr(loops, "FIRST_DELAY_S", 0.2)
    monkeypatch.setattr(loops, "MAX_DELAY_S", 0.2)


async def announce(world, *, ready=True, actor="active", barrier_age_s=0, lag=0):
    """List a running copy, as its driver would."""
    actors = [services.ActorDescription("shard-0", "", actor, None, None)]
    ages = {"chessboard": barrier_age_s}
    connection = await world.connect()
    await connection.execute("delete from services")
    await services.announce(
        connection,
        services.Description(uuid4(), "", None, ready, 1, [], actors, ages, {"chessboard": lag}),
    )
    await connection.execute("update services set seen_at = 'infinity'")
    await connection.close()


@contextmanager
def _watching(world, telemetry):
    """Gives `overdue` for a wait. New connections at each look would keep half a core busy."""

    async def look():
        recorder.hear(telemetry.jobs)
        await recorder.record()
        async with database.connection() as connection:
            late = {job.name: job for job in await jobs.every(connection) if job.overdue}
            return late, [item async for item in overdue_jobs(connection)]

    with (
        closing(JobRecorder(world.settings, telemetry)) as recorder,
        closing(Database(world.settings, "test")) as database,
    ):
        yield look


async def overdue(world, telemetry):
    """Does what the driver does, and gives the overdue jobs by name, and the items about them."""
    with _watching(world, telemetry) as look:
        return await look()


async def reported(world, telemetry, name, cause=""):
    """Wait until the job is overdue for that cause, and give the item that tells of the cause."""

    async def item():
        late, items = await look()
        is_reported = name in late and cause in (late[name].last_error or "")
        telling = [each for each in items if is_reported and cause in each.text]
        return max(telling, key=lambda each: f'"{name}"' in each.text, default=None)

    with _watching(world, telemetry) as look:
        try:
            return await eventually(item)
        except AssertionError as error:
            error.add_note(f"{name} is not overdue for {cause}: {await look()}")
            raise


async def mended(world, telemetry, name):
    """Wait until the job is overdue no more."""

    async def is_gone():
        late, _ = await look()
        return name not in late

    with _watching(world, telemetry) as look:
        await eventually(is_gone)


async def purge(settings):
    """One pass of every retention."""
    with closing(retention.Retention(settings)) as own:
        for one_pass in own.passes.values():
            await one_pass()
