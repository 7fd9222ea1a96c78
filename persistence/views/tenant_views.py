"""What decides how much of an operator's view a tenant's token is given."""

from collections.abc import Collection
from uuid import UUID

import msgspec

from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from persistence.database import Connection
from persistence.views import object_views
from persistence.views.letter_views import MATCHING, Filter


async def letter_ids(
    connection: Connection, wanted: Filter, tenant_id: UUID | None, *, after: int, limit: int
) -> list[int]:
    """Oldest first. With a tenant, only the letters about its objects."""
    filters = msgspec.structs.astuple(wanted)
    tenant, first, most = (f"${len(filters) + place}" for place in (1, 2, 3))
    rows = await connection.fetch(
        f"""
        select id from dead_letters
        where {MATCHING} and id > {first} and (
            {tenant}::uuid is null or consumer = '{CHESSBOARD.name}'
            and entity_id in (select id from objects where tenant_id = {tenant})
        )
        order by id limit {most}
        """,
        *(*filters, tenant_id, after, limit),
    )
    return [row[0] for row in rows]


async def objects_with_concerns(connection: Connection, tenant_id: UUID, limit: int) -> list[UUID]:
    """Those that have waited longest come first."""
    rows = await connection.fetch(
        """
        select object_id from concerns join objects on objects.id = object_id
        where closed_at is null and tenant_id = $1 group by 1 order by min(concerns.id) limit $2
        """,
        tenant_id,
        limit,
    )
    return [row[0] for row in rows]


async def former_deals(
    connection: Connection, tenant_id: UUID, object_ids: Collection[UUID]
) -> set[UUID]:
    """The deals that the objects had before they became the tenant's."""
    rows = await connection.fetch(
        f"""
        select distinct step.deal_id
        from history as move join history as step using (entity_id, consumer)
        where entity_id = any($1) and consumer = $2 and move.event_type = '{Action.MOVE_TENANT}'
          and (step.id <= move.id or step.event_at < move.recorded_at) and step.deal_id is not null
        """,
        object_ids,
        CHESSBOARD.name,
    )
    # A hold may have outlived its steps in the history.
    holders = {
        flat.hold_deal_id
        for flat in await object_views.several(connection, object_ids)
        if flat.hold_deal_id and not object_views.as_seen_by(tenant_id, flat).hold_deal_id
    }
    return holders | {row[0] for row in rows}
