"""The `projects` table, and the requests to recount a project's free objects."""

from collections.abc import Collection
from uuid import UUID

from persistence.connection import environment
from persistence.database import Connection


async def create(connection: Connection, project_id: UUID, name: str, tenant_id: UUID) -> UUID:
    """Gives the id of the tenant's project of that name, which may have been there before."""
    await environment.lock(connection, "chessboard new project")
    existing: UUID | None = await connection.fetchval(
        """
        select id from projects where name = $1 and (
            created_for = $2 and not exists (select from objects where project_id = projects.id)
            or exists (select from objects where project_id = projects.id and tenant_id = $2)
        )
        order by id limit 1
        """,
        name,
        tenant_id,
    )
    if existing is None:
        query = "insert into projects (id, name, created_for) values ($1, $2, $3)"
        await connection.execute(query, project_id, name, tenant_id)
    return existing or project_id


async def rename(connection: Connection, project_id: UUID, name: str) -> list[UUID]:
    """Gives the objects that now show another name."""
    rows = await connection.fetch(
        """
        with renamed as (
            update projects set name = $2 where id = $1 and name is distinct from $2 returning id
        )
        select id from objects where project_id in (select id from renamed) and archived_at is null
        """,
        project_id,
        name,
    )
    return [row[0] for row in rows]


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
