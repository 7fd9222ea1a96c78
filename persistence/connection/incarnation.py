"""Tells the database from itself after a restore or a failover."""

from persistence.connection.connecting import Connection


class ReplacedError(ConnectionError):
    """A fault of the infrastructure, so the work is never blamed for it."""


async def current(connection: Connection) -> str:
    """A replica or a physical backup started at another time, and a dump's tables have new oids."""
    incarnation: str = await connection.fetchval(
        """
        select concat_ws(' ', pg_postmaster_start_time(), oid, to_regclass('positions')::oid)
        from pg_database where datname = current_database()
        """
    )
    return incarnation


async def require(connection: Connection, expected: str) -> None:
    if await current(connection) != expected:
        raise ReplacedError("Postgres was restarted, restored or failed over since this was read")
