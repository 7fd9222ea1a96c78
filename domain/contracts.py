"""What a consumer group reads: its contracts, and how a record becomes an event."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

import msgspec
from msgspec import Raw, Struct

from domain.envelope import (
    IncomingEnvelope,
    InvalidEventError,
    Wire,
    decode,
    real_id,
    real_time,
    text_of,
)
from domain.messages import Headers, Record
from domain.outcomes import Caution

_VERSION_1 = Raw(b"1")
_TRACEPARENT = re.compile(rb"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


class Payload(Wire):
    """The part that every CRM event has. A subclass is one contract."""

    topic: ClassVar[str]
    event_type: ClassVar[str]
    has_optional_data: ClassVar[bool] = False
    """Whether a result depends on an optional field, which a key in another case would hide."""

    deal_id: UUID
    tenant_id: UUID

    def cautions(self) -> tuple[Caution, ...]:
        """What is odd about the fields that cannot refuse the event."""
        return ()

    def log_fields(self) -> dict[str, object]:
        """What this contract adds to the `consumed` log line."""
        return {}


P_co = TypeVar("P_co", bound=Payload, covariant=True)


class Event(Struct, Generic[P_co], frozen=True, gc=False):
    """A record that passed its contract. Times are in UTC."""

    record: Record
    entity_id: UUID
    message_id: UUID
    created_at: datetime
    correlation_id: str | None
    payload: P_co
    cautions: tuple[Caution, ...]

    @property
    def key(self) -> tuple[int, str]:
        """What makes a redelivery a duplicate."""
        return self.message_id.int, self.payload.event_type

    @property
    def trace_headers(self) -> Headers:
        """The `traceparent` header if it is well formed, to pass on to what the event causes."""
        for name, value in self.record.headers:
            if name == "traceparent" and value and _TRACEPARENT.fullmatch(value):
                return [(name, value)]
        return []


class _Reader:
    """Decodes one contract and checks what a decoder cannot: unset ids and times."""

    def __init__(self, contract: type[Payload]) -> None:
        self.decoder: msgspec.json.Decoder[IncomingEnvelope[Any]] = msgspec.json.Decoder(
            IncomingEnvelope[contract]  # type: ignore[valid-type]
        )
        self.always_recase = contract.has_optional_data
        info = msgspec.inspect.type_info(contract)
        assert isinstance(info, msgspec.inspect.StructType)
        checks = {msgspec.inspect.UUIDType: real_id, msgspec.inspect.DateTimeType: real_time}
        self.checks: list[tuple[str, str, Any]] = [
            (field.name, field.encode_name, checks[type(field.type)])
            for field in info.fields
            if type(field.type) in checks
        ]

    def read(self, record: Record, entity_field: str) -> Event[Any]:
        envelope = decode(record.value, self.decoder, always_recase=self.always_recase)
        payload = envelope.payload
        for name, wire_name, check in self.checks:
            setattr(payload, name, check(getattr(payload, name), wire_name))
        cautions = payload.cautions()
        if envelope.version != _VERSION_1:
            cautions += (Caution.CONTRACT_VERSION,)
        return Event(
            record,
            getattr(payload, entity_field),
            real_id(envelope.message_id, "MessageId"),
            real_time(envelope.created_at, "CreatedAt"),
            text_of(envelope.correlation_id),
            payload,
            cautions,
        )


class Consumer:
    """A consumer group. Its events are handled one at a time per value of `entity_field`."""

    def __init__(
        self,
        *,
        name: str,
        group: str,
        output_topic: str,
        dlq_topic: str,
        contracts: Iterable[type[Payload]],
        entity_field: str,
    ) -> None:
        self.name = name
        self.group = group
        self.output_topic = output_topic
        self.dlq_topic = dlq_topic
        self.contracts = tuple(contracts)
        self.topics = tuple(contract.topic for contract in self.contracts)
        self.entity_field = entity_field
        self._readers = {contract.topic: _Reader(contract) for contract in self.contracts}
        address = msgspec.defstruct("Address", [(entity_field, UUID)], bases=(Wire,))
        self._address_decoder: msgspec.json.Decoder[Any] = msgspec.json.Decoder(
            msgspec.defstruct("Addressed", [("payload", address)], bases=(Wire,))
        )

    def read(self, record: Record) -> Event[Any]:
        """Raises `InvalidEventError` for a record that breaks its contract."""
        return self._readers[record.topic].read(record, self.entity_field)

    def entity_of(self, value: bytes | None) -> UUID | None:
        """Whom a message is about, if that much can be read, whether or not the rest is valid."""
        try:
            payload = decode(value, self._address_decoder).payload
        except InvalidEventError:
            return None
        entity_id: UUID = getattr(payload, self.entity_field)
        return entity_id if entity_id.int else None
