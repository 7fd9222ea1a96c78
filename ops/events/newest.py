"""The last records of some topics, read with no group, so that no position moves."""

import time
from collections.abc import AsyncIterator, Collection, Mapping
from typing import Any

from aiokafka import TopicPartition

from domain.wire.messages import Record
from infra import kafka
from infra.settings import Settings


async def existing(settings: Settings, topics: Collection[str]) -> list[str]:
    async with kafka.admin(settings) as admin:
        listed = set(await admin.list_topics())
    return [topic for topic in topics if settings.kafka_prefix + topic in listed]


async def newest(settings: Settings, topics: Collection[str], limit: int) -> AsyncIterator[Record]:
    """Up to `limit` from each partition."""
    async with (
        kafka.admin(settings) as admin,
        kafka.consumer(settings, fetch_max_wait_ms=20) as reader,
    ):
        names = [settings.kafka_prefix + topic for topic in topics]
        ends = await reader.end_offsets(await kafka.partitions_of(admin, names))
        offsets = {partition: end - limit for partition, end in ends.items()}
        async for record in _between(reader, offsets, ends, settings.kafka_prefix):
            yield record


async def from_offsets(
    settings: Settings, offsets: Mapping[TopicPartition, int]
) -> AsyncIterator[Record]:
    """Up to the partitions' present ends."""
    async with kafka.consumer(settings, fetch_max_wait_ms=20) as reader:
        ends = await reader.end_offsets(list(offsets))
        async for record in _between(reader, offsets, ends, settings.kafka_prefix):
            yield record


async def _between(
    reader: Any,
    offsets: Mapping[TopicPartition, int],
    ends: Mapping[TopicPartition, int],
    prefix: str,
) -> AsyncIterator[Record]:
    starts = await reader.beginning_offsets(list(ends))
    reader.assign(list(ends))
    for each in ends:
        reader.seek(each, max(starts[each], offsets[each]))
    heard_at = time.monotonic()
    while unread := [each for each in ends if await reader.position(each) < ends[each]]:
        if time.monotonic() - heard_at > 3 * kafka.REQUEST_TIMEOUT_S:
            raise TimeoutError(f"Kafka gives no records of {unread[0].topic}")
        for each, records in (await reader.getmany(*unread, timeout_ms=200)).items():
            topic = each.topic.removeprefix(prefix)
            for it in records:
                if it.offset < ends[each]:
                    place = topic, it.partition, it.offset
                    yield Record(*place, it.key, it.value, list(it.headers), it.timestamp)
            heard_at = time.monotonic()
