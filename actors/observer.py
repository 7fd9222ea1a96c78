"""Turns a batch's committed steps into metrics and log lines."""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from actors.entity import Handler
from domain.outcomes import ErrorCode, Outcome
from domain.steps import Origin, Step
from infra import metrics
from infra.telemetry import Level, Telemetry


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
        lines = [line for step in steps for line in self._lines(step, now)]
        self._telemetry.write_logs([ln for ln in lines if ln["Level"] in self._telemetry.levels])

    def _lines(self, step: Step, now: datetime) -> list[dict[str, object]]:
        event, record = step.event, step.record
        subject = {
            "EventType": step.event_type,
            "MessageId": event and event.message_id,
            self._entity_key: step.entity_id,
            "DealId": step.deal_id,
        }
        lines = []
        if record and step.origin is Origin.KAFKA:
            consumed = self._telemetry.line(now, "info", "consumed") | subject
            consumed["Source"] = f"{record.topic}/{record.partition}@{record.offset}"
            if event:
                consumed["CorrelationId"] = event.correlation_id
                consumed |= event.payload.log_fields()
            lines.append(consumed)
        result = self._telemetry.line(now, _level(step), step.outcome) | subject
        result["FromStatus"], result["ToStatus"] = step.from_status, step.to_status
        if step.held_until:
            result[f"{step.to_status}Until"] = step.held_until
        if step.reason or step.cautions:
            result |= {"Reason": step.reason, "ErrorCode": step.code, "Warnings": step.cautions}
        if step.code is ErrorCode.HOLD_MISMATCH and step.outcome is Outcome.DEAD_LETTERED:
            lines.append(result | {"Event": "hold-mismatch"})
        lines.append(result)
        return lines


def _level(step: Step) -> Level:
    if step.outcome is Outcome.DEAD_LETTERED:
        return "error"
    return "warning" if step.cautions else "info"
