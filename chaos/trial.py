"""One trial: load under a schedule of faults, then the verdict."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from chaos import evidence
from chaos.faults import Faults
from chaos.races import Races
from chaos.rig import Rig
from chaos.schedule import Kind, Strike
from domain.property_object import STATUS_TOPIC
from ops.loadtest.announcements import Announcements
from ops.loadtest.checker import check
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.outages import persist
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, generate

_TOP_UP_S = 2
_TOP_UP_OBJECTS = 100
_STRIKE_TIMEOUT_S = 120


@dataclass
class Verdict:
    problems: defaultdict[str, list[UUID]] = field(default_factory=lambda: defaultdict(list))
    """Each with some of the objects that show it."""
    struck: list[tuple[Kind, float]] = field(default_factory=list)
    """The faults that landed, each with the time that its recovery began."""
    timings: list[tuple[float, float]] = field(default_factory=list)
    """When each message was due, and when it had its result."""
    tally: Counter[str] = field(default_factory=Counter)


async def run_trial(rig: Rig, plan: Plan, schedule: Sequence[Strike]) -> Verdict:
    verdict, races = Verdict(), Races(rig)
    faults = Faults(rig, races, Random(plan.seed))

    async def strike(at_s: float, kind: Kind) -> None:
        await asyncio.sleep(at_s)
        try:
            async with asyncio.timeout(_STRIKE_TIMEOUT_S):
                verdict.struck.append((kind, await faults.inflict(kind)))
        except TimeoutError:
            verdict.problems[f"{kind} could not be carried out"] = []

    scripts = [await _prepare(rig, plan)]
    async with asyncio.TaskGroup() as group:
        strikes = [group.create_task(strike(*each)) for each in schedule]
        await Sender(rig.settings, scripts[0]).run()
        # A fault that had to wait for its target must still find events in flight.
        while not all(each.done() for each in strikes):
            seed = plan.seed * 1000 + len(scripts)
            top_up = replace(plan, duration_s=_TOP_UP_S, objects=_TOP_UP_OBJECTS, seed=seed)
            scripts.append(await _prepare(rig, top_up))
            await Sender(rig.settings, scripts[-1]).run()
    await _judge(rig, scripts, races, verdict)
    return verdict


async def _prepare(rig: Rig, plan: Plan) -> Script:
    ids, workload = Ids(), await asyncio.to_thread(generate, plan)
    await persist(lambda: add_objects(rig.settings, ids, plan.objects))
    return Script(workload, ids, time.time())


async def _judge(rig: Rig, scripts: Sequence[Script], races: Races, verdict: Verdict) -> None:
    if not await evidence.settles(rig):
        verdict.problems["the service did not catch up by itself"] = []
    if rig.copies.crashes:
        verdict.problems["a running copy of the service exited by itself"] = []
    records = await persist(lambda: evidence.read(rig.settings, [STATUS_TOPIC]))
    for script in scripts:
        await _judge_load(rig, script, records, verdict)
    winners, wrong = await races.judge(evidence.first_deliveries(records))
    verdict.tally.update({f"races won by the {who}": count for who, count in winners.items()})
    if wrong:
        verdict.problems["races that ended in neither serial order"] = wrong
    flats = [each.ids.objects[n] for each in scripts for n in range(each.workload.plan.objects)]
    if needless := await evidence.needless_letters(rig, flats):
        verdict.problems["dead letters caused by infrastructure"] = needless


async def _judge_load(rig: Rig, script: Script, records: Sequence[Any], verdict: Verdict) -> None:
    heard, prefix = Announcements(script.workload, script.ids), script.ids.objects.prefix.encode()
    for record in records:
        if record.key.startswith(prefix):
            heard.add([record.value], record.timestamp / 1000)
    findings = await check(rig.database, script, heard)
    for fault, problem in findings.problems.items():
        verdict.problems[fault] += problem.examples
    rate = script.workload.plan.rate
    verdict.timings += [(script.starts_at + n / rate, at) for n, at in enumerate(findings.done_at)]
    verdict.tally.update(
        {
            "messages": len(script.workload.order),
            "status events": heard.count,
            "status events sent again": heard.resends,
            "dead letters healed": findings.closed_letters,
        }
    )
