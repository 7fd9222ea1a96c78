"""The letter of an event that was refused, and then corrected under the same MessageId."""

from collections.abc import Sequence
from typing import Any

import msgspec

from domain.letters import fingerprint
from domain.wire.contracts import Event
from domain.wire.messages import Record
from persistence.database import Connection
from persistence.events.letters import RECORD


async def unsettled(
    connection: Connection, consumer: str, fingerprints: Sequence[str]
) -> list[Record]:
    """The records of those letters that are open, or that a person has discarded."""
    if not fingerprints:
        return []
    rows = await connection.fetch(
        """
        select record from dead_letters where fingerprint = any($2) and consumer = $1
          and (closed_at is null or is_discarded)
        """,
        consumer,
        fingerprints,
    )
    return [RECORD.decode(row[0]) for row in rows]


async def store(connection: Connection, consumer: str, event: Event[Any]) -> None:
    """Put the event in place of the one that its message's letter has, and open the letter."""
    await connection.execute(
        """
        update dead_letters set entity_id = $3, deal_id = $4, event_at = $5, record = $6,
            closed_at = null, resolution = null, is_discarded = false
        where fingerprint = $2 and consumer = $1
        """,
        *(consumer, fingerprint(event), event.entity_id, event.payload.deal_id, event.created_at),
        msgspec.msgpack.encode(event.record),
    )
