"""The objects that match a reader's filters. None is archived."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.objects.kind import Kind
from domain.state import Status
from persistence.database import Connection
from persistence.views.object_views import AS_BUILT, KIND, OBJECTS, ObjectView, as_seen_by, view_of

_MATCHES = f"""
    archived_at is null
    and ($1::uuid is null or tenant_id = $1) and ($2::uuid is null or project_id = $2)
    and ($3::text is null or status = $3) and ($4::text is null or {KIND} = $4)
    and ($5::text is null or number collate label = $5 and number = $5)
    and ($6::timestamptz is null or coalesce(reserved_until, booked_until) < $6)
    and ($7::uuid[] is null or objects.id = any($7))
"""


class Wanted(NamedTuple):
    tenant_id: UUID | None = None
    project_id: UUID | None = None
    status: Status | None = None
    kind: Kind | None = None
    number: str | None = None
    held_until_before: datetime | None = None
    ids: Collection[UUID] | None = None


_ALL = Wanted()


async def matching(
    connection: Connection,
    wanted: Wanted = _ALL,
    limit: int | None = None,
    after: UUID | None = None,
) -> list[ObjectView]:
    """In the building's order; or, from `after` on, in that of ids, which no edit changes."""
    rows = await connection.fetch(
        f"""
        {OBJECTS} where {_MATCHES} and ($8::uuid is null or objects.id > $8)
        order by {AS_BUILT if after is None else "objects.id"} limit $9
        """,
        *(*wanted, after, limit),
    )
    return [as_seen_by(wanted.tenant_id, view_of(row)) for row in rows]


async def count(connection: Connection, wanted: Wanted) -> int:
    query = f"select count(*) from ({OBJECTS} where {_MATCHES}) as matches"
    found: int = await connection.fetchval(query, *wanted)
    return found


async def held_by(connection: Connection, deal_id: UUID, tenant_id: UUID | None) -> set[UUID]:
    """The objects that a deal holds now. A tenant finds none by a former tenant's deal."""
    held = "array(select object_id from holds where deal_id = $1)"
    rows = await connection.fetch(f"{OBJECTS} where objects.id = any({held})", deal_id)
    flats = (as_seen_by(tenant_id, view_of(row)) for row in rows)
    return {flat.property_object_id for flat in flats if flat.hold_deal_id == deal_id}
