"""One membership of a consumer group: poll, hand over, commit behind durable work."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from aiokafka import ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import (
    CommitFailedError,
    IllegalStateError,
    KafkaError,
    OffsetOutOfRangeError,
)

from domain.messages import Record
from infra import kafka
from infra.loops import until_one_ends
from infra.metrics import OFFSETS_LOST
from infra.telemetry import Telemetry
from ingest.router import Router

_POLL_RECORDS = 1500
_POLL_S = 0.1
_COMMIT_EVERY_S = 0.1
_PAUSE_AFTER_S = 1.0
_REVOKE_DRAIN_S = 1.0
_STOP_DRAIN_S = 10.0


class Session(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, client: Any, router: Router, prefix: str, telemetry: Telemetry) -> None:
        self.assigned = False
        self._client = client
        self._router = router
        self._prefix = prefix
        self._telemetry = telemetry
        self._committed: dict[TopicPartition, int] = {}

    async def run(self, stopping: asyncio.Event, progressed: Callable[[], None]) -> None:
        """Returns, drained and committed, once `stopping` is set."""
        await until_one_ends(
            self._router.run(), self._keep_committing(progressed), self._poll_until(stopping)
        )

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._committed.clear()
        if new := [tp for tp in assigned if await self._client.committed(tp) is None]:
            await self._client.seek_to_beginning(*new)
        self.assigned = True
        self._telemetry.log("info", "partitions-assigned", Count=len(assigned))

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        """Work that outlasts this is read again by the next owner, and the inbox drops it."""
        await self._router.wait_until_empty(_REVOKE_DRAIN_S)
        with suppress(KafkaError, TimeoutError):
            await self._commit()
        self._router.checkpoints.forget_positions()

    async def _poll_until(self, stopping: asyncio.Event) -> None:
        await until_one_ends(self._keep_polling(), stopping.wait())
        await self._router.wait_until_empty(_STOP_DRAIN_S)
        await self._commit()

    async def _keep_polling(self) -> None:
        while True:
            # Pausing throws away what was prefetched, so a busy moment is just waited out. While
            # paused we still poll, or the group would expel us; and a rebalance forgets pauses.
            if await self._router.wait_for_room(_PAUSE_AFTER_S):
                self._client.resume(*self._client.paused())
            else:
                self._client.pause(*self._client.assignment())
            try:
                await self._poll()
            except OffsetOutOfRangeError as error:
                await self._skip_lost_offsets(error.args[0])

    async def _poll(self) -> None:
        fetched = await self._client.getmany(timeout_ms=_POLL_S * 1000, max_records=_POLL_RECORDS)
        records = [
            Record(
                topic, tp.partition, each.offset, each.key, each.value, each.headers, each.timestamp
            )
            for tp, messages in fetched.items()
            for topic in [tp.topic.removeprefix(self._prefix)]
            for each in messages
        ]
        async with asyncio.timeout(kafka.REQUEST_TIMEOUT_S):
            positions = {tp: await self._client.position(tp) for tp in self._client.assignment()}
        self._router.accept(records, positions)

    async def _skip_lost_offsets(self, wanted: dict[TopicPartition, int]) -> None:
        await self._client.seek_to_beginning(*wanted)
        for tp, offset in wanted.items():
            self._telemetry.count(OFFSETS_LOST)
            self._telemetry.log(
                "error",
                "offsets-lost",
                Topic=tp.topic,
                Partition=tp.partition,
                WantedOffset=offset,
                ResumedAt=await self._client.position(tp),
                Message="Kafka no longer has these events. Reconcile the objects with the CRM.",
            )

    async def _keep_committing(self, progressed: Callable[[], None]) -> None:
        while True:
            await asyncio.sleep(_COMMIT_EVERY_S)
            await self._commit()
            if self._committed:
                progressed()

    async def _commit(self) -> None:
        assignment = self._client.assignment()
        offsets = {
            tp: offset
            for tp, offset in self._router.checkpoints.safe.items()
            if tp in assignment and self._committed.get(tp) != offset
        }
        if offsets:
            # Refused during a rebalance; the next commit, ours or the new owner's, covers it.
            with suppress(CommitFailedError, IllegalStateError):
                await asyncio.wait_for(self._client.commit(offsets), kafka.REQUEST_TIMEOUT_S)
                self._committed |= offsets
