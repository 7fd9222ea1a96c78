"""The series that exist, at zero, before anything has happened.

Prometheus sees an increase only between two samples, so a series born at 1 would raise no alert.
"""

from collections.abc import Iterator, Sequence

from actors.deals.metrics import known_labels
from domain.edits import Action
from domain.outcomes import ErrorCode, Outcome
from domain.state import HELD, Status
from domain.wire.contracts import Consumer
from infra import metrics
from infra.telemetry import Series, series

_MOVES = {
    Status.FREE: (Status.RESERVED, Status.BOOKED, Status.SOLD, Status.HIDDEN),
    Status.RESERVED: (Status.FREE, Status.BOOKED, Status.SOLD),
    Status.BOOKED: (Status.FREE, Status.SOLD),
}
_DEAL_CODES = (ErrorCode.DEAL_NOT_FOUND, ErrorCode.DEAL_TENANT_MISMATCH)
_RETRY_CAUSES = ("infrastructure", "not-found", "version-conflict")
_WITH_NO_AUTHOR = {
    *(Action.DOUBT, Action.CLOSE_LETTER, Action.OUTSIDE_WRITE),
    *(Action.HOLD_EXPIRY, Action.RECHECK, Action.ROLLBACK),
}


def known_series(consumers: Sequence[Consumer]) -> Iterator[Series]:
    """Every counter and histogram of the catalogue. One that `_labels` omits has no labels."""
    labelled = _labels(consumers)
    for metric in metrics.CATALOGUE.values():
        if metric.kind != "gauge":
            yield from (series(metric, labels) for labels in labelled.get(metric, [{}]))


def _labels(consumers: Sequence[Consumer]) -> dict[metrics.Metric, list[dict[str, str]]]:
    topics = [topic for each in consumers for topic in (each.output_topic, each.dlq_topic)]
    return {
        metrics.TRANSITIONS: [
            {"from": source, "to": target} for source in _MOVES for target in _MOVES[source]
        ],
        metrics.RETRIES: [{"cause": cause} for cause in _RETRY_CAUSES],
        metrics.SWEEP_RELEASES: [{"status": status} for status in HELD],
        metrics.EDITS: [{"action": action} for action in Action if action not in _WITH_NO_AUTHOR],
        metrics.DLQ: [{"code": code} for code in ErrorCode if code not in _DEAL_CODES],
        metrics.EVENTS: [
            {"consumer": consumer.name, "outcome": outcome}
            for consumer in consumers
            for outcome in Outcome
        ],
        **known_labels([consumer.name for consumer in consumers]),
        metrics.PUBLISHED: [{"topic": topic} for topic in topics],
        metrics.API_REQUESTS: [],
        metrics.API_DURATION: [],
    }
