"""The `caught_up` table: the moment by which the service had read all of the CRM's events.

Its times are by Postgres's clock, so that the writer's and the reader's need not agree.
"""

from datetime import datetime, timedelta

from persistence.database import Connection


async def record(connection: Connection, ago: timedelta) -> None:
    await connection.execute(
        """
        insert into caught_up (at) values (now() - $1::interval)
        on conflict (is_the_row) do update set at = excluded.at
        """,
        ago,
    )


async def now(connection: Connection) -> datetime:
    moment: datetime = await connection.fetchval("select clock_timestamp()")
    return moment


async def has_passed(connection: Connection, moment: datetime) -> bool:
    """Give it a moment from `now`."""
    return bool(await connection.fetch("select from caught_up where at >= $1", moment))
