"""What Kafka says about the topics and the consumer groups. It joins no group."""

import asyncio
from collections.abc import Collection
from typing import Any, NamedTuple

from aiokafka.errors import KafkaError

from actors.consumers import REPOSITORIES
from domain.wire.contracts import Consumer
from infra import kafka
from infra.layouts import reading
from infra.settings import Settings

TIMEOUT_S = 4
UNREACHABLE = (KafkaError, OSError)


class Position(NamedTuple):
    topic: str
    partition: int
    start: int
    end: int
    committed: int | None

    @property
    def lag(self) -> int:
        return max(0, self.end - max(self.start, self.committed or 0))

    @property
    def is_lost(self) -> bool:
        """Retention has passed the group's offset, or the topic was made anew under it."""
        return self.committed is not None and not self.start <= self.committed <= self.end


class Survey(NamedTuple):
    """Topics are named without the prefix."""

    topics: set[str]
    positions: dict[str, list[Position]]
    """By consumer."""


async def survey(settings: Settings, running: Collection[str] | None = None) -> Survey:
    """Asks about the groups of the `running` consumers only, or else of all.

    Raises one of `UNREACHABLE`, within `TIMEOUT_S` and the time to close.
    """
    prefix = settings.kafka_prefix
    consumers = [reading(repository.consumer, settings) for repository in REPOSITORIES.values()]
    async with (
        asyncio.timeout(TIMEOUT_S),
        kafka.admin(settings) as admin,
        kafka.consumer(settings, isolation_level="read_uncommitted") as reader,
    ):
        names = await admin.list_topics()
        topics = {name.removeprefix(prefix) for name in names if name.startswith(prefix)}
        positions = {
            each.name: await _positions(admin, reader, each, prefix, topics)
            if running is None or each.name in running
            else []
            for each in consumers
        }
        return Survey(topics, positions)


async def _positions(
    admin: Any, reader: Any, consumer: Consumer, prefix: str, existing: set[str]
) -> list[Position]:
    names = [prefix + topic for topic in consumer.topics if topic in existing]
    if not names:
        return []
    partitions = await kafka.partitions_of(admin, names)
    # In this order, a group that is reading meanwhile cannot seem to be out of range.
    starts = await reader.beginning_offsets(partitions)
    found = await kafka.group_offsets(admin, prefix + consumer.group, partitions)
    ends = await reader.end_offsets(partitions)
    committed = {tp: each.offset for tp, each in found.items() if each.offset >= 0}
    return [
        Position(tp.topic, tp.partition, starts[tp], ends[tp], committed.get(tp))
        for tp in sorted(partitions)
    ]
