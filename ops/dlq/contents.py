"""The part of a dead letter's message that may be shown.

A message can hold a deal's amount or a person's words under any key, so nothing is hidden by name.
Only the contract's ids and times are shown, each once it has parsed as one.
"""

from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Raw

from domain.contracts import Consumer
from domain.envelope import MAX_NOTE_CHARS, Instant, InvalidEventError, Wire, decode
from domain.messages import Record

_OBJECT = msgspec.json.Decoder(dict[str, Raw])
_ENVELOPE = {"MessageId": UUID, "CreatedAt": datetime}
_SAFE_TYPES = UUID, UUID | None, Instant


class Contents(Wire):
    topic: str
    partition: int
    offset: int
    size_bytes: int
    envelope: dict[str, object]


def contents(consumer: Consumer, record: Record) -> Contents:
    members = _members(record.value)
    envelope = _parsed(members, _ENVELOPE)
    with suppress(InvalidEventError):
        event = consumer.read(record)
        if event.correlation_id:
            envelope["CorrelationId"] = event.correlation_id[:MAX_NOTE_CHARS]
        envelope |= {name: value.decode() for name, value in event.trace_headers if value}
    payload = _members(bytes(members.get("payload", b"")))
    envelope["Payload"] = _parsed(payload, _safe_fields(consumer, record.topic))
    size_bytes = len(record.value or b"")
    return Contents(record.topic, record.partition, record.offset, size_bytes, envelope)


def _safe_fields(consumer: Consumer, topic: str) -> dict[str, Any]:
    return {
        field.encode_name: field.type
        for contract in consumer.contracts
        if contract.topic == topic
        for field in msgspec.structs.fields(contract)
        if field.type in _SAFE_TYPES
    }


def _members(value: bytes | None) -> dict[str, Raw]:
    try:
        return {key.lower(): raw for key, raw in decode(value, _OBJECT).items()}
    except InvalidEventError:
        return {}


def _parsed(members: dict[str, Raw], types: dict[str, Any]) -> dict[str, object]:
    parsed = {}
    for name, shape in types.items():
        with suppress(KeyError, msgspec.DecodeError, UnicodeError):
            parsed[name] = msgspec.json.decode(members[name.lower()], type=shape)
    return parsed
