"""What each scenario measures, and how that reads against its target."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from bench.backlog import Drain
from bench.steady import Steady
from domain.envelope import Wire
from ops.monitoring.thresholds import SLA_S


class Row(NamedTuple):
    what: str
    figure: str
    target: str = ""
    met: bool | None = None


class Figures(Wire):
    def rows(self) -> Iterator[Row]:
        raise NotImplementedError


class Drains(Figures):
    service: list[Drain]

    @property
    def service_rate(self) -> float:
        return median(run.rate for run in self.service)

    def rows(self) -> Iterator[Row]:
        yield Row("Drain rate", _median_of([run.rate for run in self.service], "/s"))


class Top(Figures):
    rate: float
    tried: list[Steady]

    def rows(self) -> Iterator[Row]:
        yield Row("Highest steady rate that holds the SLA", f"{self.rate:,.0f}/s")


class Many(Figures):
    objects: int
    touched: int
    limit: int
    fewer: Drain
    more: Drain

    def rows(self) -> Iterator[Row]:
        fewer, more = self.fewer, self.more
        ratio, live = more.rate / fewer.rate, max(more.live_objects)
        what = f"Drain rate, {self.objects:,} objects over {self.objects // 10:,}"
        figure = f"{ratio:.2f} ({more.rate:,.0f}/s, {fewer.rate:,.0f}/s)"
        yield Row(what, figure, "≥ 0.7", ratio >= 0.7)
        what = f"Live objects per shard, with {self.touched:,} touched"
        yield Row(what, f"{live:,}", f"≤ {self.limit:,}", live <= self.limit)
        memory = f"{_mb(_memory(more))}, {_mb(_memory(fewer))} with a tenth of the objects"
        yield Row("Peak memory", memory)
        added = _memory(more, "shard") - _memory(fewer, "shard")
        each = added / (sum(more.live_objects) - sum(fewer.live_objects))
        yield Row("Bytes per live object", f"{each:,.0f}")


class Long(Figures):
    short: Drain
    long: Drain

    def rows(self) -> Iterator[Row]:
        short, long = self.short, self.long
        time, memory = long.seconds / short.seconds, _memory(long) / _memory(short)
        figure = f"{time:.1f}× ({long.seconds:.1f} s, {short.seconds:.1f} s)"
        yield Row("A backlog ten times as long: time", figure, "≤ 12×", time <= 12)
        yield Row("  messages that published", f"{_published([long])}, {_published([short])}")
        figure = f"{memory:.2f}× ({_mb(_memory(long))}, {_mb(_memory(short))})"
        yield Row("A backlog ten times as long: memory", figure, "≤ 1.1×", memory <= 1.1)


class Hot(Figures):
    run: Steady

    def rows(self) -> Iterator[Row]:
        result = self.run.result
        hot, others = result.hot_object_latency, result.other_objects_latency
        assert hot is not None
        assert others is not None
        what = f"Half of {result.plan.rate:,.0f}/s on one object: the others' p99"
        figure = f"{1000 * others.at(99):,.0f} ms (the hot one's: {1000 * hot.at(99):,.0f} ms)"
        yield Row(what, figure, f"< {SLA_S:g} s", others.at(99) < SLA_S)


class Soak(Figures):
    run: Steady

    def rows(self) -> Iterator[Row]:
        plan = self.run.result.plan
        p99s: defaultdict[int, list[float]] = defaultdict(list)
        memory: defaultdict[int, list[float]] = defaultdict(list)
        outbox: defaultdict[int, list[float]] = defaultdict(list)
        for window in self.run.result.windows:
            if window.latency:
                p99s[int(10 * window.from_s / plan.duration_s)].append(1000 * window.latency.at(99))
        for sample in self.run.samples:
            tenth = int(10 * sample.at_s / plan.duration_s)
            memory[tenth].append(sample.memory_bytes / 1e6)
            outbox[tenth].append(sample.outbox_bytes / 1e6)
        what, p99 = f"{plan.duration_s:g} s at {plan.rate:,.0f}/s: p99", self.run.latency_s(99)
        yield Row(what, f"{1000 * p99:,.0f} ms", f"< {SLA_S:g} s", p99 < SLA_S)
        yield _drift("  worst window's p99 by tenth, ms", p99s, 1.5)
        yield _drift("  memory by tenth, MB", memory, 1.1)
        yield _drift("  outbox on disk by tenth, MB", outbox, 1.5)


class Profile(Figures):
    run: Drain

    def rows(self) -> Iterator[Row]:
        run = self.run
        yield Row(f"Drain of {run.messages:,} messages", f"{run.rate:,.0f}/s, {run.seconds:.1f} s")
        for outcome, count in run.outcomes.items():
            yield Row(f"History rows: {outcome}", f"{count:,}")
        for name, cpu_s in {**run.cpu_s, "all": sum(run.cpu_s.values())}.items():
            yield Row(f"CPU: {name}", f"{cpu_s:.2f} s, {1e6 * cpu_s / run.messages:.1f} µs each")
        for each in run.statements:
            yield Row(each.query, f"{each.total_s:.2f} s, {each.calls:,} calls, {each.rows:,} rows")


def _drift(what: str, by_tenth: dict[int, list[float]], limit: float) -> Row:
    """The last three tenths against the three after the first, in which caches fill."""
    peaks = [max(values) for values in by_tenth.values()]
    drift = median(peaks[-3:]) / median(peaks[1:4] or peaks)
    figure = f"{drift:.2f}× ({' '.join(f'{peak:.0f}' for peak in peaks)})"
    return Row(what, figure, f"≤ {limit}×", drift <= limit)


def _published(runs: list[Drain]) -> str:
    return f"{median(run.status_events / run.messages for run in runs):.0%}"


def _median_of(values: list[float], unit: str) -> str:
    return f"{median(values):,.0f}{unit} ({'; '.join(f'{value:,.0f}' for value in values)})"


def _memory(run: Drain, of: str = "") -> int:
    return sum(size for name, size in run.peak_bytes.items() if name.startswith(of))


def _mb(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.0f} MB"
