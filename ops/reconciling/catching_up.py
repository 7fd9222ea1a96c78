"""Waiting until the service has read every event that was published before this moment."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime

from actors.supervisor.barrier import topic_ends, unread
from domain.objects.crm_events import CHESSBOARD
from infra.errors import UserError
from persistence.database import Connection, Database
from persistence.events import caught_up
from persistence.pool import Pool
from persistence.service import pauses, services

_POLL_S = 0.25
_NOTICE_AFTER_S = 3.0
_NOT_RUNNING = "The service is not running"


class BehindError(UserError):
    """The service has not read all that the CRM has published."""


async def catch_up(
    database: Database,
    patience_s: float,
    on_progress: Callable[[int, int], object],
    say: Callable[[str], object],
) -> None:
    """Raises `BehindError` once nothing has been read for `patience_s`.

    `on_progress` gets how many records have been read, and of how many. Only Kafka can tell that,
    or that a stopped service has read everything, so it is asked if the settings name it.
    """
    if not database.settings.kafka_bootstrap:
        async with database.connection() as connection:
            moment = await caught_up.now(connection)
        await await_the_services_word(database, moment, patience_s)
        return
    crm_ends = await topic_ends(database.settings, CHESSBOARD)
    total, least, moved_at, has_said = 0, None, time.monotonic(), False
    while True:
        async with database.connection() as connection:
            left = await unread(connection, CHESSBOARD, crm_ends)
            is_running = bool(await services.running(connection))
            if least is None or left < least:
                least, moved_at = left, time.monotonic()
            still_s = time.monotonic() - moved_at
            is_paused = await pauses.current(connection, pauses.Brake.READING)
            if left and (is_paused or still_s >= patience_s):
                raise await _behind(connection, f"{left:,} events are unread")
        total = max(total, left)
        on_progress(total - left, total)
        if not left:
            if not is_running:
                say(f"{_NOT_RUNNING}, but it has read every event. Repairs go out when it starts.")
            return
        if not is_running and not has_said and still_s >= _NOTICE_AFTER_S:
            say(f"{_NOT_RUNNING}. Waiting for it to read {left:,} events.")
            has_said = True
        await asyncio.sleep(_POLL_S)


async def await_the_services_word(
    postgres: Database | Pool, moment: datetime, patience_s: float
) -> None:
    """Needs no way to Kafka, but a service that runs. `moment` is from `caught_up.now`."""
    deadline = time.monotonic() + patience_s
    while True:
        async with postgres.connection() as connection:
            if await caught_up.has_passed(connection, moment):
                return
            if time.monotonic() >= deadline:
                raise await _behind(connection, "events may be unread")
        await asyncio.sleep(_POLL_S)


async def _behind(connection: Connection, unread_events: str) -> BehindError:
    if await pauses.current(connection, pauses.Brake.READING):
        cause, step = "Reading is paused", "See `chessboard resume --dry-run`"
    elif await services.running(connection):
        cause, step = "The service has not caught up", "See `chessboard doctor`"
    else:
        cause, step = _NOT_RUNNING, "Start it with `chessboard run`"
    return BehindError(
        f"{cause}, and {unread_events}, so a comparison would show false differences. "
        f"Nothing was changed. {step}, and reconcile again."
    )
