"""Leader epochs, which show that a log was cut back and has grown again. aiokafka has none."""

import struct
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import IncompatibleBrokerVersion, NotLeaderForPartitionError, for_code
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.types import Array, Int16, Int32, Int64, Schema, String

_BATCH_HEAD = struct.Struct(">8xiib")
_BYTES_BEFORE_LENGTH_COUNTS = 12
_TEXT = String("utf-8")


class _Response(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 23, 2
    _PARTITIONS = Array(("error", Int16), ("partition", Int32), ("epoch", Int32), ("end", Int64))
    SCHEMA = Schema(
        ("throttle_time_ms", Int32), ("topics", Array(("topic", _TEXT), ("ends", _PARTITIONS)))
    )


class _RequestV2(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 23, 2, _Response
    _PARTITIONS = Array(("partition", Int32), ("current_epoch", Int32), ("epoch", Int32))
    SCHEMA = Schema(("topics", Array(("topic", _TEXT), ("partitions", _PARTITIONS))))


class _OffsetForLeaderEpoch(Request[_RequestV2]):  # type: ignore[misc]
    API_KEY = 23

    def __init__(self, tp: TopicPartition, epoch: int) -> None:
        self._topics = [(tp.topic, [(tp.partition, -1, epoch)])]

    def build(self, version: Any) -> Any:
        return version(self._topics)


class Epochs:
    """Listens to one consumer's fetches."""

    def __init__(self, consumer: Any) -> None:
        self._client = consumer._client
        self._send, self._client.send = self._client.send, self._send_and_note
        self._fetched: dict[tuple[TopicPartition, int], int] = {}

    def take(self) -> dict[tuple[TopicPartition, int], int]:
        """For each fetch since the last call, by its partition and offset, its last epoch."""
        fetched, self._fetched = self._fetched, {}
        return fetched

    async def end_of(self, tp: TopicPartition, epoch: int) -> int | None:
        """Where the log leaves that epoch: -1 if it never got that far, None if it cannot say."""
        leader = self._client.cluster.leader_for_partition(tp)
        if leader in (None, -1):
            raise NotLeaderForPartitionError(tp)
        try:
            response = await self._send(leader, _OffsetForLeaderEpoch(tp, epoch))
        except (IncompatibleBrokerVersion, NotImplementedError):
            return None
        ((_, ((error, _, _, end),)),) = response.topics
        if error:
            raise for_code(error)(tp)
        return int(end)

    async def _send_and_note(self, node: int, request: Any, **options: Any) -> Any:
        response = await self._send(node, request, **options)
        if isinstance(request, FetchRequest):
            offsets = {(topic, each[0]): each[1] for topic, some in request.topics for each in some}
            for topic, partitions in response.topics:
                for number, *_, batches in partitions:
                    if batches and (epoch := _last_epoch(batches)) >= 0:
                        self._fetched[TopicPartition(topic, number), offsets[topic, number]] = epoch
        return response


def _last_epoch(batches: bytes) -> int:
    start, epoch, magic = 0, -1, 0
    while start + _BATCH_HEAD.size <= len(batches):
        length, epoch, magic = _BATCH_HEAD.unpack_from(batches, start)
        start += _BYTES_BEFORE_LENGTH_COUNTS + max(length, 0)
    return epoch if magic >= 2 else -1
