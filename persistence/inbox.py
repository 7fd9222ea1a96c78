"""The `inbox` table: the messages that each consumer has taken responsibility for."""

from collections.abc import Sequence
from typing import Any

import asyncpg

from domain.contracts import Event
from persistence.database import Connection


class AlreadyMarkedError(Exception):
    """Another shard took one of these messages after we looked. Look again."""


async def seen(
    connection: Connection, consumer: str, events: Sequence[Event[Any]]
) -> set[tuple[int, str]]:
    """The keys of those events that are in the inbox."""
    if not events:
        return set()
    rows = await connection.fetch(
        "select message_id, event_type from inbox where message_id = any($2) and consumer = $1",
        consumer,
        [event.message_id for event in events],
    )
    return {(row[0].int, row[1]) for row in rows}


async def mark(connection: Connection, consumer: str, events: Sequence[Event[Any]]) -> None:
    if not events:
        return
    try:
        await connection.copy_records_to_table(
            "inbox",
            columns=("message_id", "event_type", "consumer"),
            records=[(event.message_id, event.payload.event_type, consumer) for event in events],
        )
    except asyncpg.UniqueViolationError:
        raise AlreadyMarkedError from None
