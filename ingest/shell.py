"""The Ray shell around an ingest."""

from collections.abc import Sequence
from typing import Any

from actors.shard.entity import Repository
from actors.shell import ActorShell, Launch, RemoteShard
from ingest.ingest import Ingest


class IngestActor(ActorShell):
    def __init__(
        self,
        launch: Launch,
        repository: type[Repository[Any]],
        seats: int,
        shards: Sequence[RemoteShard],
    ) -> None:
        super().__init__(launch)
        self._ingest = Ingest(repository.consumer, seats, shards, launch.settings, self._telemetry)
        self._start(self._ingest.run())

    def _state(self) -> str:
        return self._ingest.state

    async def stop(self) -> None:
        await self._ingest.stop()
