"""The objects that match a reader's filters. None is archived."""

from collections.abc import Collection
from uuid import UUID

from domain.objects.kind import Kind
from domain.state import Status
from persistence.database import Connection
from persistence.views.object_views import AS_BUILT, KIND, OBJECTS, ObjectView, as_seen_by, view_of


async def matching(
    connection: Connection,
    *,
    project_id: UUID | None = None,
    status: Status | None = None,
    kind: Kind | None = None,
    tenant_id: UUID | None = None,
    deal_id: UUID | None = None,
    number: str | None = None,
    ids: Collection[UUID] | None = None,
    after: UUID | None = None,
    limit: int | None = None,
) -> list[ObjectView]:
    """In the building's order; or, from `after` on, in that of ids, which no edit changes."""
    rows = await connection.fetch(
        f"""
        {OBJECTS}
        where archived_at is null
          and ($1::uuid is null or project_id = $1) and ($2::text is null or status = $2)
          and ($3::uuid is null or tenant_id = $3) and ($4::uuid is null or hold_deal_id = $4)
          and ($5::text is null or number collate label = $5 and number = $5)
          and ($6::uuid is null or objects.id > $6) and ($9::uuid[] is null or objects.id = any($9))
          and ($8::text is null or {KIND} = $8)
        order by {AS_BUILT if after is None else "objects.id"} limit $7
        """,
        *(project_id, status, tenant_id, deal_id, number, after, limit, kind, ids),
    )
    return [as_seen_by(tenant_id, view_of(row)) for row in rows]


async def count(
    connection: Connection, project_id: UUID | None, status: Status | None, kind: Kind | None
) -> int:
    found: int = await connection.fetchval(
        f"""
        select count(*) from objects left join object_details on object_id = id
        where archived_at is null and project_id = coalesce($1, project_id)
          and status = coalesce($2, status) and {KIND} = coalesce($3, {KIND})
        """,
        *(project_id, status, kind),
    )
    return found
