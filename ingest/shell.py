"""The Ray shell around an ingest."""

from collections.abc import Sequence
from typing import Any

from actors.entity import Handler
from actors.shell import ActorShell, Launch, RemoteShard
from ingest.ingest import Ingest


class IngestActor(ActorShell):
    def __init__(
        self, launch: Launch, handler: type[Handler[Any]], seats: int, shards: Sequence[RemoteShard]
    ) -> None:
        super().__init__(launch)
        self._ingest = Ingest(handler.consumer, seats, shards, launch.settings, self._telemetry)
        self._start(self._ingest.run())

    def _state(self) -> str:
        return self._ingest.state

    async def stop(self) -> None:
        await self._ingest.stop()
