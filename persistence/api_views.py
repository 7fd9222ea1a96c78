"""What the API reads besides `object_views`. A tenant's id limits each to that tenant."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from domain.crm_events import CHESSBOARD
from persistence import board_views
from persistence.database import Connection
from persistence.object_views import (
    OBJECTS,
    STEP_COLUMNS,
    HistoryEntry,
    ObjectView,
    ProjectView,
    history_entry,
    with_kinds,
)


class SharedProject(NamedTuple):
    name: str | None
    has_own_objects: bool


async def projects(
    connection: Connection, tenant_id: UUID | None, after: UUID, limit: int
) -> list[ProjectView]:
    rows = await connection.fetch(
        """
        select id, free, total, name from projects, lateral (
            select count(*) filter (where status = 'Free') as free, count(*) as total from objects
            where project_id = projects.id and archived_at is null
              and ($1::uuid is null or tenant_id = $1)
        ) as counts
        where id > $2 and ($1 is null or total > 0 and id in (
            select project_id from objects where tenant_id = $1
        ))
        order by id limit $3
        """,
        tenant_id,
        after,
        limit,
    )
    return await with_kinds(connection, [ProjectView(*row) for row in rows], tenant_id)


async def on_board(
    connection: Connection, project_id: UUID, tenant_id: UUID | None
) -> list[ObjectView]:
    """Section by section, top floor first, then by number."""
    rows = await connection.fetch(
        f"""
        {OBJECTS}
        where project_id = $1 and archived_at is null and ($2::uuid is null or tenant_id = $2)
        order by building, section, floor desc nulls last, number collate label, objects.id
        """,
        project_id,
        tenant_id,
    )
    sections = await board_views.sections(connection, project_id)
    places = {(each.building, each.name): place for place, each in enumerate(sections)}
    return sorted(
        (ObjectView(*row) for row in rows),
        key=lambda flat: places.get((flat.building or "", flat.section or ""), len(places)),
    )


async def history(
    connection: Connection, object_id: UUID, *, for_tenant: bool, after: int, limit: int
) -> dict[int, HistoryEntry]:
    """Oldest first, by id."""
    # Steps that changed nothing, or that came before a move, may name another tenant's deals.
    rows = await connection.fetch(
        f"""
        select id, {STEP_COLUMNS} from history
        where entity_id = $1 and consumer = $2 and id > $3 and (not $4 or (
            to_status is not null and not exists (
                select from history as move
                where entity_id = $1 and consumer = $2 and event_type = 'MoveTenant'
                  and (move.id > history.id or move.recorded_at > history.event_at)
            )
        ))
        order by id limit $5
        """,
        *(object_id, CHESSBOARD.name, after, for_tenant, limit),
    )
    return {row[0]: history_entry(row[1:]) for row in rows}


async def projects_with_others(
    connection: Connection, tenant_id: UUID, ids: Collection[UUID]
) -> dict[UUID, SharedProject]:
    """Those of the projects in which another tenant has objects."""
    rows = await connection.fetch(
        """
        select projects.id, name, bool_or(tenant_id = $1)
        from projects join objects on project_id = projects.id
        where projects.id = any($2) group by 1 having bool_or(tenant_id <> $1)
        """,
        tenant_id,
        ids,
    )
    return {row[0]: SharedProject(row[1], row[2]) for row in rows}
