"""The sum of every actor's reports since the service started."""

from collections import Counter

from infra.metrics import Metric
from infra.telemetry import Histogram, Report, Series, series


class Totals:
    """Kept in the driver, so a counter does not start again when an actor does."""

    def __init__(self) -> None:
        self.counters: Counter[Series] = Counter()
        self.histograms: dict[Series, Histogram] = {}
        self.gauges: dict[Series, float] = {}

    def add(self, report: Report) -> None:
        self.counters.update(report.counters)
        self.gauges.update(report.gauges)
        for key, more in report.histograms.items():
            known = self.histograms.get(key, Histogram([0] * len(more.counts)))
            counts = [sum(pair) for pair in zip(known.counts, more.counts, strict=True)]
            self.histograms[key] = Histogram(counts, known.total + more.total)

    def gauge(self, metric: Metric, **labels: str) -> float:
        return self.gauges.get(series(metric, labels), 0.0)
