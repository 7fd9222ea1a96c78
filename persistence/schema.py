"""Numbered SQL migrations."""

from importlib.resources import files

from infra.errors import UserError
from persistence.database import Connection, Database

MIGRATIONS = {
    int(file.name.partition("_")[0]): file
    for file in (files("persistence") / "migrations").iterdir()
}
LATEST = max(MIGRATIONS)


async def migrate(database: Database) -> list[int]:
    """Apply what is missing, all or nothing, and give the numbers. Safe in two copies at once."""
    async with database.transaction() as connection:
        await connection.execute("select pg_advisory_xact_lock(hashtext('chessboard migrations'))")
        await connection.execute(
            """
            create table if not exists schema_migrations (
                number integer primary key,
                applied_at timestamptz not null default now()
            )
            """
        )
        pending = await pending_migrations(connection)
        for number in pending:
            await connection.execute(MIGRATIONS[number].read_text(encoding="utf-8"))
            await connection.execute("insert into schema_migrations values ($1)", number)
    return pending


async def pending_migrations(connection: Connection) -> list[int]:
    """Raises `UserError` if the schema is newer than this code."""
    current = 0
    if await connection.fetchval("select to_regclass('schema_migrations') is not null"):
        current = await connection.fetchval(
            "select coalesce(max(number), 0) from schema_migrations"
        )
    if current > LATEST:
        raise UserError(
            f"The database's schema is at version {current}, and this release knows only {LATEST}. "
            "Install the newer release of pin-chessboard."
        )
    return sorted(number for number in MIGRATIONS if number > current)
