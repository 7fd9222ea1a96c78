"""The `jobs` table: the last success and the last error of each background job."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from domain.wire.envelope import Wire
from infra.jobs import Job
from persistence.database import Connection

GRACE = timedelta(seconds=60)
"""How long a job may fail, or be late, before it is overdue."""
_GONE_AFTER = timedelta(seconds=20)

_RECORD = """
    insert into jobs as old (name, every, started_at, succeeded_at, failed_at, error, failing_since)
    values (
        $1, make_interval(secs => $2), to_timestamp($3), to_timestamp($4), to_timestamp($5), $6,
        case when $5 > coalesce($4, 0) then to_timestamp($5) end
    )
    on conflict (name) do update set
        every = excluded.every,
        heard_at = now(),
        started_at = greatest(old.started_at, excluded.started_at),
        succeeded_at = greatest(old.succeeded_at, excluded.succeeded_at),
        failed_at = greatest(old.failed_at, excluded.failed_at),
        error = case when excluded.failed_at > coalesce(old.failed_at, '-infinity')
                     then excluded.error else old.error end,
        failing_since = (
            select min(at) from unnest(array[old.failing_since, excluded.failing_since]) as at
            where at > greatest(old.succeeded_at, excluded.succeeded_at, '-infinity')
        )
"""
# The sweep waits for the reading to catch up, so a pause of that is no fault of the sweep.
_EVERY = """
    select name, heard_at > now() - $1::interval as is_running,
           heard_at > now() - $1::interval
               and least(failing_since, greatest(started_at, succeeded_at) + every, 'infinity')
                   < now() - $2::interval
               and not (name = 'sweep' and exists (select from reading_pause)),
           succeeded_at, failing_since, failed_at, error
    from jobs order by name
"""


class JobHealth(Wire):
    name: str
    running: bool
    """False once no actor speaks of it: its webhook was removed, say, or the service stopped."""
    overdue: bool
    last_success_at: datetime | None
    failing_since: datetime | None
    last_error_at: datetime | None
    last_error: str | None


async def record(connection: Connection, jobs: Iterable[Job]) -> None:
    """The newest word wins, so a spare that has nothing to say hides nothing."""
    in_lock_order = sorted(jobs, key=lambda job: job.name)
    await connection.executemany(
        _RECORD,
        [
            (job.name, job.every_s, job.started_at, job.succeeded_at, job.failed_at, _text(job))
            for job in in_lock_order
        ],
    )


async def every(connection: Connection) -> list[JobHealth]:
    return [JobHealth(*row) for row in await connection.fetch(_EVERY, _GONE_AFTER, GRACE)]


def _text(job: Job) -> str | None:
    """One error that Postgres cannot store would hide every job."""
    return job.error and job.error.replace("\0", "").encode(errors="replace").decode()
