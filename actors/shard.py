"""A shard: hosts the actors of many entities and makes their work durable, a batch at a time.

It holds nothing that Postgres lacks, and any shard can take any entity.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Generic, NoReturn
from uuid import UUID

import asyncpg
import msgspec

from actors.attempt import Attempt, duplicate
from actors.cache import ActorCache
from actors.commands import Batch, Command, Replay, Wake
from actors.entity import A, Handler
from actors.observer import Observer
from actors.tracing import Spans, Timeline
from domain.envelope import InvalidEventError
from domain.messages import Record
from domain.outcomes import ErrorCode, Outcome
from domain.property_object import SYSTEM_USER_ID
from domain.steps import Origin, Step
from infra import otlp
from infra.clock import Clock, utc_now
from infra.loops import describe, repeat
from infra.metrics import LIVE_OBJECTS, RETRIES
from infra.telemetry import Telemetry
from persistence import inbox, journal
from persistence.database import BATCH_SESSION, BATCH_TIMEOUT_S, Database, is_bad_data

MAX_CONFLICTS = 3

_BATCH = msgspec.msgpack.Decoder(Batch)
_BUGS = (ArithmeticError, AssertionError, InvalidEventError, LookupError, TypeError, ValueError)


class Shard(Generic[A]):
    def __init__(self, handler: Handler[A], telemetry: Telemetry, clock: Clock = utc_now) -> None:
        settings = handler.settings
        self._handler = handler
        self._consumer = handler.consumer
        self._telemetry = telemetry
        self._clock = clock
        self._observer = Observer(handler, telemetry)
        self._cache: ActorCache[A] = ActorCache(settings.max_live_objects)
        self._database = Database(
            settings, telemetry.actor, timeout_s=BATCH_TIMEOUT_S, session=BATCH_SESSION
        )
        self._turn = asyncio.Lock()
        self._timeline = Timeline(0, 0)
        provider = otlp.tracer_provider()
        self._spans = Spans(provider, handler.consumer, telemetry.actor) if provider else None

    async def handle(self, batch: bytes) -> str | None:
        """None once every record is durable; else the infrastructure fault, for a later retry."""
        work = _BATCH.decode(batch)
        commands, invalid = self._read(work.records, Origin.KAFKA)
        try:
            await self._run([*commands, *work.wakes], invalid)
        except Exception as error:
            return describe(error)
        return None

    async def replay(
        self, records: Sequence[Record], *, dry_run: bool = False, unread: Sequence[Record] = ()
    ) -> list[Step]:
        """Try the records of open dead letters again, in the given order.

        `unread` are those that were stored as invalid. One that decodes now is a new arrival: the
        inbox never saw it. Its old letter is left for the caller to close.
        """
        replays, invalid = self._read(records, Origin.LETTER)
        commands = [
            each.event if isinstance(each, Replay) and each.event.record in unread else each
            for each in replays
        ]
        if not dry_run:
            return await self._run(commands, invalid)
        async with self._turn:
            return invalid + await self._attempt().decide(commands)

    async def ping(self) -> None:
        """Answers as long as the process is alive and not frozen."""

    async def run(self) -> NoReturn:
        try:
            await repeat("eviction", self.evict_idle, self._telemetry, every_s=1)
        finally:
            self.close()

    async def evict_idle(self) -> None:
        idle = timedelta(seconds=self._handler.settings.idle_eviction_s)
        self._cache.evict_unused_since(self._clock() - idle)
        self._telemetry.gauge(LIVE_OBJECTS, len(self._cache), shard=self._telemetry.actor)

    async def flush_spans(self) -> None:
        if self._spans:
            await asyncio.to_thread(self._spans.flush)

    def close(self) -> None:
        self._database.close()
        if self._spans:
            self._spans.close()

    def _read(self, records: Sequence[Record], origin: Origin) -> tuple[list[Command], list[Step]]:
        commands: list[Command] = []
        invalid: list[Step] = []
        for record in records:
            try:
                event = self._consumer.read(record)
                commands.append(event if origin is Origin.KAFKA else Replay(event))
            except InvalidEventError as error:
                entity_id = self._consumer.entity_of(record.value)
                step = _refusal(entity_id, origin, ErrorCode.INVALID, str(error))
                step.invalid_record = record
                invalid.append(step)
        return commands, invalid

    async def _run(self, commands: list[Command], invalid: list[Step]) -> list[Step]:
        received_ns = time.time_ns()
        steps: list[Step] = []
        async with self._turn:
            self._timeline = Timeline(received_ns, time.time_ns())
            try:
                await self._settle(commands, steps)
                if invalid:
                    async with self._database.transaction() as connection:
                        await journal.write(connection, self._consumer, invalid)
                    steps += invalid
            finally:
                # A fault part-way leaves the earlier transactions committed.
                if self._spans:
                    self._spans.committed(steps, self._timeline, time.time_ns())
                self._observer.committed(steps, received_ns, self._clock())
        return steps

    async def _settle(self, commands: list[Command], committed: list[Step]) -> None:
        """Attempt the commands until each has committed or has been dead-lettered."""
        conflicts: Counter[UUID] = Counter()
        while commands:
            try:
                attempt = self._attempt()
                await attempt.decide(commands)
                self._timeline.storing_ns = self._timeline.storing_ns or time.time_ns()
                steps, lost = await attempt.commit()
            except inbox.AlreadyMarkedError:
                continue
            except Exception as error:
                if not _is_poison(error):
                    raise
                await self._isolate(commands, error, committed)
                return
            committed += steps
            commands = (
                [command for command in commands if command.entity_id in lost] if lost else []
            )
            for entity_id, winner in lost.items():
                self._telemetry.count(RETRIES, cause="version-conflict")
                conflicts[entity_id] += winner != SYSTEM_USER_ID
                if conflicts[entity_id] == MAX_CONFLICTS:
                    del conflicts[entity_id]
                    first = next(
                        n for n, each in enumerate(commands) if each.entity_id == entity_id
                    )
                    reason = f"another writer changed it during each of {MAX_CONFLICTS} attempts"
                    code = ErrorCode.VERSION_CONFLICT
                    committed += await self._give_up(commands.pop(first), code, reason)

    async def _isolate(
        self, commands: list[Command], error: Exception, committed: list[Step]
    ) -> None:
        """Halve the batch until the command that cannot be processed is alone."""
        if middle := len(commands) // 2:
            await self._settle(commands[:middle], committed)
            await self._settle(commands[middle:], committed)
        else:
            # The type alone: the error's text may quote the event.
            reason = f"processing it raised {type(error).__name__}"
            committed += await self._give_up(commands[0], ErrorCode.UNPROCESSABLE, reason)

    async def _give_up(self, command: Command, code: ErrorCode, reason: str) -> list[Step]:
        if isinstance(command, Wake):
            # Its events stay in Postgres, and the supervisor will ask again.
            self._telemetry.log("error", "wake-failed", EntityId=command.entity_id, Reason=reason)
            return []
        event = command.event if isinstance(command, Replay) else command
        origin = Origin.LETTER if isinstance(command, Replay) else Origin.KAFKA
        step = _refusal(event.entity_id, origin, code, reason)
        step.event, step.deal_id = event, event.payload.deal_id
        async with self._database.transaction() as connection:
            if origin is Origin.KAFKA and await inbox.seen(
                connection, self._consumer.name, [event]
            ):
                step = duplicate(event)
            await journal.write(connection, self._consumer, [step])
        return [step]

    def _attempt(self) -> Attempt[A]:
        return Attempt(self._handler, self._cache, self._database, self._clock)


def _refusal(entity_id: UUID | None, origin: Origin, code: ErrorCode, reason: str) -> Step:
    return Step(
        entity_id=entity_id, origin=origin, outcome=Outcome.DEAD_LETTERED, code=code, reason=reason
    )


def _is_poison(error: Exception) -> bool:
    """Whether the data is at fault. Anything unknown counts as infrastructure and is retried."""
    if isinstance(error, OSError | asyncpg.InterfaceError):
        return False
    return isinstance(error, _BUGS) or is_bad_data(error)
