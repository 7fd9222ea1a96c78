"""Seeing a batch through: what to retry, and what to give up on as a dead letter."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeAlias
from uuid import UUID

from actors.shard.commands import Command, Replay, Wake
from domain.contracts import Consumer
from domain.envelope import InvalidEventError
from domain.letters import fingerprint
from domain.outcomes import ErrorCode, Outcome
from domain.property_object import SYSTEM_USER_ID
from domain.steps import Origin, Step, duplicate, refusal
from infra.metrics import RETRIES
from infra.telemetry import Telemetry
from persistence import inbox, journal, letters
from persistence.database import BAD_DATA, UNREACHABLE, Database

MAX_CONFLICTS = 3

_BUGS = (ArithmeticError, AssertionError, InvalidEventError, LookupError, TypeError, ValueError)


Conflicts: TypeAlias = dict[UUID, UUID | None]
"""The entities that lost the version check, each with the user who won it."""


class Retries:
    """Raises on an infrastructure fault. What had committed by then has been reported."""

    def __init__(
        self,
        consumer: Consumer,
        process: Callable[[list[Command]], Awaitable[Conflicts]],
        report: Callable[[list[Step]], None],
        database: Database,
        telemetry: Telemetry,
    ) -> None:
        self._consumer = consumer
        self._process = process
        self._report = report
        self._database = database
        self._telemetry = telemetry
        self._conflicts: Counter[UUID] = Counter()

    async def run(self, commands: list[Command]) -> None:
        """Attempt the commands until each has committed or has been dead-lettered."""
        while commands:
            try:
                lost = await self._process(commands)
            except inbox.AlreadyMarkedError:
                continue
            except Exception as error:
                if not _is_poison(error):
                    raise
                await self._isolate(commands, error)
                return
            commands = [each for each in commands if lost and each.entity_id in lost]
            for entity_id, winner in lost.items():
                await self._count_conflict(entity_id, winner, commands)

    async def store_invalid(self, refusals: list[Step]) -> None:
        """The inbox cannot know a message that has no id, so its letter shows a redelivery."""
        if not refusals:
            return
        arrived = {
            fingerprint(step.invalid_record): step
            for step in refusals
            if step.invalid_record and step.origin is Origin.KAFKA
        }
        async with self._database.transaction() as connection:
            for key in await letters.ids_by_fingerprint(
                connection, self._consumer.name, [*arrived]
            ):
                arrived[key].outcome, arrived[key].code = Outcome.SKIPPED_DUPLICATE, None
            await journal.write(connection, self._consumer, refusals)
        self._report(refusals)

    async def _count_conflict(
        self, entity_id: UUID, winner: UUID | None, commands: list[Command]
    ) -> None:
        """At the limit, take the entity's first command off the list and give up on it."""
        self._telemetry.count(RETRIES, cause="version-conflict")
        if winner == SYSTEM_USER_ID:
            return  # Another shard has the entity too, as during a failover.
        self._conflicts[entity_id] += 1
        if self._conflicts[entity_id] == MAX_CONFLICTS:
            del self._conflicts[entity_id]
            first = next(n for n, each in enumerate(commands) if each.entity_id == entity_id)
            reason = f"another writer changed it during each of {MAX_CONFLICTS} attempts"
            await self._give_up(commands.pop(first), ErrorCode.VERSION_CONFLICT, reason)

    async def _isolate(self, commands: list[Command], error: Exception) -> None:
        """Halve the batch until the command that cannot be processed is alone."""
        if middle := len(commands) // 2:
            await self.run(commands[:middle])
            await self.run(commands[middle:])
        else:
            # The type alone: the error's text may quote the event.
            reason = f"processing it raised {type(error).__name__}"
            await self._give_up(commands[0], ErrorCode.UNPROCESSABLE, reason)

    async def _give_up(self, command: Command, code: ErrorCode, reason: str) -> None:
        if isinstance(command, Wake):
            # Its events stay in Postgres, and the supervisor will ask again.
            self._telemetry.log("error", "wake-failed", EntityId=command.entity_id, Reason=reason)
            return
        event = command.event if isinstance(command, Replay) else command
        origin = Origin.LETTER if isinstance(command, Replay) else Origin.KAFKA
        step = refusal(event.entity_id, origin, code, reason)
        step.event, step.deal_id = event, event.payload.deal_id
        async with self._database.transaction() as connection:
            seen = await inbox.seen(connection, self._consumer.name, [event])
            if seen and origin is Origin.KAFKA:
                step = duplicate(event)
            await journal.write(connection, self._consumer, [step])
        self._report([step])


def _is_poison(error: Exception) -> bool:
    """Whether the data is at fault. Anything unknown counts as infrastructure and is retried."""
    if isinstance(error, UNREACHABLE):
        return isinstance(error, BAD_DATA)
    return isinstance(error, _BUGS)
