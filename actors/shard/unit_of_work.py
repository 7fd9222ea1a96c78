"""The steps of one attempt at a batch. `Shard._process` calls them in order."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Generic, TypeAlias
from uuid import UUID

from actors.shard.cache import ActorCache
from actors.shard.commands import Command, Replay, Wake
from actors.shard.duplicates import CorrectedInBatchError, corrects, refused_before, seen_before
from actors.shard.entity import MAX_WAITS, A, EntityActor, Repository
from domain.edits import Author
from domain.letters import fingerprint
from domain.outcomes import ErrorCode, Outcome
from domain.steps import EDIT, Step, Wait, duplicate
from domain.wire.contracts import Consumer, Event
from persistence.connection import incarnation
from persistence.database import Connection, Database
from persistence.events import corrections, inbox, journal, letters, waiting

Conflicts: TypeAlias = dict[UUID, UUID | None]
"""The entities that lost the version check, each with the user who won it."""


class UnitOfWork(Generic[A]):
    def __init__(
        self,
        commands: Sequence[Command],
        repository: Repository[A],
        cache: ActorCache[A],
        database: Database,
        only_waits: Sequence[Wait] | None = None,
    ) -> None:
        """With `only_waits`, the actors get no other waiting event, and no letter to try."""
        self._commands = commands
        self._repository = repository
        self._consumer = repository.consumer
        self._cache = cache
        self._database = database
        self._only_waits = only_waits
        self._actors: dict[int, A] = {}
        self._events = [each for each in commands if isinstance(each, Event)]
        self._woken = {each.entity_id.int for each in commands if type(each) is Wake}
        self._seen: inbox.Digests = {}
        self._refused: dict[inbox.Key, Event[Any]] = {}
        self._for_inbox: list[Event[Any]] = []
        self._corrections: list[Event[Any]] = []
        self._open_letters: set[str] = set()
        self._duplicates: list[Step] = []

    async def load(self) -> None:
        """Take each entity's actor from the cache or Postgres, and see which events are new."""
        replays = [fingerprint(each.event) for each in self._commands if type(each) is Replay]
        async with self._database.connection() as connection:
            await self._load_actors(
                connection, {c.entity_id.int: c.entity_id for c in self._commands}
            )
            self._seen = await seen_before(connection, self._consumer, self._events, self._actors)
            if self._seen:
                await self._load_refused(connection)
            self._open_letters = await letters.still_open(connection, self._consumer.name, replays)

    def decide(self, now: datetime) -> None:
        """Run the commands in memory."""
        actors, seen = self._actors, self._seen
        for actor in actors.values():
            actor.begin(now)
            actor.resume()
        arrived: dict[inbox.Key, Event[Any]] = {}
        for command in self._commands:
            actor = actors[command.entity_id.int]
            if not isinstance(command, Event):
                self._run(command, actor)
            elif (key := command.key) in seen or key in arrived:
                self._repeat(command, actor, arrived)
            else:
                arrived[key] = command
                if not actor.remember(command):
                    self._for_inbox.append(command)
                actor.receive(command)

    def sign(self, author: Author) -> None:
        """Name the person who replays these events in the first step of each."""
        keys = {event.key for event in self._events}
        keys.update(each.event.key for each in self._commands if type(each) is Replay)
        for step in self.steps():
            if step.event and step.origin is not EDIT and step.event.key in keys:
                keys.remove(step.event.key)
                step.author, step.login = author.name, author.login

    def steps(self) -> list[Step]:
        """What has been decided, for the entities that have not lost the version check."""
        return [step for actor in self._actors.values() for step in actor.steps] + self._duplicates

    async def store(self, into: str | None) -> tuple[list[Step], Conflicts]:
        """Commit the steps of the entities that pass the version check, and give those steps."""
        # Skips and refusals are saved too: they were decided on a state that may be outdated.
        touched = [
            actor for key, actor in self._actors.items() if actor.steps or key in self._woken
        ]
        async with self._database.transaction() as connection:
            lost = await self._repository.save(connection, touched)
            for entity_id in lost:
                del self._actors[entity_id.int]
            self._duplicates = [step for step in self._duplicates if step.entity_id not in lost]
            steps = self.steps()
            name = self._consumer.name
            await inbox.mark(
                connection, name, [e for e in self._for_inbox if e.entity_id not in lost]
            )
            for event in self._corrections:
                if event.entity_id not in lost:
                    await corrections.store(connection, name, event)
                    await inbox.mark_anew(connection, name, [event])
            await journal.write(connection, self._consumer, steps)
            if into:  # Last, as our locks now keep a restore out until the commit.
                await incarnation.require(connection, into)
        if self._only_waits is None:
            for actor in self._actors.values():
                self._cache.put(actor)
        return steps, lost

    def _run(self, command: Wake | Replay, actor: A) -> None:
        if isinstance(command, Wake):
            actor.wake(command)
        elif fingerprint(command.event) in self._open_letters:
            actor.replay(command.event, "replayed by an operator")

    def _repeat(self, event: Event[Any], actor: A, arrived: dict[inbox.Key, Event[Any]]) -> None:
        """A duplicate, unless it corrects an event that was refused."""
        key = event.key
        if earlier := arrived.get(key):
            steps = self._actors[earlier.entity_id.int].steps
            is_refused = any(
                s.event is earlier and s.outcome is Outcome.DEAD_LETTERED for s in steps
            )
            if is_refused and corrects(event, earlier):
                raise CorrectedInBatchError
        elif key in self._refused and corrects(event, self._refused[key]):
            arrived[key] = event
            self._corrections.append(event)
            actor.replay(event, "corrected and sent again")
            return
        known = inbox.digest(earlier) if earlier else self._seen[key]
        is_same = known in (None, inbox.digest(event))
        self._duplicates.append(duplicate(event, actor.status, is_same=is_same))

    async def _load_refused(self, connection: Connection) -> None:
        repeats = [event for event in self._events if event.key in self._seen]
        self._refused = await refused_before(connection, self._consumer, repeats)
        for event in repeats:
            old = self._refused.get(event.key)
            if old and old.entity_id != event.entity_id and corrects(event, old):
                # The entity that loses the letter is saved and not cached, so no actor keeps it.
                key = old.entity_id.int
                self._woken.add(key)
                if key not in self._actors:
                    await self._load_actors(connection, {key: old.entity_id})
                self._actors[key].is_partial = self._actors[key].lost_a_letter = True

    async def _load_actors(self, connection: Connection, ids: dict[int, UUID]) -> None:
        missing: list[UUID] = []
        for key, entity_id in ids.items():
            actor = self._cache.take(key)
            if actor is None or key in self._woken or self._only_waits is not None:
                missing.append(entity_id)
            else:
                self._actors[key] = actor
        if not missing:
            return
        loaded = await self._repository.load(connection, missing)
        self._actors.update({actor.id.int: actor for actor in loaded})
        pending = await waiting.with_pending_events(connection, self._consumer.name, missing)
        # An unknown entity is loaded for every batch, and a new event needs none of its waits.
        actors = [self._actors[each.int] for each in pending]
        if actors := [each for each in actors if each.is_stored or each.id.int in self._woken]:
            await self._repository.load_rechecks_and_doubts(connection, actors)
        if self._only_waits is not None:
            for wait in self._only_waits:
                self._actors[wait.event.entity_id.int].restore(wait)
        elif actors:
            await restore_waits(connection, self._consumer, actors)
            await self._repository.load_letters(connection, actors)


async def restore_waits(
    connection: Connection, consumer: Consumer, actors: Sequence[EntityActor]
) -> None:
    """Give each actor a window of its waiting events."""
    by_id = {actor.id.int: actor for actor in actors}
    counts: Counter[int] = Counter()
    for by_time in {actor.settles_in_time_order for actor in actors}:
        ids = [actor.id for actor in actors if actor.settles_in_time_order is by_time]
        for row in await waiting.first(connection, consumer.name, ids, MAX_WAITS, by_time=by_time):
            actor = by_id[row.entity_id.int]
            wait = row.read(consumer)
            # An event that was set aside took no part in the check of its entity's revision.
            is_suspect = wait.code is not ErrorCode.HOLD_MISMATCH and actor.may_have_seen(
                wait.event
            )
            if not (is_suspect and await waiting.drop_if_settled(connection, consumer.name, row)):
                actor.restore(wait)
            counts[actor.id.int] += 1
            if counts[actor.id.int] == MAX_WAITS:
                actor.is_partial = True
                actor.horizon = wait.event.created_at if by_time else None
