"""Throughput and p99 over the last minutes, from snapshots of the service's totals."""

from bisect import bisect_left
from collections import deque
from itertools import accumulate, pairwise
from typing import NamedTuple

from domain.outcomes import Outcome
from infra.metrics import EVENTS, LAG, Metric
from infra.telemetry import series
from ops.monitoring.totals import Totals

SAMPLE_EVERY_S = 5
WINDOW_S = 600


class Point(NamedTuple):
    ago_s: float
    events_per_s: float
    p99_s: float | None
    """None when no event finished. The last bound of the histogram stands for anything above."""


class _Snapshot(NamedTuple):
    at_s: float
    events: int
    lag_counts: list[int]


class Trend:
    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self._snapshots: deque[_Snapshot] = deque(maxlen=WINDOW_S // SAMPLE_EVERY_S + 1)

    def sample(self, now_s: float) -> None:
        # An event that waits is counted again when it settles.
        events = sum(
            count
            for (name, labels), count in self._totals.counters.items()
            if name == EVENTS.name and ("outcome", Outcome.WAITING) not in labels
        )
        lag = self._totals.histograms.get(series(LAG, {}))
        counts = list(lag.counts) if lag else [0] * (len(LAG.bounds) + 1)
        self._snapshots.append(_Snapshot(now_s, events, counts))

    def points(self) -> list[Point]:
        """Oldest first."""
        points = (
            Point(
                self._snapshots[-1].at_s - new.at_s,
                (new.events - old.events) / (new.at_s - old.at_s),
                _p99([n - o for n, o in zip(new.lag_counts, old.lag_counts, strict=True)]),
            )
            for old, new in pairwise(self._snapshots)
        )
        return [point for point in points if point.ago_s <= WINDOW_S]


def gauges_by(totals: Totals, metric: Metric, label: str) -> dict[str, float]:
    return {
        dict(labels)[label]: value
        for (name, labels), value in totals.gauges.items()
        if name == metric.name
    }


def _p99(counts: list[int]) -> float | None:
    """Interpolated inside its bucket, as Prometheus's `histogram_quantile` does."""
    cumulative = list(accumulate(counts))
    if not cumulative[-1]:
        return None
    rank = 0.99 * cumulative[-1]
    bucket = bisect_left(cumulative, rank)
    if bucket == len(LAG.bounds):
        return LAG.bounds[-1]
    low, high = (0, *LAG.bounds)[bucket], LAG.bounds[bucket]
    return high - (high - low) * (cumulative[bucket] - rank) / counts[bucket]
