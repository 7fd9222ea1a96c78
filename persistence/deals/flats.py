"""What the end of a deal asks about flats."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.deals.deal import Deal
from domain.deals.enums import DealStatus
from persistence.connection import environment
from persistence.database import Connection


class Standing(NamedTuple):
    tenant_id: UUID
    status: str
    hold_deal_id: UUID | None
    archived_at: datetime | None
    unread_buyer: UUID | None
    """A deal that was completed since the status last changed."""


async def held_by(connection: Connection, deal: Deal) -> list[UUID]:
    query = """
        select id from holds join objects on id = object_id
        where deal_id = $1 and tenant_id = $2 order by id
    """
    return [row[0] for row in await connection.fetch(query, deal.deal_id, deal.tenant_id)]


async def standing(connection: Connection, object_id: UUID) -> Standing | None:
    """Another sale of the flat waits until this transaction ends."""
    await environment.lock(connection, f"chessboard sale {object_id}")
    row = await connection.fetchrow(
        """
        select tenant_id, status, hold_deal_id, archived_at, (
            select deals.id from deals
            where state ->> 'PropertyObjectId' = objects.id::text and state ->> 'Status' = $2
              and (state ->> 'UpdatedAt')::timestamptz > status_changed_at
            limit 1
        )
        from objects where id = $1
        """,
        object_id,
        DealStatus.COMPLETED,
    )
    return Standing(*row) if row else None
