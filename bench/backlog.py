"""Draining a backlog that appears at once, before a contender that is running and warm."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import Any, TypeAlias
from zlib import crc32

from aiokafka import ConsumerRecord, TopicPartition

from bench import usage
from bench.contenders import LOG_NAME, Contender, Running
from bench.lab import OUTPUT_TOPICS, Lab, connect, sql
from bench.verdict import Verdict, judge
from bench.workloads import Backlog
from domain.objects.crm_events import CHESSBOARD
from domain.wire.envelope import Wire
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.local.processes import last_lines
from ops.servers.topics import PARTITIONS

_MESSAGES_PER_SEND = 1500
_MAX_BATCH_BYTES = 1_000_000
_TRANSACTION_TIMEOUT_S = 600
_POLL_S = 0.2
_STUCK_AFTER_S = 120

Ends: TypeAlias = dict[TopicPartition, int]
Watcher: TypeAlias = Callable[[Running], AbstractContextManager[object]]
"""Entered for the timed part alone."""


class Drain(Wire):
    messages: int
    seconds: float
    lead_in_s: float
    """From the backlog's appearance to the first history row, where the timing starts."""
    verdict: Verdict
    outcomes: dict[str, int]
    """How many history rows have each."""
    cpu: usage.Cpu
    pss_bytes: dict[str, int]
    statements: list[usage.Statement]

    @property
    def rate(self) -> float:
        return self.messages / self.seconds


async def drain(
    lab: Lab, contender: Contender, warm_up: Backlog, timed: Backlog, watcher: Watcher = nullcontext
) -> Drain:
    async with lab.trial(timed.script.workload.plan.objects, contender.schema) as settings:
        async with contender.start(settings) as running:
            async with uncommitted(settings, warm_up) as ends:
                pass
            await until_drained(settings, contender, ends)
            with watcher(running):
                async with uncommitted(settings, timed) as ends:
                    await sql(settings, "select pg_stat_statements_reset()")
                    before = usage.cpu_so_far(lab.stack, running)
                    appeared_at = time.time()
                await until_drained(settings, contender, ends)
                cpu = usage.cpu_so_far(lab.stack, running).since(before)
            pss_bytes, statements = usage.pss_bytes(running), await usage.top_statements(settings)
        # Read only afterwards, so that reading takes no CPU from the drain.
        output = await kafka.read_all(settings, [settings.kafka_prefix + t for t in OUTPUT_TOPICS])
        first_at, last_at, outcomes = await _results(settings, appeared_at, output)
        verdict = await judge(settings, timed.script, output)
    seconds, lead_in_s = last_at - first_at, first_at - appeared_at
    return Drain(
        len(timed.messages), seconds, lead_in_s, verdict, outcomes, cpu, pss_bytes, statements
    )


@asynccontextmanager
async def uncommitted(settings: Settings, backlog: Backlog) -> AsyncIterator[Ends]:
    """Writes the backlog in one Kafka transaction, which commits when the block ends."""
    async with (
        kafka.producer(
            settings,
            transactional_id=f"{settings.kafka_prefix}crm",
            transaction_timeout_ms=1000 * _TRANSACTION_TIMEOUT_S,
            max_batch_size=_MAX_BATCH_BYTES,
        ) as producer,
        producer.transaction(),
    ):
        ends: Ends = {}
        for start in range(0, len(backlog.messages), _MESSAGES_PER_SEND):
            batches: defaultdict[TopicPartition, Any] = defaultdict(producer.create_batch)
            for topic, key, value in backlog.messages[start : start + _MESSAGES_PER_SEND]:
                where = TopicPartition(settings.kafka_prefix + topic, crc32(key) % PARTITIONS)
                batches[where].append(timestamp=None, key=key, value=value)
            deliveries = {
                where: await producer.send_batch(batch, where.topic, partition=where.partition)
                for where, batch in batches.items()
            }
            for where, delivery in deliveries.items():
                ends[where] = (await delivery).offset + batches[where].record_count()
        yield ends


async def until_drained(settings: Settings, contender: Contender, ends: Ends) -> None:
    group = settings.kafka_prefix + CHESSBOARD.group
    is_busy = "select " + " or ".join(f"exists (select from {each})" for each in contender.queues)
    least, deadline = None, 0.0
    async with kafka.admin(settings) as admin, connect(settings) as connection:
        while True:
            await asyncio.sleep(_POLL_S)
            read = await kafka.group_offsets(admin, group, ends)
            lag = sum(max(0, end - read[where].offset) for where, end in ends.items())
            if not lag and not await connection.fetchval(is_busy):
                return
            if lag != least:
                least, deadline = lag, time.monotonic() + _STUCK_AFTER_S
            if time.monotonic() > deadline:
                tail = last_lines((settings.home / LOG_NAME).read_bytes())
                raise UserError(f"{contender.name} stopped with {lag:,} messages unread:\n{tail}")


async def _results(
    settings: Settings, since: float, output: list[ConsumerRecord]
) -> tuple[float, float, dict[str, int]]:
    """The times of the first history row and of the last row or append, and the rows' outcomes."""
    rows = await sql(
        settings,
        """
        select outcome, count(*), min(recorded_at), max(recorded_at)
        from history where recorded_at >= to_timestamp($1) group by outcome
        """,
        since,
    )
    if not rows:
        raise UserError("The backlog left no history rows, so no event of it was understood.")
    times = [row[column].timestamp() for row in rows for column in ("min", "max")]
    last_append_at = max((record.timestamp for record in output), default=0) / 1000
    outcomes = Counter({row["outcome"]: row["count"] for row in rows})
    return min(times), max(*times, last_append_at), dict(outcomes.most_common())
