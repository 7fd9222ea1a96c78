"""The scenarios and their sizes. Each saves its figures as it ends."""

import shlex
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec
import psutil

from bench import peer
from bench.backlog import Drain, Watcher, drain
from bench.contenders import Contender, Running, the_service
from bench.figures import (
    Aged,
    Camel,
    Compare,
    Figures,
    Idle,
    Latency,
    Profile,
    Race,
    Shards,
    Soak,
)
from bench.lab import WARM_UP_SHARE, Lab, aged_schema
from bench.steady import Steady, hold, rest
from bench.workloads import Backlog, Shape, backlog_of, objects_of
from infra.settings import PREFIX
from ops.loadtest.workload import Plan
from ops.terminal.output import say

SCENARIOS: dict[str, type[Figures]] = {
    "compare": Compare,
    "latency": Latency,
    "idle": Idle,
    "aged": Aged,
    "camel": Camel,
    "shards": Shards,
    "soak": Soak,
    "profile": Profile,
}

_AGED_STEPS = 5_000_000
_STEADY_RATE, _LATENCY_S = 2000, 20
_IDLE_S = 10
_SOAK_S = 600
_MIN_DURATION_S = 5


def saved(folder: Path, name: str) -> Figures | None:
    path = folder / f"{name}.json"
    return msgspec.json.decode(path.read_bytes(), type=SCENARIOS[name]) if path.exists() else None


@dataclass
class Bench:
    lab: Lab
    folder: Path
    scale: float
    runs: int
    shapes: list[Shape]
    steady_rate: float | None
    environment: Mapping[str, str]
    attach: str | None
    _backlogs: dict[Shape, tuple[Backlog, Backlog]] = field(default_factory=dict)

    async def measure(self, name: str) -> Figures:
        say(f"Scenario {name}")
        figures: Figures = await getattr(self, name)()
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{name}.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(figures))
        )
        return figures

    async def compare(self) -> Compare:
        """The rivals take turns, so that a slow spell of the machine falls on them alike."""
        races = {shape: Race([], []) for shape in self.shapes}
        for shape, race in races.items():
            for _ in range(self.runs):
                race.service.append(await self._drain(self._service(), shape))
                race.batched.append(await self._drain(peer.BATCHED, shape))
        return Compare(races)

    async def aged(self) -> Aged:
        figures, empty = Aged([], []), self._service()
        schema = partial(aged_schema, steps=round(_AGED_STEPS * self.scale))
        aged = empty._replace(name="Service, long history", schema=schema)
        for _ in range(self.runs):
            figures.empty.append(await self._drain(empty, Shape.IN_ORDER))
            figures.aged.append(await self._drain(aged, Shape.IN_ORDER))
        return figures

    async def camel(self) -> Camel:
        figures, service = Camel([], []), self._service()
        warm_up, timed = map(Backlog.in_camel_case, self._backlog(Shape.HISTORIES))
        for _ in range(self.runs):
            figures.pascal.append(await self._drain(service, Shape.HISTORIES))
            figures.camel.append(run := await drain(self.lab, service, warm_up, timed))
            say(f"  {service.name}, in camelCase: {run.rate:,.0f}/s")
        return figures

    async def latency(self) -> Latency:
        steady_rate = self.steady_rate or _STEADY_RATE
        return Latency([await self._hold(steady_rate, _LATENCY_S) for _ in range(self.runs)])

    async def idle(self) -> Idle:
        return Idle(await rest(self.lab, self._service(), self._duration_s(_IDLE_S), self.runs))

    async def shards(self) -> Shards:
        """Powers of two, up to the first that is past the number of cores."""
        counts = [2**power for power in range((psutil.cpu_count() or 1).bit_length() + 1)]
        services = {count: self._service({f"{PREFIX}SHARDS": str(count)}) for count in counts}
        return Shards({n: await self._drain(each, self.shapes[0]) for n, each in services.items()})

    async def soak(self) -> Soak:
        steady_rate = self.steady_rate or _STEADY_RATE
        return Soak(await self._hold(steady_rate, _SOAK_S, sampled=True))

    async def profile(self) -> Profile:
        return Profile(await self._drain(self._service(), self.shapes[0], self._profilers))

    @contextmanager
    def _profilers(self, running: Running) -> Iterator[None]:
        with ExitStack() as cleanup:
            for name, process in running.processes.items() if self.attach else ():
                command = [
                    word.format(name=name, pid=process.pid)
                    for word in shlex.split(self.attach or "")
                ]
                profiler = cleanup.enter_context(subprocess.Popen(command))
                cleanup.callback(profiler.send_signal, signal.SIGINT)
            yield

    def _service(self, environment: Mapping[str, str] = {}) -> Contender:
        return the_service({**self.environment, **environment})

    def _duration_s(self, full_s: float) -> float:
        return max(full_s * self.scale, _MIN_DURATION_S)

    def _backlog(self, shape: Shape) -> tuple[Backlog, Backlog]:
        """The warm-up, and the one that is timed."""
        if shape not in self._backlogs:
            objects = objects_of(shape, self.scale)
            self._backlogs[shape] = (
                backlog_of(shape, round(objects * WARM_UP_SHARE), self.lab.warm_up_ids),
                backlog_of(shape, objects, self.lab.ids),
            )
        return self._backlogs[shape]

    async def _drain(
        self, contender: Contender, shape: Shape, watcher: Watcher = nullcontext
    ) -> Drain:
        run = await drain(self.lab, contender, *self._backlog(shape), watcher)
        say(f"  {contender.name}, {shape}: {run.rate:,.0f}/s")
        return run

    async def _hold(self, steady_rate: float, full_s: float, *, sampled: bool = False) -> Steady:
        objects = objects_of(Shape.HISTORIES, self.scale)
        plan = Plan(round(steady_rate), self._duration_s(full_s), objects)
        run = await hold(self.lab, self._service(), plan, sampled=sampled)
        behind = f"; {run.result.sent_late:,} were sent late" if run.result.sent_late else ""
        say(f"  At {plan.rate:,.0f}/s: p99 {1000 * run.latency_s(99):,.0f} ms{behind}")
        return run
