"""What the load test reads back. Its objects' ids form one range, given as the first and last."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import Outcome
from persistence.database import Connection

Span: TypeAlias = tuple[UUID, UUID]

_PAGE_ROWS = 20_000
_IS_DUPLICATE = f"outcome = '{Outcome.SKIPPED_DUPLICATE}'"
_IS_IMPLIED = f"outcome = '{Outcome.IMPLIED}'"
_RESULTS = f"""
    from history
    where entity_id between $1 and $2 and consumer = '{CHESSBOARD.name}'
        and message_id is not null
        and outcome not in ('{Outcome.WAITING}', '{Outcome.DEAD_LETTERED}')
"""


class Tally(NamedTuple):
    settled: int
    duplicates: int
    published: int


async def tally(connection: Connection, span: Span) -> Tally:
    (row,) = await connection.fetch(
        f"""
        select count(*) filter (where not {_IS_IMPLIED}), count(*) filter (where {_IS_DUPLICATE}),
               count(published_id)
        {_RESULTS}
        """,
        *span,
    )
    return Tally(row[0] - row[1], row[1], row[2])


def results(connection: Connection, span: Span) -> AsyncIterator[list[Any]]:
    """Pages of: the MessageId's last 32 bits, is a duplicate, is implied, published, epoch s."""
    query = f"""
        select ('x' || right(message_id::text, 8))::bit(32)::int, {_IS_DUPLICATE}, {_IS_IMPLIED},
               published_id is not null, date_part('epoch', recorded_at)
        {_RESULTS}
    """
    return _pages(connection, query, span)


def states(connection: Connection, span: Span) -> AsyncIterator[list[Any]]:
    query = """
        select id, status, hold_deal_id, reserved_until, booked_until, sold_at
        from objects where id between $1 and $2
    """
    return _pages(connection, query, span)


async def letters(connection: Connection, span: Span) -> list[tuple[UUID, bool]]:
    """Each dead letter's object, and whether the letter is open."""
    rows = await connection.fetch(
        "select entity_id, closed_at is null from dead_letters where entity_id between $1 and $2",
        *span,
    )
    return [(row[0], row[1]) for row in rows]


async def server_time(connection: Connection) -> datetime:
    now: datetime = await connection.fetchval("select clock_timestamp()")
    return now


async def _pages(connection: Connection, query: str, span: Span) -> AsyncIterator[list[Any]]:
    """Iterate inside a transaction."""
    cursor = await connection.cursor(query, *span)
    while page := await cursor.fetch(_PAGE_ROWS):
        yield page
