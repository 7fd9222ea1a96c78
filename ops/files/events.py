"""A JSON Lines file of Kafka messages: checking it, and sending it."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Raw

from domain.wire.envelope import NULL, text_of
from domain.wire.messages import Headers, Outgoing
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.files.lines import FileFaults, folded, json_lines, read_lines
from ops.servers.topics import require_topics

MAX_MESSAGE_BYTES = 1_000_000
"""Under a broker's default limit, so that a file is not refused half way."""

_KEYS = ("Topic", "Value", "Headers")
_TOPIC = re.compile(r"[A-Za-z0-9._-]{1,249}")
_IN_FLIGHT = 2000


class _BadLineError(Exception):
    """Never repeats the value, which may hold a deal's amount."""


def read_events(path: Path) -> tuple[list[Outgoing], FileFaults]:
    """Checks the lines' shape only: whether an envelope is valid is for its consumer to say."""
    faults, messages = FileFaults(path), []
    for line, fields in json_lines(read_lines(path), _KEYS, faults):
        try:
            messages.append(_message(fields))
        except _BadLineError as error:
            faults.add(line, str(error))
    faults.refuse_if_faulty()
    if not messages:
        raise UserError(
            f'{faults.name} has no events. Expected lines of {{"Topic": …, "Value": …}}.'
        )
    return messages, faults


async def send_events(
    settings: Settings,
    messages: Sequence[Outgoing],
    on_sent: Callable[[int], object] = lambda _: None,
) -> None:
    """Returns once the brokers have acknowledged all. `on_sent` gets each further count."""
    await require_topics(settings, {message.topic for message in messages})
    async with kafka.producer(settings, enable_idempotence=True) as producer:
        for start in range(0, len(messages), _IN_FLIGHT):
            deliveries = [
                await producer.send(
                    settings.kafka_prefix + each.topic, each.value, each.key, headers=each.headers
                )
                for each in messages[start : start + _IN_FLIGHT]
            ]
            # An idempotent producer retries for as long as the broker is away.
            try:
                async with asyncio.timeout(3 * kafka.REQUEST_TIMEOUT_S):
                    await asyncio.gather(*deliveries)
            except TimeoutError:
                raise UserError(
                    f"Kafka stopped answering after {start} events. Send the whole file again "
                    "when it is back: consumers skip the events that they already have."
                ) from None
            on_sent(len(deliveries))


def _message(fields: Mapping[str, Raw]) -> Outgoing:
    topic = (text_of(fields.get("Topic", NULL)) or "").strip()
    if not _TOPIC.fullmatch(topic):
        raise _BadLineError("Topic must be a topic's name, such as pin.crm.booking-created.v1")
    if "Value" not in fields:
        raise _BadLineError("Value, the event's envelope, is missing")
    value, headers = bytes(fields["Value"]), fields.get("Headers", NULL)
    key = _aggregate_id(value)
    if len(value) + len(headers) + len(key or b"") > MAX_MESSAGE_BYTES:
        raise _BadLineError(f"the message is over {MAX_MESSAGE_BYTES:,} bytes")
    return Outgoing(topic, key, value, _headers(headers))


def _aggregate_id(value: bytes) -> bytes | None:
    if value.startswith(b"{"):
        for key, raw in msgspec.json.decode(value, type=dict[str, Raw]).items():
            if folded(key) == "aggregateid" and (text := text_of(raw)):
                return text.encode()
    return None


def _headers(raw: Raw) -> Headers:
    try:
        headers = msgspec.json.decode(raw, type=dict[str, str | None] | None) or {}
    except msgspec.DecodeError:
        raise _BadLineError("Headers must be an object whose values are text or null") from None
    return [(name, None if text is None else text.encode()) for name, text in headers.items()]
