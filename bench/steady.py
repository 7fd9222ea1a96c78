"""A steady rate through the load test's harness."""

import asyncio
import time
from typing import NoReturn

from bench import usage
from bench.backlog import require_correct
from bench.contenders import Contender, Running
from bench.lab import Lab, sql
from domain.envelope import Wire
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.result import Result
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate

_WARM_UP = Plan(rate=200, duration_s=1, objects=100)
_SAMPLE_EVERY_S = 5


class Sample(Wire):
    at_s: float
    memory_bytes: int
    outbox_bytes: int


class Steady(Wire):
    result: Result
    samples: list[Sample]

    def latency_s(self, percentile: float) -> float:
        assert self.result.latency is not None
        return self.result.latency.at(percentile)


async def hold(lab: Lab, plan: Plan, contender: Contender) -> Steady:
    workload = generate(plan)
    samples: list[Sample] = []
    async with lab.trial(plan.objects) as settings, contender(settings) as running:
        await _warm_up(settings)
        sampling = asyncio.create_task(_sample(settings, running, samples))
        try:
            result = await run_load(settings, workload, lab.ids)
        finally:
            sampling.cancel()
            await asyncio.gather(sampling, return_exceptions=True)
    require_correct(result.problems)
    return Steady(result, [sample for sample in samples if sample.at_s < plan.duration_s])


async def _warm_up(settings: Settings) -> None:
    """Joining the group and the first connections would otherwise be a quiet run's p99."""
    await add_objects(settings, ids := Ids(), _WARM_UP.objects)
    require_correct((await run_load(settings, generate(_WARM_UP), ids)).problems)


async def _sample(settings: Settings, running: Running, samples: list[Sample]) -> NoReturn:
    started = time.monotonic()
    while True:
        ((outbox_bytes,),) = await sql(settings, "select pg_total_relation_size('outbox')")
        memory_bytes = sum(usage.resident_bytes(running.processes).values())
        samples.append(Sample(round(time.monotonic() - started, 1), memory_bytes, outbox_bytes))
        await asyncio.sleep(_SAMPLE_EVERY_S)
