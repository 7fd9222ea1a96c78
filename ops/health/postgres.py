"""`doctor`'s checks of Postgres."""

import asyncio
from contextlib import closing
from typing import NamedTuple

from infra.errors import UserError
from infra.loops import describe
from infra.settings import PREFIX, Settings
from ops.health.check import Check
from ops.health.locks import lock_checks
from ops.health.overdue_jobs import RUNBOOK, cause_of
from persistence import schema
from persistence.connection import pooling
from persistence.database import UNREACHABLE, Connection, Database
from persistence.events import gaps
from persistence.service import jobs, retention, services, shadow, vitals
from persistence.service.remedies import remedy

MIN_POSTGRES = 14
_TIMEOUT_S = 4
_SESSION = {"lock_timeout": "500"}


class Findings(NamedTuple):
    checks: list[Check]
    consumers: set[str]
    """Those that some copy of the service runs."""
    is_shadow: bool


async def examine(settings: Settings) -> Findings:
    checks: list[Check] = []
    consumers: set[str] = set()
    is_shadow = False
    try:
        async with asyncio.timeout(_TIMEOUT_S):
            await pooling.require_own_sessions(settings)
        with closing(
            Database(settings, "doctor", timeout_s=_TIMEOUT_S, session=_SESSION)
        ) as database:
            async with database.connection() as connection:
                checks += _server(await vitals.server(connection))
                # Before any table is read, since a lock on it ends the examination.
                checks += await lock_checks(connection)
                checks.append(await _schema(connection))
                if checks[-1].result == "ok":
                    checks.append(await _grants(connection))
                if checks[-1].result == "ok":
                    checks += [*await _gaps(connection), *await _publications(connection)]
                    checks += await _jobs(connection)
                    copies = await services.running(connection)
                    consumers = {name for copy in copies for name in copy.consumers}
                    is_shadow = await shadow.since(connection) is not None
    except UserError as error:
        problem, _, fix = str(error).partition(". ")
        checks.append(Check("postgres", "failed", problem, fix or None))
    except UNREACHABLE as error:
        checks.append(Check("postgres", "failed", describe(error), remedy(error)))
    if is_shadow:
        checks.append(Check("shadow", "ok", "this database is a shadow's, and publishes nothing"))
    return Findings(checks, consumers, is_shadow)


def _server(server: vitals.Server) -> list[Check]:
    check = Check("postgres", "ok", f"version {server.major_version}")
    if server.major_version < MIN_POSTGRES:
        check.result, check.fix = "failed", f"Upgrade to version {MIN_POSTGRES} or later."
    elif server.is_read_only:
        fix = f"Point {PREFIX}POSTGRES_DSN at the primary, with default_transaction_read_only off."
        check = Check("postgres", "failed", "the database is read-only", fix)
    if not server.switched_off:
        return [check, Check("durability", "ok", "commits are flushed to disk")]
    detail = f"off: {', '.join(server.switched_off)}"
    fix = "Turn it on: a crash can lose events whose offsets are already committed."
    return [check, Check("durability", "warning", detail, fix)]


async def _schema(connection: Connection) -> Check:
    try:
        pending = await schema.pending_migrations(connection)
    except UserError as error:
        return Check("schema", "failed", "newer than this release", str(error))
    if pending:
        detail = f"older than version {schema.LATEST}, which this release needs"
        return Check("schema", "failed", detail, "Run `chessboard migrate`.")
    return Check("schema", "ok", f"version {schema.LATEST}")


async def _grants(connection: Connection) -> Check:
    if missing := await vitals.missing_grants(connection, schema.tables()):
        fix = "Give the role the grants that docs/deployment.md lists."
        return Check("grants", "failed", f"the role lacks {'; '.join(missing)}", fix)
    return Check("grants", "ok", "the role may read and write every table")


async def _publications(connection: Connection) -> list[Check]:
    return [
        Check(
            "publications",
            "warning",
            f"{name} publishes the history's partitions under their own names. No new one is made, "
            "since it would stop a subscriber, and retention deletes row by row",
            f"Run: alter publication {name} set (publish_via_partition_root = true)",
        )
        for name in await retention.publications_by_partition(connection)
    ]


async def _jobs(connection: Connection) -> list[Check]:
    fix = f'Follow the runbook "{RUNBOOK}".'
    return [
        Check("jobs", "warning", f'"{job.name}" is overdue. {cause_of(job)}', fix)
        for job in await jobs.every(connection)
        if job.overdue
    ] or [Check("jobs", "ok", "no background job is overdue")]


async def _gaps(connection: Connection) -> list[Check]:
    fix = 'Follow the runbook "Offsets were lost".'
    return [
        Check("gaps", "failed", gap.summary, fix) for gap in await gaps.open_gaps(connection)
    ] or [Check("gaps", "ok", "no lost records await a reconciliation")]
