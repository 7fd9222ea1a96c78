"""A shard: hosts the actors of many entities and makes their work durable, a batch at a time.

It holds nothing that Postgres lacks, and any shard can take any entity.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, Generic, NoReturn

import msgspec

from actors.shard.alignment import Alignment
from actors.shard.cache import ActorCache
from actors.shard.commands import Batch, Command, Replay, Wake
from actors.shard.entity import A, Repository
from actors.shard.report import BatchReport
from actors.shard.retries import Retries, Troubles, log_bug
from actors.shard.set_aside import SetAside
from actors.shard.tracing import Spans
from actors.shard.unit_of_work import Conflicts, UnitOfWork
from domain.edits import Author
from domain.outcomes import ErrorCode
from domain.steps import Origin, Step, Wait, refusal
from domain.wire.contracts import Event
from domain.wire.envelope import InvalidEventError
from domain.wire.messages import Record
from infra import otlp
from infra.clock import Clock, utc_now
from infra.layouts import reading
from infra.loops import describe, repeat
from infra.metrics import LIVE_OBJECTS
from infra.telemetry import Telemetry
from persistence.database import BATCH_SESSION, Database

_BATCH = msgspec.msgpack.Decoder(Batch)
_GENERATIONS_KEPT = 256
_STATEMENT_TIMEOUT_S = 2.5
# A shard must not stand behind one row for long: that entity's events are set aside instead.
_SESSION = BATCH_SESSION | {"lock_timeout": "250"}


class Shard(Generic[A]):
    def __init__(
        self, repository: Repository[A], telemetry: Telemetry, clock: Clock = utc_now
    ) -> None:
        settings = repository.settings
        self._repository = repository
        self._consumer = reading(repository.consumer, settings)
        self._telemetry = telemetry
        self._clock = clock
        self._cache: ActorCache[A] = ActorCache(settings.max_live_objects)
        self._database = Database(
            settings, telemetry.actor, timeout_s=_STATEMENT_TIMEOUT_S, session=_SESSION
        )
        self._troubles = Troubles()
        self._generations: deque[int] = deque(maxlen=_GENERATIONS_KEPT)
        self._alignment = Alignment(self._handle)
        self._turn = asyncio.Lock()
        provider = otlp.tracer_provider()
        self._spans = Spans(provider, repository.consumer, telemetry.actor) if provider else None

    async def handle(self, batch: bytes) -> str | None:
        """None once every record is durable; else the infrastructure fault, for a later retry."""
        work = _BATCH.decode(batch)
        if work.generation and work.generation not in self._generations:
            async with self._turn:
                self._generations.append(work.generation)
                self._cache.clear()
        if work.progress:
            return await self._alignment.handle(work.records, work.progress, work.incarnation)
        return await self._handle(work.records, work.incarnation, work.wakes)

    async def replay(
        self,
        records: Sequence[Record],
        *,
        dry_run: bool = False,
        unread: Sequence[Record] = (),
        author: Author | None = None,
    ) -> list[Step]:
        """Try the records of open dead letters again, in the given order.

        `unread` are those that were stored as invalid. One that decodes now is a new arrival: the
        inbox never saw it. Its old letter is left for the caller to close.
        """
        commands: list[Command] = []
        invalid: list[Step] = []
        for record in records:
            is_new = record in unread
            read = self._consumer.read if is_new else self._consumer.reread
            for event in self._read([record], read, Origin.LETTER, invalid):
                commands.append(event if is_new else Replay(event))
        if not dry_run:
            return await self._run(commands, invalid, author=author)
        async with self._turn:
            work = UnitOfWork(commands, self._repository, self._cache, self._database)
            await work.load()
            work.decide(self._clock())
            return invalid + work.steps()

    async def set_aside(self, events: Sequence[Event[Any]], reason: str) -> None:
        """Make a dead letter of each event that has not been seen, without judging it.

        The caller is to have the repository heed the letters, once it has written them all.
        """
        report = BatchReport(self._repository, self._telemetry, None, self._clock)
        store = SetAside(self._repository, self._database, report)
        await store.as_letters(events, ErrorCode.SET_ASIDE, reason, heed_later=True)

    async def _handle(
        self, records: Sequence[Record], into: str | None, wakes: Sequence[Wake] = ()
    ) -> str | None:
        invalid: list[Step] = []
        events = self._read(records, self._consumer.read, Origin.KAFKA, invalid)
        try:
            await self._run([*events, *wakes], invalid, into)
        except Exception as error:
            return describe(error)
        return None

    async def _run(
        self,
        commands: list[Command],
        invalid: list[Step],
        into: str | None = None,
        author: Author | None = None,
    ) -> list[Step]:
        report = BatchReport(self._repository, self._telemetry, self._spans, self._clock)
        process = partial(self._process, report, into, author)
        retries = Retries(
            self._repository, process, report, self._troubles, self._database, self._telemetry
        )
        async with self._turn:
            report.processing()
            await retries.run(commands, invalid)
        return report.steps

    async def _process(
        self,
        report: BatchReport,
        into: str | None,
        author: Author | None,
        commands: list[Command],
        only_waits: Sequence[Wait] | None,
    ) -> Conflicts:
        """A batch's life."""
        work = UnitOfWork(commands, self._repository, self._cache, self._database, only_waits)
        await work.load()
        work.decide(self._clock())
        if author:
            work.sign(author)
        report.storing()
        steps, conflicts = await work.store(into)
        report.committed(steps)
        return conflicts

    async def ping(self) -> None:
        """Answers as long as the process is alive and not frozen."""

    async def run(self) -> NoReturn:
        try:
            await repeat("eviction", self.evict_idle, self._telemetry, every_s=2)
        finally:
            self.close()

    async def evict_idle(self) -> None:
        idle = timedelta(seconds=self._repository.settings.idle_eviction_s)
        self._cache.evict_unused_since(self._clock() - idle)
        self._telemetry.gauge(LIVE_OBJECTS, len(self._cache), shard=self._telemetry.actor)

    async def flush_spans(self) -> None:
        if self._spans:
            await asyncio.to_thread(self._spans.flush)

    def close(self) -> None:
        self._database.close()
        if self._spans:
            self._spans.close()

    def _read(
        self,
        records: Sequence[Record],
        read: Callable[[Record], Event[Any]],
        origin: Origin,
        invalid: list[Step],
    ) -> list[Event[Any]]:
        """The records that are events. A refusal of each other one is added to `invalid`."""
        events = []
        for record in records:
            try:
                events.append(read(record))
                continue
            except InvalidEventError as error:
                code, reason = ErrorCode.INVALID, str(error)
            except Exception as error:
                code, reason = ErrorCode.UNPROCESSABLE, f"reading it raised {type(error).__name__}"
                log_bug(self._telemetry, error)
            step = refusal(self._consumer.address(record)[0], origin, code, reason)
            step.invalid_record = record
            invalid.append(step)
        return events
