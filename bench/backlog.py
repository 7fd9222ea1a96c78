"""Draining a backlog that was published while nothing consumed."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import psutil
from aiokafka import TopicPartition

from bench import usage
from bench.contenders import Contender
from bench.lab import Lab, sql
from domain.crm_events import CHESSBOARD
from domain.envelope import Wire
from domain.property_object import STATUS_TOPIC
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.loadtest.ids import number_of
from ops.loadtest.problems import Fault, Problem
from ops.loadtest.reader import Reader
from ops.loadtest.run import await_results
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, generate
from ops.servers.backends import open_database
from ops.servers.topics import PARTITIONS

_PUBLISHED_AT_RATE = 1000
_POLL_S = 0.25
_STUCK_AFTER_S = 120


class Drain(Wire):
    rate: float
    seconds: float
    messages: int
    status_events: int
    outcomes: dict[str, int]
    """How many history rows have each."""
    live_objects: list[int]
    peak_bytes: dict[str, int]
    cpu_s: dict[str, float]
    statements: list[usage.Statement]


class Drained(NamedTuple):
    figures: Drain
    arrivals: list[int]
    """The events in the order in which they reached their objects, if that was asked for."""


def backlog_of(lab: Lab, messages: int, objects: int) -> Script:
    plan = Plan(_PUBLISHED_AT_RATE, messages / _PUBLISHED_AT_RATE, objects)
    return Script(generate(plan), lab.ids, time.time() - plan.duration_s - 1)


async def drain(
    lab: Lab, script: Script, contender: Contender, *, with_arrivals: bool = False
) -> Drained:
    messages = len(script.workload.order)
    async with lab.trial(script.workload.plan.objects) as settings:
        reader = Reader(settings, script.workload, script.ids)
        await reader.skip_to_end()
        await Sender(settings, script).run()
        await sql(settings, "select pg_stat_statements_reset()")
        async with contender(settings) as running:
            before = usage.cpu_seconds(lab.stack, running.processes)
            peak_bytes = await _until_drained(settings, messages, running.processes)
            after = usage.cpu_seconds(lab.stack, running.processes)
            statements = await usage.top_statements(settings)
            await _verify(settings, script, reader)
            live_objects = running.live_objects()
        seconds, untimed = await _timing(settings)
        outcomes = await sql(
            settings, "select outcome, count(*) from history group by 1 order by 1"
        )
        figures = Drain(
            rate=round((messages - untimed) / seconds, 1),
            seconds=round(seconds, 3),
            messages=messages,
            status_events=reader.announcements.count,
            outcomes={row[0]: row[1] for row in outcomes},
            live_objects=live_objects,
            peak_bytes=peak_bytes,
            cpu_s={name: round(after[name] - before.get(name, 0), 2) for name in after},
            statements=statements,
        )
        return Drained(figures, await _arrivals(settings) if with_arrivals else [])


def require_correct(problems: Mapping[Fault, Problem]) -> None:
    if problems:
        found = ", ".join(f"{problem.count:,} {fault}" for fault, problem in problems.items())
        raise UserError(f"The run does not count, since it ended with {found}.")


async def _until_drained(
    settings: Settings, messages: int, processes: Mapping[str, psutil.Process]
) -> dict[str, int]:
    """Gives each process's peak memory."""
    peak: Counter[str] = Counter()
    reached, deadline = -1, 0.0
    async with kafka.admin(settings) as admin, open_database(settings) as database:
        while True:
            await asyncio.sleep(_POLL_S)
            peak |= Counter(usage.resident_bytes(processes))
            group = settings.kafka_prefix + CHESSBOARD.group
            offsets = await admin.list_consumer_group_offsets(group)
            consumed = sum(each.offset for each in offsets.values())
            if consumed >= messages:
                async with database.connection() as connection:
                    if not await connection.fetchval("select exists (select from outbox)"):
                        return dict(peak)
            if consumed > reached:
                reached, deadline = consumed, time.monotonic() + _STUCK_AFTER_S
            if time.monotonic() > deadline or _has_ended(processes):
                tail = (settings.home / "output.log").read_bytes()[-2000:].decode(errors="replace")
                raise UserError(f"The drain stopped at {consumed:,} of {messages:,}:\n{tail}")


def _has_ended(processes: Mapping[str, psutil.Process]) -> bool:
    return any(each.status() == psutil.STATUS_ZOMBIE for each in processes.values())


async def _verify(settings: Settings, script: Script, reader: Reader) -> None:
    """The status topic is read only now, so that reading it takes no CPU from the drain."""
    reading = asyncio.create_task(reader.run())
    try:
        require_correct((await await_results(settings, script, reader.announcements)).problems)
    finally:
        reading.cancel()
        await asyncio.gather(reading, return_exceptions=True)


async def _timing(settings: Settings) -> tuple[float, int]:
    """Seconds from the first history row to the last result, and the rows that began the count."""
    ((first, last),) = await sql(settings, "select min(recorded_at), max(recorded_at) from history")
    ((untimed,),) = await sql(
        settings,
        """
        select count(distinct message_id) from history
        where recorded_at = (select min(recorded_at) from history)
        """,
    )
    return max(last.timestamp(), await _last_status_at(settings)) - first.timestamp(), untimed


async def _last_status_at(settings: Settings) -> float:
    topic = settings.kafka_prefix + STATUS_TOPIC
    async with kafka.consumer(settings, fetch_max_wait_ms=20) as client:
        partitions = [TopicPartition(topic, number) for number in range(PARTITIONS)]
        client.assign(partitions)
        ends = {each: end for each, end in (await client.end_offsets(partitions)).items() if end}
        for partition, end in ends.items():
            client.seek(partition, end - 1)
        stamps_ms: list[int] = [(await client.getone(each)).timestamp for each in ends]
    return max(stamps_ms) / 1000


async def _arrivals(settings: Settings) -> list[int]:
    rows = await sql(
        settings,
        """
        select message_id from history
        group by message_id, outcome = 'skipped-duplicate' order by min(id)
        """,
    )
    return [number_of(row[0]) for row in rows]
