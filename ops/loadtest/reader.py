"""Reads the status topic as any other service would, and notes when each event came."""

import time
from typing import NoReturn

from aiokafka import TopicPartition

from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from infra.settings import Settings
from ops.loadtest.announcements import Announcements
from ops.loadtest.ids import Ids
from ops.loadtest.outages import persist
from ops.loadtest.workload import Workload


class Reader:
    def __init__(self, settings: Settings, workload: Workload, ids: Ids) -> None:
        self.announcements = Announcements(workload, ids)
        self._settings = settings
        self._key_prefix = ids.objects.prefix.encode()
        self._positions: dict[TopicPartition, int] = {}

    async def skip_to_end(self) -> None:
        """Call it before anything is sent."""
        topic = self._settings.kafka_prefix + STATUS_TOPIC
        async with kafka.admin(self._settings) as admin, kafka.consumer(self._settings) as client:
            self._positions = await client.end_offsets(await kafka.partitions_of(admin, [topic]))

    async def run(self) -> NoReturn:
        await persist(self._read, lambda: self.announcements.count)

    async def _read(self) -> NoReturn:
        async with kafka.consumer(self._settings) as client:
            client.assign(list(self._positions))
            for partition, position in self._positions.items():
                client.seek(partition, position)
            while True:
                fetched = await client.getmany(timeout_ms=1000)
                now = time.time()
                for partition, records in fetched.items():
                    ours = (r.value for r in records if (r.key or b"").startswith(self._key_prefix))
                    self.announcements.add(ours, now)
                    self._positions[partition] = records[-1].offset + 1
