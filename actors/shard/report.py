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
from domain.state import BOOKED, RESERVED
from domain.steps import KAFKA, Step
from infra import metrics
from infra.batches import batched
from infra.clock import Clock
from infra.telemetry import Telemetry

_Line: TypeAlias = dict[str, object]
_STEPS_LOGGED_AT_ONCE = 100
"""Their lines fit the processor's cache."""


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
        for outcome, count in Counter([step.outcome for step in steps]).items():
            self._telemetry.count(
                metrics.EVENTS, count, consumer=self._consumer.name, outcome=outcome
            )
        self._repository.measure(self._telemetry, steps, (ended_ns - self._received_ns) / 1e6, now)
        at = Raw(encode(now))
        for some in batched(steps, _STEPS_LOGGED_AT_ONCE):
            self._telemetry.write_logs(self._lines(some, at))

    def _lines(self, steps: Sequence[Step], at: Raw) -> list[_Line]:
        """A `consumed` line for each arrival, and a line for each result."""
        levels, actor, entity_key = self._telemetry.levels, self._telemetry.actor, self._entity_key
        logged_origin = KAFKA if "info" in levels else None
        lines: list[_Line] = []
        for step in steps:
            event = step.event
            line: _Line = {
                "Time": at,
                "Level": "info",
                "Event": step.outcome,
                "Actor": actor,
                "EventType": event.payload.event_type if event else step.event_type,
                "MessageId": event.message_id if event else None,
                entity_key: step.entity_id,
                "DealId": step.deal_id,
                "FromStatus": step.from_status,
                "ToStatus": step.to_status,
                "ReservedUntil": step.held_until if step.to_status is RESERVED else None,
                "BookedUntil": step.held_until if step.to_status is BOOKED else None,
            }
            if step.origin is logged_origin:
                lines.append(_consumed(step, line.copy()))
            if step.reason or step.cautions or step.code:
                lines += [each for each in _explained(step, line) if each["Level"] in levels]
            elif logged_origin:
                lines.append(line)
        return lines


def _consumed(step: Step, line: _Line) -> _Line:
    event = step.event
    record = event.record if event else step.invalid_record
    assert record is not None
    line["Event"], line["Source"] = "consumed", f"{record.topic}/{record.partition}@{record.offset}"
    if event:
        line["CorrelationId"] = event.logged_correlation_id
        line.update(event.payload.log_fields())
    return line


def _explained(step: Step, line: _Line) -> list[_Line]:
    line["Reason"], line["Warnings"] = step.reason, step.cautions
    if step.code:
        line["ErrorCode"] = step.code
    if step.outcome is not Outcome.DEAD_LETTERED:
        line["Level"] = "warning" if step.cautions else "info"
        return [line]
    line["Level"] = "error"
    is_mismatch = step.code is ErrorCode.HOLD_MISMATCH
    return [line | {"Event": "hold-mismatch"}, line] if is_mismatch else [line]
