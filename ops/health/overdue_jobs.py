"""The background jobs that are overdue: what stands still meanwhile, why, and what to do."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from fnmatch import fnmatchcase

from ops.health.item import DOCTOR, Item
from ops.terminal.output import plain
from persistence.database import Connection
from persistence.service import jobs, services
from persistence.service.jobs import JobHealth

RUNBOOK = "A background job is overdue"
_NAMED = 3
_MEANWHILE = {
    "reading *": "Events wait in Kafka.",
    "applying *": "Events wait in Kafka.",
    "relay": "Changes are kept, and not published.",
    "publishing *": "Its messages are kept, and not published.",
    "webhooks": "No webhook gets its changes.",
    "webhook *": "Its changes are kept for a week.",
    "lookout": "A restore of Postgres would be neither noticed nor repaired.",
    "repair*": "The board may differ from what was published before the restore.",
    "sweep": "A hold whose release was lost stays.",
    "* waits": "Waiting events get no result.",
    "* barrier": "No wait ends and no hold expires.",
    "recount": "The projects' counts of free flats are out of date.",
    "measure": "The gauges, and the alerts on them, are out of date.",
    "edit log": "People's edits are missing from the log and the metrics.",
    "stalled batches": "A frozen actor may keep flats locked.",
    "vacuum": "The queues in Postgres grow slower.",
    "retention of *": "Old rows stay.",
    "new partitions": "New history goes to the default partition, which is slower to clean.",
}
"""By the pattern of a job's name. The first that matches counts."""


async def overdue_jobs(connection: Connection) -> AsyncIterator[Item]:
    """Jobs that fail alike are one item, since one cause often stops many."""
    known, copies = await jobs.every(connection), await services.running(connection)
    if known and any(copy.ready for copy in copies) and not any(job.running for job in known):
        text = "The service does not record how its jobs are doing, so one may fail unseen."
        yield Item("jobs-unrecorded", text, DOCTOR, RUNBOOK)
    by_cause: defaultdict[tuple[str, str], list[JobHealth]] = defaultdict(list)
    for job in known:
        if job.overdue:
            by_cause[_next_step(job), cause_of(job)].append(job)
    for (command, cause), alike in by_cause.items():
        meanwhile = dict.fromkeys(filter(None, map(_meanwhile, alike[:_NAMED])))
        yield Item("job-overdue", " ".join([_late(alike), *meanwhile, cause]), command, RUNBOOK)


def cause_of(overdue: JobHealth) -> str:
    """An error from before its last success is not the cause."""
    if overdue.failing_since and overdue.last_error:
        return f"Last error: {overdue.last_error.removesuffix('.')}."
    return "Stuck, with no error."


def _late(alike: Sequence[JobHealth]) -> str:
    successes = [job.last_success_at for job in alike if job.last_success_at]
    since = f"no success since {plain(max(successes))}" if successes else "no success yet"
    names = ", ".join(f'"{job.name}"' for job in alike[:_NAMED])
    if len(alike) == 1:
        return f"The job {names} is overdue: {since}."
    others = f" and {len(alike) - _NAMED} more" if len(alike) > _NAMED else ""
    return f"The jobs {names}{others} are overdue: {since}."


def _meanwhile(job: JobHealth) -> str | None:
    found = (text for pattern, text in _MEANWHILE.items() if fnmatchcase(job.name, pattern))
    return next(found, None)


def _next_step(job: JobHealth) -> str:
    return "chessboard webhooks list" if job.name.startswith("webhook ") else DOCTOR
