"""The `live_since` table: where this database publishes, and whether it may have gone back."""

from datetime import datetime
from typing import NamedTuple

from domain.objects.crm_events import CHESSBOARD
from persistence.connection import incarnation
from persistence.database import Connection

MARK_HEADER = "x-database"

IS_RESTORED_DUMP = "live_since.table_oid <> live_since.tableoid"
"""SQL. A dump's restore gives every table another oid."""

IS_UNDER_REPAIR = "exists (select from repair where done_at is null)"
# A database that has never published has no incarnation to differ from.
_IS_UNCHECKED = f"({IS_RESTORED_DUMP} or coalesce(checked_incarnation <> $1, false))"


class Destination(NamedTuple):
    """Where the status events go. What is not known yet is None."""

    cluster_id: str | None
    topic: str | None


async def live_since(connection: Connection) -> datetime:
    """What the status topic has from before this time is not this database's."""
    since: datetime = await connection.fetchval("select at from live_since")
    return since


async def mark(connection: Connection) -> bytes:
    """Goes with each status event. Every backup gives the same one, even that of an old schema."""
    query = "select left(encode(sha256(timestamptz_send(at)), 'hex'), 16)::bytea from live_since"
    found: bytes = await connection.fetchval(query)
    return found


async def destination(connection: Connection) -> Destination:
    """It stays locked until the transaction ends."""
    (row,) = await connection.fetch("select cluster_id, topic from live_since for update")
    return Destination(*row)


async def set_destination(connection: Connection, new: Destination, *, is_clone: bool) -> None:
    """A clone is live from now on, and so has another mark than its original."""
    await connection.execute(
        """
        update live_since set cluster_id = $1, topic = $2, at = case when $3 then now() else at end
        """,
        *(*new, is_clone),
    )


async def take_note_of_a_dump(connection: Connection) -> bool:
    """True once after a dump was restored."""
    tag = await connection.execute(
        f"""
        update live_since set table_oid = tableoid, checked_incarnation = ''
        where {IS_RESTORED_DUMP}
        """
    )
    return tag == "UPDATE 1"


async def set_checked(connection: Connection, checked: str) -> None:
    await connection.execute("update live_since set checked_incarnation = $1", checked)


async def is_unchecked(connection: Connection, consumer: str = CHESSBOARD.name) -> bool:
    """Whether the consumer must wait: Postgres may have gone back, and no last word is fixed."""
    if consumer != CHESSBOARD.name:
        return False
    query = f"select {_IS_UNCHECKED} and not exists (select from shadow) from live_since"
    return bool(await connection.fetchval(query, await incarnation.current(connection)))


async def is_whole(connection: Connection) -> bool:
    """False from any restart, failover or restore until it has been checked, and repaired.

    Until then a Free flat may be one whose hold or hide was lost, so nobody is told of it.
    """
    query = f"""
        select not ({IS_UNDER_REPAIR} or {_IS_UNCHECKED}) or exists (select from shadow)
        from live_since
    """
    return bool(await connection.fetchval(query, await incarnation.current(connection)))
