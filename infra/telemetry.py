"""What one actor has to tell: counts, timings and log lines, gathered in bulk until collected.

An SDK call or a `logging` record per event costs as much as the event's own work. So actors keep
plain tallies here, and the service hands them to the OpenTelemetry SDK.
"""

import logging
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from itertools import pairwise
from typing import Literal, TypeAlias

import cramjam
import msgspec
from msgspec import Struct

from infra.clock import utc_now
from infra.jobs import Job, current_job
from infra.metrics import LOG_LINES_DROPPED, Metric

Level: TypeAlias = Literal["info", "warning", "error"]
Series: TypeAlias = tuple[str, tuple[tuple[str, str], ...]]
"""A metric's name and its labels, sorted by label."""

_LEVELS: tuple[Level, ...] = ("info", "warning", "error")
_MAX_LOG_LINES = 100_000
_MAX_TEXT = 1000
_encoder = msgspec.json.Encoder()


class Histogram(Struct):
    counts: list[int]
    """One per bound of the metric, and one for values above the last bound."""
    total: float = 0.0


class Report(Struct):
    """Counters and histograms are increments since the last report; the rest is current."""

    counters: Counter[Series] = msgspec.field(default_factory=Counter)
    histograms: dict[Series, Histogram] = {}
    gauges: dict[Series, float] = {}
    log_blocks: list[bytes] = []
    """Compressed, since Ray copies every byte several times on the way to another process."""
    log_lines: int = 0
    jobs: list[Job] = []

    @property
    def logs(self) -> bytes:
        return b"".join(self.log_texts())

    def log_texts(self) -> Iterator[bytes]:
        """A block at a time: a process keeps the memory that its largest buffer took."""
        return (bytes(cramjam.lz4.decompress_block(block)) for block in self.log_blocks)


def series(metric: Metric, labels: Mapping[str, str]) -> Series:
    return metric.name, tuple(sorted(labels.items()))


def cut(value: object) -> object:
    """A field of a log line, with its texts shortened: a sender decides how long they are."""
    if isinstance(value, str) and len(value) > _MAX_TEXT:
        return f"{value[:_MAX_TEXT]}… ({len(value)} characters)"
    if isinstance(value, list | tuple):
        return [cut(each) for each in value]
    return value


class Telemetry:
    def __init__(self, actor: str, level: Level) -> None:
        self.actor = actor
        self.levels = _LEVELS[_LEVELS.index(level) :]
        self.jobs: list[Job] = []
        self._report = Report()

    @property
    def has_news(self) -> bool:
        return bool(self._report.counters or self._report.log_lines)

    @contextmanager
    def job(self, name: str, *, every_s: float | None) -> Iterator[Job]:
        """While the block lasts, the job is listed by `status`, and is reported when overdue."""
        self.jobs.append(job := Job(name, every_s, started_at=time.time()))
        outer = current_job.get()
        current_job.set(job)
        try:
            yield job
        finally:
            current_job.set(outer)
            self.jobs = [each for each in self.jobs if each is not job]

    def count(self, metric: Metric, amount: int = 1, /, **labels: str) -> None:
        self._report.counters[series(metric, labels)] += amount

    def gauge(self, metric: Metric, value: float, /, **labels: str) -> None:
        self._report.gauges[series(metric, labels)] = value

    def forget_gauges(self) -> None:
        """For an actor that hands its job over: its last values would overwrite its successor's."""
        self._report.gauges.clear()

    def observe(self, metric: Metric, values: Iterable[float], /, **labels: str) -> None:
        empty = Histogram([0] * (len(metric.bounds) + 1))
        histogram = self._report.histograms.setdefault(series(metric, labels), empty)
        ordered = sorted(values)
        cuts = [0, *(bisect_right(ordered, bound) for bound in metric.bounds), len(ordered)]
        for bucket, (start, end) in enumerate(pairwise(cuts)):
            histogram.counts[bucket] += end - start
        histogram.total += sum(ordered)

    def log(self, level: Level, event: str, /, **fields: object) -> None:
        if level in self.levels:
            line = {"Time": utc_now(), "Level": level, "Event": event, "Actor": self.actor}
            self.write_logs([line | {name: cut(value) for name, value in fields.items()}])

    def write_logs(self, lines: list[dict[str, object]]) -> None:
        report = self._report
        if report.log_lines > _MAX_LOG_LINES:
            self.count(LOG_LINES_DROPPED, len(lines))
        elif lines:
            text = _encoder.encode_lines(lines)
            report.log_blocks.append(bytes(cramjam.lz4.compress_block(text)))
            report.log_lines += len(lines)

    def collect(self) -> Report:
        report, self._report = self._report, Report(gauges=dict(self._report.gauges))
        report.jobs = [copy(job) for job in self.jobs]
        return report


class LibraryLogs(logging.Handler):
    """Turns the warnings of libraries into our JSON lines."""

    def __init__(self, telemetry: Telemetry) -> None:
        super().__init__(logging.WARNING)
        self._telemetry = telemetry

    def emit(self, record: logging.LogRecord) -> None:
        self._telemetry.log("warning", "library", Logger=record.name, Message=record.getMessage())
