"""What the API reads besides `object_views`. A tenant's id limits each to that tenant."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import UUID

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from persistence.database import Connection
from persistence.views import board_views
from persistence.views.object_views import (
    OBJECTS,
    STEP_COLUMNS,
    HistoryEntry,
    ObjectView,
    ProjectView,
    as_seen_by,
    history_entry,
    view_of,
    with_kinds,
)

_IS_EMPTY = "not exists (select from objects where project_id = projects.id)"


class SharedProject(NamedTuple):
    name: str | None
    has_own_objects: bool


async def projects(
    connection: Connection, tenant_id: UUID | None, after: UUID, limit: int
) -> list[ProjectView]:
    rows = await connection.fetch(
        f"""
        select id, free, total, name from projects, lateral (
            select count(*) filter (where status = 'Free') as free, count(*) as total from objects
            where project_id = projects.id and archived_at is null
              and ($1::uuid is null or tenant_id = $1)
        ) as counts
        where id > $2 and ($1 is null or id in (
            select project_id from objects where tenant_id = $1
            union select id from projects where created_for = $1
        ) and (total > 0 or {_IS_EMPTY}))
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
        (as_seen_by(tenant_id, view_of(row)) for row in rows),
        key=lambda flat: places.get((flat.building or "", flat.section or ""), len(places)),
    )


async def history(
    connection: Connection, object_id: UUID, tenant_id: UUID | None, *, after: int, limit: int
) -> dict[int, HistoryEntry]:
    """Oldest first, by id."""
    # Steps that changed nothing, or that came before a move, may name another tenant's deals.
    rows = await connection.fetch(
        f"""
        with own as (select * from history where entity_id = $1 and consumer = $2),
        move as (
            select max(id) as moved, max(recorded_at) as moved_at from own
            where event_type = '{Action.MOVE_TENANT}'
        )
        select id, deal_id in (select deal_id from own where id <= moved or event_at < moved_at),
               author in (select name from api_tokens where tenant_id = $4)
                   or author is null and moved is null,
               {STEP_COLUMNS}
        from own, move
        where id > $3 and ($4::uuid is null or (to_status is not null or changed is not null) and (
            moved is null or id > moved and (moved_at > event_at) is not true
        ))
        order by id limit $5
        """,
        *(object_id, CHESSBOARD.name, after, tenant_id, limit),
    )
    entries = {}
    for key, is_anothers_deal, is_own_word, *columns in rows:
        entries[key] = entry = history_entry(columns)
        if tenant_id and is_anothers_deal:
            entry.deal_id = entry.booking_id = entry.correlation_id = None
        if tenant_id and not is_own_word:
            entry.author, entry.login, entry.reason = None, None, ""
    return entries


async def projects_with_others(
    connection: Connection, tenant_id: UUID, ids: Collection[UUID]
) -> dict[UUID, SharedProject]:
    """Those of the projects in which another tenant has objects, or that await another's first."""
    rows = await connection.fetch(
        f"""
        select projects.id, name, bool_or(tenant_id = $1)
        from projects join objects on project_id = projects.id
        where projects.id = any($2) group by 1 having bool_or(tenant_id <> $1)
        union all select id, name, false from projects
        where id = any($2) and created_for <> $1 and {_IS_EMPTY}
        """,
        tenant_id,
        ids,
    )
    return {row[0]: SharedProject(row[1], row[2]) for row in rows}
