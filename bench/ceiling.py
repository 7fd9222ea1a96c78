"""Postgres alone: the service's own writes for a backlog, worked out beforehand and replayed."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import chain, zip_longest
from operator import methodcaller
from typing import Any, TypeAlias, cast

from actors.objects.actor import ObjectActor
from actors.objects.repository import ObjectRepository
from actors.shard.cache import ActorCache
from actors.shard.routing import owner
from actors.shard.unit_of_work import UnitOfWork
from bench.backlog import require_correct
from bench.lab import Lab, sql
from domain.crm_events import CHESSBOARD, ObjectEvent
from domain.messages import Record
from infra.clock import utc_now
from infra.errors import UserError
from infra.settings import Settings
from ingest.router import MAX_BATCH_RECORDS
from ops.loadtest.checker import check_states
from ops.loadtest.problems import Problems
from ops.loadtest.wire import Script
from ops.loadtest.workload import Workload
from ops.servers.backends import open_database
from persistence.database import BATCH_SESSION, Connection, Database

Transaction: TypeAlias = list[Callable[[Connection], Any]]

LANES = 2


class _Recorder:
    """Stands for a connection and notes each call. asyncpg's query logger would miss a COPY."""

    def __init__(self, connection: Connection, calls: Transaction) -> None:
        self._connection = connection
        self._calls = calls

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            self._calls.append(methodcaller(method, *arguments, **options))
            return self._calls[-1](self._connection)

        return call


class _RecordingDatabase(Database):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, "rehearsal", session=BATCH_SESSION)
        self.transactions: list[Transaction] = []

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        self.transactions.append([])
        async with super().transaction() as connection:
            yield cast(Connection, _Recorder(connection, self.transactions[-1]))


async def rehearse(lab: Lab, script: Script, arrivals: Sequence[int]) -> list[list[Transaction]]:
    """The transactions of each lane. Lanes share no object, so they can run side by side."""
    lanes: list[list[ObjectEvent]] = [[] for _ in range(LANES)]
    for offset, (topic, key, value) in enumerate(map(script.message, arrivals)):
        event = CHESSBOARD.read(Record(topic, 0, offset, key, value, []))
        lanes[owner(event.entity_id, LANES)].append(event)
    async with lab.trial(script.workload.plan.objects) as settings:
        return list(await asyncio.gather(*(_record(settings, events) for events in lanes)))


async def replay(
    lab: Lab, script: Script, lanes: Sequence[Sequence[Transaction]], connections: int
) -> float:
    """Messages a second."""
    if connections == 1:
        lanes = [[each for each in chain(*zip_longest(*lanes)) if each]]
    async with lab.trial(script.workload.plan.objects) as settings:
        seconds = max(await asyncio.gather(*(_write(settings, lane) for lane in lanes)))
        problems = Problems()
        async with open_database(settings) as database, database.transaction() as connection:
            await check_states(connection, script, problems)
        require_correct(problems)
        await _require_every_row(settings, script.workload)
    return round(len(script.workload.order) / seconds, 1)


async def _record(settings: Settings, events: Sequence[ObjectEvent]) -> list[Transaction]:
    database = _RecordingDatabase(settings)
    cache: ActorCache[ObjectActor] = ActorCache(settings.max_live_objects)
    for start in range(0, len(events), MAX_BATCH_RECORDS):
        batch = events[start : start + MAX_BATCH_RECORDS]
        work = UnitOfWork(batch, ObjectRepository(settings), cache, database)
        await work.load()
        work.decide(utc_now())
        await work.store()
    database.close()
    return database.transactions


async def _write(settings: Settings, transactions: Iterable[Transaction]) -> float:
    database = Database(settings, "ceiling", session=BATCH_SESSION)
    async with database.connection():
        started = time.monotonic()
    for calls in transactions:
        async with database.transaction() as connection:
            for call in calls:
                await call(connection)
    seconds = time.monotonic() - started
    database.close()
    return seconds


async def _require_every_row(settings: Settings, workload: Workload) -> None:
    """A write that escaped the recording would raise the ceiling unnoticed."""
    ((marked, settled, unqueued),) = await sql(
        settings,
        """
        select (select count(*) from inbox), count(*),
               count(published_id) - (select count(*) from outbox)
        from history where outcome <> 'waiting'
        """,
    )
    if (marked, settled, unqueued) != (workload.events, len(workload.order), 0):
        raise UserError("The ceiling did not write the service's inbox, history and outbox rows.")
