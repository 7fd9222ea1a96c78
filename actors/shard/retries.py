"""Seeing a batch through: what is tried again, what is set aside, and what is given up on."""

import time
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from math import inf
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from actors.shard.commands import Command, Replay, Wake
from actors.shard.duplicates import CorrectedInBatchError
from actors.shard.entity import MAX_WAITS, EntitiesLockedError, Repository
from actors.shard.report import BatchReport
from actors.shard.set_aside import SetAside
from actors.shard.unit_of_work import Conflicts
from domain.objects.property_object import SYSTEM_USER_ID
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Step, Wait
from infra.metrics import RETRIES
from infra.telemetry import Telemetry
from persistence.database import BAD_DATA, LOCKED, TOO_SLOW, UNREACHABLE, Database
from persistence.events import inbox, waiting

MAX_CONFLICTS = 3
MAX_FAILING_ENTITIES = 10
"""When the events of this many entities fail and no other gets a result, the fault is ours."""

_MAX_PAUSE_S = 600
"""Then one batch becomes letters after all, in case its entities really are the only bad ones."""
_NO_PROOF = (Outcome.SKIPPED_DUPLICATE, Outcome.WAITING)
_MAX_LOCK_TIMEOUTS = 10
_MAX_COMMANDS = 100_000

Process: TypeAlias = Callable[[list[Command], Sequence[Wait] | None], Awaitable[Conflicts]]


class EveryEventFailsError(Exception):
    """Raised as an infrastructure fault is, so the topics are paused and not dead-lettered."""


class Failure(NamedTuple):
    cause: Command | waiting.StoredWait
    error: Exception


class Troubles:
    """What one shard's batches have taught it."""

    def __init__(self) -> None:
        self.locked: set[UUID] = set()
        """The entities whose rows another session held when they were last tried."""
        self.failing: set[object] = set()
        """The entities whose events have failed since an event last got its result."""
        self.paused_at: float | None = None
        self.max_commands = _MAX_COMMANDS
        """How many fit in one transaction's time."""


class Retries:
    """Raises on an infrastructure fault. What had committed by then has been reported."""

    def __init__(
        self,
        repository: Repository[Any],
        process: Process,
        report: BatchReport,
        troubles: Troubles,
        database: Database,
        telemetry: Telemetry,
    ) -> None:
        self._repository = repository
        self._process = process
        self._report = report
        self._troubles = troubles
        self._database = database
        self._telemetry = telemetry
        self._set_aside = SetAside(repository, database, report)
        self._conflicts: Counter[UUID] = Counter()
        self._failures: list[Failure] = []
        self._has_logged_a_bug = False

    async def run(self, commands: list[Command], invalid: list[Step]) -> None:
        """Return once each command is stored: as its result, as a wait or as a dead letter."""
        if suspects := self._troubles.locked and self._troubles.locked & _entities(commands):
            commands = await self._without_locked(commands, suspects)
        # An unreadable sale must be on record before a release that follows it frees the flat.
        await self._set_aside.as_invalid([s for s in invalid if s.code is ErrorCode.INVALID])
        invalid = [step for step in invalid if step.code is ErrorCode.UNPROCESSABLE]
        start = 0
        while some := commands[start : start + self._troubles.max_commands]:
            await self._attempt(some)
            start += len(some)
            self._troubles.max_commands += 1 + self._troubles.max_commands // 50
        self._troubles.max_commands = min(self._troubles.max_commands, _MAX_COMMANDS)
        self._refuse_if_all_fail(invalid)
        for cause, error in self._failures:
            # The type alone: the error's text may quote the event.
            reason = f"processing it raised {type(error).__name__}"
            await self._give_up(cause, ErrorCode.UNPROCESSABLE, reason)
        await self._set_aside.as_invalid(invalid)

    async def _attempt(self, commands: list[Command], waits: Sequence[Wait] | None = None) -> None:
        """With `waits`, the one command runs with no others, and its own error is raised."""
        lock_timeouts = 0
        while commands:
            try:
                lost = await self._process(commands, waits)
            except inbox.AlreadyMarkedError:
                continue
            except CorrectedInBatchError:
                await self._halve(commands)
                return
            except EntitiesLockedError as error:
                commands = await self._park(commands, set(error.args))
                continue
            except LOCKED:
                if (lock_timeouts := lock_timeouts + 1) > _MAX_LOCK_TIMEOUTS:
                    raise
                commands = await self._without_locked(commands, _entities(commands))
                continue
            except TOO_SLOW:
                if len(commands) == 1:
                    raise
                self._troubles.max_commands = len(commands) // 2
                await self._halve(commands)
                return
            except Exception as error:
                if waits is not None or not is_poison(error):
                    raise
                if not self._has_logged_a_bug:
                    self._has_logged_a_bug = True
                    log_bug(self._telemetry, error)
                await (self._halve(commands) if commands[1:] else self._isolate(commands[0]))
                return
            commands = [each for each in commands if each.entity_id in lost] if lost else []
            for entity_id, winner in lost.items():
                await self._count_conflict(entity_id, winner, commands)

    async def _halve(self, commands: list[Command]) -> None:
        middle = len(commands) // 2
        await self._attempt(commands[:middle])
        await self._attempt(commands[middle:])

    async def _isolate(self, command: Command) -> None:
        """The fault may be the command's, or that of an event which waits for its entity."""
        consumer = self._repository.consumer
        await self._alone(command, command, lambda: [])
        async with self._database.connection() as connection:
            ids = [command.entity_id]
            rows = await waiting.first(connection, consumer.name, ids, MAX_WAITS, by_time=True)
        wake = Wake(command.entity_id, command.cleared if isinstance(command, Wake) else None)
        for row in rows:
            await self._alone(row, wake, lambda row=row: [row.read(consumer)])  # type: ignore[misc]

    async def _alone(
        self, cause: Command | waiting.StoredWait, command: Command, waits: Callable[[], list[Wait]]
    ) -> None:
        try:
            await self._attempt([command], waits())
        except Exception as error:
            if not is_poison(error):
                raise
            self._failures.append(Failure(cause, error))

    def _refuse_if_all_fail(self, invalid: list[Step]) -> None:
        troubles = self._troubles
        failed: set[object] = {
            cause.entity_id for cause, _ in self._failures if not isinstance(cause, Wake | Replay)
        }
        failed |= {step.entity_id for step in invalid if step.code is ErrorCode.UNPROCESSABLE}
        has_paused_enough = time.monotonic() - (troubles.paused_at or inf) > _MAX_PAUSE_S
        if has_paused_enough or any(step.outcome not in _NO_PROOF for step in self._report.steps):
            troubles.failing, troubles.paused_at = set(), None
        elif failed:
            troubles.failing |= failed
            if len(troubles.failing) >= MAX_FAILING_ENTITIES:
                troubles.paused_at = troubles.paused_at or time.monotonic()
                raise EveryEventFailsError("no event can be processed; see the log's `bug` lines")

    async def _without_locked(self, commands: list[Command], suspects: set[UUID]) -> list[Command]:
        async with self._database.connection() as connection:
            locked = await self._repository.locked(connection, suspects)
        self._troubles.locked = (self._troubles.locked - suspects) | locked
        return await self._park(commands, locked)

    async def _park(self, commands: list[Command], locked: set[UUID]) -> list[Command]:
        """Store the locked entities' events to wait, and give the other commands."""
        await self._set_aside.as_waiting([c for c in commands if c.entity_id in locked])
        return [each for each in commands if each.entity_id not in locked]

    async def _count_conflict(
        self, entity_id: UUID, winner: UUID | None, commands: list[Command]
    ) -> None:
        """At the limit, take the entity's first command off the list and give up on it."""
        if self._repository.consumer.counts_retries:
            self._telemetry.count(RETRIES, cause="version-conflict")
        if winner == SYSTEM_USER_ID:
            return  # Another shard has the entity too, as during a failover.
        self._conflicts[entity_id] += 1
        if self._conflicts[entity_id] == MAX_CONFLICTS:
            del self._conflicts[entity_id]
            first = next(n for n, each in enumerate(commands) if each.entity_id == entity_id)
            reason = f"another writer changed it during each of {MAX_CONFLICTS} attempts"
            await self._give_up(commands.pop(first), ErrorCode.VERSION_CONFLICT, reason)

    async def _give_up(
        self, cause: Command | waiting.StoredWait, code: ErrorCode, reason: str
    ) -> None:
        if isinstance(cause, Wake):
            self._telemetry.log("error", "wake-failed", EntityId=cause.entity_id, Reason=reason)
            await self._set_aside.postpone(cause)
        elif isinstance(cause, waiting.StoredWait):
            await self._set_aside.wait_as_letter(cause, code, reason)
        else:
            await self._set_aside.as_letters([cause], code, reason)


def _entities(commands: list[Command]) -> set[UUID]:
    return {each.entity_id for each in commands}


def is_poison(error: Exception) -> bool:
    """Whether the data or our code is at fault, rather than a server or the network."""
    return isinstance(error, BAD_DATA) or not isinstance(error, UNREACHABLE)


def log_bug(telemetry: Telemetry, error: Exception) -> None:
    """Where it was raised, without its text or any variable: those may quote an event."""
    frames = traceback.extract_tb(error.__traceback__)
    where = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    telemetry.log("error", "bug", Error=type(error).__name__, Traceback=where)
