"""What a consumer group reads: its contracts, and how a record becomes an event."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar, get_origin
from uuid import UUID

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.outcomes import Caution
from domain.wire.envelope import (
    MAX_NOTE_CHARS,
    Instant,
    InvalidEventError,
    Wire,
    real_id,
    real_time,
)
from domain.wire.gleaning import Gleaned, Gleaner, id_under
from domain.wire.layout import PIN, Layout, header_of
from domain.wire.messages import Headers, Record
from domain.wire.unpacking import Unpacker, in_header, likely_cause, telling_header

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
    trace: Headers = []
    """The trace context from the layout's own places, under W3C's names."""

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
        headers = self.trace or self.record.headers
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
        self, topic: str, contract: type[Payload], entity_field: str, whole: Layout, layout: Layout
    ) -> None:
        """`layout` is one of the forms of `whole`."""
        self._contract = contract
        self._entity_field = entity_field
        self._layout = layout
        self._zone = layout.zone
        self._stamp = None if whole == PIN else msgspec.json.encode(whole)
        self._id_name, self._time_name = _name(layout.message_id), _name(layout.created_at)
        # A later topic's name says its version.
        parts = layout.places.keys() - (set() if topic == contract.topic else {"version"})
        self._unpack = Unpacker(layout, parts, contract).whole
        fields = msgspec.structs.fields(contract)
        self._ids = [(each.name, each.encode_name) for each in fields if each.type is UUID]
        self._times = [(each.name, each.encode_name) for each in fields if each.type == Instant]
        is_flat = len(contract.__match_args__) == len(fields) and not any(
            get_origin(each.type) is list for each in fields
        )
        self._values = attrgetter(*contract.__struct_fields__) if is_flat else None

    def read(self, record: Record) -> Event[Any]:
        found, message_id, created_at, is_version_1, correlation_id, trace = self._unpack(record)
        if not message_id.int:
            real_id(message_id, self._id_name)
        created_at = real_time(created_at, self._time_name, self._zone)
        for name, wire_name in self._ids:
            if not getattr(found, name).int:
                real_id(getattr(found, name), wire_name)
        for name, wire_name in self._times:
            setattr(found, name, real_time(getattr(found, name), wire_name, self._zone))
        if self._values:  # Three times as fast.
            payload = self._contract(*self._values(found))
        else:
            payload = msgspec.convert(found, self._contract, from_attributes=True)
        if payload.has_enums:
            payload.name_enums(self._layout.enums)
        cautions = payload.cautions()
        return Event(
            replace(record, layout=self._stamp) if self._stamp else record,
            getattr(payload, self._entity_field),
            message_id,
            created_at,
            correlation_id,
            payload,
            cautions if is_version_1 else (*cautions, Caution.CONTRACT_VERSION),
            trace,
        )


class _Addresser:
    """Reads no more of a record than whom it is about, and when it happened."""

    def __init__(self, entity_field: str, layout: Layout) -> None:
        self._zone = layout.zone
        shape = id_under(entity_field)
        self._timed = Unpacker(layout, ["created_at"], shape)
        self._untimed = Unpacker(layout, [], shape)

    def address(self, record: Record) -> tuple[UUID | None, datetime | None]:
        try:
            envelope, payload = self._timed.open(record.value)
            time = self._timed.created_at(envelope, record)
            if time.tzinfo is None or not 1 < time.year < 9999:
                time = real_time(time, "", self._zone)
        except InvalidEventError:
            return self._entity_of(record.value), None
        return payload.id if payload.id.int else None, time

    def _entity_of(self, value: bytes | None) -> UUID | None:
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
            return self._readers[record.topic](record)
        except InvalidEventError as error:
            if cause := likely_cause(self.layout, record.value):
                raise InvalidEventError(f"{error}; {cause}") from None
            raise

    def reread(self, record: Record) -> Event[Any]:
        """An event's stored record, by the layout that read it then, whatever today's is."""
        return _as_stamped(self, record.layout).read(record)

    def address(self, record: Record) -> tuple[UUID | None, datetime | None]:
        """Whom a record is about and its event's time, as far as they can be read."""
        return self._addressers[record.topic](record)

    def glean(self, record: Record) -> Gleaned:
        """Whatever can be read of a stored record, be it an event or not."""
        with suppress(InvalidEventError):
            event = self.reread(record)
            ids = event.payload.deal_id, event.payload.tenant_id
            return Gleaned(event.message_id, event.created_at, *ids)
        return self._gleaners[record.topic](record)

    def ignores(self, record: Record) -> bool:
        """Whether it is the bus's own, such as a ping."""
        return any(
            in_header(header_of(place) or "")(None, record) == text
            for place, text in self.layout.ignore.items()
        )

    def _bind(self, layout: Layout) -> None:
        self.layout, field = layout, self.entity_field
        # By topic, since each decoder remembers how its topic's producer spells keys.
        self._readers = _by_topic_and_form(
            layout,
            lambda topic, form: _Reader(topic, self.contract_of(topic), field, layout, form).read,
        )
        self._addressers = _by_topic_and_form(
            layout, lambda _, form: _Addresser(field, form).address
        )
        self._gleaners = _by_topic_and_form(layout, lambda _, form: Gleaner(form).glean)


T = TypeVar("T")


def _by_topic_and_form(
    layout: Layout, build: Callable[[str, Layout], Callable[[Record], T]]
) -> Mapping[str, Callable[[Record], T]]:
    def of_topic(topic: str) -> Callable[[Record], T]:
        first, *others = (build(topic, form) for form in layout.forms)
        if not others:
            return first
        telling = in_header(telling_header(layout))
        return lambda record: (others[0] if telling(None, record) is None else first)(record)

    return _OnDemand(of_topic)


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
