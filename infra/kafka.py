"""Kafka clients with our connection options. The client's defaults would lose data."""

import asyncio
import logging
import ssl
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import (
    GroupCoordinatorNotAvailableError,
    GroupLoadInProgressError,
    KafkaConnectionError,
    NotCoordinatorForGroupError,
)
from aiokafka.helpers import create_ssl_context
from aiokafka.structs import OffsetAndMetadata

from infra import kafka_patches
from infra.errors import UserError
from infra.kafka_topics import TopicIds, topic_ids
from infra.loops import describe, until_one_ends
from infra.oauth import token_provider
from infra.settings import Settings

REQUEST_TIMEOUT_S = 10
_STOP_TIMEOUT_S, _LAST_WAIT_S = 2, 0.5
_COORDINATOR_POLL_S = 0.2
_NO_COORDINATOR = (
    GroupCoordinatorNotAvailableError,
    GroupLoadInProgressError,
    NotCoordinatorForGroupError,
)

kafka_patches.apply()


def connection_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap_servers": [host.strip() for host in settings.kafka_bootstrap.split(",")],
        "client_id": "pin-chessboard",
        "request_timeout_ms": REQUEST_TIMEOUT_S * 1000,
        "security_protocol": settings.kafka_security_protocol,
    }
    if settings.kafka_security_protocol.endswith("SSL"):
        options["ssl_context"] = _tls_context(settings)
    if settings.kafka_security_protocol.startswith("SASL"):
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_sasl_username
        options["sasl_plain_password"] = settings.kafka_sasl_password.get_secret_value()
        if settings.kafka_sasl_mechanism == "OAUTHBEARER":
            options["sasl_oauth_token_provider"] = token_provider(settings)
    return options


def _tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        context: ssl.SSLContext = create_ssl_context(
            cafile=settings.kafka_ssl_cafile,
            certfile=settings.kafka_ssl_certfile,
            keyfile=settings.kafka_ssl_keyfile,
            password="",  # OpenSSL would otherwise wait at the terminal for an encrypted key's.
        )
    except OSError as error:
        raise UserError(
            f"Cannot load Kafka's TLS files ({error}). CHESSBOARD_KAFKA_SSL_CAFILE, _CERTFILE and "
            "_KEYFILE must be PEM files on every node, and the key must not be encrypted."
        ) from None
    return context


@asynccontextmanager
async def consumer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaConsumer]:
    """Topic and group names are used as given: the caller adds `settings.kafka_prefix`."""
    safe = {
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "isolation_level": "read_committed",
    }
    client = AIOKafkaConsumer(**connection_options(settings), **(safe | options))
    async with _started(client, client.stop):
        yield client


@asynccontextmanager
async def producer(settings: Settings, **options: Any) -> AsyncIterator[AIOKafkaProducer]:
    client = AIOKafkaProducer(**connection_options(settings), acks="all", **options)
    async with _started(client, client.stop):
        yield client


@asynccontextmanager
async def admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    client = AIOKafkaAdminClient(**connection_options(settings))
    async with _started(client, client.close):
        yield client


async def partitions_of(client: AIOKafkaAdminClient, topics: Sequence[str]) -> list[TopicPartition]:
    return list(await all_topic_ids(client, topics))


async def all_topic_ids(client: AIOKafkaAdminClient, topics: Sequence[str]) -> TopicIds:
    """A broker that is still loading a topic shows no partitions, which would pass for no lag."""
    partitions = await topic_ids(client, topics)
    if missing := set(topics) - {partition.topic for partition in partitions}:
        raise KafkaConnectionError(f"the broker does not show {', '.join(sorted(missing))}")
    return partitions


async def group_offsets(
    client: AIOKafkaAdminClient, group: str, partitions: Iterable[TopicPartition]
) -> dict[TopicPartition, OffsetAndMetadata]:
    """A group has no coordinator for a moment on a new cluster, and after a broker's restart."""
    wanted, deadline = list(partitions), time.monotonic() + REQUEST_TIMEOUT_S
    while True:
        try:
            found = dict(await client.list_consumer_group_offsets(group, partitions=wanted))
            if all(each in found for each in wanted):
                return found
            # aiokafka drops an error about the whole group, and answers with no partitions.
            raise GroupLoadInProgressError(group)
        except _NO_COORDINATOR:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(_COORDINATOR_POLL_S)


async def read_all(settings: Settings, topics: Sequence[str]) -> list[ConsumerRecord]:
    """Every record that the topics hold now, in order within each partition."""
    async with admin(settings) as client, consumer(settings, fetch_max_wait_ms=20) as reader:
        ends = await reader.end_offsets(await partitions_of(client, topics))
        reader.assign(list(ends))
        records: list[ConsumerRecord] = []
        while any([await reader.position(each) < end for each, end in ends.items()]):
            for some in (await reader.getmany(timeout_ms=200)).values():
                records += some
        return records


@asynccontextmanager
async def _started(client: Any, stop: Any) -> AsyncIterator[None]:
    starting = asyncio.create_task(_start(client))
    try:
        await asyncio.shield(starting)
        yield
    finally:
        stopping = asyncio.create_task(_stop(starting, stop))
        try:
            await asyncio.shield(stopping)
        finally:
            await stopping


async def _stop(starting: asyncio.Task[None], stop: Any) -> None:
    """aiokafka leaks its socket if it is cancelled while it connects or stops."""
    with suppress(Exception):
        await asyncio.wait_for(starting, _LAST_WAIT_S)
    # Stopping hangs while the broker is away, and repeats an error that was already raised.
    with suppress(Exception):
        await until_one_ends(stop(), asyncio.sleep(_STOP_TIMEOUT_S))


async def _start(client: Any) -> None:
    """aiokafka only logs why it could not connect, and a wrong password looks like a dead host."""
    causes: list[Exception] = []

    def remember(record: logging.LogRecord) -> bool:
        causes.extend(each for each in record.args or () if isinstance(each, Exception))
        return True

    logger = logging.getLogger("aiokafka")
    logger.addFilter(remember)
    try:
        await client.start()
    except KafkaConnectionError as error:
        if not causes:
            raise
        raise KafkaConnectionError(f"no broker could be used: {describe(causes[-1])}") from error
    finally:
        logger.removeFilter(remember)
