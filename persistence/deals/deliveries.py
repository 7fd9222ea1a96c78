"""The `deliveries` table: the notifications and cards that were published."""

from collections.abc import Sequence
from typing import TypeVar
from uuid import UUID

import msgspec

from domain.deals.deliveries import Delivery
from domain.wire.envelope import Envelope
from domain.wire.messages import Outgoing
from persistence.database import Connection, columns

D = TypeVar("D", bound=Delivery)


async def add(connection: Connection, messages: Sequence[tuple[UUID, Outgoing]]) -> None:
    """Store messages, each given with its deal, in this order."""
    rows = [(deal_id, each.topic, (each.value or b"").decode()) for deal_id, each in messages]
    if rows:
        await connection.execute(
            """
            insert into deliveries (deal_id, topic, envelope)
            select unnest($1::uuid[]), unnest($2::text[]), unnest($3::json[])
            """,
            *columns(rows),
        )


async def find(
    connection: Connection, kind: type[D], deal_id: UUID | None, limit: int | None = None
) -> list[Envelope[D]]:
    """One deal's, or everyone's, oldest first."""
    rows = await connection.fetch(
        """
        select envelope from deliveries
        where topic = $1 and ($2::uuid is null or deal_id = $2) order by id limit $3
        """,
        kind.topic,
        deal_id,
        limit,
    )
    decoder = msgspec.json.Decoder(Envelope[kind])  # type: ignore[valid-type]
    return [decoder.decode(row[0]) for row in rows]
