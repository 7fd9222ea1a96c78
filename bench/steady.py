"""The service at a steady rate, through the load test's harness, and with no traffic at all."""

import asyncio
import time
from typing import NoReturn

from bench import usage
from bench.contenders import Contender, Running
from bench.lab import Lab
from domain.wire.envelope import Wire
from infra.errors import UserError
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.result import Result
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate

_WARM_UP = Plan(rate=200, duration_s=1, objects=100)
_SAMPLES = 100
_MIN_SAMPLE_S = 1
_SETTLE_S = 5


class Sample(Wire):
    at_s: float
    cpu_s: float
    """The service's and Postgres's, since they started."""
    loop_s: float
    """How long a fixed loop took just then: the machine's own speed."""
    pss_bytes: int


class Steady(Wire):
    result: Result
    samples: list[Sample]

    def latency_s(self, percentile: float) -> float:
        assert self.result.latency is not None
        return self.result.latency.at(percentile)


class Rest(Wire):
    seconds: float
    cpu: usage.Cpu
    pss_bytes: dict[str, int]
    ours: list[str]
    """The names of the driver and the actors. The other processes are Ray's."""

    def spent_s(self, *, is_ours: bool) -> float:
        return sum(s for name, s in self.cpu.own_s.items() if (name in self.ours) is is_ours)


async def hold(lab: Lab, contender: Contender, plan: Plan, *, sampled: bool = False) -> Steady:
    workload = generate(plan)
    samples: list[Sample] = []
    async with lab.trial(plan.objects) as settings, contender.start(settings) as running:
        await _warm_up(settings)
        every_s = max(plan.duration_s / _SAMPLES, _MIN_SAMPLE_S)
        sampling = [asyncio.create_task(_sample(lab, running, every_s, samples))] if sampled else []
        try:
            result = await run_load(settings, workload, lab.ids)
        finally:
            for task in sampling:
                task.cancel()
            await asyncio.gather(*sampling, return_exceptions=True)
    _require_correct(result)
    return Steady(result, [sample for sample in samples if sample.at_s < plan.duration_s])


async def rest(lab: Lab, contender: Contender, seconds: float, runs: int) -> list[Rest]:
    """After a little traffic, so that every connection is open."""
    rests = []
    async with lab.trial(_WARM_UP.objects) as settings, contender.start(settings) as running:
        await _warm_up(settings)
        await asyncio.sleep(_SETTLE_S)
        for _ in range(runs):
            before, began = usage.cpu_so_far(lab.stack, running), time.monotonic()
            await asyncio.sleep(seconds)
            cpu = usage.cpu_so_far(lab.stack, running).since(before)
            took_s = time.monotonic() - began
            rests.append(Rest(took_s, cpu, usage.pss_bytes(running), list(running.processes)))
    return rests


async def _warm_up(settings: Settings) -> None:
    """Joining the group and the first connections would otherwise be a short run's p99."""
    await add_objects(settings, ids := Ids(), _WARM_UP.objects)
    _require_correct(await run_load(settings, generate(_WARM_UP), ids))


def _require_correct(result: Result) -> None:
    if result.problems:
        found = ", ".join(f"{each.count:,} {fault}" for fault, each in result.problems.items())
        raise UserError(f"The run does not count, since it ended with {found}.")


async def _sample(lab: Lab, running: Running, every_s: float, samples: list[Sample]) -> NoReturn:
    started = time.monotonic()
    while True:
        pss_bytes = sum((await asyncio.to_thread(usage.pss_bytes, running)).values())
        cpu, at_s = usage.cpu_so_far(lab.stack, running), time.monotonic() - started
        cpu_s = cpu.all_own_s + cpu.postgres_s
        samples.append(Sample(at_s, cpu_s, _fixed_loop_s(), pss_bytes))
        await asyncio.sleep(every_s)


def _fixed_loop_s() -> float:
    began = time.thread_time()
    sum(number * number for number in range(100_000))
    return time.thread_time() - began
