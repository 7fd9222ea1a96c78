"""An ingest: takes one of its group's seats and feeds the shards.

A crash loses nothing, since offsets are committed only behind durable work.
"""

import asyncio
from collections.abc import Callable, Sequence

from actors.shard.routing import ShardLink, ShardPool
from domain.contracts import Consumer
from infra import kafka
from infra.loops import keep_running, until_one_ends
from infra.settings import Settings
from infra.telemetry import Telemetry
from ingest.router import Router
from ingest.session import Session
from persistence.seats import Seats

_SESSION_TIMEOUT_MS = 6000  # The least that a broker allows by default.
_HEARTBEAT_MS = 500


class Ingest:
    def __init__(
        self,
        consumer: Consumer,
        seats: int,
        shards: Sequence[ShardLink],
        settings: Settings,
        telemetry: Telemetry,
    ) -> None:
        self._consumer = consumer
        self._settings = settings
        self._telemetry = telemetry
        self._shards = ShardPool(shards, telemetry)
        self._seats = Seats(settings, f"ingest {consumer.name}", seats)
        self._session: Session | None = None
        self._stopping = asyncio.Event()
        self._stopped = asyncio.Event()

    @property
    def state(self) -> str:
        if self._session and self._session.assigned:
            return "paused" if self._shards.faulted or self._shards.all_down else "active"
        return "standby" if self._seats.standing_by else "connecting"

    async def run(self) -> None:
        """Returns after `stop`."""
        try:
            work = keep_running(f"ingest {self._consumer.name}", self._serve, self._telemetry)
            await until_one_ends(work, self._stopped.wait())
        finally:
            self._shards.close()

    async def stop(self) -> None:
        """Stop polling, finish what is in flight, commit, and leave the group."""
        self._stopping.set()
        if self._session is None:
            self._stopped.set()
        await self._stopped.wait()

    async def _serve(self, progressed: Callable[[], None]) -> None:
        try:
            await self._seats.occupy(lambda seat: self._consume(seat, progressed))
        finally:
            self._session = None
            if self._stopping.is_set():
                self._stopped.set()

    async def _consume(self, seat: int, progressed: Callable[[], None]) -> None:
        prefix = self._settings.kafka_prefix
        async with kafka.consumer(
            self._settings,
            group_id=prefix + self._consumer.group,
            # Whoever takes over a seat takes over its partitions at once, with no group timeout.
            group_instance_id=f"seat-{seat}",
            session_timeout_ms=_SESSION_TIMEOUT_MS,
            heartbeat_interval_ms=_HEARTBEAT_MS,
            rebalance_timeout_ms=_SESSION_TIMEOUT_MS,
            # Any other policy skips lost offsets without a word.
            auto_offset_reset="none",
            fetch_max_wait_ms=250,
        ) as client:
            router = Router(self._consumer, self._shards)
            self._session = Session(client, router, prefix, self._telemetry)
            client.subscribe([prefix + t for t in self._consumer.topics], listener=self._session)
            await self._session.run(self._stopping, progressed)
            # aiokafka never lets a static member leave, and offsets cannot be reset until it has.
            client._coordinator._group_instance_id = None
