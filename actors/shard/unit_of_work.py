"""The steps of one attempt at a batch. `Shard._process` calls them in order."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic
from uuid import UUID

from actors.shard.cache import ActorCache
from actors.shard.commands import Command, Replay, Wake
from actors.shard.entity import A, Repository
from domain.contracts import Event
from domain.letters import fingerprint
from domain.steps import Step, duplicate
from persistence import inbox, journal, letters, waiting
from persistence.database import Database


class UnitOfWork(Generic[A]):
    def __init__(
        self,
        commands: Sequence[Command],
        repository: Repository[A],
        cache: ActorCache[A],
        database: Database,
    ) -> None:
        self._commands = commands
        self._repository = repository
        self._consumer = repository.consumer
        self._cache = cache
        self._database = database
        self._actors: dict[int, A] = {}
        self._woken = {each.entity_id.int for each in commands if isinstance(each, Wake)}
        self._seen: set[tuple[int, str]] = set()
        self._open_letters: set[str] = set()
        self._duplicates: list[Step] = []

    async def load(self) -> None:
        """Take each entity's actor from the cache or Postgres, and see which events are new."""
        await self._load_actors()
        # Read after the versions: whoever settles one of these later also raises a version.
        events = [each for each in self._commands if isinstance(each, Event)]
        replays = [fingerprint(each.event) for each in self._commands if isinstance(each, Replay)]
        async with self._database.connection() as connection:
            self._seen = await inbox.seen(connection, self._consumer.name, events)
            self._open_letters = await letters.still_open(connection, self._consumer.name, replays)

    def decide(self, now: datetime) -> list[Step]:
        """Run the commands in memory, and give the steps that `store` would write."""
        for actor in self._actors.values():
            actor.begin(now)
        for command in self._commands:
            actor = self._actors[command.entity_id.int]
            if isinstance(command, Wake):
                actor.wake(command)
            elif isinstance(command, Replay):
                if fingerprint(command.event) in self._open_letters:
                    actor.replay(command.event)
            elif (key := command.key) in self._seen:
                self._duplicates.append(duplicate(command))
            else:
                self._seen.add(key)
                actor.receive(command)
        return [step for actor in self._actors.values() for step in actor.steps] + self._duplicates

    async def store(self) -> tuple[list[Step], dict[UUID, UUID | None]]:
        """Give the stored steps, and the entities that lost the version check, with the winner."""
        # Skips and refusals are saved too: they were decided on a state that may be outdated.
        touched = [
            actor for key, actor in self._actors.items() if actor.steps or key in self._woken
        ]
        async with self._database.transaction() as connection:
            lost = await self._repository.save(connection, touched)
            for entity_id in lost:
                del self._actors[entity_id.int]
            steps = [step for actor in self._actors.values() for step in actor.steps]
            steps += [step for step in self._duplicates if step.entity_id not in lost]
            await journal.write(connection, self._consumer, steps)
        for actor in self._actors.values():
            if actor.is_stored:
                self._cache.put(actor)
        return steps, lost

    async def _load_actors(self) -> None:
        missing: list[UUID] = []
        for key, entity_id in {c.entity_id.int: c.entity_id for c in self._commands}.items():
            actor = self._cache.take(entity_id)
            if actor is None or key in self._woken:
                missing.append(entity_id)
            else:
                self._actors[key] = actor
        if not missing:
            return
        async with self._database.connection() as connection:
            loaded = await self._repository.load(connection, missing)
            self._actors.update({actor.id.int: actor for actor in loaded})
            # An unknown entity is loaded for every batch, and a new event needs none of its waits.
            with_waits = [a.id for a in loaded if a.is_stored or a.id.int in self._woken]
            for wait in await waiting.load(connection, self._consumer, with_waits):
                self._actors[wait.event.entity_id.int].restore(wait)
