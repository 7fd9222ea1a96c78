"""Sends outbox rows to one topic's partitions, each partition in order and at its own pace."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any, TypeAlias

import msgspec
from aiokafka import TopicPartition, errors

from domain.wire.messages import Headers
from domain.wire.packing import Packer
from infra import kafka
from infra.loops import describe
from persistence.events import outbox

_Message: TypeAlias = tuple[int, bytes | None, bytes | None, Headers, int | None]
"""A row's id, key, value, headers and Kafka timestamp."""

_LEADER_POLL_S = 0.5
# These say nothing against the message, though the client does not try again after them.
_NOT_THE_MESSAGE = (
    errors.TopicAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
    errors.InvalidTopicError,
    errors.InvalidRequiredAcksError,
    errors.UnknownError,
)


class Sender:
    """Collects the ids of the rows that are done with, for its owner to take."""

    def __init__(
        self, producer: Any, topic: str, packer: Packer | None, *, keeps_order: bool
    ) -> None:
        """With `keeps_order`, no message passes a refused one that has its key."""
        self.acknowledged: list[int] = []
        self.refused: dict[int, str] = {}
        self.acknowledged_at = 0.0
        self.own_headers: Headers = []
        """Each message gains these."""
        self._producer = producer
        self._topic = topic
        self._packer = packer
        self._keeps_order = keeps_order

    async def partition_count(self) -> int:
        return len(await self._producer.partitions_for(self._topic))

    async def send(self, partition: int, rows: Sequence[outbox.Queued]) -> None:
        """Raises if the partition takes no messages. Those before the fault are acknowledged."""
        await self._wait_for_leader(partition)
        await self._send_in_order(partition, self._messages(rows), set())

    async def _wait_for_leader(self, partition: int) -> None:
        """Given a batch that has no leader, the client would ask for metadata without a pause."""
        client, deadline = self._producer.client, time.monotonic() + kafka.REQUEST_TIMEOUT_S
        place = TopicPartition(self._topic, partition)
        while client.cluster.leader_for_partition(place) in (None, -1):
            if time.monotonic() > deadline:
                raise errors.LeaderNotAvailableError
            await asyncio.sleep(_LEADER_POLL_S)
            await asyncio.shield(client.force_metadata_update())

    def _messages(self, rows: Sequence[outbox.Queued]) -> list[_Message]:
        if own := self.own_headers:
            rows = [(row_id, key, value, headers + own) for row_id, key, value, headers in rows]
        if self._packer is None:
            return [(*row, None) for row in rows]
        messages: list[_Message] = []
        held: set[bytes | None] = set()
        for row_id, key, value, headers in rows:
            if key in held:
                continue
            try:
                messages.append((row_id, key, *self._packer.pack(value or b"", headers)))
            except msgspec.DecodeError:
                self._refuse(row_id, key, "it cannot be put into the output layout", held)
        return messages

    def _refuse(self, row_id: int, key: bytes | None, why: str, held: set[bytes | None]) -> None:
        self.refused[row_id] = why
        if self._keeps_order:
            held.add(key)

    async def _send_in_order(
        self, partition: int, messages: list[_Message], held: set[bytes | None]
    ) -> None:
        """One batch in flight at a time: a later message can never land before an earlier one."""
        while messages := [each for each in messages if each[1] not in held] if held else messages:
            batch = self._producer.create_batch()
            append, now_ms = batch.append, time.time_ns() // 1_000_000
            for _, key, value, headers, at_ms in messages:
                if append(timestamp=at_ms or now_ms, key=key, value=value, headers=headers) is None:
                    break
            count = batch.record_count()
            sent, messages = messages[:count], messages[count:]
            try:
                async with asyncio.timeout(2 * kafka.REQUEST_TIMEOUT_S):
                    await (await self._producer.send_batch(batch, self._topic, partition=partition))
            except errors.BrokerResponseError as error:
                if error.retriable or isinstance(error, _NOT_THE_MESSAGE):
                    raise
                if middle := count // 2:
                    await self._send_in_order(partition, sent[:middle], held)
                    await self._send_in_order(partition, sent[middle:], held)
                else:
                    self._refuse(sent[0][0], sent[0][1], describe(error), held)
            else:
                self.acknowledged += [message[0] for message in sent]
                self.acknowledged_at = time.monotonic()
