"""Recognises a pooler that does not give each client a Postgres session of its own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from infra.errors import UserError
from infra.settings import Settings
from persistence.connection import dsn
from persistence.connection.connecting import Connection, connect

_TIMEOUT_S = 4.0
_BACKEND = "select pg_backend_pid()"


async def require_own_sessions(settings: Settings) -> None:
    """Call it before any `Database` connects, whose settings would stay on a shared session."""
    target = dsn.of(settings)
    async with _client(target) as first:
        # A pooler makes up the process id that it gives a client at sign-in.
        if await first.fetchval(_BACKEND) == first.get_server_pid():
            return
        async with _client(target) as second:
            # A pool hands out either the session that was freed last, or each in turn.
            pids = [await client.fetchval(_BACKEND) for client in (first, first, second, first)]
    if not pids[0] == pids[1] == pids[3] != pids[2]:
        raise UserError(
            "CHESSBOARD_POSTGRES_DSN leads to a pooler in transaction mode, which shares sessions "
            "between clients. Seats (advisory locks), LISTEN and our time limits each need a "
            "session of their own. Set PgBouncer's pool_mode to session for this database, or "
            "connect to Postgres directly."
        )


@asynccontextmanager
async def _client(target: dsn.Dsn) -> AsyncIterator[Connection]:
    # A named statement would outlive us on a shared session.
    connection = await connect(target, "pooler check", _TIMEOUT_S, keep_statements=False)
    try:
        yield connection
    finally:
        connection.terminate()
