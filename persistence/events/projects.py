"""The `projects` table, and the requests to recount a project's free objects."""

from collections.abc import Collection
from uuid import UUID

from persistence.connection import environment
from persistence.database import Connection


async def request_recount(connection: Connection, project_ids: Collection[UUID]) -> None:
    if project_ids:
        await connection.execute(
            "insert into project_recounts select unnest($1::uuid[])", project_ids
        )


async def awaits_recount(connection: Connection) -> bool:
    return bool(await connection.fetchval("select exists (select from project_recounts)"))


async def recount(connection: Connection) -> None:
    """Serve every request with one count per project. Call it inside a transaction."""
    # One at a time, or a count from an older snapshot could overwrite a newer one.
    await environment.lock(connection, "chessboard recount")
    await connection.execute(
        """
        with requests as (delete from project_recounts returning project_id)
        update projects set free_count = (
            select count(*) from objects where project_id = projects.id and status = 'Free'
        )
        where id in (select project_id from requests)
        """
    )
