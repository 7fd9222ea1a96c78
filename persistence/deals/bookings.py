"""The `deals` table, as the deals consumer reads and writes it."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.deals.bookings import BookingEvent
from domain.deals.deal import Deal
from persistence.database import Connection


class StoredBooking(Struct):
    deal: Deal
    version: int
    last_event: BookingEvent | None
    staged_at: datetime | None
    """When its status last changed, after it was engaged."""


async def load(connection: Connection, deal_ids: Collection[UUID]) -> dict[UUID, StoredBooking]:
    rows = await connection.fetch(
        """
        select id, json_build_object(
            'deal', state, 'version', version, 'last_event', last_booking_event,
            'staged_at', (
                select entry -> 'At' from deal_timeline
                where deal_id = deals.id and entry ->> 'Kind' = 'DealStatusChanged'
                  and entry ->> 'FromStatus' <> 'Draft'
                order by id desc limit 1
            )
        )
        from deals where id = any($1)
        """,
        deal_ids,
    )
    return {row[0]: msgspec.json.decode(row[1], type=StoredBooking) for row in rows}


async def save(connection: Connection, row: StoredBooking) -> bool:
    """False if the deal has changed since it was read."""
    tag = await connection.execute(
        """
        update deals set version = version + 1, state = $3, last_booking_event = $4
        where id = $1 and version = $2
        """,
        row.deal.deal_id,
        row.version,
        msgspec.json.encode(row.deal).decode(),
        msgspec.json.encode(row.last_event).decode(),
    )
    return tag == "UPDATE 1"
