"""The `dead_letters` table, as an operator's replay and discard use it."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import msgspec

from domain.objects.crm_events import CHESSBOARD
from domain.wire.messages import Record
from persistence.database import Connection
from persistence.events.letters import RECORD
from persistence.views.letter_views import MATCHING, Filter


class Stub(NamedTuple):
    """Enough of a letter to put it in order and in a batch, without its bytes."""

    id: int
    consumer: str
    fingerprint: str
    entity_id: UUID | None
    event_at: datetime | None
    """None for a message that could not be read."""
    size_bytes: int


async def stubs(connection: Connection, wanted: Filter) -> list[Stub]:
    rows = await connection.fetch(
        f"""
        select id, consumer, fingerprint, entity_id, event_at, octet_length(record)
        from dead_letters where {MATCHING} order by id
        """,
        *msgspec.structs.astuple(wanted),
    )
    return [Stub(*row) for row in rows]


async def records(
    connection: Connection, ids: Collection[int], *, closed_too: bool = False
) -> dict[int, Record]:
    rows = await connection.fetch(
        "select id, record from dead_letters where id = any($1) and ($2 or closed_at is null)",
        ids,
        closed_too,
    )
    return {row[0]: RECORD.decode(row[1]) for row in rows}


async def discard(connection: Connection, ids: Collection[int], resolution: str) -> set[int]:
    """Close those that are open, and give their ids. Call it inside a transaction."""
    # A live actor remembers its object's letters, and would apply one after a later release. The
    # objects come first and in id order, as in a shard's commit, so that the two cannot deadlock.
    await connection.execute(
        """
        update objects set revision = revision + 1
        where id = any(array(
            select id from objects where id in (
                select entity_id from dead_letters
                where id = any($1) and consumer = $2 and closed_at is null
            )
            order by id for update
        ))
        """,
        ids,
        CHESSBOARD.name,
    )
    rows = await connection.fetch(
        """
        update dead_letters set closed_at = now(), resolution = $2
        where id = any($1) and closed_at is null returning id
        """,
        ids,
        resolution,
    )
    return {row[0] for row in rows}
