"""The `shadow` table. It is stored so that commands, which have no such flag, obey it too."""

from datetime import datetime

from persistence.database import Connection
from persistence.events.outbox import UNSENT


async def since(connection: Connection) -> datetime | None:
    """None unless the database is a shadow's."""
    found: datetime | None = await connection.fetchval("select since from shadow")
    return found


async def owed_to_readers(connection: Connection) -> int:
    """How many messages wait to be published, in a database where a service has read events."""
    count: int = await connection.fetchval(
        f"""
        select coalesce(sum(messages), 0) from {UNSENT}
        where exists (select from history where message_id is not null)
        """
    )
    return count


async def switch(connection: Connection, *, on: bool) -> int:
    """Drops the unsent messages, which would be stale by the next live start. Gives their count."""
    await connection.execute("insert into shadow default values" if on else "delete from shadow")
    dropped: int = await connection.fetchval(f"select coalesce(sum(messages), 0) from {UNSENT}")
    await connection.execute(
        """
        delete from outbox;
        update relayed set id = (select max(id) from change_log);
        update live_since set at = now();
        delete from positions where consumer = 'lookout'
        """
    )
    return dropped
