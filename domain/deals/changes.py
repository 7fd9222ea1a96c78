"""What a move of a deal or a document yields, and its form on each version of a topic."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Generic, NamedTuple, TypeAlias, TypeVar
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.contracts import Payload
from domain.deals.events import DocumentStatusChanged
from domain.envelope import Envelope, Wire
from domain.errors import RefusedError
from domain.messages import Outgoing

T = TypeVar("T")


class Entry(Wire, kw_only=True):
    """A row of a deal's timeline."""

    at: datetime
    kind: str
    document_id: UUID | None = None
    from_status: str | None = None
    to_status: str
    step: str | None = None
    by_user_id: UUID | None


class Change(Struct, Generic[T], frozen=True):
    """All three commit together, or none does."""

    after: T
    entry: Entry
    events: tuple[Payload, ...]


class Rendering(NamedTuple):
    topic: str
    version: int
    payload: object


ContractVersion: TypeAlias = Callable[[Payload], Rendering | None]
"""Gives an event as one version of its contract has it, or None if it has no such version."""


def v1(event: Payload) -> Rendering:
    return Rendering(event.topic, 1, event)


def message(event: Payload, rendering: Rendering, message_id: UUID, at: datetime) -> Outgoing:
    if isinstance(event, DocumentStatusChanged):
        aggregate_id, aggregate_type = event.document_id, "DealDocument"
    else:
        aggregate_id, aggregate_type = event.deal_id, "Deal"
    envelope = Envelope(
        message_id=message_id,
        created_at=at,
        version=rendering.version,
        aggregate_id=aggregate_id,
        aggregate_type=aggregate_type,
        payload=rendering.payload,
    )
    return Outgoing(rendering.topic, str(aggregate_id).encode(), msgspec.json.encode(envelope), [])


def later_than(previous: datetime, now: datetime) -> datetime:
    """Readers order by time and drop what is older, so a slow clock must not turn it back."""
    return max(now, previous + timedelta(microseconds=1))


def checked_id(value: UUID, name: str) -> UUID:
    if not value.int:
        raise RefusedError(f"{name} is all zeros, which readers take for an id that was never set")
    return value
