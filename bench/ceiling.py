"""Postgres alone: the service's own writes for a backlog, worked out beforehand and replayed."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import Any, TypeAlias

from actors.attempt import Attempt
from actors.cache import ActorCache
from actors.object_actor import ObjectActor
from actors.object_handler import ObjectHandler
from actors.routing import owner
from bench.backlog import require_correct
from bench.lab import Lab
from domain.crm_events import CHESSBOARD, ObjectEvent
from domain.messages import Record
from infra.clock import utc_now
from infra.settings import Settings
from ingest.router import MAX_BATCH_RECORDS
from ops.backends import open_database
from ops.loadtest.checker import check_states
from ops.loadtest.problems import Problems
from ops.loadtest.wire import Script
from persistence.database import BATCH_SESSION, Database

Transaction: TypeAlias = list[Any]
"""asyncpg's record of each statement and its arguments."""

LANES = 2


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
    return round(len(script.workload.order) / seconds, 1)


async def _record(settings: Settings, events: Sequence[ObjectEvent]) -> list[Transaction]:
    database = Database(settings, "rehearsal", session=BATCH_SESSION)
    cache: ActorCache[ObjectActor] = ActorCache(settings.max_live_objects)
    transactions: list[Transaction] = []
    async with database.connection() as connection:
        pass
    for start in range(0, len(events), MAX_BATCH_RECORDS):
        attempt = Attempt(ObjectHandler(settings), cache, database, utc_now)
        await attempt.decide(events[start : start + MAX_BATCH_RECORDS])
        transactions.append([])
        with connection.query_logger(transactions[-1].append):
            await attempt.commit()
    await asyncio.sleep(0)  # The logger is called from the loop.
    database.close()
    return transactions


async def _write(settings: Settings, transactions: Iterable[Transaction]) -> float:
    database = Database(settings, "ceiling", session=BATCH_SESSION)
    async with database.connection() as connection:
        started = time.monotonic()
        for statement in chain(*transactions):
            await connection.execute(statement.query, *statement.args)
        seconds = time.monotonic() - started
    database.close()
    return seconds
