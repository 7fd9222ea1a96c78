"""Lets anonymous callers on one at a time, several turns of the event loop apart.

Otherwise a caller with a token would wait for the whole crowd at each of its own steps.
"""

import asyncio

_TURNS_APART = 4


class Turnstile:
    def __init__(self) -> None:
        self._queue = asyncio.Lock()

    async def pass_through(self) -> None:
        async with self._queue:
            for _ in range(_TURNS_APART):
                await asyncio.sleep(0)
