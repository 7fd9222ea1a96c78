"""Bringing the schema up to date at start-up, and standing by while an older copy needs it."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing

from aiohttp import web

from infra.loops import describe
from infra.settings import Settings
from ops.servers.backends import apply_migrations
from ops.service import http
from persistence.database import UNREACHABLE, Database
from persistence.schema import OlderCopyError, pending_migrations
from persistence.service import services

_POLL_S = 0.25
# An outage hides the older copy too, until it has reconnected.
_POLLS_AFTER_OUTAGE = 60


async def migrate_unless_older_runs(
    settings: Settings, listener: socket.socket
) -> OlderCopyError | None:
    async with _probes(listener, lambda: False):
        return await _try_to_migrate(settings)


async def stand_by_and_migrate(
    settings: Settings, listener: socket.socket, say: Callable[[str], None]
) -> None:
    """Ready while it stands by, since that is what tells the operator to stop the older copy."""
    is_standing_by = True
    async with _probes(listener, lambda: is_standing_by):
        while is_standing_by:
            await _until_older_copies_go(settings, say)
            is_standing_by = False
            say("The older copy has gone. Migrating.")
            is_standing_by = bool(await _try_to_migrate(settings))


async def _try_to_migrate(settings: Settings) -> OlderCopyError | None:
    try:
        await apply_migrations(settings)
    except OlderCopyError as error:
        return error
    return None


async def _until_older_copies_go(settings: Settings, say: Callable[[str], None]) -> None:
    """Or until another new copy has migrated, and so may be listed itself."""
    patience = 1
    with closing(Database(settings, "stand-by", timeout_s=5)) as database:
        while patience:
            await asyncio.sleep(_POLL_S)
            try:
                async with database.connection() as connection:
                    if await pending_migrations(connection) and await services.running(connection):
                        patience = 1
                    else:
                        patience -= 1
            except UNREACHABLE as error:
                if patience < _POLLS_AFTER_OUTAGE:
                    say(f"Postgres failed ({describe(error)}). Still standing by.")
                patience = _POLLS_AFTER_OUTAGE


def _probes(
    listener: socket.socket, is_ready: Callable[[], bool]
) -> AbstractAsyncContextManager[None]:
    """A long migration must not fail the liveness probe. The server closes the socket it gets."""
    app = web.Application()
    app.add_routes(http.probes(is_ready))
    return http.serving(app, listener.dup())
