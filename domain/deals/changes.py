"""What a move of a deal or a document yields, and its form on each version of a topic."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.deals.events import DealStageChanged, DocumentRequested, DocumentStatusChanged
from domain.errors import RefusedError
from domain.wire.contracts import Payload
from domain.wire.envelope import Envelope, Wire
from domain.wire.messages import Headers, Outgoing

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
    author: str | None = None
    reason: str | None = None
    """Only an erasure has an author's name and a reason."""


class Transition(Struct, Generic[T], frozen=True):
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


def v2(event: Payload) -> Rendering:
    """Where a breaking change to a payload goes. Until there is one, it is as in version 1."""
    return Rendering(f"{event.topic.removesuffix('.v1')}.v2", 2, event)


def contract_versions(stage: Collection[int], document: Collection[int]) -> list[ContractVersion]:
    """The two contracts in their listed versions, and every other event in version 1."""
    listed: dict[type[Payload], Collection[int]] = {
        DealStageChanged: stage,
        DocumentStatusChanged: document,
    }

    def if_listed(number: int, render: ContractVersion) -> ContractVersion:
        return lambda event: render(event) if number in listed.get(type(event), (1,)) else None

    return [if_listed(1, v1), if_listed(2, v2)]


class Cause(NamedTuple):
    """What ties the events of a change to the command or the event that made it."""

    correlation_id: str | None
    trace_headers: Headers


def messages(
    change: Transition[Any],
    message_ids: Sequence[UUID],
    versions: Sequence[ContractVersion],
    cause: Cause,
) -> Iterator[Outgoing]:
    """One MessageId on every version, so a reader that switches topics sees only duplicates."""
    for event, message_id in zip(change.events, message_ids, strict=True):
        if isinstance(event, DocumentStatusChanged | DocumentRequested):
            aggregate_id, aggregate_type = event.document_id, "DealDocument"
        else:
            aggregate_id, aggregate_type = event.deal_id, "Deal"
        for rendering in filter(None, (version(event) for version in versions)):
            envelope = Envelope(
                message_id=message_id,
                created_at=change.entry.at,
                version=rendering.version,
                aggregate_id=aggregate_id,
                aggregate_type=aggregate_type,
                correlation_id=cause.correlation_id,
                payload=rendering.payload,
            )
            key, value = str(aggregate_id).encode(), msgspec.json.encode(envelope)
            yield Outgoing(rendering.topic, key, value, cause.trace_headers)


def later_than(previous: datetime, now: datetime) -> datetime:
    """Readers order by time and drop what is older, so a slow clock must not turn it back."""
    return max(now, previous + timedelta(microseconds=1))


def checked_id(value: UUID, name: str) -> UUID:
    if not value.int:
        raise RefusedError(f"{name} is all zeros, which readers take for an id that was never set")
    return value
