"""The service's Ray actors: starting them, hearing from them, stopping them.

They belong to this driver and die with it, so none keeps old code through a deploy.
"""

import asyncio
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import ray
from ray.exceptions import RayError

from actors.background import RelayActor, SupervisorActor
from actors.shard.entity import Repository
from actors.shell import ActorShell, Launch, RemoteShard, ShardActor, Vitals
from domain.objects.crm_events import CHESSBOARD
from infra.loops import until_one_ends
from infra.settings import Settings
from infra.telemetry import Report
from ingest.shell import IngestActor
from ops.service.placement import Placement

_POLL_S = 0.5
_PATIENCE_S, _SUPERVISORS_PATIENCE_S = 2.0, 0.5
_REPLACE_SUPERVISOR_AFTER_S = 2.0
_SILENT_AFTER_S = 5.0
_STOP_TIMEOUT_S = 15.0
_SUPERVISES = "retries, waits, sweep, recounts"
_RELAYS = "publishes the outbox, or stands by"


def live_nodes() -> list[str]:
    return [node["NodeID"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


@dataclass
class Member:
    """One job. Those that share a process share its handle."""

    name: str
    label: str
    handle: Any
    vitals: Vitals | None = None
    heard_at: float = 0.0

    @property
    def state(self) -> str:
        if self.vitals is None:
            return "starting"
        is_silent = time.monotonic() - self.heard_at >= _SILENT_AFTER_S
        return "down" if is_silent else self.vitals.states[self.name]


class Fleet:
    def __init__(
        self,
        settings: Settings,
        repositories: Sequence[type[Repository[Any]]],
        namespace: str,
        on_report: Callable[[Report], None],
    ) -> None:
        self.members: list[Member] = []
        self.shard_count = settings.shards or max(
            2, int(ray.cluster_resources().get("CPU", 0)) // 2
        )
        self._settings = settings
        self._namespace = namespace
        self._on_report = on_report
        self._ingests: list[list[Member]] = []
        self._placement = Placement(live_nodes())
        shards = {repository: self._start_consumer(repository) for repository in repositories}
        first, second = self._placement.apart(2)
        supervisor = self._start(
            SupervisorActor, "supervisor", _SUPERVISES, first, "supervisor", "relay-1", shards
        )
        relay = self._start(
            RelayActor, "relay-0", _RELAYS, second, "supervisor-1", "relay-0", shards
        )
        self._processes = list(self.members)
        # Each of the two also hosts the other's spare.
        spare = Member("supervisor-1", f"supervisor-1: {_SUPERVISES}", relay.handle)
        guest = Member("relay-1", f"relay-1: {_RELAYS}", supervisor.handle)
        self.members += [spare, guest]
        self._supervisors = supervisor, spare

    @property
    def ready(self) -> bool:
        """Every group is being read, here or by another copy that this one stands by for."""
        groups = [{member.state for member in ingests} for ingests in self._ingests]
        started = all(member.vitals for member in self.members)
        return started and all("active" in states or states == {"standby"} for states in groups)

    async def listen(self) -> None:
        await until_one_ends(*(self._listen_to(member) for member in self._processes))

    async def stop_consuming(self) -> None:
        """Those that stand by stop first, or they would take over the seats that the rest free."""
        ingests = [member for group in self._ingests for member in group]
        standing_by = [member for member in ingests if member.state == "standby"]
        for members in (standing_by, ingests):
            await _gather_within(_STOP_TIMEOUT_S, [each.handle.stop.remote() for each in members])

    async def collect_last_reports(self) -> None:
        flushes = [member.handle.flush.remote() for member in self._processes]
        await _gather_within(2.0, [*flushes, *(self._hear(member) for member in self._processes)])

    def kill(self) -> None:
        for member in self._processes:
            ray.kill(member.handle)

    def _start_consumer(self, repository: type[Repository[Any]]) -> list[RemoteShard]:
        """Each consumer has its own processes, so that a flood on one cannot stall another."""
        consumer = repository.consumer
        if consumer is CHESSBOARD:
            # One ingest more than there are seats: Ray needs most of the SLA to restart one.
            prefix, count, seats, spare = "", self.shard_count, self._settings.ingests, 1
        else:
            prefix, count, seats, spare = f"{consumer.name}-", 1, 1, 0
        shards = []
        for number, place in enumerate(self._placement.apart(count)):
            owns = f"crc32(the 16 bytes of {consumer.entity_field}) % {count} = {number}"
            member = self._start(ShardActor, f"{prefix}shard-{number}", owns, place, repository)
            shards.append(RemoteShard(member.name, self._namespace))
        reads = f"reads as {consumer.group}"
        self._ingests.append(
            [
                self._start(
                    IngestActor, f"{prefix}ingest-{number}", reads, place, repository, seats, shards
                )
                for number, place in enumerate(self._placement.apart(seats + spare))
            ]
        )
        return shards

    def _start(
        self,
        shell: type[ActorShell],
        name: str,
        duty: str,
        place: dict[str, Any],
        *arguments: object,
    ) -> Member:
        label = f"{name}: {duty}"
        otel = {key: value for key, value in os.environ.items() if key.startswith("OTEL_")}
        threads: dict[str, Any] = {"concurrency_groups": shell.concurrency_groups}
        remote_class: Any = ray.remote(**threads)(shell)
        handle = remote_class.options(
            name=name,
            namespace=self._namespace,
            num_cpus=0,
            max_restarts=-1,
            enable_task_events=False,
            **place,
        ).remote(Launch(name, label, self._settings, otel), *arguments)
        self.members.append(Member(name, label, handle))
        return self.members[-1]

    async def _listen_to(self, process: Member) -> NoReturn:
        supervisor = next((s for s in self._supervisors if s.handle is process.handle), None)
        while True:
            with suppress(RayError):
                await self._hear(process, _SUPERVISORS_PATIENCE_S if supervisor else _PATIENCE_S)
                if supervisor:
                    await self._appoint(supervisor)
            await asyncio.sleep(_POLL_S)

    async def _hear(self, process: Member, patience_s: float = 0) -> None:
        vitals: Vitals = await process.handle.vitals.remote(patience_s)
        for member in self.members:
            if member.handle is process.handle:
                member.vitals, member.heard_at = vitals, time.monotonic()
        for report in vitals.reports:
            self._on_report(report)

    async def _appoint(self, supervisor: Member) -> None:
        """The first supervises, unless it has fallen silent while the spare answers.

        No seat decides this: every copy needs its own gauges, also while Postgres is away.
        """
        first, spare = self._supervisors
        is_replaced = spare.heard_at - first.heard_at > _REPLACE_SUPERVISOR_AFTER_S
        appointed = supervisor is (spare if is_replaced else first)
        if appointed != (supervisor.state == "active"):
            await supervisor.handle.supervise.remote(appointed)


async def _gather_within(timeout_s: float, calls: list[Any]) -> None:
    """An actor that is dead or frozen must not hold up a shutdown."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await asyncio.gather(*calls, return_exceptions=True)
