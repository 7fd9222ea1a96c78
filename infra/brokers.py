"""Asks Kafka which brokers are up, over one bare connection. A client would log each failure."""

import asyncio
from contextlib import closing, suppress
from typing import Any

from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError
from aiokafka.protocol.metadata import MetadataRequest

from infra.kafka import connection_options
from infra.settings import Settings

_HOST_TIMEOUT_S = 0.7


async def live_brokers(settings: Settings) -> set[int]:
    """Their ids, or none if no bootstrap server answers."""
    options = connection_options(settings)
    sign_in = {k: v for k, v in options.items() if k.startswith(("sasl_", "security_", "ssl_"))}
    for host, port, _ in collect_hosts(options["bootstrap_servers"], randomize=True):
        with suppress(OSError, KafkaError):
            async with asyncio.timeout(_HOST_TIMEOUT_S):
                return await _ask(host, port, sign_in)
    return set()


async def _ask(host: str, port: int, sign_in: dict[str, Any]) -> set[int]:
    with closing(await create_conn(host, port, **sign_in)) as connection:
        return {broker[0] for broker in (await connection.send(MetadataRequest([]))).brokers}
