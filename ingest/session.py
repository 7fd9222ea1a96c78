"""One membership of a consumer group: each assignment is read from Postgres's positions."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from typing import Any

from aiokafka import ConsumerRebalanceListener, TopicPartition

from infra.loops import until_one_ends
from infra.telemetry import Telemetry
from ingest.positions import Positions
from ingest.reader import Reader
from persistence.events.positions import ClaimLostError


class Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """aiokafka swallows a listener's exceptions, so the callbacks only signal to `run`."""

    def __init__(
        self,
        client: Any,
        positions: Positions,
        new_reader: Callable[[Positions, Mapping[TopicPartition, int]], Reader],
        telemetry: Telemetry,
    ) -> None:
        self.assigned = False
        self._client = client
        self._positions = positions
        self._new_reader = new_reader
        self._telemetry = telemetry
        self._granted = asyncio.Event()
        self._revoked = asyncio.Event()
        self._reading = asyncio.Lock()

    async def run(self, stopping: asyncio.Event, progressed: Callable[[], None]) -> None:
        """Returns, drained and recorded, once `stopping` is set."""
        while not stopping.is_set():
            if not self._granted.is_set():
                # Nothing is fetched meanwhile, but only a poll raises the errors of joining.
                await until_one_ends(self._granted.wait(), stopping.wait(), self._client.getone())
                continue
            await until_one_ends(self._positions.until_checked(), stopping.wait())
            if stopping.is_set() or not self._granted.is_set():
                continue
            async with self._reading:
                try:
                    await self._read(stopping, progressed)
                except ClaimLostError:
                    self._telemetry.log("warning", "positions-replaced")

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        # Without an offset, aiokafka would go and fetch the group's.
        for partition in assigned:
            self._client.seek(partition, 0)
        self._client.pause(*assigned)
        self._revoked.clear()
        self._granted.set()

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._granted.clear()
        self._revoked.set()
        async with self._reading:
            self._client.pause(*self._client.assignment())

    async def _read(self, stopping: asyncio.Event, progressed: Callable[[], None]) -> None:
        async with self._positions.claim(self._client.assignment()) as offsets:
            self.assigned = True
            self._telemetry.log("info", "partitions-assigned", Count=len(offsets))
            reader = self._new_reader(self._positions, offsets)
            await reader.run(self._revoked, stopping, progressed)
