"""The JSON envelope around every event: reading it as .NET services write it, and writing it."""

import re
from codecs import BOM_UTF8
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, Generic, TypeAlias, TypeVar, get_args, get_origin
from uuid import UUID

import msgspec
from msgspec import Meta, Raw, Struct

MAX_EVENT_BYTES = 256 * 1024
MAX_NOTE_CHARS = 200
NULL = Raw(b"null")

# Anything later is "infinity" to the Postgres driver, and would come back with no offset.
_LAST_INSTANT = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
_ESCAPES = re.compile(rb"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>\\ud[89a-f]\w\w)")

Instant: TypeAlias = Annotated[datetime, Meta(tz=True)]

P = TypeVar("P")
T = TypeVar("T")


class InvalidEventError(Exception):
    """The bytes are not an event. The text names the field at fault, never its value."""


class Wire(Struct, rename="pascal", gc=False):
    """Anything that travels as JSON with PascalCase keys."""


class FrozenWire(Struct, rename="pascal", frozen=True, gc=False):
    """The same, for a value that is replaced rather than changed."""


class Envelope(Wire, Generic[P], kw_only=True):
    """An event as we write it."""

    message_id: UUID
    created_at: Instant
    version: int = 1
    aggregate_id: UUID
    aggregate_type: str
    correlation_id: str | None = None
    payload: P


class IncomingEnvelope(Wire, Generic[P]):
    """An event as we read it. `Raw` marks a field whose content can never refuse the event."""

    message_id: UUID
    created_at: Instant
    payload: P
    version: Raw = NULL
    correlation_id: Raw = NULL


def decode(
    value: bytes | None, decoder: msgspec.json.Decoder[T], *, always_recase: bool = False
) -> T:
    """Read a message's value, whatever the letter case of its keys."""
    if not value:
        raise InvalidEventError("the value is empty")
    if len(value) > MAX_EVENT_BYTES:
        raise InvalidEventError(f"the value is over {MAX_EVENT_BYTES // 1024} KiB")
    value = value.removeprefix(BOM_UTF8)
    try:
        try:
            if not always_recase:
                return decoder.decode(value)
        except msgspec.DecodeError:
            pass
        return decoder.decode(msgspec.json.encode(_recased(Raw(_mended(value)), decoder.type)))
    except RecursionError:
        raise InvalidEventError("the JSON is nested too deep") from None
    except UnicodeError:
        raise InvalidEventError("the value is not UTF-8") from None
    except msgspec.DecodeError as error:
        raise InvalidEventError(str(error)) from None


def _mended(value: bytes) -> bytes:
    """Two things that .NET writes and the parser refuses: its last instant, and half an emoji."""
    value = value.replace(b"9999-12-31T23:59:59.9999999", b"9999-12-31T23:59:59")
    return _ESCAPES.sub(lambda found: rb"\ufffd" if found["half"] else found[0], value)


def _recased(raw: Raw, shape: Any) -> object:
    """Spell the keys as `shape` does. Values stay unparsed, so an odd one cannot fail here."""
    opening = bytes(raw).lstrip()[:1]
    if opening == b"[" and get_origin(shape) is list:
        items = msgspec.json.decode(raw, type=list[Raw])
        return [_recased(item, get_args(shape)[0]) for item in items]
    if opening == b"{" and (fields := _fields_by_lower_case(shape)):
        return {
            field.encode_name: _recased(item, field.type)
            for key, item in msgspec.json.decode(raw, type=dict[str, Raw]).items()
            if (field := fields.get(key.lower()))
        }
    return raw


@cache
def _fields_by_lower_case(shape: Any) -> dict[str, msgspec.structs.FieldInfo]:
    if not hasattr(get_origin(shape) or shape, "__struct_fields__"):
        return {}
    return {field.encode_name.lower(): field for field in msgspec.structs.fields(shape)}


def real_id(value: UUID, field: str) -> UUID:
    """Refuse the id that .NET sends for one that was never set."""
    if not value.int:
        raise InvalidEventError(f"`{field}` is all zeros")
    return value


def real_time(value: datetime, field: str) -> datetime:
    """Give the time in UTC; refuse the one that .NET sends for a time that was never set."""
    if value.year == 1:
        raise InvalidEventError(f"`{field}` is not set")
    try:
        return min(value.astimezone(UTC), _LAST_INSTANT)
    except OverflowError:
        raise InvalidEventError(f"`{field}` is out of range") from None


def text_of(raw: Raw) -> str | None:
    """The string in a lenient field, or None if it holds anything else."""
    if raw is NULL:
        return None
    try:
        return _TEXT.decode(raw)
    except (msgspec.DecodeError, UnicodeError):
        return None


_TEXT: msgspec.json.Decoder[str | None] = msgspec.json.Decoder(str | None)
