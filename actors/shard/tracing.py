"""Spans receive → process → store, made after a batch's commit from the times that it took."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from opentelemetry.context import Context
from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from domain.outcomes import Outcome
from domain.steps import Step
from domain.wire.contracts import Consumer
from domain.wire.messages import Record
from infra.otlp import SERVICE_NAME

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

_W3C = TraceContextTextMapPropagator()


class Timeline(NamedTuple):
    """When a batch reached each stage. With retries, storing runs from the first write on."""

    received_ns: int
    processing_ns: int
    storing_ns: int


class Spans:
    def __init__(self, provider: "TracerProvider", consumer: Consumer, actor: str) -> None:
        self._provider = provider
        self._tracer = provider.get_tracer(SERVICE_NAME)
        self._consumer = consumer
        self._actor = actor

    def committed(self, steps: Sequence[Step], timeline: Timeline, ended_ns: int) -> None:
        for step in steps:
            if record := step.record:
                self._trace(step, record, timeline, ended_ns)

    def flush(self) -> None:
        self._provider.force_flush()

    def close(self) -> None:
        self._provider.shutdown()

    def _trace(self, step: Step, record: Record, timeline: Timeline, ended_ns: int) -> None:
        start = self._tracer.start_span
        receive = start(
            "receive", _parent(record), SpanKind.CONSUMER, start_time=timeline.received_ns
        )
        if not receive.is_recording():
            return
        receive.set_attributes(self._delivery(step, record))
        process = start(
            "process",
            set_span_in_context(receive),
            attributes=self._decision(step),
            start_time=timeline.processing_ns,
        )
        if step.outcome is Outcome.DEAD_LETTERED:
            process.set_status(StatusCode.ERROR, step.code)
        store = start(
            "store",
            set_span_in_context(process),
            SpanKind.CLIENT,
            {"db.system.name": "postgresql"},
            start_time=timeline.storing_ns or timeline.processing_ns,
        )
        for span in (store, process, receive):
            span.end(ended_ns)

    def _delivery(self, step: Step, record: Record) -> dict[str, str | int]:
        return {
            "messaging.system": "kafka",
            "messaging.consumer.group.name": self._consumer.group,
            "messaging.destination.name": record.topic,
            "messaging.destination.partition.id": str(record.partition),
            "messaging.kafka.offset": record.offset,
            **({"messaging.message.id": str(step.event.message_id)} if step.event else {}),
            "chessboard.origin": step.origin.name.lower(),
            "chessboard.actor": self._actor,
        }

    def _decision(self, step: Step) -> dict[str, str]:
        """Ids and fixed words only: no text of the event or of an error reaches a span."""
        fields = {
            "event_type": step.event_type,
            "deal_id": step.deal_id,
            self._consumer.entity_field: step.entity_id,
            "outcome": step.outcome,
            "from_status": step.from_status,
            "to_status": step.to_status,
            "error_code": step.code,
            **(step.event.payload.span_fields() if step.event else {}),
        }
        return {f"chessboard.{name}": str(value) for name, value in fields.items() if value}


def _parent(record: Record) -> Context:
    return _W3C.extract({name: value.decode("latin-1") for name, value in record.headers if value})
