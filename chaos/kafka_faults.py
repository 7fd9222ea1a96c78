"""What goes wrong with Kafka. Each fault gives the time that recovery began."""

import asyncio
import time
from random import Random
from typing import Any

from aiokafka.admin import NewPartitions

from chaos.restarts import start_again
from chaos.rig import CONSUMERS, Rig, until_in_sync
from infra import kafka
from ops.loadtest.outages import persist

_INPUT_TOPICS = sorted({topic for consumer in CONSUMERS for topic in consumer.topics})
_TOPICS_GROWN = 4


class KafkaFaults:
    def __init__(self, rig: Rig, random: Random) -> None:
        self.has_grown = asyncio.Event()
        """Set when there are partitions that a running producer does not know of."""
        self._rig = rig
        self._brokers = rig.servers.brokers
        self._random = random
        self._turn = asyncio.Lock()

    async def kill_a_leader(self) -> float:
        async with self._turn:
            topic = self._random.choice(_INPUT_TOPICS)
            leaders = {each["leader"] for each in await persist(lambda: self._partitions(topic))}
            leader = self._random.choice([b for b in self._brokers if b.node_id in leaders])
            await asyncio.to_thread(leader.kill)
            killed_at = time.time()
            await start_again(leader)
            await self._until_in_sync()
        return killed_at

    async def roll(self) -> float:
        async with self._turn:
            began_at = time.time()
            for broker in self._brokers:
                await asyncio.to_thread(broker.stop)
                await start_again(broker)
                await self._until_in_sync()
        return began_at

    async def crash_all(self) -> float:
        async with self._turn:
            await asyncio.gather(*(asyncio.to_thread(broker.kill) for broker in self._brokers))
            await start_again(*self._brokers)
            back_at = time.time()
            await self._until_in_sync()
        return back_at

    async def add_partitions(self) -> float:
        """To topics that are read. On an output topic they would split an object's events."""
        async with self._turn:
            for topic in self._random.sample(_INPUT_TOPICS, _TOPICS_GROWN):
                await self._add_partition(topic)
            await self._until_in_sync()
        self.has_grown.set()
        return time.time()

    async def _add_partition(self, topic: str) -> None:
        settings = self._rig.settings

        async def add() -> None:
            total = len(await self._partitions(topic)) + 1
            async with kafka.admin(settings) as admin:
                await admin.create_partitions({settings.kafka_prefix + topic: NewPartitions(total)})

        await persist(add)

    async def _partitions(self, topic: str) -> list[dict[str, Any]]:
        settings = self._rig.settings
        async with kafka.admin(settings) as admin:
            (described,) = await admin.describe_topics([settings.kafka_prefix + topic])
        return list(described["partitions"])

    async def _until_in_sync(self) -> None:
        await until_in_sync(self._rig.servers, self._rig.settings)
