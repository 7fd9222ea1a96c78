"""Waiting until the service has read every event that was published before this moment."""

import asyncio
import time
from collections.abc import Callable

from actors.supervisor.barrier import topic_ends, unread
from domain.objects.crm_events import CHESSBOARD
from infra.errors import UserError
from persistence.database import Database
from persistence.service import pauses, services

_POLL_S = 0.25
_NOTICE_AFTER_S = 3.0
_NOT_RUNNING = "The service is not running"


async def catch_up(
    database: Database,
    patience_s: float,
    on_progress: Callable[[int, int], object],
    say: Callable[[str], object],
) -> None:
    """Raises `UserError` once nothing has been read for `patience_s`.

    `on_progress` gets how many records have been read, and of how many.
    """
    crm_ends = await topic_ends(database.settings, CHESSBOARD)
    total, least, moved_at, has_said = 0, None, time.monotonic(), False
    while True:
        async with database.connection() as connection:
            left = await unread(connection, CHESSBOARD, crm_ends)
            is_running = bool(await services.running(connection))
            if left and await pauses.current(connection, pauses.Brake.READING):
                raise UserError(
                    f"Reading is paused, and {left:,} events are unread, so a comparison "
                    "would show false differences. See `chessboard resume --dry-run`."
                )
        total = max(total, left)
        on_progress(total - left, total)
        if not left:
            if not is_running:
                say(f"{_NOT_RUNNING}, but it has read every event. Repairs go out when it starts.")
            return
        if least is None or left < least:
            least, moved_at = left, time.monotonic()
        still_s = time.monotonic() - moved_at
        if still_s >= patience_s:
            cause = "The service reads nothing" if is_running else _NOT_RUNNING
            step = "See `chessboard doctor`" if is_running else "Start it with `chessboard run`"
            raise UserError(
                f"{cause}, and {left:,} events are unread, so a comparison would show false "
                f"differences. Nothing was changed. {step}, and reconcile again."
            )
        if not is_running and not has_said and still_s >= _NOTICE_AFTER_S:
            say(f"{_NOT_RUNNING}. Waiting for it to read {left:,} events.")
            has_said = True
        await asyncio.sleep(_POLL_S)
