"""The relay: publishes what has been committed. One is seated at a time; the others stand by.

A crash loses nothing, since a message counts as sent only once Kafka has it. Some may go twice.
"""

import asyncio
from collections.abc import Callable
from typing import NoReturn

from actors.relay.lookout import Lookout
from actors.relay.publisher import Publisher
from actors.relay.webhooks import Webhooks
from infra.loops import keep_running
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import outbox
from persistence.service.seats import Seats

_POLL_S = 1.0


class Relay:
    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self._settings = settings
        self._telemetry = telemetry
        self._seats = Seats(settings, "relay", 1)
        self._database = Database.for_batches(settings, "relay")
        self._seated = False

    @property
    def state(self) -> str:
        return "active" if self._seated else "standby" if self._seats.standing_by else "connecting"

    async def run(self) -> NoReturn:
        async def serve(progressed: Callable[[], None]) -> None:
            await self._seats.occupy(lambda _: self._dispatch(progressed))

        await keep_running("relay", serve, self._telemetry)

    async def _dispatch(self, progressed: Callable[[], None]) -> NoReturn:
        """Each topic has its own publisher, so that a flooded or missing one delays no other."""
        publishers: dict[str, Publisher] = {}
        tasks: list[asyncio.Task[NoReturn]] = []

        def announce(topic: str) -> None:
            if not self._seated or self._settings.shadow:
                return
            if topic not in publishers:
                publishers[topic] = Publisher(topic, self._settings, self._telemetry)
                name, run = f"publishing {topic}", publishers[topic].run
                work = keep_running(name, run, self._telemetry, every_s=None)
                tasks.append(asyncio.create_task(work))
            publishers[topic].has_work.set()

        self._seated = True
        if not self._settings.shadow:
            tasks.append(asyncio.create_task(Webhooks(self._settings, self._telemetry).run()))
            lookout = Lookout(self._settings, self._telemetry)
            tasks.append(asyncio.create_task(keep_running("lookout", lookout.run, self._telemetry)))
        try:
            async with self._database.connection() as connection:
                await outbox.listen(connection, announce)
                while True:
                    for topic in await outbox.topics(connection):
                        announce(topic)
                    progressed()
                    await asyncio.sleep(_POLL_S)
        finally:
            self._seated = False
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
