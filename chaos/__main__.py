"""`make chaos`: the load test under seeded schedules of faults."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from chaos.faults import possible
from chaos.report import counts, print_problems, save_histories, save_result
from chaos.rig import SOURCE, rig_on
from chaos.running import run_drill
from chaos.sabotage import SABOTAGES, Sabotage, broken_copy
from chaos.schedule import FAULTS, MIN_FAULTS, SECONDS_PER_FAULT, Strike, draw
from chaos.servers import BROKERS, Servers, own_servers
from chaos.trial import Verdict, run_trial
from ops.loadtest.workload import Plan
from ops.terminal.output import stdout

_SABOTAGE_S = 8


def plan_of(seed: int, duration_s: float) -> Plan:
    """Few objects, so that each has events on both sides of every fault."""
    return Plan(
        rate=300, duration_s=duration_s, objects=400, duplicates=0.05, disorder=0.05, seed=seed
    )


async def _try(
    servers: Servers, logs: Path, plan: Plan, schedule: Sequence[Strike], source: Path = SOURCE
) -> Verdict:
    async with rig_on(servers, logs, source) as rig:
        verdict = await run_trial(rig, plan, schedule)
        await save_histories(rig, verdict, logs)
    return verdict


def _run_seeds(servers: Servers, logs: Path, seeds: range, faults: int) -> bool:
    totals: Counter[str] = Counter()
    failed = []
    for seed in seeds:
        alone = f"--first {seed} --seeds 1 --faults {faults}"
        stdout.print(f'Seed {seed} (alone: make chaos ARGS="{alone}")')
        began, schedule = time.monotonic(), draw(seed, faults, possible(servers))
        plan = plan_of(seed, faults * SECONDS_PER_FAULT + 2)
        verdict = asyncio.run(_try(servers, logs / f"seed-{seed}", plan, schedule))
        seconds, tally = time.monotonic() - began, {"faults": len(verdict.struck), **verdict.tally}
        totals.update(tally)
        save_result(seed, schedule, verdict, seconds)
        print_problems(verdict)
        outcome = "FAILED" if verdict.problems else "passed"
        stdout.print(f"  {outcome} in {seconds:.0f} s. {counts(tally)}")
        failed += [seed] if verdict.problems else []
    stdout.print(f"{len(seeds) - len(failed)} of {len(seeds)} seeds passed. {counts(totals)}")
    return not failed


def _is_caught(servers: Servers, logs: Path, sabotage: Sabotage) -> bool:
    stdout.print(f"Sabotage {sabotage.name}, in a copy of {sabotage.file}")
    source = broken_copy(sabotage, servers.home / sabotage.name)
    plan = plan_of(1, _SABOTAGE_S)
    verdict = asyncio.run(_try(servers, logs / sabotage.name, plan, sabotage.schedule, source))
    caught = sabotage.symptom in verdict.problems
    found = "; ".join(verdict.problems) or "nothing"
    stdout.print(f"  {'caught' if caught else 'MISSED'}. The checker found: {found}")
    return caught


def main(
    seeds: Annotated[int, typer.Option(min=1, max=10_000, help="How many seeds to run.")] = 5,
    faults: Annotated[int, typer.Option(min=MIN_FAULTS, max=1000, help="In each seed.")] = FAULTS,
    first: Annotated[int, typer.Option(min=0, help="The first seed.")] = 1,
    sabotage: Annotated[
        bool, typer.Option("--sabotage", help="Prove the checker on broken copies instead.")
    ] = False,
) -> None:
    """Exits with 1 if a seed fails, or if a sabotage goes unnoticed."""

    def drill(servers: Servers, logs: Path) -> bool:
        if sabotage:
            return sum(_is_caught(servers, logs, each) for each in SABOTAGES) == len(SABOTAGES)
        return _run_seeds(servers, logs, range(first, first + seeds), faults)

    run_drill(own_servers(1 if sabotage else BROKERS), drill)


if __name__ == "__main__":
    typer.run(main)
