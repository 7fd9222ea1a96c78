"""The `dead_letters` table, as an operator's replay and discard read it."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import msgspec

from domain.outcomes import ErrorCode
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
    is_own: bool
    """The service wrote it, about a doubt."""


async def stubs(connection: Connection, wanted: Filter) -> list[Stub]:
    rows = await connection.fetch(
        f"""
        select id, consumer, fingerprint, entity_id, event_at, octet_length(record),
               error_code = '{ErrorCode.DOUBTED}'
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
