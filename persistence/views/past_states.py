"""What an object's status was at a past time, as its history tells."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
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


class Start(NamedTuple):
    at: datetime
    status: str


async def start(connection: Connection, object_id: UUID) -> Start | None:
    """The status that the object was imported with, unless its first change is no longer kept."""
    row = await connection.fetchrow(
        """
        select coalesce(imported_at, least(recorded_at, status_changed_at)),
               coalesce(from_status, status)
        from objects
        left join history on (entity_id, consumer, history.sequence) = ($1, $2, 1)
        where objects.id = $1 and (objects.sequence = 0 or from_status is not null)
        """,
        object_id,
        CHESSBOARD.name,
    )
    return Start(*row) if row else None


async def author_of(connection: Connection, object_id: UUID, sequence: int) -> list[str]:
    """The name and the reason of the person who made that change of status, if one did."""
    row = await connection.fetchrow(
        """
        select author, reason from history
        where (entity_id, consumer, sequence) = ($1, $2, $3) and author is not null
        """,
        *(object_id, CHESSBOARD.name, sequence),
    )
    return list(row or ())
