"""The SQL around an edit: finding its objects, and what its transaction needs."""

from collections.abc import Collection
from uuid import UUID

from persistence.database import Connection


async def stored(connection: Connection, ids: Collection[UUID]) -> set[UUID]:
    rows = await connection.fetch("select id from objects where id = any($1::uuid[])", ids)
    return {row[0] for row in rows}


async def ids_in(
    connection: Connection, project_id: UUID, building: str | None, section: str | None
) -> list[UUID]:
    """In the building's order."""
    rows = await connection.fetch(
        """
        select id from objects
        where project_id = $1 and ($2::text is null or building = $2)
          and ($3::text is null or section = $3)
        order by building collate label, section collate label, floor, number collate label, id
        """,
        *(project_id, building, section),
    )
    return [row[0] for row in rows]


async def has_project(connection: Connection, project_id: UUID) -> bool:
    return bool(await connection.fetch("select from projects where id = $1", project_id))


async def add_projects(connection: Connection, ids: Collection[UUID]) -> None:
    await connection.execute(
        "insert into projects (id) select unnest($1::uuid[]) on conflict do nothing", ids
    )


async def limit_lock_waits(connection: Connection) -> None:
    """While a transaction waits for one row, it keeps the others from their shards."""
    await connection.execute("set local lock_timeout = '3s'")
