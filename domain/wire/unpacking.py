"""Taking the parts of an event out of a record, by a layout. All choices are made beforehand."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from hashlib import blake2b
from operator import attrgetter
from typing import Any, TypeAlias
from uuid import UUID

import msgspec
from msgspec import Raw, Struct

from domain.wire.envelope import MAX_EVENT_BYTES, NULL, Instant, InvalidEventError, text_of
from domain.wire.layout import FRAME_BYTES, TIMESTAMP, Layout, header_of, path_of
from domain.wire.messages import Headers, Record
from domain.wire.spelling import AnyCaseDecoder, folded, members_of, mended
from domain.wire.time_format import time_parser

Part: TypeAlias = Callable[[Any, Record], Any]
"""Gives one part, from the decoded envelope or from the record."""

_BRACE = ord("{")
_VERSION_1 = Raw(b"1")
_NOTES = ("correlation_id", "message_source", "traceparent", "tracestate")
_IN_ONE_STEP = ("message_id", "created_at", "version", "correlation_id")
_GUID_LENGTHS = (32, 36)
_LAST_TIMESTAMP_MS = 253_402_300_799_000
# Several times as fast as the constructors of these types.
_GUID = msgspec.json.Decoder(UUID).decode


class _Wrapper(Struct, gc=False):
    """Kafka Connect puts a value beside its `schema`, and Debezium beside other columns."""

    payload: Raw = NULL


_TEXT_OR_WRAPPER: msgspec.json.Decoder[str | _Wrapper] = msgspec.json.Decoder(str | _Wrapper)


class Unpacker:
    """`open` a record, then ask for its parts. Each of these raises `InvalidEventError`."""

    def __init__(self, layout: Layout, parts: Collection[str], payload: Any) -> None:
        """Only the named parts and the type `payload` are decoded, so no more can be at fault."""
        self._layout = layout
        self._is_framed = layout.framing is not None
        self._is_all_text = layout.payload_is_text and layout.payload == "value"
        parts = {*parts, "message_source"} if "message_id" in parts else parts
        self._places = places = {key: at for key, at in layout.places.items() if key in parts}
        paths = {key: path_of(place) for key, place in places.items() if path_of(place)}
        payload_path = path_of(layout.payload)
        # One decoder cannot give a member both whole and in pieces, nor under two names.
        self._apart = {
            key: path
            for key, path in paths.items()
            if (payload_path and _folded(path)[: len(payload_path)] == _folded(payload_path))
            or (key == "correlation_id" and path == paths.get("message_id"))
        }
        together = {key: path for key, path in paths.items() if key not in self._apart}
        if payload_path:
            together["payload"] = payload_path
        is_one_pass = bool(payload_path) and not layout.payload_is_text
        types = self._types() | {"payload": payload if is_one_pass else Raw}
        shape, self._attributes = _shape(together, types, self._defaults())
        decoder = partial(AnyCaseDecoder, naive_times=layout.timezone is not None)
        self._envelope = decoder(shape).decode if together else None
        self._payload_in = attrgetter(self._attributes["payload"]) if payload_path else None
        self._payload = None if is_one_pass else decoder(payload).decode

        self.message_id: Part = self._message_id() if "message_id" in parts else _absent
        self.created_at: Part = self._created_at() if "created_at" in parts else _absent
        self._correlation_id = self._note("correlation_id")
        self._version = self._version_part() if "version" in places else lambda *_: _VERSION_1
        self._trace = [(key, self._note(key)) for key in _NOTES[2:] if key in places]
        is_parsed = layout.message_id_is_text or layout.time_formats or layout.optional
        self._in_one_step = None
        if is_one_pass and not is_parsed and {*places} <= {*together} == {"payload", *_IN_ONE_STEP}:
            self._in_one_step = attrgetter(*(self._attributes[key] for key in _IN_ONE_STEP))

    def whole(self, record: Record) -> tuple[Any, UUID, datetime, bool, str | None, Headers]:
        """The payload, id and time, whether it is version 1, the correlation id and the trace."""
        envelope, payload = self.open(record.value)
        if self._in_one_step:
            message_id, time, version, flow = self._in_one_step(envelope)
            return payload, message_id, time, version == _VERSION_1, text_of(flow), []
        return (
            payload,
            self.message_id(envelope, record),
            self.created_at(envelope, record),
            self._version(envelope, record) == _VERSION_1,
            self._correlation_id(envelope, record),
            [(key, text.encode()) for key, at in self._trace if (text := at(envelope, record))],
        )

    def open(self, value: bytes | None) -> tuple[Any, Any]:
        """The envelope and the payload."""
        if not value or len(value) > MAX_EVENT_BYTES or value[0] != _BRACE or self._is_framed:
            value = self._unframed(value)
        if self._is_all_text:
            value = _expanded(value)
        envelope = self._envelope(value) if self._envelope else None
        if self._payload_in:
            inside = self._payload_in(envelope)
            if self._payload is None:
                return envelope, inside
            value = _expanded(bytes(inside))
        assert self._payload
        return envelope, self._payload(value)

    def _unframed(self, value: bytes | None) -> bytes:
        if not value:
            raise InvalidEventError("the value is empty")
        if len(value) > MAX_EVENT_BYTES:
            raise InvalidEventError(f"the value is over {MAX_EVENT_BYTES // 1024} KiB")
        if self._is_framed:
            if value[0]:
                raise InvalidEventError(
                    "the value does not start with a zero byte: no Schema Registry framing?"
                )
            value = value[FRAME_BYTES:]
        return value.removeprefix(BOM_UTF8)

    def _types(self) -> dict[str, Any]:
        layout = self._layout
        time = str | int if layout.time_formats else datetime if layout.timezone else Instant
        needed: dict[str, Any] = {
            "message_id": str | int if layout.message_id_is_text else UUID,
            "created_at": time,
        }
        optional = {key: needed[key] | None for key in layout.optional}
        return needed | optional | dict.fromkeys(("version", *_NOTES), Raw)

    def _defaults(self) -> dict[str, Any]:
        return dict.fromkeys(("version", *_NOTES), NULL) | dict.fromkeys(self._layout.optional)

    def _find(self, key: str) -> Part:
        if header := header_of(self._places[key]):
            return in_header(header)
        if key not in self._apart:
            get = attrgetter(self._attributes[key])
            return lambda envelope, _: get(envelope)
        shape, attributes = _shape({key: self._apart[key]}, self._types(), self._defaults())
        decode, get = AnyCaseDecoder(shape).decode, attrgetter(attributes[key])
        return lambda _, record: get(decode(self._unframed(record.value)))

    def _needed(
        self, key: str, parse: Callable[[Any], Any] | None, expected: str, stand_in: Part
    ) -> Part:
        """`parse` reads a header's text, and a member that is not of its final type."""
        place, find, is_optional = self._places[key], self._find(key), key in self._layout.optional
        if parse is None and not is_optional:
            return find

        def part(envelope: Any, record: Record) -> Any:
            found = find(envelope, record)
            if found is None:
                if is_optional:
                    return stand_in(envelope, record)
                raise InvalidEventError(f"the header `{header_of(place)}` is missing")
            try:
                return parse(found) if parse else found
            except (ValueError, msgspec.DecodeError):  # Its text would quote the value.
                raise InvalidEventError(f"`{place}` is not {expected}") from None

        return part

    def _message_id(self) -> Part:
        if not self._layout.message_id_is_text:
            parse = _guid if header_of(self._layout.message_id) else None
            expected = "a GUID (for other ids, set message_id_is_text)"
            return self._needed("message_id", parse, expected, _content_id)
        given = self._needed("message_id", _guid_or_text, "an id", _content_id)
        source = self._note("message_source")

        def part(envelope: Any, record: Record) -> UUID:
            if isinstance(found := given(envelope, record), UUID):
                return found
            scope = source(envelope, record)
            return _hashed((f"{scope}\0{found}" if scope else found).encode())

        return part

    def _created_at(self) -> Part:
        """The time may lack an offset, if the layout has a zone."""
        layout = self._layout
        if layout.created_at == TIMESTAMP:
            return _timestamp
        is_text = layout.time_formats or header_of(layout.created_at)
        parse = time_parser(layout.time_formats) if is_text else None
        expected = "a time in ISO 8601, as an epoch number or in the layout's time_format"
        return self._needed("created_at", parse, expected, _timestamp)

    def _note(self, key: str) -> Part:
        """A text that cannot refuse the event."""
        if key not in self._places:
            return _absent
        find = self._find(key)
        if header_of(self._places[key]):
            return find
        return lambda envelope, record: text_of(find(envelope, record))

    def _version_part(self) -> Part:
        find = self._find("version")
        if header_of(self._places["version"]):
            return lambda envelope, record: Raw(find(envelope, record) or "null")
        return find


def form_of(layout: Layout, record: Record) -> Layout:
    forms = layout.forms
    return forms[-1] if in_header(telling_header(layout))(None, record) is None else forms[0]


def telling_header(layout: Layout) -> str:
    """A record that has it is in the first of the layout's forms."""
    return header_of(layout.forms[0].message_id) or ""


def payload_members(layout: Layout, value: bytes | None) -> dict[str, Raw]:
    """As much of the payload as there is, whatever else is wrong with the record."""
    try:
        return members_of(bytes(Unpacker(layout, (), Raw).open(value)[1]))
    except InvalidEventError:
        return {}


def likely_cause(layout: Layout, value: bytes | None) -> str | None:
    """What a refused value looks like, if it is no JSON object at all."""
    if not value or layout.framing:
        return None
    if value.startswith((BOM_UTF16_LE, BOM_UTF16_BE, b"{\0", b"\0{")):
        return "it looks like UTF-16, and must be UTF-8"
    if value.startswith(b"\0"):
        return "it starts with a zero byte: Schema Registry framing?"
    if value.startswith(b'"') and not layout.payload_is_text:
        return "it is one JSON string: should payload_is_text be set?"
    if value.startswith(b"\x1f\x8b"):
        return "it starts as gzip does: compressed by the producer's own code?"
    return None


def _shape(
    paths: Mapping[str, tuple[str, ...]], types: Mapping[str, Any], defaults: Mapping[str, Any]
) -> tuple[Any, dict[str, str]]:
    """A struct with members at these paths, and the dotted attribute that gives each."""
    fields: list[tuple[str, Any, Any]] = []
    attributes: dict[str, str] = {}
    for first in {folded(path[0]): path[0] for path in paths.values()}.values():
        below = {key: path[1:] for key, path in paths.items() if folded(path[0]) == folded(first)}
        name = next(iter(below))
        if below[name]:
            kind, inner = _shape(below, types, defaults)
            attributes |= {key: f"{name}.{attribute}" for key, attribute in inner.items()}
        else:
            kind, attributes[name] = types[name], name
        default: Any = msgspec.NODEFAULT
        if set(below) <= set(defaults):
            default = kind() if below[name] else defaults[name]
        fields.append((name, kind, msgspec.field(name=first, default=default)))
    return msgspec.defstruct("Envelope", fields, kw_only=True, frozen=True, gc=False), attributes


def _folded(path: tuple[str, ...]) -> list[str]:
    return [folded(key) for key in path]


def _expanded(text: bytes, depth: int = 2) -> bytes:
    """The JSON inside a JSON string, bare or wrapped. An object is already expanded."""
    try:
        found = _TEXT_OR_WRAPPER.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        repaired = mended(text)
        return text if repaired == text else _expanded(repaired, depth)
    if isinstance(found, str):
        return found.encode()
    if found.payload is NULL or not depth:
        return text
    return _expanded(bytes(found.payload), depth - 1)


def in_header(name: str) -> Part:
    """Of several headers, the first with the very name counts."""
    lower_case = name.lower()

    def part(_: Any, record: Record) -> str | None:
        for key, value in record.headers:
            if key == name and value is not None:
                return value.decode("utf-8", "replace")
        for key, value in record.headers:
            if value is not None and key.lower() == lower_case:
                return value.decode("utf-8", "replace")
        return None

    return part


def _guid(text: str) -> UUID:
    return _GUID(f'"{text}"')


def _guid_or_text(given: str | int) -> UUID | str:
    """A GUID stays itself, so that it can be looked up."""
    text = str(given)
    if not text:
        raise ValueError
    if len(text) in _GUID_LENGTHS:
        with suppress(msgspec.DecodeError):
            return _guid(text)
    return text


def _hashed(text: bytes) -> UUID:
    return _guid(blake2b(text, digest_size=16).hexdigest())


def _content_id(_: Any, record: Record) -> UUID:
    """With its timestamp, since a deal may be cancelled twice in the same words."""
    return _hashed(b"%d %b" % (record.timestamp_ms or 0, record.value or b""))


def _timestamp(_: Any, record: Record) -> datetime:
    if not 0 < (timestamp_ms := record.timestamp_ms or 0) <= _LAST_TIMESTAMP_MS:
        raise InvalidEventError("the record has no usable Kafka timestamp")
    return datetime.fromtimestamp(timestamp_ms / 1000, UTC)


def _absent(_: Any, __: Record) -> None:
    return None
