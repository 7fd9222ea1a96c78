"""Opens a connection to the first of a DSN's hosts that accepts one."""

import asyncio
from typing import TYPE_CHECKING, TypeAlias

import asyncpg

from persistence.connection.dsn import Dsn

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

_HEAD_START_S = 0.5
_STATEMENTS_KEPT = 100


async def connect(
    dsn: Dsn, user: str, timeout_s: float, *, keep_statements: bool = True
) -> Connection:
    """Each host has a head start over the next, so a silent one does not cost its whole timeout."""
    attempts: list[asyncio.Task[Connection]] = []
    chosen = None
    try:
        for url in dsn.urls:
            opening = asyncpg.connect(
                url,
                timeout=dsn.connect_timeout_s,
                command_timeout=timeout_s,
                statement_cache_size=_STATEMENTS_KEPT if keep_statements else 0,
                # PgBouncer refuses nearly every other start-up parameter.
                server_settings={"application_name": f"chessboard {user}"},
            )
            attempts.append(asyncio.create_task(opening))
            is_last = len(attempts) == len(dsn.urls)
            if chosen := await _first_open(attempts, None if is_last else _HEAD_START_S):
                return chosen
        # What a server said, such as a wrong password, tells more than another host's silence.
        errors = [error for attempt in attempts if (error := attempt.exception())]
        raise min(errors, key=lambda error: not isinstance(error, asyncpg.PostgresError))
    finally:
        for attempt in attempts:
            if not attempt.cancel() and _is_open(attempt) and attempt.result() is not chosen:
                attempt.result().terminate()


async def _first_open(
    attempts: list[asyncio.Task[Connection]], timeout_s: float | None
) -> Connection | None:
    while pending := [attempt for attempt in attempts if not attempt.done()]:
        done, _ = await asyncio.wait(
            pending, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED
        )
        if opened := next(filter(_is_open, attempts), None):
            return opened.result()
        if not done:
            break
    return None


def _is_open(attempt: asyncio.Task[Connection]) -> bool:
    return attempt.done() and not attempt.cancelled() and attempt.exception() is None
