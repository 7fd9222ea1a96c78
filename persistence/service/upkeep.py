"""Vacuuming, stalled batches, and the sizes of the queues."""

from datetime import timedelta
from typing import NamedTuple

from domain.outcomes import ErrorCode
from persistence.database import Connection
from persistence.events.outbox import UNSENT

_LATE_AFTER = timedelta(seconds=10)


class Backlog(NamedTuple):
    waiting: dict[str, int]
    """By consumer, as is `open_letters`."""
    open_letters: dict[str, int]
    outbox_rows: int
    outbox_age_s: float
    outbox_refused: int


async def backlog(connection: Connection) -> Backlog:
    waiting = await connection.fetch("select consumer, count(*) from waiting_events group by 1")
    letters = await connection.fetch(
        "select consumer, count(*) from dead_letters where closed_at is null group by 1"
    )
    unsent = await outbox(connection)
    return Backlog(
        {row[0]: row[1] for row in waiting}, {row[0]: row[1] for row in letters}, *unsent
    )


class Unsent(NamedTuple):
    messages: int
    age_s: float
    refused: int


async def outbox(connection: Connection) -> Unsent:
    """Apart from `backlog`, whose count of letters can be slow."""
    ((messages, age, refused),) = await connection.fetch(
        f"""
        select coalesce(sum(messages), 0),
               now() - min(created_at) filter (where refused_at is null), count(refused_at)
        from {UNSENT}
        """
    )
    return Unsent(messages, age.total_seconds() if age else 0.0, refused)


class Waits(NamedTuple):
    events: int
    late: int
    """Those that should have had their result by now."""


async def waits(connection: Connection) -> dict[str, Waits]:
    """By consumer, without the events that wait for an import. One with no error waits its turn."""
    rows = await connection.fetch(
        """
        select consumer, count(*), count(*) filter (
            where case when error_code is null then since else due_at end < now() - $2::interval
        )
        from waiting_events where error_code is distinct from $1 group by 1
        """,
        ErrorCode.NOT_FOUND,
        _LATE_AFTER,
    )
    return {row[0]: Waits(row[1], row[2]) for row in rows}


async def vacuum_queues(connection: Connection) -> None:
    """Autovacuum comes once a minute at best, and by then a busy queue is mostly dead rows."""
    # Postgres would log a warning for each table that this role may not vacuum.
    if owned := await connection.fetchval(
        """
        select string_agg(oid::regclass::text, ', ') from pg_class
        where oid = any($1::text[]::regclass[]) and pg_has_role(relowner, 'usage')
        """,
        # As a literal, they would keep the oids that they had before a restore.
        ("outbox", "project_recounts", "rechecks", "waiting_events"),
    ):
        await connection.execute(f"vacuum (skip_locked, truncate off, index_cleanup on) {owned}")


async def end_stalled_sessions(connection: Connection) -> int:
    """End those of our sessions that fell silent inside a statement, and give their number.

    They keep their row locks, and no timeout of Postgres ends a statement that waits for its
    client. Events wait behind a shard, so it gets less time than any other writer.
    """
    ended = await connection.fetch(
        """
        select pg_terminate_backend(pid) from pg_stat_get_activity(null)
        where state = 'active' and wait_event in ('ClientRead', 'ClientWrite')
          and application_name like 'chessboard %' and query_start < now() - case
              when application_name like '%shard-%' then interval '2.5 s'
              when backend_xid is not null then interval '10 s'
          end
          and usesysid = (select oid from pg_roles where rolname = current_user)
          and datid = (select oid from pg_database where datname = current_database())
        """
    )
    return len(ended)
