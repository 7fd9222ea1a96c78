"""What a run costs: CPU, memory and Postgres's statements."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import psutil

from bench.lab import sql
from domain.envelope import Wire
from infra.settings import Settings
from ops.local.stack import LocalStack


class Statement(Wire):
    total_s: float
    calls: int
    rows: int
    query: str


def cpu_seconds(stack: LocalStack, processes: Mapping[str, psutil.Process]) -> dict[str, float]:
    """Since each process began. Ray's own processes are the driver's other descendants."""
    postgres = psutil.Process(stack.postgres.pid)
    descendants = {child for each in processes.values() for child in each.children(recursive=True)}
    groups = {name: [process] for name, process in processes.items()} | {
        "rest of Ray": list(descendants - set(processes.values())),
        "Postgres": [postgres, *postgres.children()],
        "Kafka": [psutil.Process(stack.kafka.pid)],
        "harness": [psutil.Process()],
    }
    seconds = {name: _cpu_of(group) for name, group in groups.items() if group}
    ended_backends = postgres.cpu_times()
    seconds["Postgres"] += ended_backends.children_user + ended_backends.children_system
    return seconds


def _cpu_of(processes: Iterable[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def resident_bytes(processes: Mapping[str, psutil.Process]) -> dict[str, int]:
    """Without shared pages, such as libraries, which would count once per process."""
    memory = {name: process.memory_info() for name, process in processes.items()}
    return {name: each.rss - each.shared for name, each in memory.items()}


async def top_statements(settings: Settings) -> list[Statement]:
    rows = await sql(
        settings,
        r"""
        select total_exec_time / 1000, calls, rows,
               left(trim(regexp_replace(query, '\s+', ' ', 'g')), 70)
        from pg_stat_statements order by total_exec_time desc limit 12
        """,
    )
    return [Statement(round(row[0], 3), row[1], row[2], row[3]) for row in rows]
