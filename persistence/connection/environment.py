"""Keeps apart the environments that share a database, each in a schema of its own.

Advisory locks and NOTIFY channels belong to the whole database, so their names take the schema.
"""

from persistence.connection.connecting import Connection


def scoped(name: str) -> str:
    """SQL for this environment's form of a name, which is SQL too. `public` keeps the bare name."""
    return f"concat({name}::text, '_' || md5(nullif(current_schema(), 'public')))"


async def lock(connection: Connection, name: str) -> None:
    """Wait for this environment's lock of that name, and keep it until the transaction ends."""
    await connection.execute(f"select pg_advisory_xact_lock(hashtext({scoped('$1')}))", name)
