"""What an object's status was at a past time, as its history tells."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.crm_events import CHESSBOARD
from persistence.database import Connection


class Change(NamedTuple):
    recorded_at: datetime
    event_type: str
    from_status: str | None
    to_status: str
    deal_id: UUID | None
    held_until: datetime | None


class Around(NamedTuple):
    """The changes of state on either side of a time."""

    before: Change | None
    after: Change | None
    sequence: int
    """How many changes of status had been published by then."""
    imported_at: datetime | None


_CHANGES = """
    select recorded_at, event_type, from_status, to_status, deal_id, held_until from history
    where entity_id = $1 and consumer = $2 and to_status is not null
"""


async def around(connection: Connection, object_id: UUID, at: datetime) -> Around:
    """The object must be stored."""
    key = object_id, CHESSBOARD.name, at
    before = await connection.fetchrow(
        f"{_CHANGES} and recorded_at <= $3 order by id desc limit 1", *key
    )
    after = await connection.fetchrow(f"{_CHANGES} and recorded_at > $3 order by id limit 1", *key)
    ((sequence, imported_at),) = await connection.fetch(
        """
        select coalesce((
            select min(sequence) - 1 from history
            where entity_id = $1 and consumer = $2 and recorded_at > $3
        ), sequence), imported_at
        from objects where id = $1
        """,
        *key,
    )
    return Around(
        Change(*before) if before else None,
        Change(*after) if after else None,
        sequence,
        imported_at,
    )
