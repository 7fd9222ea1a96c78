"""What an object was at a past time, as its history tells."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import msgspec
from msgspec.structs import replace

from domain.objects.crm_events import CHESSBOARD
from domain.steps import Changed
from persistence.database import Connection
from persistence.views.object_views import ObjectView


class PastStep(NamedTuple):
    recorded_at: datetime
    event_type: str
    from_status: str | None
    to_status: str
    deal_id: UUID | None
    held_until: datetime | None


class Around(NamedTuple):
    """The changes of state on either side of a time."""

    before: PastStep | None
    after: PastStep | None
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
        PastStep(*before) if before else None,
        PastStep(*after) if after else None,
        sequence,
        imported_at,
    )


class Start(NamedTuple):
    at: datetime
    status: str


async def start(connection: Connection, object_id: UUID) -> Start | None:
    """The status that the object came with, if no step tells it and its first change is kept."""
    row = await connection.fetchrow(
        """
        select coalesce(imported_at, least(recorded_at, status_changed_at)),
               coalesce(from_status, status)
        from objects left join lateral (
            select recorded_at, from_status, to_status, history.sequence from history
            where (entity_id, consumer) = ($1, $2) and from_status is distinct from to_status
              and to_status is not null
            order by history.id limit 1
        ) as first on true
        where objects.id = $1 and case
            when to_status is null then objects.sequence = 0
            else from_status is not null and first.sequence <= 1
        end
        """,
        object_id,
        CHESSBOARD.name,
    )
    return Start(*row) if row else None


async def details_changes(
    connection: Connection, ids: Collection[UUID], since: datetime
) -> dict[UUID, list[tuple[datetime, Changed]]]:
    """Each object's changes of details after that time, oldest first."""
    rows = await connection.fetch(
        """
        select entity_id, recorded_at, changed from history
        where entity_id = any($1) and consumer = $2 and recorded_at > $3 and changed is not null
        order by id
        """,
        *(ids, CHESSBOARD.name, since),
    )
    found = defaultdict(list)
    for object_id, recorded_at, changed in rows:
        found[object_id].append((recorded_at, msgspec.json.decode(changed)))
    return found


def with_details_at(
    flat: ObjectView, changes: Sequence[tuple[datetime, Changed]], at: datetime
) -> ObjectView:
    """Given `details_changes`, the object with the price and the labels that it had then."""
    later = (changed for recorded_at, changed in reversed(changes) if recorded_at > at)
    old = {name.lower(): values["From"] for changed in later for name, values in changed.items()}
    return replace(flat, **old)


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
