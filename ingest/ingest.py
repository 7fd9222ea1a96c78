"""An ingest: takes one of its group's seats and feeds the shards.

A crash loses nothing, since positions are recorded only behind durable work.
"""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from actors.shard.routing import ShardLink, ShardPool
from domain.wire.contracts import Consumer
from infra import kafka
from infra.kafka_patches import leave_on_stop
from infra.layouts import reading
from infra.loops import keep_running, until_one_ends
from infra.settings import Settings
from infra.telemetry import Telemetry
from ingest.positions import Positions
from ingest.reader import FETCH_OPTIONS, Reader
from ingest.router import Seat
from ingest.session import Session
from ingest.topic_watch import TopicWatch
from persistence.service.seats import Seats

_SESSION_TIMEOUT_MS = 6000  # The least that a broker allows by default.
_HEARTBEAT_MS = 500
_METADATA_MAX_AGE_MS = 5000  # The group's leader deals out the partitions that it knows of.


class Ingest:
    def __init__(
        self,
        consumer: Consumer,
        seats: int,
        shards: Sequence[ShardLink],
        settings: Settings,
        telemetry: Telemetry,
    ) -> None:
        self._consumer = reading(consumer, settings)
        self._seat_count = seats
        self._settings = settings
        self._telemetry = telemetry
        self._shards = ShardPool(shards, telemetry, consumer)
        self._seats = Seats(settings, f"ingest {consumer.name}", seats)
        self._topics = TopicWatch(self._consumer, settings)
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
            work = keep_running(f"reading {self._consumer.name}", self._serve, self._telemetry)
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
        settings, consumer = self._settings, self._consumer
        async with (
            kafka.admin(settings) as admin,
            kafka.consumer(
                settings,
                group_id=settings.kafka_prefix + consumer.group,
                # Whoever takes over a seat takes over its partitions at once, with no timeout.
                group_instance_id=f"seat-{seat}",
                session_timeout_ms=_SESSION_TIMEOUT_MS,
                heartbeat_interval_ms=_HEARTBEAT_MS,
                rebalance_timeout_ms=_SESSION_TIMEOUT_MS,
                metadata_max_age_ms=_METADATA_MAX_AGE_MS,
                **FETCH_OPTIONS,
            ) as client,
        ):
            positions = Positions(consumer, client, admin, settings, self._telemetry)
            place = Seat(seat, self._seat_count)
            reader = partial(
                Reader, consumer, client, self._shards, place, settings, self._telemetry
            )
            self._session = Session(client, positions, reader, self._telemetry)
            client.subscribe(self._topics.names, listener=self._session)
            try:
                await until_one_ends(
                    self._session.run(self._stopping, progressed),
                    self._topics.until_changed(admin),
                )
                leave_on_stop(client)
            finally:
                # After a resize nobody may take this seat, and its partitions would stand still
                # until its session timed out. So a drain that has failed leaves too.
                if self._stopping.is_set():
                    leave_on_stop(client)
