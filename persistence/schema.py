"""Numbered migrations, each a file `NNNN_name.sql`."""

import asyncio
import re
from collections.abc import Callable
from importlib.resources import files

import asyncpg

from infra.errors import UserError
from persistence.connection import environment
from persistence.database import LOCKED, Connection, Database
from persistence.service import services

_FOLDER = files("persistence") / "migrations"
MIGRATIONS = {
    int(file.name.partition("_")[0]): file
    for file in _FOLDER.iterdir()
    if file.name.endswith(".sql")
}
LATEST = max(MIGRATIONS)
_RETRY_S = 1.0


class OlderCopyError(UserError):
    """A copy of an older release runs, and would break on the new schema."""


def tables() -> list[str]:
    """Ours, which may share their schema with others."""
    found = {"chessboard_migrations"}
    for _, file in sorted(MIGRATIONS.items()):
        statement = (
            r"^(?:create table (\w+)|drop table ([\w, ]+)|alter table (\w+) rename to (\w+))"
        )
        for made, dropped, old, new in re.findall(statement, file.read_text("utf-8"), re.MULTILINE):
            found = (found - {old, *dropped.split(", ")} | {made, new}) - {""}
    return sorted(found)


async def migrate(database: Database, say: Callable[[str], None]) -> list[int]:
    """Apply what is missing, all or nothing, and give the numbers. Safe in two copies at once.

    With nothing to apply, it needs no right but to read.
    """
    has_waited = False
    while True:
        try:
            async with database.transaction() as connection:
                await environment.lock(connection, "chessboard migrations")
                return await _apply(connection) if await pending_migrations(connection) else []
        except LOCKED:
            if not has_waited:
                say("Another session is using a table. The migration waits for it to finish.")
            has_waited = True
            await asyncio.sleep(_RETRY_S)
        except asyncpg.InsufficientPrivilegeError as error:
            raise UserError(
                f"The schema is out of date, and this role may not change it ({error.args[0]}). "
                "Stop any older copy, and run `chessboard migrate` as the tables' owner."
            ) from None
        except asyncpg.DuplicateTableError as error:
            raise UserError(
                f"The schema has another table of a name that we need ({error.args[0]}). "
                "Create a schema for the service, and add ?search_path=NAME to "
                "CHESSBOARD_POSTGRES_DSN."
            ) from None
        except asyncpg.InvalidSchemaNameError:
            raise UserError(
                "No schema of the search_path exists, or this role may not use it. Create it, "
                "or correct CHESSBOARD_POSTGRES_DSN."
            ) from None


async def pending_migrations(connection: Connection) -> list[int]:
    """Raises `UserError` if the schema is newer than this code."""
    current = 0
    if await _has_table(connection, "chessboard_migrations"):
        current = await connection.fetchval("select max(number) from chessboard_migrations") or 0
    if current > LATEST:
        raise UserError(
            f"The database's schema is at version {current}, and this release knows only {LATEST}. "
            "Install the newer release of pin-chessboard."
        )
    return sorted(number for number in MIGRATIONS if number > current)


async def _apply(connection: Connection) -> list[int]:
    # Every later statement on a table queues behind one that waits for it, so we soon let go.
    # Postgres ends an autovacuum that is in the way only after a whole second.
    await connection.execute(
        "set local lock_timeout = 1100; set local idle_in_transaction_session_timeout = '1 min'"
    )
    await _open_ledger(connection)
    pending = await pending_migrations(connection)
    # A copy lists itself only once the schema is its own, so any that is listed now is older.
    if 1 not in pending and (older := await services.running(connection)):
        names = ", ".join(f"{copy.url} (id {copy.id})" for copy in older)
        raise OlderCopyError(
            f"An older copy is running: {names}. Stop it to let the schema change."
        )
    for number in pending:
        await connection.execute(MIGRATIONS[number].read_text(encoding="utf-8"))
        await connection.execute("insert into chessboard_migrations values ($1)", number)
    return pending


async def _open_ledger(connection: Connection) -> None:
    is_ours = await _has_table(connection, "project_recounts")
    if is_ours and not await _has_table(connection, "chessboard_migrations"):  # Before version 17.
        await connection.execute(
            """
            alter table schema_migrations rename to chessboard_migrations;
            alter index schema_migrations_pkey rename to chessboard_migrations_pkey
            """
        )
    await connection.execute(
        """
        create table if not exists chessboard_migrations (
            number integer primary key,
            applied_at timestamptz not null default now()
        )
        """
    )


async def _has_table(connection: Connection, name: str) -> bool:
    """One that lies further along the search_path is another environment's."""
    query = "select true from pg_tables where schemaname = current_schema() and tablename = $1"
    return bool(await connection.fetchval(query, name))
