"""Notices new partitions, and topics that were made again.

Kafka leaves that to the group's leader, and a static member that took over a seat never leads.
"""

import asyncio
from contextlib import suppress
from typing import Any

from aiokafka.errors import KafkaError

from domain.wire.contracts import Consumer
from infra.kafka_topics import TopicIds, topic_ids
from infra.settings import Settings
from persistence.database import Database
from persistence.events import positions

_LOOK_EVERY_S = 5.0


class TopicWatch:
    def __init__(self, consumer: Consumer, settings: Settings) -> None:
        self.names = [settings.kafka_prefix + topic for topic in consumer.topics]
        self._consumer = consumer.name
        self._database = Database(settings, f"topics {consumer.name}", timeout_s=5)
        self._settled: TopicIds = {}

    async def until_changed(self, admin: Any) -> None:
        """Returns when the group must rebalance, as when a partition has no position in Postgres.

        It returns once for each change, since a member that stores no positions may be reading.
        """
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            with suppress(KafkaError):
                current = await topic_ids(admin, self.names)
                if current != self._settled:
                    is_claimed = await self._is_claimed(current)
                    self._settled = current
                    if not is_claimed:
                        return

    async def _is_claimed(self, partitions: TopicIds) -> bool:
        try:
            async with self._database.connection() as connection:
                stored = await positions.load(connection, self._consumer)
        finally:
            self._database.close()
        return all(tp in stored and stored[tp].is_in(each) for tp, each in partitions.items())
