"""Turns a batch's committed steps into metrics, log lines and spans."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

from msgspec import Raw
from msgspec.json import encode

from actors.shard.entity import Repository
from actors.shard.tracing import Spans, Timeline
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step
from infra import metrics
from infra.clock import Clock
from infra.telemetry import Level, Telemetry

_Line: TypeAlias = dict[str, object]


class BatchReport:
    """Made when a batch reaches its shard, and told of each stage as it begins."""

    def __init__(
        self, repository: Repository[Any], telemetry: Telemetry, spans: Spans | None, clock: Clock
    ) -> None:
        self.steps: list[Step] = []
        self._repository = repository
        self._consumer = consumer = repository.consumer
        self._telemetry = telemetry
        self._spans = spans
        self._clock = clock
        self._entity_key = consumer.entity_field.title().replace("_", "")
        self._received_ns = time.time_ns()
        self._processing_ns = self._storing_ns = 0

    def processing(self) -> None:
        self._processing_ns = time.time_ns()

    def storing(self) -> None:
        self._storing_ns = self._storing_ns or time.time_ns()

    def committed(self, steps: Sequence[Step]) -> None:
        self.steps += steps
        now, ended_ns = self._clock(), time.time_ns()
        if self._spans:
            timeline = Timeline(self._received_ns, self._processing_ns, self._storing_ns)
            self._spans.committed(steps, timeline, ended_ns)
        for outcome, count in Counter(step.outcome for step in steps).items():
            self._telemetry.count(
                metrics.EVENTS, count, consumer=self._consumer.name, outcome=outcome
            )
        self._repository.measure(self._telemetry, steps, (ended_ns - self._received_ns) / 1e6, now)
        lines: list[_Line] = []
        at = Raw(encode(now))
        for step in steps:
            self._add_lines(step, at, lines)
        self._telemetry.write_logs(lines)

    def _add_lines(self, step: Step, at: Raw, lines: list[_Line]) -> None:
        event, record = step.event, step.record
        line: _Line = {
            "Time": at,
            "Level": "info",
            "Event": "consumed",
            "Actor": self._telemetry.actor,
            "EventType": step.event_type,
            "MessageId": event and event.message_id,
            self._entity_key: step.entity_id,
            "DealId": step.deal_id,
        }
        if record and step.origin is Origin.KAFKA and "info" in self._telemetry.levels:
            consumed = line.copy()
            consumed["Source"] = f"{record.topic}/{record.partition}@{record.offset}"
            if event:
                consumed["CorrelationId"] = event.logged_correlation_id
                consumed |= event.payload.log_fields()
            lines.append(consumed)
        level = _level(step)
        if level not in self._telemetry.levels:
            return
        line["Level"], line["Event"] = level, step.outcome
        line["FromStatus"], line["ToStatus"] = step.from_status, step.to_status
        if step.held_until:
            line[f"{step.to_status}Until"] = step.held_until
        if step.reason or step.cautions:
            line["Reason"], line["Warnings"] = step.reason, step.cautions
        if step.code:
            line["ErrorCode"] = step.code
        if level == "error" and step.code is ErrorCode.HOLD_MISMATCH:
            lines.append(line | {"Event": "hold-mismatch"})
        lines.append(line)


def _level(step: Step) -> Level:
    if step.outcome is Outcome.DEAD_LETTERED:
        return "error"
    return "warning" if step.cautions else "info"
