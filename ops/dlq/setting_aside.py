"""Making dead letters of the wrong events that a pause has kept out."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from typing import Any, TypeAlias
from uuid import UUID

from actors.consumers import REPOSITORIES
from actors.shard.entity import Repository
from actors.shard.routing import owner
from actors.shard.shard import Shard
from actors.supervisor.barrier import topic_ends
from domain.objects.crm_events import CHESSBOARD
from domain.wire.contracts import Consumer, Event
from domain.wire.envelope import InvalidEventError, Wire
from infra.batches import batched
from infra.layouts import reading
from infra.telemetry import Telemetry
from ops.editor import Editor
from ops.events.newest import from_offsets
from ops.terminal.output import plain
from persistence.database import Database
from persistence.events import positions

Progress: TypeAlias = Callable[[int, int], object]
"""Gets how many records have been read, and of how many."""

_PER_TRANSACTION = 500
_SHARDS = 2
"""One works while the other waits for Postgres."""


class Unread(Wire):
    """The unread events of one type."""

    consumer: str
    event_type: str
    unread: int
    set_aside: int
    oldest_at: datetime
    newest_at: datetime


async def set_aside(
    database: Database,
    until: datetime | None,
    editor: Editor,
    on_progress: Progress,
    *,
    dry_run: bool,
) -> list[Unread]:
    """Make a dead letter of each unread event created by `until`, for every consumer that has run.

    No position moves: the service meets these events again, and knows them for duplicates. So this
    may be interrupted and repeated, and an event that the CRM publishes afterwards is untouched.
    """
    found: dict[tuple[str, str], Unread] = {}
    reason = f"set aside by {editor.name}, with all that was created up to {plain(until)}"
    for name, kind in REPOSITORIES.items():
        repository, telemetry = kind(database.settings), Telemetry("resume", "error")
        entities: set[UUID] = set()
        with ExitStack() as stack:
            shards = [
                stack.enter_context(closing(Shard(repository, telemetry))) for _ in range(_SHARDS)
            ]
            async for events in _unread(database, repository.consumer, on_progress):
                for event in events:
                    _count(found, name, event, until)
                if until and not dry_run:
                    wrong = [each for each in events if each.created_at <= until]
                    await _store(shards, wrong, reason)
                    entities.update(each.entity_id for each in wrong)
                    telemetry.collect()
        await _heed(repository, sorted(entities))
    return [found[key] for key in sorted(found)]


def _count(
    found: dict[tuple[str, str], Unread], consumer: str, event: Event[Any], until: datetime | None
) -> None:
    key, at = (consumer, event.payload.event_type), event.created_at
    row = found.get(key) or found.setdefault(key, Unread(*key, 0, 0, at, at))
    row.unread += 1
    row.set_aside += bool(until and at <= until)
    row.oldest_at, row.newest_at = min(row.oldest_at, at), max(row.newest_at, at)


async def _store(shards: Sequence[Shard[Any]], events: Sequence[Event[Any]], reason: str) -> None:
    shares: list[list[Event[Any]]] = [[] for _ in shards]
    for event in events:
        shares[owner(event.entity_id, len(shards))].append(event)
    pairs = zip(shards, shares, strict=True)
    await asyncio.gather(*(shard.set_aside(own, reason) for shard, own in pairs))


async def _heed(repository: Repository[Any], ids: Sequence[UUID]) -> None:
    """Once for each entity, however many of its events were set aside."""
    batches = batched(ids, _PER_TRANSACTION)

    async def take_turns() -> None:
        with closing(Database(repository.settings, "resume")) as database:
            for some in batches:
                async with database.transaction() as connection:
                    await repository.heed_letters(connection, some)

    await asyncio.gather(*(take_turns() for _ in range(_SHARDS)))


async def _unread(
    database: Database, consumer: Consumer, on_progress: Progress
) -> AsyncIterator[Sequence[Event[Any]]]:
    """A message that is no event is left for the service to refuse."""
    async with database.connection() as connection:
        stored = await positions.load(connection, consumer.name)
    if not stored and consumer is not CHESSBOARD:
        return
    settings = database.settings
    crm_ends, read = await topic_ends(settings, consumer), reading(consumer, settings).read
    counts = {tp: mark.unread(stored.get(tp)) for tp, mark in crm_ends.items()}
    offsets = {tp: mark.end - counts[tp] for tp, mark in crm_ends.items()}
    events: list[Event[Any]] = []
    done = 0
    async for record in from_offsets(settings, offsets):
        with suppress(InvalidEventError):
            events.append(read(record))
        if len(events) == _PER_TRANSACTION * _SHARDS:
            yield events
            done, events = done + len(events), []
            on_progress(done, sum(counts.values()))
    yield events
