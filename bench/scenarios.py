"""The scenarios and their sizes. Each saves its figures as it ends."""

import shlex
import signal
import subprocess
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from bench import contenders
from bench.backlog import Drain, backlog_of, drain
from bench.contenders import Contender, Running
from bench.figures import Drains, Figures, Hot, Long, Many, Profile, Soak, Top
from bench.lab import Lab
from bench.steady import Steady, hold
from infra.settings import PREFIX, Settings
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan
from ops.terminal.output import say

F = TypeVar("F", bound=Figures)

SCENARIOS: dict[str, type[Figures]] = {
    "drain": Drains,
    "top": Top,
    "many": Many,
    "long": Long,
    "hot": Hot,
    "soak": Soak,
    "profile": Profile,
}

_BACKLOG = 100_000
_OBJECTS = 20_000
_SEARCH_STEPS = 4
_MAX_CLIMB_S = 1.0


def saved(folder: Path, name: str) -> Figures | None:
    path = folder / f"{name}.json"
    return msgspec.json.decode(path.read_bytes(), type=SCENARIOS[name]) if path.exists() else None


@dataclass
class Bench:
    lab: Lab
    folder: Path
    scale: float
    runs: int
    environment: Mapping[str, str]
    attach: str | None

    async def measure(self, name: str) -> Figures:
        say(f"Scenario {name}")
        figures: Figures = await getattr(self, name)()
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / f"{name}.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(figures))
        )
        return figures

    async def drain(self) -> Drains:
        script = self._backlog(_BACKLOG, _OBJECTS)
        return Drains(
            [await self._drain("service", script, self._service()) for _ in range(self.runs)]
        )

    async def top(self) -> Top:
        drain_rate = (await self._earlier("drain", Drains)).service_rate
        figures, too_high = Top(0, []), 1.5 * drain_rate
        while len(figures.tried) < (_SEARCH_STEPS if figures.rate else 2 * _SEARCH_STEPS):
            plan = self._plan((figures.rate + too_high) / 2, 20)
            figures.tried.append(run := await self._hold("service", plan, self._service()))
            if _keeps_up(run):
                figures.rate = plan.rate
            else:
                too_high = plan.rate
        return figures

    async def many(self) -> Many:
        """Equal events per object give an equal mix of outcomes, so only the size differs."""
        limit = self._scaled(Settings.model_construct().max_live_objects)
        service = self._service({f"{PREFIX}MAX_LIVE_OBJECTS": str(limit)})
        fewer = await self._drain("service", self._backlog(_BACKLOG, 100_000), service)
        script = self._backlog(10 * _BACKLOG, 1_000_000)
        more = await self._drain("service", script, service)
        touched = len(set(script.workload.crm.objects))
        return Many(script.workload.plan.objects, touched, limit, fewer, more)

    async def long(self) -> Long:
        short, long = self._backlog(_BACKLOG, _OBJECTS), self._backlog(10 * _BACKLOG, _OBJECTS)
        return Long(
            *[await self._drain("service", each, self._service()) for each in (short, long)]
        )

    async def hot(self) -> Hot:
        plan = self._plan((await self._earlier("top", Top)).rate / 2, 30)
        plan.hot_share = 0.5
        return Hot(await self._hold("service", plan, self._service()))

    async def soak(self) -> Soak:
        plan = self._plan((await self._earlier("top", Top)).rate / 2, 600)
        return Soak(await self._hold("service", plan, self._service()))

    async def profile(self) -> Profile:
        @asynccontextmanager
        async def watched(settings: Settings) -> AsyncIterator[Running]:
            async with self._service()(settings) as running:
                with ExitStack() as cleanup:
                    for name, process in running.processes.items() if self.attach else ():
                        command = (self.attach or "").format(name=name, pid=process.pid)
                        profiler = cleanup.enter_context(subprocess.Popen(shlex.split(command)))
                        cleanup.callback(profiler.send_signal, signal.SIGINT)
                    yield running

        script = self._backlog(_BACKLOG, _OBJECTS)
        return Profile(await self._drain("service", script, watched))

    async def _earlier(self, name: str, kind: type[F]) -> F:
        figures = saved(self.folder, name) or await self.measure(name)
        assert isinstance(figures, kind)
        return figures

    def _scaled(self, size: int) -> int:
        return round(size * self.scale)

    def _backlog(self, messages: int, objects: int) -> Script:
        return backlog_of(self.lab, self._scaled(messages), self._scaled(objects))

    def _plan(self, rate: float, duration_s: float) -> Plan:
        return Plan(round(rate), duration_s * self.scale, self._scaled(_OBJECTS))

    def _service(self, environment: Mapping[str, str] = {}) -> Contender:
        return partial(contenders.service, environment={**self.environment, **environment})

    async def _drain(self, name: str, script: Script, contender: Contender) -> Drain:
        figures = (await drain(self.lab, script, contender)).figures
        say(f"  {name}: {figures.rate:,.0f}/s")
        return figures

    async def _hold(self, name: str, plan: Plan, contender: Contender) -> Steady:
        run = await hold(self.lab, plan, contender)
        behind = f"; {run.result.sent_late:,} were sent late" if run.result.sent_late else ""
        say(f"  {name} at {plan.rate:,.0f}/s: p99 {1000 * run.latency_s(99):,.0f} ms{behind}")
        return run


def _keeps_up(run: Steady) -> bool:
    """A short run can pass while a queue builds up, so latency must not climb either."""
    medians = [each.latency.at(50) for each in run.result.windows if each.latency]
    return run.result.passed and medians[-1] - min(medians) < _MAX_CLIMB_S
