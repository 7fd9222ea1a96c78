"""The part of a dead letter's message that may be shown.

A message can hold a deal's amount or a person's words under any key, so nothing is hidden by name.
Only the contract's ids and times are shown, each once it has parsed as one.
"""

from contextlib import suppress
from typing import Any, cast
from uuid import UUID

import msgspec
from msgspec import Raw

from domain.wire.contracts import Consumer
from domain.wire.envelope import Instant, InvalidEventError, Wire
from domain.wire.layout import PIN, Layout
from domain.wire.messages import Record
from domain.wire.spelling import folded
from domain.wire.unpacking import Unpacker, form_of, payload_members

_ENVELOPE = {"MessageId": "message_id", "CreatedAt": "created_at"}
_SAFE_TYPES = UUID, UUID | None, Instant


class Contents(Wire):
    topic: str
    partition: int
    offset: int
    size_bytes: int
    envelope: dict[str, object]

    @property
    def tenant_id(self) -> UUID | None:
        return cast(dict[str, UUID], self.envelope["Payload"]).get("TenantId")


def contents(consumer: Consumer, record: Record) -> Contents:
    """Under our own envelope's names, wherever the message has its parts."""
    layout = form_of(_layout_of(consumer, record), record)
    envelope: dict[str, object] = {}
    for name, part in _ENVELOPE.items():
        with suppress(InvalidEventError):
            unpacker = Unpacker(layout, [part], Raw)
            envelope[name] = getattr(unpacker, part)(unpacker.open(record.value)[0], record)
    with suppress(InvalidEventError):
        event = consumer.in_layout(layout).read(record)
        if event.correlation_id:
            envelope["CorrelationId"] = event.logged_correlation_id
        envelope |= {name: value.decode() for name, value in event.trace_headers[:1] if value}
    payload = {folded(key): raw for key, raw in payload_members(layout, record.value).items()}
    envelope["Payload"] = _parsed(payload, _safe_fields(consumer, record.topic))
    size_bytes = len(record.value or b"")
    return Contents(record.topic, record.partition, record.offset, size_bytes, envelope)


def _layout_of(consumer: Consumer, record: Record) -> Layout:
    """The one that read it; today's for a message that was never read."""
    if record.layout:
        return msgspec.json.decode(record.layout, type=Layout)
    return PIN if payload_members(PIN, record.value) else consumer.layout


def _safe_fields(consumer: Consumer, topic: str) -> dict[str, Any]:
    return {
        field.encode_name: field.type
        for field in msgspec.structs.fields(consumer.contract_of(topic))
        if field.type in _SAFE_TYPES
    }


def _parsed(members: dict[str, Raw], types: dict[str, Any]) -> dict[str, object]:
    parsed = {}
    for name, shape in types.items():
        with suppress(KeyError, msgspec.DecodeError, UnicodeError):
            parsed[name] = msgspec.json.decode(members[folded(name)], type=shape)
    return parsed
