"""Pausing and resuming, and setting aside the wrong events that a pause has kept out."""

from collections.abc import AsyncIterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from typing import Any

from actors.consumers import REPOSITORIES
from actors.shard.shard import Shard
from actors.supervisor.barrier import topic_ends
from domain.edits import Action
from domain.objects.crm_events import CHESSBOARD
from domain.wire.contracts import Consumer, Event
from domain.wire.envelope import InvalidEventError, Wire
from infra.layouts import reading
from infra.telemetry import Telemetry
from ops.editor import Editor
from ops.events.newest import from_offsets
from ops.terminal.output import plain
from persistence.database import Database
from persistence.events import journal, positions
from persistence.service import pauses
from persistence.service.pauses import Brake, Pause

_ACTIONS = {
    Brake.READING: (Action.PAUSE, Action.RESUME),
    Brake.SWEEP: (Action.PAUSE_SWEEP, Action.RESUME_SWEEP),
}
_EVENTS_PER_TRANSACTION = 200


class Unread(Wire):
    """The unread events of one type."""

    consumer: str
    event_type: str
    unread: int
    set_aside: int
    oldest_at: datetime
    newest_at: datetime


async def pause(database: Database, brake: Brake, editor: Editor, reason: str) -> Pause | None:
    """Gives the pause that stands, which may be an earlier one."""
    async with database.transaction() as connection:
        if await pauses.begin(connection, brake, editor, reason):
            await journal.write(connection, CHESSBOARD, [editor.note(_ACTIONS[brake][0], reason)])
        return await pauses.current(connection, brake)


async def resume(database: Database, brake: Brake, editor: Editor, reason: str = "") -> None:
    async with database.transaction() as connection:
        if await pauses.end(connection, brake):
            await journal.write(connection, CHESSBOARD, [editor.note(_ACTIONS[brake][1], reason)])


async def set_aside(
    database: Database, until: datetime | None, editor: Editor, *, dry_run: bool
) -> list[Unread]:
    """Make a dead letter of each unread event created by `until`, for every consumer that has run.

    No position moves: the service meets these events again, and knows them for duplicates. So this
    may be interrupted and repeated, and an event that the CRM publishes afterwards is untouched.
    """
    found: dict[tuple[str, str], Unread] = {}
    reason = f"set aside by {editor.name}, with all that was created up to {plain(until)}"
    telemetry = Telemetry("resume", "error")
    for name, repository in REPOSITORIES.items():
        with closing(Shard(repository(database.settings), telemetry)) as shard:
            async for events in _unread(database, repository.consumer):
                for event in events:
                    kind, at = event.payload.event_type, event.created_at
                    row = found.setdefault((name, kind), Unread(name, kind, 0, 0, at, at))
                    row.unread += 1
                    row.set_aside += bool(until and at <= until)
                    row.oldest_at, row.newest_at = min(row.oldest_at, at), max(row.newest_at, at)
                if until and not dry_run:
                    await shard.set_aside([e for e in events if e.created_at <= until], reason)
                    telemetry.collect()
    return [found[key] for key in sorted(found)]


async def _unread(database: Database, consumer: Consumer) -> AsyncIterator[Sequence[Event[Any]]]:
    """A message that is no event is left for the service to refuse."""
    async with database.connection() as connection:
        stored = await positions.load(connection, consumer.name)
    if not stored and consumer is not CHESSBOARD:
        return
    settings = database.settings
    crm_ends, read = await topic_ends(settings, consumer), reading(consumer, settings).read
    offsets = {tp: mark.end - mark.unread(stored.get(tp)) for tp, mark in crm_ends.items()}
    events = []
    async for record in from_offsets(settings, offsets):
        with suppress(InvalidEventError):
            events.append(read(record))
        if len(events) == _EVENTS_PER_TRANSACTION:
            yield events
            events = []
    yield events
