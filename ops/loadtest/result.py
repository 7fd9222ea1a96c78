"""A run's figures and its verdict."""

import math
from collections.abc import Sequence
from statistics import quantiles

from domain.wire.envelope import Wire
from ops.loadtest.announcements import Announcements
from ops.loadtest.checker import Findings
from ops.loadtest.problems import Fault, Problem
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import HOT_OBJECT, Plan

PERCENTILES = (10, 25, 50, 75, 90, 95, 99, 99.5, 99.9)

_MAX_WINDOWS = 60


class Latency(Wire):
    count: int
    percentiles_s: dict[str, float]
    max_s: float

    def at(self, percentile: float) -> float:
        return self.percentiles_s[f"P{percentile:g}"]


class Window(Wire):
    from_s: float
    latency: Latency | None


class Result(Wire):
    passed: bool
    sla_s: float
    plan: Plan
    tenant_id: str
    messages: int
    duplicates: int
    status_events: int
    status_resends: int
    closed_dead_letters: int
    latency: Latency | None
    hot_object_latency: Latency | None
    other_objects_latency: Latency | None
    windows: list[Window]
    sent_late: int
    max_send_lag_s: float
    problems: dict[Fault, Problem]
    transitions: int = 0
    """The CRM's changes of status."""
    transitions_published: int = 0


def summarise(
    script: Script, sender: Sender, heard: Announcements, findings: Findings, sla_s: float
) -> Result:
    workload, plan = script.workload, script.workload.plan
    window_s = math.ceil(plan.duration_s / _MAX_WINDOWS)
    windows: list[list[float]] = [[] for _ in range(math.ceil(plan.duration_s / window_s))]
    hot: list[float] = []
    others: list[float] = []
    for slot, (event, done_at) in enumerate(zip(workload.order, findings.done_at, strict=True)):
        if done_at:
            due_s = slot / plan.rate
            latency_s = max(0.0, done_at - script.starts_at - due_s)
            windows[min(int(due_s / window_s), len(windows) - 1)].append(latency_s)
            (hot if workload.crm.objects[event] == HOT_OBJECT else others).append(latency_s)
    overall = latency_of(hot + others)
    return Result(
        passed=not findings.problems and overall is not None and overall.at(99) < sla_s,
        sla_s=sla_s,
        plan=plan,
        tenant_id=str(script.ids.tenant),
        messages=len(workload.order),
        duplicates=workload.duplicates,
        status_events=heard.count,
        status_resends=heard.resends,
        closed_dead_letters=findings.closed_letters,
        latency=overall,
        hot_object_latency=latency_of(hot) if plan.hot_share else None,
        other_objects_latency=latency_of(others) if plan.hot_share else None,
        windows=[Window(n * window_s, latency_of(each)) for n, each in enumerate(windows)],
        sent_late=sender.late,
        max_send_lag_s=round(sender.max_lag_s, 4),
        problems=dict(findings.problems),
        transitions=findings.transitions,
        transitions_published=findings.transitions_published,
    )


def latency_of(samples: Sequence[float]) -> Latency | None:
    if not samples:
        return None
    at_least_two = samples if len(samples) > 1 else [*samples, *samples]
    cuts = quantiles(at_least_two, n=1000, method="inclusive")
    chosen = {f"P{each:g}": round(cuts[round(each * 10) - 1], 4) for each in PERCENTILES}
    return Latency(len(samples), chosen, round(max(samples), 4))
