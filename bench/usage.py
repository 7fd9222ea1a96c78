"""What a run costs: CPU, memory and Postgres's statements."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from bench.contenders import Running
from bench.lab import sql
from domain.wire.envelope import Wire
from infra.settings import Settings
from ops.local.stack import LocalStack


class Statement(Wire):
    total_s: float
    calls: int
    rows: int
    query: str


class Cpu(Wire):
    own_s: dict[str, float]
    """By the name of the contender's process."""
    postgres_s: float
    kafka_s: float

    @property
    def all_own_s(self) -> float:
        return sum(self.own_s.values())

    def since(self, before: "Cpu") -> "Cpu":
        own_s = {name: spent - before.own_s.get(name, 0) for name, spent in self.own_s.items()}
        return Cpu(own_s, self.postgres_s - before.postgres_s, self.kafka_s - before.kafka_s)


def cpu_so_far(stack: LocalStack, running: Running) -> Cpu:
    own_s: defaultdict[str, float] = defaultdict(float)
    for name, process in _family(running):
        own_s[name] += _cpu_s(process)
    postgres = psutil.Process(stack.postgres.pid)
    ended = postgres.cpu_times()
    backends_s = sum(map(_cpu_s, postgres.children())) + ended.children_user + ended.children_system
    return Cpu(dict(own_s), _cpu_s(postgres) + backends_s, _cpu_s(psutil.Process(stack.kafka.pid)))


def pss_bytes(running: Running) -> dict[str, int]:
    """The proportional set size divides a shared page among its processes, so the sizes add up."""
    sizes: defaultdict[str, int] = defaultdict(int)
    for name, process in _family(running):
        with suppress(psutil.NoSuchProcess):
            sizes[name] += process.memory_full_info().pss
    return dict(sizes)


def _family(running: Running) -> Iterator[tuple[str, psutil.Process]]:
    """Every process of the contender, Ray's own included."""
    names = {process.pid: name for name, process in running.processes.items()}
    root = next(iter(running.processes.values()))
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            yield names.get(process.pid) or _program(process), process


def _program(process: psutil.Process) -> str:
    program, *arguments = process.cmdline() or [process.name()]
    if not Path(program).name.startswith("python"):
        return Path(program).name
    if "-c" in arguments:
        return "Python's helpers"
    script = Path(next((each for each in arguments if not each.startswith("-")), program))
    return "/".join(script.parts[-2:])[:40]


def _cpu_s(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(process.cpu_times()[:2])
    return 0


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
