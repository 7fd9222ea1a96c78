"""One trial: load under a schedule of faults, then the verdict."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from operator import itemgetter
from random import Random
from typing import Any
from uuid import UUID

from msgspec.structs import replace

from chaos import evidence
from chaos.deals import Deals
from chaos.faults import Faults
from chaos.races import Races
from chaos.rig import Rig
from chaos.rollbacks import Rollback, unrepaired, without_undone
from chaos.schedule import Kind, Strike
from domain.objects.property_object import STATUS_TOPIC
from domain.outcomes import ErrorCode
from infra.loops import until_one_ends
from ops.dlq.discard import discard
from ops.dlq.selection import select
from ops.editor import Editor
from ops.loadtest.announcements import Announcements
from ops.loadtest.checker import check
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.outages import persist
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, Workload, generate
from persistence.views.letter_views import Filter

_TOP_UPS = 16
_FIRST_TOP_UP_S = 2
_TOP_UP_OBJECTS = 200
_STRIKE_TIMEOUT_S = 600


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
    verdict, races, deals = Verdict(), Races(rig), Deals(rig)
    faults = Faults(rig, races, Random(plan.seed))
    # Or those that had to wait for a target would all strike the first one at once.
    turns = {kind: asyncio.Lock() for kind in Kind}

    async def strike(at_s: float, kind: Kind) -> None:
        await asyncio.sleep(at_s)
        try:
            async with turns[kind], asyncio.timeout(_STRIKE_TIMEOUT_S):
                verdict.struck.append((kind, await faults.inflict(kind)))
        except TimeoutError:
            verdict.problems[f"{kind} could not be carried out"] = []

    # Every object is stored before the first fault, since a rollback would undo an import.
    await races.prepare()
    loads = [await _prepare(rig, each) for each in (plan, *_top_ups(plan))]
    scripts: list[Script] = []
    is_over = asyncio.Event()
    async with asyncio.TaskGroup() as group:
        strikes = [group.create_task(strike(*each)) for each in schedule]
        group.create_task(deals.send_until(is_over))
        for workload, ids in loads:
            scripts.append(Script(workload, ids, time.time()))
            await _send(rig, scripts[-1], faults.kafka.has_grown)
            if all(each.done() for each in strikes):
                break
        is_over.set()
    await _judge(rig, scripts, races, deals, faults.postgres.rollbacks, verdict)
    return verdict


def _top_ups(plan: Plan) -> list[Plan]:
    """A fault that had to wait for its target must still find events in flight."""
    top_up = replace(plan, objects=_TOP_UP_OBJECTS)
    return [
        replace(top_up, duration_s=number * _FIRST_TOP_UP_S, seed=plan.seed * 1000 + number)
        for number in range(1, _TOP_UPS + 1)
    ]


async def _prepare(rig: Rig, plan: Plan) -> tuple[Workload, Ids]:
    await add_objects(rig.settings, ids := Ids(), plan.objects)
    return await asyncio.to_thread(generate, plan), ids


async def _send(rig: Rig, script: Script, has_grown: asyncio.Event) -> None:
    """A sender counts the partitions as it starts, so it starts again when there are new ones."""
    sender = Sender(rig.settings, script)
    while sender.sent < len(script.workload.order):
        has_grown.clear()
        await until_one_ends(sender.run(), has_grown.wait())


async def _judge(
    rig: Rig,
    scripts: Sequence[Script],
    races: Races,
    deals: Deals,
    rollbacks: Sequence[Rollback],
    verdict: Verdict,
) -> None:
    has_settled = await evidence.settles(rig)
    if has_settled and await _answer_doubts(rig, scripts[0].starts_at, rollbacks, verdict):
        has_settled = await evidence.settles(rig)
    if not has_settled:
        verdict.problems["the service did not catch up by itself"] = []
    if rig.copies.crashes:
        verdict.problems["a running copy of the service exited by itself"] = []
    if await evidence.reported_gaps(rig):
        verdict.problems["a gap was reported, though Kafka lost nothing"] = []
    everything = await persist(lambda: evidence.read(rig.settings, [STATUS_TOPIC]))
    records = without_undone(everything, await evidence.recorded_status_events(rig), rollbacks)
    verdict.tally["status events rolled back"] = len(everything) - len(records)
    records = list(unrepaired(records, await evidence.sequence_raises(rig)))
    followed = evidence.first_deliveries(everything)
    for script in scripts:
        await _judge_load(rig, script, records, verdict)
        if misled := misled_about(script, followed):
            verdict.problems["objects that a reader of the topic has in the wrong state"] += misled
    winners, wrong = await races.judge(evidence.first_deliveries(records))
    verdict.tally.update({f"races won by the {who}": count for who, count in winners.items()})
    if wrong:
        verdict.problems["races that ended in neither serial order"] = wrong
    flats = [each.ids.objects[n] for each in scripts for n in range(each.workload.plan.objects)]
    if needless := await evidence.needless_letters(rig, flats):
        verdict.problems["dead letters caused by infrastructure"] = needless
    verdict.problems.update(await deals.judge(rollbacks))
    verdict.tally.update({"deal events": deals.messages, "deliveries": deals.due.total()})


async def _answer_doubts(
    rig: Rig, since: float, rollbacks: Sequence[Rollback], verdict: Verdict
) -> bool:
    """As an operator who has seen that the CRM's events were true. False if there was no doubt."""
    doubts = await evidence.doubts(rig, since)  # Earlier trials on this rig have had theirs.
    verdict.tally["doubts after a rollback"] = len(doubts)
    first_at = min((each.began_at for each in rollbacks), default=inf)
    if baseless := [flat for flat, at in doubts if at < first_at]:
        verdict.problems["objects doubted with no rollback"] = baseless
    if doubts:
        await persist(lambda: _discard_doubts(rig))
    return bool(doubts)


async def _discard_doubts(rig: Rig) -> None:
    stubs = await select(rig.database, Filter(codes=[ErrorCode.DOUBTED]))
    async for _ in discard(rig.database, stubs, Editor("chaos"), "they were true", dry_run=False):
        pass


def misled_about(script: Script, followed: Mapping[UUID, Sequence[Any]]) -> list[UUID]:
    """A reader knows of no rollback. It believes the last event, or the highest Sequence."""

    def believed(changes: Sequence[Any]) -> set[str]:
        highest = max(changes, key=itemgetter("Sequence"))
        return {changes[-1]["ToStatus"], highest["ToStatus"]}

    truths = {script.ids.objects[n]: t.status for n, t in enumerate(script.workload.crm.truths)}
    beliefs = {flat: believed(changes) for flat, changes in followed.items()}
    return [flat for flat, status in truths.items() if beliefs.get(flat, {"Free"}) != {status}]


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
