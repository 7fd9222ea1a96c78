"""Putting an event that is in our own envelope into another layout."""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from domain.wire.envelope import Instant, Wire
from domain.wire.layout import FRAME_BYTES, TIMESTAMP, Layout, header_of, path_of
from domain.wire.messages import Headers
from domain.wire.spelling import MEMBERS


class _Ours(Wire):
    message_id: str
    created_at: Instant
    payload: Raw
    version: int = 1
    correlation_id: str | None = None


_NOT_PARTS = ("payload", "message_source")
_OURS = msgspec.json.Decoder(_Ours)


class Packed(NamedTuple):
    value: bytes
    headers: Headers
    timestamp_ms: int | None
    """None leaves it to the producer."""


class Packer:
    def __init__(self, layout: Layout, topic: str) -> None:
        self._layout = layout
        self._frame = (layout.schema_id or 0).to_bytes(FRAME_BYTES) if layout.framing else b""
        places = {key: at for key, at in layout.places.items() if key not in _NOT_PARTS}
        self._headers = [(key, name) for key, at in places.items() if (name := header_of(at))]
        self._members = [(key, path) for key, at in places.items() if (path := path_of(at))]
        self._payload_path = path_of(layout.payload)
        self._constant_headers: Headers = []
        self._constant_members: list[tuple[tuple[str, ...], Any]] = []
        for place, constant in layout.constants.items():
            encoded = msgspec.json.encode(constant).replace(b"{topic}", topic.encode())
            if name := header_of(place):
                self._constant_headers.append((name, msgspec.json.decode(encoded).encode()))
            else:
                self._constant_members.append((path_of(place), Raw(encoded)))

    def pack(self, value: bytes, headers: Headers) -> Packed:
        """Raises `msgspec.DecodeError` if the value is not in our envelope."""
        event = _OURS.decode(value)
        parts = {
            "message_id": event.message_id,
            "created_at": self._time(event.created_at),
            "version": event.version,
            "correlation_id": event.correlation_id,
            "traceparent": None,
            "tracestate": None,
        }
        parts |= {key: text.decode() for key, text in headers if text and key.startswith("trace")}
        headers = [*headers, *self._constant_headers]
        for key, name in self._headers:
            if (part := parts[key]) is not None and (name, str(part).encode()) not in headers:
                headers.append((name, str(part).encode()))
        members = [(path, parts[key]) for key, path in self._members if parts[key] is not None]
        is_stamped = self._layout.created_at == TIMESTAMP
        return Packed(
            self._frame + self._body(event.payload, self._constant_members + members),
            headers,
            int(event.created_at.timestamp() * 1000) if is_stamped else None,
        )

    def _time(self, time: datetime) -> str:
        if not self._layout.time_formats:
            return msgspec.json.encode(time)[1:-1].decode()
        pattern = self._layout.time_formats[0]
        is_local = "%z" not in pattern and not pattern.endswith("Z")
        return (time.astimezone(self._layout.zone) if is_local else time).strftime(pattern)

    def _body(self, payload: Raw, members: list[tuple[tuple[str, ...], Any]]) -> bytes:
        is_text = self._layout.payload_is_text
        if self._payload_path:
            body: dict[str, Any] = {}
            _put(body, self._payload_path, bytes(payload).decode() if is_text else payload)
        elif members:
            body = MEMBERS.decode(payload)
        else:
            return msgspec.json.encode(bytes(payload).decode()) if is_text else bytes(payload)
        for path, member in members:
            _put(body, path, member)
        encoded = msgspec.json.encode(body)
        is_all_text = is_text and not self._payload_path
        return msgspec.json.encode(encoded.decode()) if is_all_text else encoded


def _put(body: dict[str, Any], path: tuple[str, ...], member: Any) -> None:
    """A member that the payload has of its own stays as it is."""
    for key in path[:-1]:
        if isinstance(inner := body.setdefault(key, {}), Raw):
            body[key] = MEMBERS.decode(inner)
        body = body[key]
    body.setdefault(path[-1], member)
