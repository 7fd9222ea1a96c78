"""Corrections to aiokafka that none of its options can make."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import aiokafka.admin.client
import aiokafka.client
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.consumer import fetcher
from aiokafka.errors import BrokerResponseError, KafkaError, kafka_errors
from aiokafka.protocol.metadata import MetadataRequest
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy

_PartitionRecords: Any = fetcher.PartitionRecords
_request_offsets: Any = fetcher.Fetcher._proc_offset_requests


class UnreadablePartitionError(KafkaError):  # type: ignore[misc]
    """The poll that raises it has also dropped the records of other partitions."""

    def __init__(self, partition: TopicPartition, cause: Exception) -> None:
        super().__init__(f"{partition.topic}/{partition.partition}: {type(cause).__name__}")
        self.partition = partition


class InvalidRecordError(BrokerResponseError):  # type: ignore[misc]
    """Such as one with no key, for a compacted topic."""

    errno = 87
    message = "INVALID_RECORD"


def leave_on_stop(consumer: Any) -> None:
    """A static member never leaves, and until it has, its group's offsets cannot be reset."""
    consumer._coordinator._group_instance_id = None


def as_parsed(value: bytes) -> bytes:
    """As `value_deserializer`, it spares building a `ConsumerRecord`, half of a record's cost.

    The parser's own record has `offset`, `timestamp`, `key`, `value` and `headers`.
    """
    return value


def apply() -> None:
    # By default a broker creates any topic that a client asks about.
    harmless = partial(MetadataRequest, allow_auto_topic_creation=False)
    aiokafka.client.MetadataRequest = aiokafka.admin.client.MetadataRequest = harmless
    fetcher.MemoryRecords, fetcher.PartitionRecords = _Fetched, _Records
    fetcher.Fetcher._proc_offset_requests = _request_offsets_at_once
    # The client lacks this code, and would report it as an unknown fault of the broker's own.
    kafka_errors.setdefault(InvalidRecordError.errno, InvalidRecordError)


async def _request_offsets_at_once(own: Any, timestamps: dict[TopicPartition, int]) -> Any:
    """The client would look up one unknown topic at a time, and sleep after each."""
    for partition in timestamps:
        if own._client.cluster.leader_for_partition(partition) is None:
            own._client.add_topic(partition.topic)
    return await _request_offsets(own, timestamps)


class _Fetched:
    """One partition's part of a fetch. It keeps the bytes, for a second reading."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        batches = MemoryRecords(data)
        self.has_next, self.next_batch = batches.has_next, batches.next_batch
        self.size_in_bytes = batches.size_in_bytes


class _Records(_PartitionRecords):  # type: ignore[misc]
    """Reads past a header name that is not UTF-8, and names a partition that it cannot read."""

    _aborted_transactions: list[Any]
    _records: Any

    def _unpack_records(self) -> Iterator[ConsumerRecord]:
        if self._value_deserializer is as_parsed:
            self._consumer_record = lambda _, record: record
        aborted = list(self._aborted_transactions)
        try:
            try:
                yield from super()._unpack_records()
            except UnicodeDecodeError:
                unread = self.next_fetch_offset
                self._records = _LenientBatches(self._records.data)
                self._aborted_transactions, self._aborted_producers = aborted, set[int]()
                yield from (each for each in super()._unpack_records() if each.offset >= unread)
        except Exception as error:
            raise UnreadablePartitionError(self._tp, error) from error


class _LenientBatches(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        data = self._next_slice
        self._cache_next()
        return _LenientBatch(data)


class _LenientBatch(_DefaultRecordBatchPy):  # type: ignore[misc]
    def __iter__(self) -> Any:
        super().__iter__()
        self._buffer: bytearray = _LenientBuffer(self._buffer)
        return self


class _LenientBuffer(bytearray):
    """The parser decodes nothing but header names, each as a slice of its buffer."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _LenientBuffer(item) if isinstance(index, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)
