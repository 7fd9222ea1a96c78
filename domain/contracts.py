"""What a consumer group reads: its contracts, and how a record becomes an event."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from datetime import datetime
from functools import lru_cache
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar, get_origin
from uuid import UUID

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from domain.envelope import (
    MAX_NOTE_CHARS,
    Instant,
    InvalidEventError,
    Wire,
    real_id,
    real_time,
)
from domain.layout import PIN, Layout
from domain.messages import Headers, Record
from domain.outcomes import Caution
from domain.unpacking import Unpacker, likely_cause

_TRACEPARENT = re.compile(
    rb"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
)
_TRACESTATE = re.compile(rb"[\t -~]{1,512}")

EnumNumbers: TypeAlias = Mapping[str, Mapping[str, int]]


class Payload(Wire):
    """The part that every CRM event has. A subclass is one contract."""

    topic: ClassVar[str]
    event_type: ClassVar[str]
    has_enums: ClassVar[bool] = False
    is_optional: ClassVar[bool] = False
    """Whether a cluster may lack its topic."""

    deal_id: UUID
    tenant_id: UUID

    def name_enums(self, numbers: EnumNumbers) -> None:
        """Put our own name in place of an enum's number, or of its name in another case."""

    def cautions(self) -> tuple[Caution, ...]:
        """What is odd about the fields that cannot refuse the event."""
        return ()

    def log_fields(self) -> dict[str, object]:
        """What this contract adds to the `consumed` log line."""
        return {}

    def span_fields(self) -> dict[str, str]:
        """What this contract adds to a span. Ids only: no outside text reaches one."""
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
    def logged_correlation_id(self) -> str | None:
        """Cut short. What the event causes carries it whole."""
        return self.correlation_id and self.correlation_id[:MAX_NOTE_CHARS]

    @property
    def trace_headers(self) -> Headers:
        """The W3C trace context if it is valid, to pass on to what the event causes."""
        headers = self.record.headers
        for name, value in headers:
            if name == "traceparent" and value and _TRACEPARENT.fullmatch(value):
                state = b",".join([each for key, each in headers if key == "tracestate" and each])
                if _TRACESTATE.fullmatch(state):
                    return [(name, value), ("tracestate", state)]
                return [(name, value)]
        return []


class _Reader:
    """Decodes one contract and checks what a decoder cannot: unset ids and times."""

    def __init__(
        self, topic: str, contract: type[Payload], entity_field: str, layout: Layout
    ) -> None:
        self._contract = contract
        self._entity_field = entity_field
        self._layout = layout
        self._zone = layout.zone
        self._stamp = None if layout == PIN else msgspec.json.encode(layout)
        self._id_name, self._time_name = _name(layout.message_id), _name(layout.created_at)
        # A later topic's name says its version.
        parts = layout.places.keys() - (set() if topic == contract.topic else {"version"})
        self._unpacker = Unpacker(layout, parts, contract)
        fields = msgspec.structs.fields(contract)
        self._ids = [(each.name, each.encode_name) for each in fields if each.type is UUID]
        self._times = [(each.name, each.encode_name) for each in fields if each.type == Instant]
        self._is_positional = len(contract.__match_args__) == len(fields) and not any(
            get_origin(each.type) is list for each in fields
        )

    def read(self, record: Record) -> Event[Any]:
        unpacker = self._unpacker
        envelope, found = unpacker.open(record.value)
        if not (message_id := unpacker.message_id(envelope, record)).int:
            real_id(message_id, self._id_name)
        created_at = real_time(unpacker.created_at(envelope, record), self._time_name, self._zone)
        payload = self._checked(found)
        cautions = payload.cautions()
        if not unpacker.is_version_1(envelope, record):
            cautions += (Caution.CONTRACT_VERSION,)
        return Event(
            replace(record, layout=self._stamp) if self._stamp else record,
            getattr(payload, self._entity_field),
            message_id,
            created_at,
            unpacker.correlation_id(envelope, record),
            payload,
            cautions,
        )

    def _checked(self, found: Any) -> Payload:
        for name, wire_name in self._ids:
            if not getattr(found, name).int:
                real_id(getattr(found, name), wire_name)
        for name, wire_name in self._times:
            setattr(found, name, real_time(getattr(found, name), wire_name, self._zone))
        payload: Payload = found
        if type(found) is not self._contract:
            if self._is_positional:  # Three times as fast.
                payload = self._contract(*astuple(found))
            else:
                payload = msgspec.convert(found, self._contract, from_attributes=True)
        if payload.has_enums:
            payload.name_enums(self._layout.enums)
        return payload


class _Addresser:
    """Reads no more of a record than whom it is about, and when it happened."""

    def __init__(self, entity_field: str, layout: Layout) -> None:
        self._zone = layout.zone
        shape = msgspec.defstruct("Address", [("id", UUID)], rename={"id": entity_field}, gc=False)
        self._timed = Unpacker(layout, ["created_at"], shape)
        self._untimed = Unpacker(layout, [], shape)

    def address(self, record: Record) -> tuple[UUID | None, datetime | None]:
        try:
            envelope, payload = self._timed.open(record.value)
            time = self._timed.created_at(envelope, record)
            if time.tzinfo is None or not 1 < time.year < 9999:
                time = real_time(time, "", self._zone)
        except InvalidEventError:
            return self.entity_of(record.value), None
        return payload.id if payload.id.int else None, time

    def entity_of(self, value: bytes | None) -> UUID | None:
        try:
            entity_id: UUID = self._untimed.open(value)[1].id
        except InvalidEventError:
            return None
        return entity_id if entity_id.int else None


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
        merges_by_time: bool = False,
        counts_retries: bool = False,
    ) -> None:
        self.name = name
        self.group = group
        self.output_topic = output_topic
        self.dlq_topic = dlq_topic
        self.contracts = tuple(contracts)
        self.topics = tuple(contract.topic for contract in self.contracts)
        self.optional_topics = tuple(each.topic for each in self.contracts if each.is_optional)
        self.entity_field = entity_field
        self.merges_by_time = merges_by_time
        self.counts_retries = counts_retries
        self._bind(PIN)

    def in_layout(self, layout: Layout) -> Self:
        """The same group, reading records that are laid out another way."""
        bound = copy(self)
        bound._bind(layout)
        return bound

    def at_versions(self, versions: Mapping[str, int]) -> Self:
        """The same group, on other versions of some topics, each named as its contract does."""
        bound = copy(self)
        bound.topics = tuple(
            f"{_unversioned(each.topic)}.v{versions.get(each.topic, 1)}" for each in self.contracts
        )
        return bound

    def contract_of(self, topic: str) -> type[Payload]:
        """All versions of a topic are read by one contract."""
        return {_unversioned(each.topic): each for each in self.contracts}[_unversioned(topic)]

    def read(self, record: Record) -> Event[Any]:
        """Raises `InvalidEventError` for a record that breaks its contract."""
        try:
            return self._readers[record.topic].read(record)
        except InvalidEventError as error:
            if cause := likely_cause(self.layout, record.value):
                raise InvalidEventError(f"{error}; {cause}") from None
            raise

    def reread(self, record: Record) -> Event[Any]:
        """An event's stored record, by the layout that read it then, whatever today's is."""
        return _as_stamped(self, record.layout).read(record)

    def address(self, record: Record) -> tuple[UUID | None, datetime | None]:
        """Whom a record is about and its event's time, as far as they can be read."""
        return self._addressers[record.topic].address(record)

    def entity_of(self, value: bytes | None) -> UUID | None:
        """Whom a message is about, if that much can be read, whether or not the rest is valid."""
        return self._addressers[self.topics[0]].entity_of(value)

    def _bind(self, layout: Layout) -> None:
        self.layout = layout
        # By topic, since each decoder remembers how its topic's producer spells keys.
        self._readers = _OnDemand(
            lambda topic: _Reader(topic, self.contract_of(topic), self.entity_field, layout)
        )
        self._addressers = _OnDemand(lambda _: _Addresser(self.entity_field, layout))


T = TypeVar("T")


class _OnDemand(dict[str, T]):
    """Building decoders takes milliseconds, which a command that reads no event need not spend."""

    def __init__(self, build: Callable[[str], T]) -> None:
        self._build = build

    def __missing__(self, topic: str) -> T:
        return self.setdefault(topic, self._build(topic))


@lru_cache(maxsize=32)
def _as_stamped(consumer: Consumer, stamp: bytes | None) -> Consumer:
    return consumer.in_layout(msgspec.json.decode(stamp, type=Layout) if stamp else PIN)


def _name(place: str) -> str:
    return place.removeprefix("value.")


def _unversioned(topic: str) -> str:
    return topic.rpartition(".v")[0]
