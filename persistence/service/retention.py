"""Removing old rows a little at a time, and adding the history's partitions."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import asyncpg

from infra.jobs import HeldUpError
from persistence.database import LOCKED, Connection

_ROWS_AT_ONCE = 20_000
HISTORY = "history"
AGED_BY = {
    HISTORY: "recorded_at",
    "inbox": "received_at",
    "dead_letters": "closed_at",
    "deal_timeline": "recorded_at",
    "deliveries": "recorded_at",
    "deal_views": "dormant_since",
    "concerns": "closed_at",
    "gaps": "closed_at",
    "edit_log": "recorded_at",
    "services": "seen_at",
    "jobs": "heard_at",
}
"""Each table that has a retention, and the column that gives a row's age."""


async def has_older(connection: Connection, table: str, cutoff: datetime) -> bool:
    query = f"select exists (select from {table} where {AGED_BY[table]} < $1)"
    with _obstacles():
        return bool(await connection.fetchval(query, cutoff))


async def has_between(connection: Connection, table: str, since: datetime, until: datetime) -> bool:
    column = AGED_BY[table]
    query = f"select exists (select from {table} where {column} >= $1 and {column} < $2)"
    return bool(await connection.fetchval(query, since, until))


async def remove_some(connection: Connection, table: str, cutoff: datetime) -> bool:
    """True if more may be left from before the cutoff."""
    column = AGED_BY[table]
    with _obstacles():
        if table == HISTORY:
            return bool(await connection.fetchval("select trim_history($1)", cutoff))
        tag = await connection.execute(
            f"""
            delete from {table} where ctid = any(array(
                select ctid from {table} where {column} < $1 order by {column} limit {_ROWS_AT_ONCE}
            ))
            """,
            cutoff,
        )
    return tag == f"DELETE {_ROWS_AT_ONCE}"


async def extend_history(connection: Connection, keep: timedelta) -> None:
    """Under a publication by partition the default one takes the rows, which retention deletes."""
    if not await publications_by_partition(connection):
        with _obstacles():
            while await connection.fetchval("select extend_history($1)", keep):
                pass


async def publications_by_partition(connection: Connection) -> list[str]:
    """Their subscribers would stop at the first row of a partition that they lack. Quoted."""
    rows = await connection.fetch(
        """
        select quote_ident(pubname) from pg_publication_tables
        where (schemaname, tablename) = (current_schema(), 'history_other') order by 1
        """
    )
    return [row[0] for row in rows]


async def topics_read(connection: Connection, consumers: Collection[str]) -> list[str]:
    query = "select distinct topic from positions where consumer = any($1)"
    return [row[0] for row in await connection.fetch(query, consumers)]


@contextmanager
def _obstacles() -> Iterator[None]:
    try:
        yield
    except asyncpg.DependentObjectsStillExistError as error:
        raise HeldUpError(
            f"An expired partition cannot be dropped: {error.args[0]}. Drop what depends on it, "
            "or have that read the table history."
        ) from None
    except LOCKED:
        raise HeldUpError("Another session keeps the table locked.") from None
