"""Turns a batch's committed steps into metrics and log lines."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeAlias

from msgspec import Raw
from msgspec.json import encode

from actors.entity import Handler
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step
from infra import metrics
from infra.telemetry import Level, Telemetry

_Line: TypeAlias = dict[str, object]


class Observer:
    def __init__(self, handler: Handler[Any], telemetry: Telemetry) -> None:
        self._handler = handler
        self._consumer = consumer = handler.consumer
        self._telemetry = telemetry
        self._entity_key = consumer.entity_field.title().replace("_", "")

    def committed(self, steps: Sequence[Step], received_ns: int, now: datetime) -> None:
        for outcome, count in Counter(step.outcome for step in steps).items():
            self._telemetry.count(
                metrics.EVENTS, count, consumer=self._consumer.name, outcome=outcome
            )
        self._handler.measure(self._telemetry, steps, (time.time_ns() - received_ns) / 1e6, now)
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
                consumed["CorrelationId"] = event.correlation_id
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
