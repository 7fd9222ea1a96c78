"""The steps of one attempt at a batch. `Shard._process` calls them in order."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Generic, TypeAlias
from uuid import UUID

from actors.shard.cache import ActorCache
from actors.shard.commands import Command, Replay, Wake
from actors.shard.entity import MAX_WAITS, A, EntityActor, Repository
from domain.contracts import Consumer, Event
from domain.letters import fingerprint
from domain.steps import Step, Wait, duplicate
from persistence import inbox, journal, letters, waiting
from persistence.database import Connection, Database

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
        """With `only_waits`, the actors get no other waiting event, and no letter."""
        self._commands = commands
        self._repository = repository
        self._consumer = repository.consumer
        self._cache = cache
        self._database = database
        self._only_waits = only_waits
        self._actors: dict[int, A] = {}
        self._events = [each for each in commands if isinstance(each, Event)]
        self._woken = {each.entity_id.int for each in commands if type(each) is Wake}
        self._seen: dict[tuple[int, str], int | None] = {}
        self._open_letters: set[str] = set()
        self._duplicates: list[Step] = []

    async def load(self) -> None:
        """Take each entity's actor from the cache or Postgres, and see which events are new."""
        replays = [fingerprint(each.event) for each in self._commands if type(each) is Replay]
        async with self._database.connection() as connection:
            await self._load_actors(connection)
            # Read after the versions: whoever settles one of these later also raises a version.
            self._seen = await inbox.seen(connection, self._consumer.name, self._events)
            self._open_letters = await letters.still_open(connection, self._consumer.name, replays)

    def decide(self, now: datetime) -> None:
        """Run the commands in memory."""
        actors, seen = self._actors, self._seen
        for actor in actors.values():
            actor.begin(now)
            actor.resume()
        arrived: dict[tuple[int, str], Event[Any]] = {}
        for command in self._commands:
            actor = actors[command.entity_id.int]
            if not isinstance(command, Event):
                self._run(command, actor)
            elif (key := command.key) in seen or key in arrived:
                known = seen[key] if key in seen else inbox.digest(arrived[key])
                is_same = known in (None, inbox.digest(command))
                self._duplicates.append(duplicate(command, actor.status, is_same=is_same))
            else:
                arrived[key] = command
                actor.receive(command)

    def steps(self) -> list[Step]:
        """What has been decided, for the entities that have not lost the version check."""
        return [step for actor in self._actors.values() for step in actor.steps] + self._duplicates

    async def store(self) -> tuple[list[Step], Conflicts]:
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
            await journal.write(connection, self._consumer, steps)
        if self._only_waits is None:
            for actor in self._actors.values():
                self._cache.put(actor)
        return steps, lost

    def _run(self, command: Wake | Replay, actor: A) -> None:
        if isinstance(command, Wake):
            actor.wake(command)
        elif fingerprint(command.event) in self._open_letters:
            actor.replay(command.event, command.author)

    async def _load_actors(self, connection: Connection) -> None:
        missing: list[UUID] = []
        for key, entity_id in {c.entity_id.int: c.entity_id for c in self._commands}.items():
            actor = self._cache.take(key)
            if actor is None or key in self._woken or self._only_waits is not None:
                missing.append(entity_id)
            else:
                self._actors[key] = actor
        if not missing:
            return
        loaded = await self._repository.load(connection, missing)
        self._actors.update({actor.id.int: actor for actor in loaded})
        if self._only_waits is not None:
            for wait in self._only_waits:
                self._actors[wait.event.entity_id.int].restore(wait)
            return
        pending = await waiting.with_pending_events(connection, self._consumer.name, missing)
        # An unknown entity is loaded for every batch, and a new event needs none of its waits.
        actors = [self._actors[each.int] for each in pending]
        if actors := [each for each in actors if each.is_stored or each.id.int in self._woken]:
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
            actor.restore(wait := row.read(consumer))
            counts[actor.id.int] += 1
            if counts[actor.id.int] == MAX_WAITS:
                actor.is_partial = True
                actor.horizon = wait.event.created_at if by_time else None
