"""Numbered SQL migrations."""

import re
from importlib.resources import files

import asyncpg

from infra.errors import UserError
from persistence.database import Connection, Database
from persistence.environment import scoped

MIGRATIONS = {
    int(file.name.partition("_")[0]): file
    for file in (files("persistence") / "migrations").iterdir()
}
LATEST = max(MIGRATIONS)


def tables() -> list[str]:
    """Ours, which may share their schema with others."""
    scripts = "".join(file.read_text(encoding="utf-8") for file in MIGRATIONS.values())
    return sorted(re.findall(r"^create table (\w+)", scripts, re.MULTILINE))


async def migrate(database: Database) -> list[int]:
    """Apply what is missing, all or nothing, and give the numbers. Safe in two copies at once.

    With nothing to apply, it needs no right but to read.
    """
    async with database.transaction() as connection:
        await connection.execute(
            f"select pg_advisory_xact_lock(hashtext({scoped('$1')}))", "chessboard migrations"
        )
        if pending := await pending_migrations(connection):
            try:
                await _apply(connection, pending)
            except asyncpg.InsufficientPrivilegeError as error:
                raise UserError(
                    f"The schema needs migration {pending[0]}, and this role may not apply it "
                    f"({error.args[0]}). Run `chessboard migrate` as the role that owns the tables."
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
    return pending


async def pending_migrations(connection: Connection) -> list[int]:
    """Raises `UserError` if the schema is newer than this code."""
    ledger, exists = await _ledger(connection)
    current = 0
    if exists:
        current = await connection.fetchval(f"select coalesce(max(number), 0) from {ledger}")
    if current > LATEST:
        raise UserError(
            f"The database's schema is at version {current}, and this release knows only {LATEST}. "
            "Install the newer release of pin-chessboard."
        )
    return sorted(number for number in MIGRATIONS if number > current)


async def _apply(connection: Connection, numbers: list[int]) -> None:
    ledger, _ = await _ledger(connection)
    await connection.execute(
        f"""
        create table if not exists {ledger} (
            number integer primary key,
            applied_at timestamptz not null default now()
        )
        """
    )
    for number in numbers:
        await connection.execute(MIGRATIONS[number].read_text(encoding="utf-8"))
        await connection.execute(f"insert into {ledger} values ($1)", number)


async def _ledger(connection: Connection) -> tuple[str, bool]:
    """The table of applied migrations, and whether it exists.

    Rails, golang-migrate and others also call theirs `schema_migrations`. One that lies further
    along the search_path is another environment's.
    """
    rows = await connection.fetch(
        """
        select relname, exists (
            select from pg_attribute where attrelid = pg_class.oid and attname = 'number'
        )
        from pg_class join pg_namespace on relnamespace = pg_namespace.oid
        where nspname = current_schema()
          and relname in ('schema_migrations', 'chessboard_migrations')
        """
    )
    if ours := [row[0] for row in rows if row[1]]:
        return min(ours), True
    return "chessboard_migrations" if rows else "schema_migrations", False
