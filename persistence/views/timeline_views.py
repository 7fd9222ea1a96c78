"""Where an object stood before a page of its history begins."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
from persistence.database import Connection


class Standing(NamedTuple):
    status: str | None = None
    off_sale: Sequence[str] = ()


async def before(connection: Connection, object_id: UUID, newest: int) -> Standing:
    """As far as the steps that are older than the `newest` tell."""
    (row,) = await connection.fetch(
        """
        with older as (
            select id, to_status, off_sale from history where entity_id = $1 and consumer = $2
            order by id desc offset $3
        )
        select (select to_status from older where to_status is not null order by id desc limit 1),
               (select string_to_array(off_sale, ',') from older where off_sale is not null
                order by id desc limit 1)
        """,
        *(object_id, CHESSBOARD.name, newest),
    )
    return Standing(row[0], row[1] or ())
