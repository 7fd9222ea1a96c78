"""Topics' ids, which tell a topic from an earlier one of the same name.

They came with version 10 of Kafka's Metadata request, and aiokafka stops at version 5.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias
from uuid import UUID

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.metadata import MetadataRequest_v4
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Schema,
)

TopicIds: TypeAlias = dict[TopicPartition, UUID | None]
"""The id of each partition's topic. Brokers before 2.8 give None."""

_TEXT = CompactString("utf-8")
_NO_ID = UUID(int=0)


class _Uuid:
    @staticmethod
    def encode(value: UUID) -> bytes:
        return value.bytes

    @staticmethod
    def decode(data: Any) -> UUID:
        return UUID(bytes=data.read(16))


def _flexible(**fields: Any) -> Schema:
    return Schema(*fields.items(), tagged_fields=())


class _ResponseV10(Response):  # type: ignore[misc]
    API_KEY, API_VERSION = 3, 10
    SCHEMA = _flexible(
        throttle_time_ms=Int32,
        brokers=CompactArray(_flexible(node_id=Int32, host=_TEXT, port=Int32, rack=_TEXT)),
        cluster_id=_TEXT,
        controller_id=Int32,
        topics=CompactArray(
            _flexible(
                error_code=Int16,
                topic=_TEXT,
                topic_id=_Uuid,
                is_internal=Boolean,
                partitions=CompactArray(
                    _flexible(
                        error_code=Int16,
                        partition=Int32,
                        leader=Int32,
                        leader_epoch=Int32,
                        replicas=CompactArray(Int32),
                        isr=CompactArray(Int32),
                        offline_replicas=CompactArray(Int32),
                    )
                ),
                authorized_operations=Int32,
            )
        ),
        authorized_operations=Int32,
    )


class _RequestV10(RequestStruct):  # type: ignore[misc]
    API_KEY, API_VERSION, RESPONSE_TYPE = 3, 10, _ResponseV10
    SCHEMA = _flexible(
        topics=CompactArray(_flexible(topic_id=_Uuid, topic=_TEXT)),
        allow_auto_topic_creation=Boolean,
        include_cluster_authorized_operations=Boolean,
        include_topic_authorized_operations=Boolean,
    )


class _Request(Request[MetadataRequest_v4 | _RequestV10]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, topics: Sequence[str]) -> None:
        self._topics = list(topics)

    def build(self, version: Any) -> Any:
        if version is _RequestV10:
            return version([(_NO_ID, topic) for topic in self._topics], False, False, False)
        return version(self._topics, False)


async def topic_ids(admin: AIOKafkaAdminClient, topics: Sequence[str]) -> TopicIds:
    """Leaves out the topics that the broker does not show."""
    response = await admin._send_request(_Request(topics))
    found: TopicIds = {}
    for values in response.topics:
        topic = dict(zip(_topic_fields(response), values, strict=True))
        topic_id = topic.get("topic_id", _NO_ID)
        for _, number, *_ in topic["partitions"]:
            found[TopicPartition(topic["topic"], number)] = topic_id if topic_id.int else None
    return found


def _topic_fields(response: Any) -> tuple[str, ...]:
    schema = response.SCHEMA
    names: tuple[str, ...] = schema.fields[schema.names.index("topics")].array_of.names
    return names
