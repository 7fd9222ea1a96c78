"""The Ray shell of the two processes that each host a supervisor and a relay.

Each stands by for the other, so both jobs have a spare and neither spare costs a process.
"""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from actors.relay.relay import Relay
from actors.shard.entity import Repository
from actors.shell import ActorShell, Launch, RemoteShard
from actors.supervisor.supervisor import Supervisor
from infra.telemetry import Telemetry


class BackgroundShell(ActorShell):
    def __init__(
        self,
        launch: Launch,
        supervisor: str,
        relay: str,
        shards: Mapping[type[Repository[Any]], Sequence[RemoteShard]],
    ) -> None:
        """`launch` bears one of the two names."""
        super().__init__(launch)
        self._shards = shards
        self._supervisor_log = Telemetry(supervisor, launch.settings.log_level)
        self._relay_log = Telemetry(relay, launch.settings.log_level)
        self._telemetries += [self._supervisor_log, self._relay_log]
        self._supervising: asyncio.Future[object] | None = None
        self._relay = Relay(launch.settings, self._relay_log)
        self._start(self._relay.run())

    async def supervise(self, appointed: bool) -> None:
        if appointed and not self._supervising:
            supervisor = Supervisor(self._settings, self._shards, self._supervisor_log)
            self._supervising = self._start(supervisor.run())
        elif self._supervising and not appointed:
            self._supervising.cancel()
            self._supervising = None
            self._supervisor_log.forget_gauges()

    def _states(self) -> dict[str, str]:
        return {
            self._supervisor_log.actor: "active" if self._supervising else "standby",
            self._relay_log.actor: self._relay.state,
        }


class SupervisorActor(BackgroundShell):
    """The Ray dashboard lists an actor under its class."""


class RelayActor(BackgroundShell):
    """The Ray dashboard lists an actor under its class."""
