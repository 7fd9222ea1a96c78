"""Keeps apart the environments that share a database, each in a schema of its own.

Advisory locks and NOTIFY channels belong to the whole database, so their names take the schema.
Release 0.1 uses the bare names in every schema, and an upgrade must share its locks with it.
"""

from persistence.database import Connection

BESIDE_UNSCOPED_COPY = """
    exists (select from services where not scopes_locks and seen_at > now() - interval '2 min')
"""
"""SQL: a copy that uses bare names runs here. After an outage it may be quiet for a minute."""


def scoped(name: str) -> str:
    """SQL for this environment's form of a name, which is SQL too. `public` keeps the bare name."""
    return f"concat({name}::text, '_' || md5(nullif(current_schema(), 'public')))"


async def lock(connection: Connection, name: str) -> None:
    """Wait for this environment's lock of that name, and keep it until the transaction ends."""
    await connection.execute(
        f"""
        select pg_advisory_xact_lock(hashtext({scoped("$1")})),
               case when {BESIDE_UNSCOPED_COPY} then pg_advisory_xact_lock(hashtext($1)) end
        """,
        name,
    )
