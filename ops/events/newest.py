"""The newest records of some topics, read with no group, so that no position moves."""

import asyncio
from collections.abc import AsyncIterator, Collection

from domain.messages import Record
from infra import kafka
from infra.settings import Settings


async def existing(settings: Settings, topics: Collection[str]) -> list[str]:
    async with kafka.admin(settings) as admin:
        listed = set(await admin.list_topics())
    return [topic for topic in topics if settings.kafka_prefix + topic in listed]


async def newest(settings: Settings, topics: Collection[str], limit: int) -> AsyncIterator[Record]:
    """Up to `limit` from each partition."""
    prefix = settings.kafka_prefix
    async with (
        kafka.admin(settings) as admin,
        kafka.consumer(settings, fetch_max_wait_ms=20) as reader,
    ):
        partitions = await kafka.partitions_of(admin, [prefix + topic for topic in topics])
        starts = await reader.beginning_offsets(partitions)
        ends = await reader.end_offsets(partitions)
        reader.assign(partitions)
        for each in partitions:
            reader.seek(each, max(starts[each], ends[each] - limit))
        deadline = asyncio.get_running_loop().time() + 3 * kafka.REQUEST_TIMEOUT_S
        while unread := [each for each in partitions if await reader.position(each) < ends[each]]:
            if asyncio.get_running_loop().time() > deadline:
                raise TimeoutError(f"Kafka gives no records of {unread[0].topic}")
            for each, records in (await reader.getmany(*unread, timeout_ms=200)).items():
                topic = each.topic.removeprefix(prefix)
                for it in records:
                    if it.offset < ends[each]:
                        place = topic, it.partition, it.offset
                        yield Record(*place, it.key, it.value, list(it.headers), it.timestamp)
