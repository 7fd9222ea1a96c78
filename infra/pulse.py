"""Signs of life that a busy event loop cannot hold up.

On a machine that is short of CPU one step of a loop can take seconds. Another thread still gets
its turn then, whereas a frozen process stops every thread, and that tells slow from frozen.
"""

import asyncio
import time
from collections.abc import Coroutine
from functools import cache
from threading import Thread
from typing import Any

_STUCK_AFTER_S = 10.0


class Pulse:
    """Lets another thread see that the event loop in which this was made still turns."""

    def __init__(self) -> None:
        self._loop = asyncio.get_event_loop()
        self._asked_at: float | None = None

    def check(self) -> None:
        """Raises `TimeoutError` if the loop is not slow but stuck."""
        asked_at = self._asked_at
        if asked_at is None:
            self._asked_at = time.monotonic()
            self._loop.call_soon_threadsafe(self._answer)
        elif time.monotonic() - asked_at > _STUCK_AFTER_S:
            raise TimeoutError(f"the event loop has been stuck for {_STUCK_AFTER_S:g} s")

    def _answer(self) -> None:
        self._asked_at = None


async def on_side_thread(work: Coroutine[Any, Any, object]) -> None:
    await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _side_loop()))


@cache
def _side_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="pulse", daemon=True).start()
    return loop
