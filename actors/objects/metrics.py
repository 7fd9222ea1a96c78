"""The metrics of the chessboard consumer."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from domain.outcomes import Caution, ErrorCode, Outcome
from domain.state import Status
from domain.steps import Origin, Step
from infra import metrics
from infra.telemetry import Telemetry

_NOT_RESULTS = frozenset((Outcome.WAITING, Outcome.IMPLIED, Outcome.SKIPPED_DUPLICATE))
_COUNTED_CAUTIONS = {
    Caution.OUT_OF_ORDER: metrics.OUT_OF_ORDER,
    Caution.CLOCK_AHEAD: metrics.CLOCK_AHEAD,
    Caution.CONTRACT_VERSION: metrics.CONTRACT_MISMATCH,
}


def count_results(telemetry: Telemetry, steps: Sequence[Step]) -> None:
    count = telemetry.count
    moves = Counter((str(s.from_status), str(s.to_status)) for s in steps if s.published)
    for (source, target), times in moves.items():
        count(metrics.TRANSITIONS, times, **{"from": source, "to": target})
    for caution, times in Counter(each for step in steps for each in step.cautions).items():
        if metric := _COUNTED_CAUTIONS.get(caution):
            count(metric, times)
    for step in steps:
        if step.edit == "HoldExpiry" and step.to_status is Status.FREE:
            count(metrics.SWEEP_RELEASES, status=str(step.from_status))
        if step.retries:
            count(metrics.RETRIES, cause="not-found")
        if step.code and step.outcome is Outcome.DEAD_LETTERED and step.origin is not Origin.LETTER:
            count(metrics.DLQ, code=str(step.code))
            if step.code is ErrorCode.HOLD_MISMATCH:
                count(metrics.HOLD_MISMATCH)


def time_results(
    telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
) -> None:
    arrivals = [step.origin for step in steps].count(Origin.KAFKA)
    telemetry.observe(metrics.CONSUME_DURATION, [duration_ms] * arrivals)
    lags_s = [
        (now - step.event.created_at).total_seconds() if step.event.created_at < now else 0.0
        for step in steps
        if step.event and step.origin is not Origin.LETTER and step.outcome not in _NOT_RESULTS
    ]
    telemetry.observe(metrics.LAG, lags_s)
