"""Kafka clients with our connection options. The client's defaults would lose data."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.helpers import create_ssl_context

from infra.settings import Settings

REQUEST_TIMEOUT_S = 10
_STOP_TIMEOUT_S = 2


def connection_options(settings: Settings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap_servers": [host.strip() for host in settings.kafka_bootstrap.split(",")],
        "client_id": "pin-chessboard",
        "request_timeout_ms": REQUEST_TIMEOUT_S * 1000,
        "security_protocol": settings.kafka_security_protocol,
    }
    if settings.kafka_security_protocol.endswith("SSL"):
        options["ssl_context"] = create_ssl_context(
            cafile=settings.kafka_ssl_cafile,
            certfile=settings.kafka_ssl_certfile,
            keyfile=settings.kafka_ssl_keyfile,
        )
    if settings.kafka_security_protocol.startswith("SASL"):
        options["sasl_mechanism"] = settings.kafka_sasl_mechanism
        options["sasl_plain_username"] = settings.kafka_sasl_username
        options["sasl_plain_password"] = settings.kafka_sasl_password.get_secret_value()
    return options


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


@asynccontextmanager
async def _started(client: Any, stop: Any) -> AsyncIterator[None]:
    try:
        await client.start()
        yield
    finally:
        # Stopping hangs while the broker is away, and repeats an error that was already raised.
        with suppress(Exception):
            await asyncio.wait_for(stop(), _STOP_TIMEOUT_S)
