"""The Kafka topics that the service needs: creating them locally, and checking for them."""

import asyncio
from collections.abc import Iterable, Mapping

from aiokafka.admin import NewTopic
from aiokafka.errors import TopicAlreadyExistsError, for_code

from actors.consumers import REPOSITORIES
from infra import kafka
from infra.errors import UserError
from infra.layouts import reading
from infra.settings import Settings

PARTITIONS = 3

TOPICS_BY_CONSUMER = {
    consumer.name: (*consumer.topics, consumer.output_topic, consumer.dlq_topic)
    for consumer in (repository.consumer for repository in REPOSITORIES.values())
}


def topics_of(consumers: Iterable[str]) -> list[str]:
    return sorted({topic for name in consumers for topic in TOPICS_BY_CONSUMER[name]})


def required_topics(settings: Settings, consumers: Iterable[str]) -> list[str]:
    """Those without which the consumers cannot run, as these settings name them."""
    required: set[str] = set()
    for name in consumers:
        consumer = reading(REPOSITORIES[name].consumer, settings)
        required |= {*consumer.topics, consumer.output_topic, consumer.dlq_topic}
    return sorted(required)


async def create_topics(
    settings: Settings,
    topics: Iterable[str],
    partitions: int = PARTITIONS,
    config: Mapping[str, str] = {},
) -> None:
    """For a single broker. Topics that exist are left as they are."""
    names = [settings.kafka_prefix + topic for topic in topics]
    async with kafka.admin(settings) as admin, kafka.consumer(settings) as reader:
        new = [NewTopic(name, partitions, 1, topic_configs=dict(config)) for name in names]
        for _, code, message in (await admin.create_topics(new)).topic_errors:
            if code and for_code(code) is not TopicAlreadyExistsError:
                raise for_code(code)(message)
        async with asyncio.timeout(30):
            while not set(names) <= await reader.topics():
                await asyncio.sleep(0.05)


async def require_topics(settings: Settings, topics: Iterable[str]) -> None:
    async with kafka.admin(settings) as admin:
        existing = set(await admin.list_topics())
    if missing := sorted({settings.kafka_prefix + topic for topic in topics} - existing):
        raise UserError(
            f"Kafka has no topic {', '.join(missing)}. Create what is missing, or grant this "
            "user Describe on it; `chessboard local up` creates the local stack's topics."
        )
