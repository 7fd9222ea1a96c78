"""The `inbox` table: the messages that a consumer has taken, and that no object's row remembers."""

from collections.abc import Sequence
from typing import Any, TypeAlias
from zlib import crc32

import asyncpg
import msgspec

from domain.wire.contracts import Event
from persistence.connection import bulk
from persistence.database import Connection

Key: TypeAlias = tuple[int, str]
Digests: TypeAlias = dict[Key, int | None]
"""Messages that have come before. Those that schema 2 stored have no digest."""

_COLUMNS = "message_id", "event_type", "consumer", "digest"
_encode = msgspec.msgpack.Encoder().encode


class AlreadyMarkedError(Exception):
    """Another shard took one of these messages after we looked. Look again."""


def digest(event: Event[Any]) -> int:
    """Equal for two deliveries of one event, whatever its envelope. It fits an `integer`."""
    return crc32(_encode(event.payload)) >> 1


async def seen(connection: Connection, consumer: str, events: Sequence[Event[Any]]) -> Digests:
    if not events:
        return {}
    rows = await connection.fetch(
        """
        select message_id, event_type, digest from inbox
        where message_id = any((select $2::text::uuid[])::uuid[]) and consumer = $1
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


async def mark_anew(connection: Connection, consumer: str, events: Sequence[Event[Any]]) -> None:
    """For refused events and their corrections, which may be marked already."""
    if rows := {e.key: (e.message_id, e.payload.event_type, digest(e)) for e in events}:
        await connection.execute(
            """
            insert into inbox (consumer, message_id, event_type, digest)
            select $1, unnest($2::text::uuid[]), unnest($3::text::text[]), unnest($4::text::int[])
            on conflict (message_id, event_type, consumer) do update set digest = excluded.digest
            where inbox.digest is distinct from excluded.digest
            """,
            consumer,
            *bulk.arrays(rows.values()),
        )
