"""`make chaos`: the load test under seeded schedules of faults."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from chaos.report import counts, print_problems, save_histories
from chaos.rig import SOURCE, rig_on
from chaos.running import run_drill
from chaos.sabotage import SABOTAGES, Sabotage, broken_copy
from chaos.schedule import WINDOW_S, Strike, draw
from chaos.trial import Verdict, run_trial
from ops.loadtest.workload import Plan
from ops.local.stack import LocalStack
from ops.terminal.output import stdout

_SABOTAGE_S = 8


def plan_of(seed: int, duration_s: float) -> Plan:
    """Few objects, so that each has events on both sides of every fault."""
    return Plan(
        rate=300, duration_s=duration_s, objects=400, duplicates=0.05, disorder=0.05, seed=seed
    )


async def _try(
    stack: LocalStack, logs: Path, plan: Plan, schedule: Sequence[Strike], source: Path = SOURCE
) -> Verdict:
    stdout.print("  " + ", ".join(f"{at_s:g} s {kind}" for at_s, kind in schedule), soft_wrap=True)
    async with rig_on(stack, logs, source) as rig:
        verdict = await run_trial(rig, plan, schedule)
        await save_histories(rig, verdict, logs)
    return verdict


def _run_seeds(stack: LocalStack, logs: Path, seeds: range) -> bool:
    totals: Counter[str] = Counter()
    failed = []
    for seed in seeds:
        stdout.print(f'Seed {seed} (alone: make chaos ARGS="--first {seed} --seeds 1")')
        began = time.monotonic()
        plan = plan_of(seed, WINDOW_S + 4)
        verdict = asyncio.run(_try(stack, logs / f"seed-{seed}", plan, draw(seed)))
        tally = {"faults": len(verdict.struck), **verdict.tally}
        totals.update(tally)
        print_problems(verdict)
        outcome = "FAILED" if verdict.problems else "passed"
        stdout.print(f"  {outcome} in {time.monotonic() - began:.0f} s. {counts(tally)}")
        failed += [seed] if verdict.problems else []
    stdout.print(f"{len(seeds) - len(failed)} of {len(seeds)} seeds passed. {counts(totals)}")
    return not failed


def _is_caught(stack: LocalStack, logs: Path, sabotage: Sabotage) -> bool:
    stdout.print(f"Sabotage {sabotage.name}, in a copy of {sabotage.file}")
    source = broken_copy(sabotage, stack.home / sabotage.name)
    plan = plan_of(1, _SABOTAGE_S)
    verdict = asyncio.run(_try(stack, logs / sabotage.name, plan, sabotage.schedule, source))
    caught = sabotage.symptom in verdict.problems
    found = "; ".join(verdict.problems) or "nothing"
    stdout.print(f"  {'caught' if caught else 'MISSED'}. The checker found: {found}")
    return caught


def main(
    seeds: Annotated[int, typer.Option(min=1, max=10_000, help="How many seeds to run.")] = 20,
    first: Annotated[int, typer.Option(min=0, help="The first seed.")] = 1,
    sabotage: Annotated[
        bool, typer.Option("--sabotage", help="Prove the checker on broken copies instead.")
    ] = False,
) -> None:
    """Exits with 1 if a seed fails, or if a sabotage goes unnoticed."""

    def drill(stack: LocalStack, logs: Path) -> bool:
        if sabotage:
            return sum(_is_caught(stack, logs, each) for each in SABOTAGES) == len(SABOTAGES)
        return _run_seeds(stack, logs, range(first, first + seeds))

    run_drill(drill)


if __name__ == "__main__":
    typer.run(main)
