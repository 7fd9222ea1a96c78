"""The metrics that the deal-stage and document-status contracts ask for."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

from domain.deals.deal import STATUS_OF_GROUP
from domain.deals.enums import DealStatus, DocumentStatus, EnumValue, StepGroup, is_known
from domain.deals.events import MESSENGER, NOTIFICATIONS, DealStageChanged, DocumentStatusChanged
from domain.outcomes import Caution, Outcome
from domain.steps import Origin, Step
from infra import metrics
from infra.telemetry import Telemetry

UNKNOWN = "unknown"


def known_labels(consumers: Sequence[str]) -> dict[metrics.Metric, list[dict[str, str]]]:
    """The series that the given consumers can be expected to have."""
    readers = [{"consumer": c.name} for c in (NOTIFICATIONS, MESSENGER) if c.name in consumers]
    stages = [*STATUS_OF_GROUP.items(), (UNKNOWN, UNKNOWN)]
    statuses = [*DocumentStatus, UNKNOWN] if NOTIFICATIONS.name in consumers else []
    return {
        metrics.STAGE_TRANSITIONS: [
            reader | {"to_step_group": group, "to_status": status}
            for reader in readers
            for group, status in stages
        ],
        metrics.DOCUMENT_TRANSITIONS: [{"to_status": status} for status in statuses],
        metrics.DELIVERY_DELAY: readers,
        metrics.UNKNOWN_ENUMS: readers,
    }


def measure(telemetry: Telemetry, consumer: str, steps: Sequence[Step], now: datetime) -> None:
    delays_s = []
    for step in steps:
        if Caution.UNKNOWN_ENUM in step.cautions:
            telemetry.count(metrics.UNKNOWN_ENUMS, consumer=consumer)
        change = step.event.payload if step.event else None
        if isinstance(change, DocumentStatusChanged) and step.outcome is Outcome.SKIPPED_STALE:
            telemetry.count(metrics.DOCUMENT_GUARD_HITS)
        if isinstance(change, DealStageChanged | DocumentStatusChanged) and step.published:
            _count_transition(telemetry, consumer, change)
            if step.origin is not Origin.LETTER:
                delays_s.append(max(0.0, (now - change.changed_at).total_seconds()))
    telemetry.observe(metrics.DELIVERY_DELAY, delays_s, consumer=consumer)


def _count_transition(
    telemetry: Telemetry, consumer: str, change: DealStageChanged | DocumentStatusChanged
) -> None:
    if isinstance(change, DocumentStatusChanged):
        status = _label(change.to_status, DocumentStatus)
        telemetry.count(metrics.DOCUMENT_TRANSITIONS, to_status=status)
    else:
        telemetry.count(
            metrics.STAGE_TRANSITIONS,
            consumer=consumer,
            to_step_group=_label(change.to_step_group, StepGroup),
            to_status=_label(change.to_status, DealStatus),
        )


def _label(value: EnumValue, enum: type[StrEnum]) -> str:
    """Outside text as a label would let a producer make any number of series."""
    return str(value) if is_known(value, enum) else UNKNOWN
