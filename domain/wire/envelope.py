"""Our own envelope, and the checks of the ids and times that .NET services write."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Generic, TypeAlias, TypeVar
from uuid import UUID

import msgspec
from msgspec import Meta, Raw, Struct

MAX_EVENT_BYTES = 256 * 1024
MAX_NOTE_CHARS = 200
NULL = Raw(b"null")

# Anything later is "infinity" to the Postgres driver, and would come back with no offset.
_LAST_INSTANT = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)

Instant: TypeAlias = Annotated[datetime, Meta(tz=True)]

P = TypeVar("P")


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


def real_id(value: UUID, field: str) -> UUID:
    """Refuse the id that .NET sends for one that was never set."""
    if not value.int:
        raise InvalidEventError(f"`{field}` is all zeros")
    return value


def real_time(value: datetime, field: str, zone: tzinfo | None = None) -> datetime:
    """Give the time in UTC; refuse the one that .NET sends for a time that was never set."""
    if value.tzinfo is UTC and 1 < value.year < 9999:
        return value
    if value.year == 1:
        raise InvalidEventError(f"`{field}` is not set")
    if value.tzinfo is None:
        if zone is None:
            raise InvalidEventError(f"`{field}` has no offset, and the layout no timezone")
        value = datetime.combine(value, value.time(), zone)  # As `replace`, and much faster.
    try:
        value = value.astimezone(UTC)
    except OverflowError:
        raise InvalidEventError(f"`{field}` is out of range") from None
    return value if value < _LAST_INSTANT else _LAST_INSTANT


def text_of(raw: Raw) -> str | None:
    """The string in a lenient field, or None if it holds anything else."""
    if raw is NULL:
        return None
    try:
        return _TEXT.decode(raw)
    except (msgspec.DecodeError, UnicodeError):
        return None


_TEXT: msgspec.json.Decoder[str | None] = msgspec.json.Decoder(str | None)
