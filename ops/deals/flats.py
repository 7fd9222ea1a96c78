"""Which flat the end of a deal is about. The CRM may have booked another than it was made for."""

from uuid import UUID

from domain.deals.deal import Deal
from domain.errors import RefusedError
from domain.state import Status
from persistence.database import Connection
from persistence.deals import flats


async def to_release(connection: Connection, deal: Deal) -> UUID:
    held = await flats.held_by(connection, deal)
    return held[0] if len(held) == 1 else deal.property_object_id


async def to_sell(connection: Connection, deal: Deal) -> UUID:
    """The flat that the deal holds. If it holds none, its own, unless another has that."""
    held = await flats.held_by(connection, deal)
    if len(held) > 1 and deal.property_object_id not in held:
        raise RefusedError(
            f"the deal holds objects {held[0]} and {held[1]}; release the one that it does not buy"
        )
    object_id = held[0] if len(held) == 1 else deal.property_object_id
    if (flat := await flats.standing(connection, object_id)) is None:
        return object_id  # Its sale waits until it is imported.
    obstacles = {
        "belongs to another tenant": flat.tenant_id != deal.tenant_id,
        "is archived": flat.archived_at,
        "is Sold already": flat.status == Status.SOLD,
        f"is held by deal {flat.hold_deal_id}": flat.hold_deal_id not in (None, deal.deal_id),
        f"has just been sold to deal {flat.unread_buyer}": flat.unread_buyer,
    }
    for obstacle, stands in obstacles.items():
        if stands:
            raise RefusedError(f"object {object_id} {obstacle}")
    return object_id
