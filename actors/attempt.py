"""One attempt at a batch: load the actors, let them decide, commit what they decided."""

from collections.abc import Sequence
from typing import Generic
from uuid import UUID

from actors.cache import ActorCache
from actors.commands import Command, Replay, Wake
from actors.entity import A, Handler
from domain.contracts import Event
from domain.letters import fingerprint
from domain.steps import Step, duplicate
from infra.clock import Clock
from persistence import inbox, journal, letters, waiting
from persistence.database import Database


class Attempt(Generic[A]):
    def __init__(
        self, handler: Handler[A], cache: ActorCache[A], database: Database, clock: Clock
    ) -> None:
        self._handler = handler
        self._consumer = handler.consumer
        self._cache = cache
        self._database = database
        self._clock = clock
        self._actors: dict[int, A] = {}
        self._woken: set[int] = set()
        self._duplicates: list[Step] = []

    async def decide(self, commands: Sequence[Command]) -> list[Step]:
        """Run the commands in memory, and give the steps that `commit` would store."""
        self._woken = {command.entity_id.int for command in commands if isinstance(command, Wake)}
        await self._activate(commands)
        # Read after the versions: whoever settles one of these later also raises a version.
        seen, open_letters = await self._look_up(commands)
        now = self._clock()
        for actor in self._actors.values():
            actor.begin(now)
        for command in commands:
            actor = self._actors[command.entity_id.int]
            if isinstance(command, Wake):
                actor.wake(command)
            elif isinstance(command, Replay):
                if fingerprint(command.event) in open_letters:
                    actor.replay(command.event)
            elif (key := command.key) in seen:
                self._duplicates.append(duplicate(command))
            else:
                seen.add(key)
                actor.receive(command)
        return [step for actor in self._actors.values() for step in actor.steps] + self._duplicates

    async def commit(self) -> tuple[list[Step], dict[UUID, UUID | None]]:
        """Give the stored steps, and the entities that lost the version check, with the winner."""
        # Skips and refusals are saved too: they were decided on a state that may be outdated.
        touched = [
            actor for key, actor in self._actors.items() if actor.steps or key in self._woken
        ]
        async with self._database.transaction() as connection:
            lost = await self._handler.save(connection, touched)
            for entity_id in lost:
                del self._actors[entity_id.int]
            steps = [step for actor in self._actors.values() for step in actor.steps]
            steps += [step for step in self._duplicates if step.entity_id not in lost]
            await journal.write(connection, self._consumer, steps)
        for actor in self._actors.values():
            if actor.is_stored:
                self._cache.put(actor)
        return steps, lost

    async def _activate(self, commands: Sequence[Command]) -> None:
        missing: list[UUID] = []
        for key, entity_id in {c.entity_id.int: c.entity_id for c in commands}.items():
            actor = self._cache.take(entity_id)
            if actor is None or key in self._woken:
                missing.append(entity_id)
            else:
                self._actors[key] = actor
        if not missing:
            return
        async with self._database.connection() as connection:
            loaded = await self._handler.load(connection, missing)
            self._actors.update({actor.id.int: actor for actor in loaded})
            # An unknown entity is loaded for every batch, and a new event needs none of its waits.
            with_waits = [a.id for a in loaded if a.is_stored or a.id.int in self._woken]
            for wait in await waiting.load(connection, self._consumer, with_waits):
                self._actors[wait.event.entity_id.int].restore(wait)

    async def _look_up(self, commands: Sequence[Command]) -> tuple[set[tuple[int, str]], set[str]]:
        events = [command for command in commands if isinstance(command, Event)]
        replays = [fingerprint(c.event) for c in commands if isinstance(c, Replay)]
        async with self._database.connection() as connection:
            return (
                await inbox.seen(connection, self._consumer.name, events),
                await letters.still_open(connection, self._consumer.name, replays),
            )
