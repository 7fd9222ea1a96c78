"""Hands the totals to the OpenTelemetry SDK, which serves `/metrics` and exports over OTLP."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from aiohttp import web
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics import MeterProvider, export
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from prometheus_client import CollectorRegistry
from prometheus_client.aiohttp import make_aiohttp_handler

from infra import otlp
from infra.metrics import CATALOGUE, Metric
from infra.telemetry import Histogram, Series
from ops.monitoring.totals import Totals

_CUMULATIVE = export.AggregationTemporality.CUMULATIVE
_LAST_EXPORT_MS = 3000

V = TypeVar("V")


class Meters:
    def __init__(self, totals: Totals, known: Iterable[Series]) -> None:
        producer = _Producer(totals, known)
        self.registry = CollectorRegistry()
        scraped = PrometheusMetricReader(scope_info_enabled=False, registry=self.registry)
        # Its constructor does not pass `metric_producers` on to its base class.
        scraped._metric_producers = (producer,)
        readers = [scraped, *otlp.metric_readers(producer)]
        self._provider = MeterProvider(readers, otlp.resource(), shutdown_on_exit=False)

    def route(self) -> web.RouteDef:
        return web.get("/metrics", make_aiohttp_handler(self.registry))

    def close(self) -> None:
        # The SDK raises a bare Exception when a silent collector outlasts the timeout.
        with suppress(Exception):
            self._provider.shutdown(_LAST_EXPORT_MS)


class _Producer(export.MetricProducer):
    def __init__(self, totals: Totals, known: Iterable[Series]) -> None:
        self._totals = totals
        self._known = list(known)
        self._started_ns = time.time_ns()

    def produce(self, timeout_millis: float = 10_000) -> list[export.ScopeMetrics]:
        # No unit: the names carry theirs, and Prometheus would be given it a second time.
        found = [
            export.Metric(metric.name, metric.help, "", data)
            for metric in CATALOGUE.values()
            if (data := self._data(metric)).data_points
        ]
        return [export.ScopeMetrics(InstrumentationScope(otlp.SERVICE_NAME), found, "")]

    def _data(self, metric: Metric) -> export.Sum | export.Gauge | export.Histogram:
        times = self._started_ns, time.time_ns()
        if metric.kind == "histogram":
            empty = Histogram([0] * (len(metric.bounds) + 1))
            histograms = [
                export.HistogramDataPoint(
                    labels, *times, sum(h.counts), h.total, h.counts, metric.bounds, None, None
                )
                for labels, h in self._values(metric, self._totals.histograms, empty)
            ]
            return export.Histogram(histograms, _CUMULATIVE)
        is_gauge = metric.kind == "gauge"
        numbers: Mapping[Series, float] = self._totals.gauges if is_gauge else self._totals.counters
        points = [
            export.NumberDataPoint(labels, *times, value)
            for labels, value in self._values(metric, numbers, 0)
        ]
        return export.Gauge(points) if is_gauge else export.Sum(points, _CUMULATIVE, True)

    def _values(
        self, metric: Metric, totals: Mapping[Series, V], zero: V
    ) -> list[tuple[dict[str, str], V]]:
        # Copied in one step: the OTLP reader has its own thread, and the totals keep growing.
        values = dict.fromkeys(self._known, zero) | dict(totals)
        return [
            ({key: str(text) for key, text in labels}, value)
            for (name, labels), value in values.items()
            if name == metric.name
        ]
