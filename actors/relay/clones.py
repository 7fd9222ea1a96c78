"""Notices that this database is a copy, which must not speak to the original's receivers."""

from typing import Any

from domain.objects.property_object import STATUS_TOPIC
from infra.kafka_topics import topic_ids
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection
from persistence.events import positions
from persistence.rollbacks import lineage, notices
from persistence.rollbacks.lineage import Destination
from persistence.service import webhooks

_WHY_PAUSED = "this database seems to be a copy: it was started against another Kafka"


async def check_destination(
    connection: Connection, admin: Any, settings: Settings, telemetry: Telemetry
) -> None:
    topic = settings.kafka_prefix + STATUS_TOPIC
    now = Destination((await admin.describe_cluster())["cluster_id"], topic)
    ids = await topic_ids(admin, [topic])
    async with connection.transaction():
        if (was := await lineage.destination(connection)) == now:
            return
        is_clone = was.topic is not None
        if was == (None, topic):  # An older schema knew no cluster, but it knew the topic's id.
            stored = await positions.load(connection, positions.LOOKOUT)
            is_clone = not any(stored[tp].is_in(ids[tp]) for tp in ids.keys() & stored.keys())
        await lineage.set_destination(connection, now, is_clone=is_clone)
        if is_clone:
            paused = await webhooks.pause_all(connection, _WHY_PAUSED)
            await notices.raise_clone(connection, was, now)
            telemetry.log("warning", "clone", Topic=topic, PausedWebhooks=paused)
