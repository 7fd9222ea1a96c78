"""Where a project's objects stand and whose they are, for lists that have none of our ids."""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from persistence.database import Connection


class Placed(NamedTuple):
    id: UUID
    tenant_id: UUID
    project_id: UUID
    building: str | None
    section: str | None
    number: str | None
    kind: str | None
    """None if no import has said."""
    is_archived: bool
    floor: int | None
    area: Decimal | None


async def in_projects(connection: Connection, project_ids: Collection[UUID]) -> list[Placed]:
    rows = await connection.fetch(
        """
        select id, tenant_id, project_id, building, section, number, kind, archived_at is not null,
               floor, area
        from objects where project_id = any($1)
        """,
        project_ids,
    )
    return [Placed(*row) for row in rows]


async def existing(connection: Connection, ids: Collection[UUID]) -> set[UUID]:
    """Those of the ids that an object of any project has."""
    return {
        row[0] for row in await connection.fetch("select id from objects where id = any($1)", ids)
    }


async def spellings(
    connection: Connection, project_ids: Collection[UUID]
) -> list[tuple[UUID, str, str]]:
    """Each project's buildings and sections, as (project, which, label), the most used first."""
    rows = await connection.fetch(
        """
        select project_id, which, label
        from objects,
             lateral (values ('building', building), ('section', section)) as each (which, label)
        where project_id = any($1) and archived_at is null and label is not null
        group by 1, 2, 3 order by count(*) desc, label
        """,
        project_ids,
    )
    return [(row[0], row[1], row[2]) for row in rows]


async def only_tenant(connection: Connection, project_id: UUID) -> UUID | None:
    """That of the project's objects. Until it has any, the one that it was created for."""
    rows = await connection.fetch(
        "select distinct tenant_id from objects where project_id = $1 and archived_at is null",
        project_id,
    ) or await connection.fetch("select created_for from projects where id = $1", project_id)
    return rows[0][0] if len(rows) == 1 else None
