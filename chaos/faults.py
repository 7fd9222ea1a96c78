"""How each kind of fault is brought about."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from functools import partial
from random import Random

import psutil

from chaos.kafka_faults import KafkaFaults
from chaos.postgres_faults import PostgresFaults
from chaos.races import Races
from chaos.rig import Rig
from chaos.schedule import Kind
from chaos.servers import Servers
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from ops.loadtest.outages import persist

_WORKING = ("active", "paused")
_STANDBY = ("standby",)
_FROZEN_S = (3.0, 4.5)  # Long enough for another actor to take over.
_GUEST_STAYS_S = 1.0


def possible(servers: Servers) -> list[Kind]:
    return [kind for kind in Kind if servers.disk or kind is not Kind.FULL_DISK]


class Faults:
    def __init__(self, rig: Rig, races: Races, random: Random) -> None:
        self._rig = rig
        self._copies = rig.copies
        self._races = races
        self._random = random
        self.postgres = PostgresFaults(rig, random)
        self.kafka = KafkaFaults(rig, random)

    async def inflict(self, kind: Kind) -> float:
        """Wait for a target, strike it and undo what lasts. Gives the time that recovery began."""
        ways: dict[Kind, Callable[[], Awaitable[float]]] = {
            Kind.KILL_SHARD: partial(self._kill, "shard", _WORKING),
            Kind.KILL_INGEST: partial(self._kill, "ingest", _WORKING),
            Kind.KILL_RELAY: partial(self._kill, "relay", _WORKING),
            Kind.KILL_SUPERVISOR: partial(self._kill, "supervisor", _WORKING),
            Kind.KILL_STANDBY_INGEST: partial(self._kill, "ingest", _STANDBY),
            Kind.KILL_STANDBY_RELAY: partial(self._kill, "relay", _STANDBY),
            Kind.KILL_DEAL_SHARD: partial(self._kill, r"\w+-shard", _WORKING),
            Kind.KILL_DEAL_INGEST: partial(self._kill, r"\w+-ingest", _WORKING),
            Kind.FREEZE_SHARD: partial(self._freeze, "shard"),
            Kind.FREEZE_INGEST: partial(self._freeze, "ingest"),
            Kind.FREEZE_RELAY: partial(self._freeze, "relay"),
            Kind.CUT_BEFORE_COMMIT: partial(self._break_commit, forward=False, silent=False),
            Kind.CUT_AFTER_COMMIT: partial(self._break_commit, forward=True, silent=False),
            Kind.SILENCE_AFTER_COMMIT: partial(self._break_commit, forward=True, silent=True),
            Kind.SILENCE_POSTGRES: self._silence,
            Kind.CRASH_POSTGRES: self.postgres.crash,
            Kind.PROMOTE_REPLICA: self.postgres.promote_a_lagging_replica,
            Kind.RESTORE_BACKUP: self.postgres.restore_a_dump,
            Kind.FULL_DISK: self.postgres.fill_the_disk,
            Kind.READ_ONLY: self.postgres.turn_read_only,
            Kind.KILL_LEADER: self.kafka.kill_a_leader,
            Kind.ROLL_BROKERS: self.kafka.roll,
            Kind.CRASH_BROKER: self.kafka.crash_all,
            Kind.NEW_PARTITIONS: self.kafka.add_partitions,
            Kind.REBALANCE: partial(persist, self._join_and_leave),
            Kind.RACE_EDITS: self._race,
            Kind.KILL_SERVICE: self._kill_service,
            Kind.RESIZE: self._resize,
            Kind.UPGRADE: partial(self._replace, kill=False),
            Kind.KILL_FIRST_COPY: partial(self._replace, kill=True),
        }
        return await ways[kind]()

    async def _signal(
        self, role: str, states: Collection[str], send: Callable[[psutil.Process], None]
    ) -> psutil.Process:
        while True:
            process = await self._copies.actor(role, states, self._random)
            with suppress(psutil.NoSuchProcess):
                send(process)
                return process

    async def _kill(self, role: str, states: Collection[str]) -> float:
        await self._signal(role, states, psutil.Process.kill)
        return time.time()

    async def _freeze(self, role: str) -> float:
        process = await self._signal(role, _WORKING, psutil.Process.suspend)
        frozen_at = time.time()
        try:
            await asyncio.sleep(self._random.uniform(*_FROZEN_S))
        finally:
            with suppress(psutil.NoSuchProcess):
                process.resume()
        return frozen_at

    async def _break_commit(self, *, forward: bool, silent: bool) -> float:
        await self._rig.proxy.break_next_commit(forward=forward, silent=silent)
        return time.time()

    async def _silence(self) -> float:
        await self._copies.actor("shard", _WORKING, self._random)
        self._rig.proxy.silence()
        return time.time()

    async def _join_and_leave(self) -> float:
        """A guest takes half of the partitions, and gives them back unread: two rebalances."""
        settings = self._rig.settings
        prefix = settings.kafka_prefix
        await self._copies.actor("ingest", _WORKING, self._random)
        async with kafka.consumer(
            settings,
            group_id=prefix + CHESSBOARD.group,
            session_timeout_ms=3000,
            heartbeat_interval_ms=500,
        ) as guest:
            guest.subscribe([prefix + topic for topic in CHESSBOARD.topics])
            async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
                while not guest.assignment():
                    await asyncio.sleep(0.05)
            await asyncio.sleep(_GUEST_STAYS_S)
        return time.time()

    async def _race(self) -> float:
        # A rollback would undo an edit for good: only events are read again.
        async with self.postgres.no_rollback:
            began_at = time.time()
            await self._races.run(self._random)
        return began_at

    async def _kill_service(self) -> float:
        self._copies.kill(self._copies.wanted[0])
        killed_at = time.time()
        await self._copies.until_started(self._copies.start())
        return killed_at

    async def _resize(self) -> float:
        copies = self._copies
        copies.shards = self._random.choice([n for n in (1, 2, 3) if n != copies.shards])
        copies.ingests = 2 if copies.ingests == 1 else 1
        return await self._replace(kill=False)

    async def _replace(self, *, kill: bool) -> float:
        first = self._copies.wanted[0]
        await self._copies.until_ready(self._copies.start())
        ended_at = time.time()
        if kill:
            self._copies.kill(first)
        else:
            await self._copies.stop(first)
        return ended_at
