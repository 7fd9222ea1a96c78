"""The `inbox` table: the messages that each consumer has taken responsibility for."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import asyncpg
import msgspec

from domain.contracts import Event
from persistence import bulk
from persistence.database import Connection

_COLUMNS = "message_id", "event_type", "consumer", "digest"
_encode = msgspec.msgpack.Encoder().encode


class AlreadyMarkedError(Exception):
    """Another shard took one of these messages after we looked. Look again."""


def digest(event: Event[Any]) -> int:
    """Equal for two deliveries of one event, whatever its envelope. It fits an `integer`."""
    return crc32(_encode(event.payload)) >> 1


async def seen(
    connection: Connection, consumer: str, events: Sequence[Event[Any]]
) -> dict[tuple[int, str], int | None]:
    """The keys of those events that are in the inbox, each with its digest if it has one."""
    if not events:
        return {}
    rows = await connection.fetch(
        """
        select message_id, event_type, digest from inbox
        where message_id = any($2::text::uuid[]) and consumer = $1
        """,
        consumer,
        bulk.array([event.message_id for event in events]),
    )
    return {(row[0].int, row[1]): row[2] for row in rows}


async def mark(connection: Connection, consumer: str, events: Sequence[Event[Any]]) -> None:
    if not events:
        return
    rows = [(e.message_id, e.payload.event_type, consumer, digest(e)) for e in events]
    try:
        await bulk.copy(connection, "inbox", _COLUMNS, rows)
    except asyncpg.UniqueViolationError:
        raise AlreadyMarkedError from None
