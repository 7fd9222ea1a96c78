"""`make failover`: what one fault at a time does to latency."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from chaos.faults import possible
from chaos.report import print_problems, save_histories
from chaos.rig import Rig, rig_on, until_whole
from chaos.running import run_drill
from chaos.schedule import Kind, Strike
from chaos.servers import Servers, own_servers
from chaos.trial import Verdict, run_trial
from ops.loadtest.result import latency_of
from ops.loadtest.workload import Plan
from ops.monitoring.thresholds import SLA_S
from ops.terminal.output import stdout

_JUDGED = (Kind.KILL_SHARD, Kind.KILL_INGEST, Kind.KILL_RELAY, Kind.KILL_SUPERVISOR)
# These go last, since they leave the service or its topics another shape.
_RESHAPING = (Kind.RESIZE, Kind.NEW_PARTITIONS)
# A hand-over that people plan must keep every event inside the SLA.
_PLANNED = (Kind.RESIZE, Kind.UPGRADE)
_SLA_PLAN = Plan(rate=500, duration_s=60, objects=5000)
_RECOVERY_PLAN = Plan(rate=300, duration_s=7, objects=400)


class Part(StrEnum):
    SLA = "sla"
    RECOVERY = "recovery"


def recovery_s(timings: Sequence[tuple[float, float]], began_at: float) -> float:
    """The longest that any message waited after that moment. A relapse counts too."""
    return max(done_at - max(due_at, began_at) for due_at, done_at in timings)


async def _try(rig: Rig, logs: Path, plan: Plan, strike: Strike) -> Verdict:
    await until_whole(rig.copies)
    verdict = await run_trial(rig, plan, [strike])
    print_problems(verdict)
    await save_histories(rig, verdict, logs)
    return verdict


async def _holds_the_sla(rig: Rig, logs: Path, kind: Kind) -> bool:
    verdict = await _try(rig, logs, _SLA_PLAN, Strike(_SLA_PLAN.duration_s / 3, kind))
    latency = latency_of([done_at - due_at for due_at, done_at in verdict.timings])
    if verdict.problems or latency is None:
        return False
    inside = latency.at(99) < SLA_S
    stdout.print(
        f"  {kind:<22} p50 {latency.at(50):.2f} s  p99 {latency.at(99):.2f} s  "
        f"max {latency.max_s:.2f} s  {'inside' if inside else 'OUTSIDE'} the SLA"
    )
    return inside


async def _recovers(rig: Rig, logs: Path, kind: Kind) -> bool:
    verdict = await _try(rig, logs, _RECOVERY_PLAN, Strike(1.5, kind))
    if verdict.problems:
        return False
    ((_, began_at),) = verdict.struck
    longest_s = recovery_s(verdict.timings, began_at)
    misses_the_sla = kind in _PLANNED and longest_s >= SLA_S
    stdout.print(f"  {kind:<22} {longest_s:.1f} s{'  OUTSIDE the SLA' if misses_the_sla else ''}")
    return not misses_the_sla


async def _measure(
    parts: Sequence[Part], kinds: Sequence[Kind], servers: Servers, logs: Path
) -> bool:
    passed = []
    async with rig_on(servers, logs / "service") as rig:
        if Part.SLA in parts:
            stdout.print(f"{_SLA_PLAN.duration_s:g} s at {_SLA_PLAN.rate:g} messages a second:")
            passed += [await _holds_the_sla(rig, logs, kind) for kind in kinds or _JUDGED]
        if Part.RECOVERY in parts:
            stdout.print(f"Recovery at {_RECOVERY_PLAN.rate:g} messages a second:")
            for kind in sorted(kinds or possible(servers), key=_RESHAPING.__contains__):
                passed.append(await _recovers(rig, logs, kind))
    return all(passed)


def main(
    part: Annotated[Part | None, typer.Option(help="Only this half of the drill.")] = None,
    fault: Annotated[list[Kind] | None, typer.Option(help="Only this fault. Repeatable.")] = None,
) -> None:
    """Exits with 1 on a wrong result, or if the SLA is missed.

    That is a 60 s run's p99, or any event's wait in a resize or an upgrade.
    """
    measure = partial(_measure, [part] if part else list(Part), fault or [])
    run_drill(own_servers(), lambda servers, logs: asyncio.run(measure(servers, logs)))


if __name__ == "__main__":
    typer.run(main)
