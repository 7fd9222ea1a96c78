"""A shard: hosts the actors of many entities and makes their work durable, a batch at a time.

It holds nothing that Postgres lacks, and any shard can take any entity.
"""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Generic, NoReturn

import msgspec

from actors.shard.cache import ActorCache
from actors.shard.commands import Batch, Command, Replay
from actors.shard.entity import A, Repository
from actors.shard.report import BatchReport
from actors.shard.retries import Conflicts, Retries
from actors.shard.tracing import Spans
from actors.shard.unit_of_work import UnitOfWork
from domain.envelope import InvalidEventError
from domain.messages import Record
from domain.outcomes import ErrorCode
from domain.steps import Origin, Step, refusal
from infra import otlp
from infra.clock import Clock, utc_now
from infra.loops import describe, repeat
from infra.metrics import LIVE_OBJECTS
from infra.telemetry import Telemetry
from persistence.database import Database

_BATCH = msgspec.msgpack.Decoder(Batch)


class Shard(Generic[A]):
    def __init__(
        self, repository: Repository[A], telemetry: Telemetry, clock: Clock = utc_now
    ) -> None:
        settings = repository.settings
        self._repository = repository
        self._consumer = repository.consumer
        self._telemetry = telemetry
        self._clock = clock
        self._cache: ActorCache[A] = ActorCache(settings.max_live_objects)
        self._database = Database.for_batches(settings, telemetry.actor)
        self._turn = asyncio.Lock()
        provider = otlp.tracer_provider()
        self._spans = Spans(provider, repository.consumer, telemetry.actor) if provider else None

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
            work = self._unit_of_work(commands)
            await work.load()
            return invalid + work.decide(self._clock())

    async def _process(self, commands: list[Command], report: BatchReport) -> Conflicts:
        """A batch's life."""
        work = self._unit_of_work(commands)
        await work.load()
        work.decide(self._clock())
        report.storing()
        steps, conflicts = await work.store()
        report.committed(steps)
        return conflicts

    async def _run(self, commands: list[Command], invalid: list[Step]) -> list[Step]:
        """Process the commands until each is stored, as its result or as a dead letter."""
        report = BatchReport(self._repository, self._telemetry, self._spans, self._clock)
        process = partial(self._process, report=report)
        retries = Retries(
            self._consumer, process, report.committed, self._database, self._telemetry
        )
        async with self._turn:
            report.processing()
            await retries.run(commands)
            await retries.store_invalid(invalid)
        return report.steps

    async def ping(self) -> None:
        """Answers as long as the process is alive and not frozen."""

    async def run(self) -> NoReturn:
        try:
            await repeat("eviction", self.evict_idle, self._telemetry, every_s=1)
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

    def _read(self, records: Sequence[Record], origin: Origin) -> tuple[list[Command], list[Step]]:
        commands: list[Command] = []
        invalid: list[Step] = []
        for record in records:
            try:
                event = self._consumer.read(record)
                commands.append(event if origin is Origin.KAFKA else Replay(event))
            except InvalidEventError as error:
                entity_id = self._consumer.entity_of(record.value)
                step = refusal(entity_id, origin, ErrorCode.INVALID, str(error))
                step.invalid_record = record
                invalid.append(step)
        return commands, invalid

    def _unit_of_work(self, commands: list[Command]) -> UnitOfWork[A]:
        return UnitOfWork(commands, self._repository, self._cache, self._database)
