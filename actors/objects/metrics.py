"""The metrics of the chessboard consumer."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from domain.edits import Action
from domain.outcomes import WAITING, Caution, ErrorCode, Outcome
from domain.state import FREE
from domain.steps import KAFKA, LETTER, Step
from infra import metrics
from infra.telemetry import Telemetry

_NOT_RESULTS = frozenset((WAITING, Outcome.IMPLIED, Outcome.SKIPPED_DUPLICATE))
_COUNTED_CAUTIONS = {
    Caution.OUT_OF_ORDER: metrics.OUT_OF_ORDER,
    Caution.CLOCK_AHEAD: metrics.CLOCK_AHEAD,
    Caution.CONTRACT_VERSION: metrics.CONTRACT_MISMATCH,
}


def count_results(telemetry: Telemetry, steps: Sequence[Step]) -> None:
    count = telemetry.count
    moves = Counter([(step.from_status, step.to_status) for step in steps if step.published])
    for (source, target), times in moves.items():
        count(metrics.TRANSITIONS, times, **{"from": str(source), "to": str(target)})
    for caution, times in Counter(each for step in steps for each in step.cautions).items():
        if metric := _COUNTED_CAUTIONS.get(caution):
            count(metric, times)
    for step in [step for step in steps if step.edit or step.retries or step.code]:
        if step.edit is Action.HOLD_EXPIRY and step.to_status is FREE:
            count(metrics.SWEEP_RELEASES, status=str(step.from_status))
        if step.retries:
            count(metrics.RETRIES, cause="not-found")
        if step.code and step.outcome is Outcome.DEAD_LETTERED and step.origin is not LETTER:
            count(metrics.DLQ, code=str(step.code))
            if step.code is ErrorCode.HOLD_MISMATCH:
                count(metrics.HOLD_MISMATCH)


def time_results(
    telemetry: Telemetry, steps: Sequence[Step], duration_ms: float, now: datetime
) -> None:
    arrivals = [step.origin for step in steps].count(KAFKA)
    telemetry.observe(metrics.CONSUME_DURATION, [duration_ms] * arrivals)
    lags_s = [
        (now - step.event.created_at).total_seconds() if step.event.created_at < now else 0.0
        for step in steps
        if step.event and step.origin is not LETTER and step.outcome not in _NOT_RESULTS
    ]
    telemetry.observe(metrics.LAG, lags_s)
