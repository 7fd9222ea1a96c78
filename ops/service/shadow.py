"""Making a database a shadow's, and taking it live. All of its copies run in one mode."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing

from infra.errors import UserError
from infra.settings import Settings
from persistence.connection import environment
from persistence.database import Connection, Database
from persistence.service import services, shadow

# A copy that was killed is listed as running for a few seconds more.
_OTHERS_GONE_S = 8


async def take_mode(settings: Settings, say: Callable[[str], None]) -> None:
    """Bring the database to the mode of `settings.shadow`, or raise `UserError`."""
    deadline = time.monotonic() + _OTHERS_GONE_S
    with closing(Database(settings, "start-up")) as database:
        while True:
            async with database.transaction() as connection:
                await environment.lock(connection, "chessboard shadow")
                if await is_in_mode(connection, settings):
                    return
                if not await services.running(connection):
                    await _switch(connection, settings.shadow, say)
                    return
            if time.monotonic() > deadline:
                raise other_mode_runs(settings)
            await asyncio.sleep(0.5)


async def is_in_mode(connection: Connection, settings: Settings) -> bool:
    return (await shadow.since(connection) is not None) == settings.shadow


def other_mode_runs(settings: Settings) -> UserError:
    if settings.shadow:
        return UserError(
            "A live service uses this database, and a shadow would silence it. "
            "Stop it first, or give the shadow a database of its own."
        )
    return UserError("A shadow uses this database. Stop it, then start without --shadow.")


async def _switch(connection: Connection, on: bool, say: Callable[[str], None]) -> None:
    if on and (owed := await shadow.owed_to_readers(connection)):
        raise UserError(
            f"A shadow would never publish what waits in the outbox (messages: {owed:,}). "
            "Run without --shadow until `chessboard status` shows it empty."
        )
    if dropped := await shadow.switch(connection, on=on):
        say(f"Dropped {dropped:,} from the outbox: no change before going live is published.")
    if not on:
        say("Going live: changes from the shadow's position on are published.")
