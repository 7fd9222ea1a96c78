"""What each scenario measures, and how that reads against its target."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from bench.backlog import Drain
from bench.steady import Rest, Steady
from bench.table import Row, median_of, ratio_of
from bench.workloads import Shape
from domain.wire.envelope import Wire
from ops.monitoring.thresholds import SLA_S

_OVER_BATCHED = {Shape.IN_ORDER: 0.9, Shape.HISTORIES: 1.8}
_CAMEL_OVER_PASCAL = 0.95
_AGED_OVER_EMPTY = 0.9
_MAX_MEMORY_RATIO = 1.8
_MAX_P99_MS = 500


class Figures(Wire):
    def rows(self) -> Iterator[Row]:
        raise NotImplementedError


class Race(Wire):
    service: list[Drain]
    batched: list[Drain]


class Compare(Figures):
    races: dict[Shape, Race]

    def rows(self) -> Iterator[Row]:
        for shape, race in self.races.items():
            yield Row(f"{shape}: {race.service[0].messages:,} events", "")
            yield from _drain_rows("Service", race.service, judged=True)
            yield from _drain_rows("Spring, batched", race.batched)
            yield _ratio("  Rate over Spring's", race.service, race.batched, _OVER_BATCHED[shape])
            ratio, text = ratio_of(map(_megabytes, race.service), map(_megabytes, race.batched))
            most = _MAX_MEMORY_RATIO
            yield Row("  Memory over Spring's", text, f"≤ {most}×", ratio <= most)


class Aged(Figures):
    empty: list[Drain]
    aged: list[Drain]

    def rows(self) -> Iterator[Row]:
        yield from _drain_rows("With no history", self.empty, judged=True)
        yield from _drain_rows("With a long history", self.aged, judged=True)
        yield _ratio("  Long over none", self.aged, self.empty, _AGED_OVER_EMPTY)


class Camel(Figures):
    pascal: list[Drain]
    camel: list[Drain]

    def rows(self) -> Iterator[Row]:
        yield Row("Histories in PascalCase", median_of((run.rate for run in self.pascal), "/s"))
        yield Row("Histories in camelCase", median_of((run.rate for run in self.camel), "/s"))
        yield from _verdict_rows(self.camel, judged=True)
        yield _ratio("camelCase over PascalCase", self.camel, self.pascal, _CAMEL_OVER_PASCAL)


class Latency(Figures):
    runs: list[Steady]

    def rows(self) -> Iterator[Row]:
        plan, p99s = self.runs[0].result.plan, [1000 * run.latency_s(99) for run in self.runs]
        what, met = f"{plan.duration_s:g} s at {plan.rate:,.0f}/s", median(p99s) <= _MAX_P99_MS
        yield Row(f"{what}: p50", median_of((1000 * run.latency_s(50) for run in self.runs), " ms"))
        yield Row(f"{what}: p99", median_of(p99s, " ms"), f"≤ {_MAX_P99_MS} ms", met)


class Idle(Figures):
    runs: list[Rest]

    def rows(self) -> Iterator[Row]:
        own, rays = (
            [100 * run.spent_s(is_ours=is_ours) / run.seconds for run in self.runs]
            for is_ours in (True, False)
        )
        servers = (100 * (run.cpu.postgres_s + run.cpu.kafka_s) / run.seconds for run in self.runs)
        last = self.runs[-1]
        yield Row("No traffic: our processes, share of a core", median_of(own, "%", 1))
        yield Row("No traffic: Ray's own", median_of(rays, "%", 1))
        for name, size in last.pss_bytes.items():
            share = median(run.cpu.own_s.get(name, 0) / run.seconds for run in self.runs)
            yield Row(f"  {name}", f"{share:.1%}, {size / 1e6:,.0f} MB")
        yield Row("No traffic: Postgres and Kafka", median_of(servers, "%", 1))
        yield Row("No traffic: memory (PSS)", f"{_megabytes(last):,.0f} MB")


class Shards(Figures):
    runs: dict[int, Drain]

    def rows(self) -> Iterator[Row]:
        for shards, run in self.runs.items():
            figure = f"{run.rate:,.0f}/s; {_cpu_per_event([run])}; {_megabytes(run):,.0f} MB"
            yield Row(f"Shards: {shards}", figure)
        yield from _verdict_rows(list(self.runs.values()), judged=True)


class Soak(Figures):
    run: Steady

    def rows(self) -> Iterator[Row]:
        result, samples = self.run.result, self.run.samples
        plan, p99 = result.plan, self.run.latency_s(99)
        what = f"{plan.duration_s:g} s at {plan.rate:,.0f}/s: p99"
        yield Row(what, f"{1000 * p99:,.0f} ms", f"< {SLA_S:g} s", p99 < SLA_S)
        loop = self._by_tenth((each.at_s, 1e6 * each.loop_s) for each in samples)
        cpu = self._by_tenth(
            (late.at_s, 1e6 * (late.cpu_s - early.cpu_s) / (late.at_s - early.at_s) / plan.rate)
            for early, late in pairwise(samples)
        )
        p99s = self._by_tenth(
            (each.from_s, 1000 * each.latency.at(99)) for each in result.windows if each.latency
        )
        memory = self._by_tenth((each.at_s, each.pss_bytes / 1e6) for each in samples)
        yield Row("  Drift of the fixed loop, µs", _drift_text(_drift(loop), loop))
        yield _drift_row("CPU per event over the loop's, µs", cpu, 1.1, _drift(loop))
        yield _drift_row("p99 over the loop's, ms", p99s, 1.5, _drift(loop))
        yield _drift_row("memory, MB", memory, 1.1)

    def _by_tenth(self, timed: Iterable[tuple[float, float]]) -> list[float]:
        tenths: defaultdict[int, list[float]] = defaultdict(list)
        for at_s, value in timed:
            tenths[int(10 * at_s / self.run.result.plan.duration_s)].append(value)
        return [median(values) for values in tenths.values()]


class Profile(Figures):
    run: Drain

    def rows(self) -> Iterator[Row]:
        run = self.run
        yield from _drain_rows(f"{run.messages:,} events in {run.seconds:.1f} s", [run])
        for outcome, count in run.outcomes.items():
            yield Row(f"History rows: {outcome}", f"{count:,}")
        for name, cpu_s in {**run.cpu.own_s, "Kafka": run.cpu.kafka_s}.items():
            memory = f", {run.pss_bytes[name] / 1e6:,.0f} MB" if name in run.pss_bytes else ""
            yield Row(name, f"{1e6 * cpu_s / run.messages:.1f} µs{memory}")
        for each in run.statements:
            each_us = 1e6 * each.total_s / run.messages
            yield Row(each.query, f"{each_us:.1f} µs, {each.calls:,} calls, {each.rows:,} rows")


def _drain_rows(name: str, runs: list[Drain], *, judged: bool = False) -> Iterator[Row]:
    yield Row(f"  {name}", median_of((run.rate for run in runs), "/s"))
    yield Row("    Before the first row", median_of((1000 * run.lead_in_s for run in runs), " ms"))
    yield Row("    CPU per event", _cpu_per_event(runs))
    yield Row("    Memory (PSS)", median_of(map(_megabytes, runs), " MB"))
    yield from _verdict_rows(runs, judged=judged)


def _verdict_rows(runs: list[Drain], *, judged: bool) -> Iterator[Row]:
    shares = [100 * run.verdict.status_events / run.messages for run in runs]
    wrong = [run.verdict.wrong_flats for run in runs]
    broken = [run.verdict.broken_chains for run in runs]
    for row in (
        Row("    Events published", median_of(shares, "%", 2), "100%", min(shares) >= 100),
        Row("    Wrong flats", median_of(wrong, ""), "0", not any(wrong)),
        Row("    Broken chains", median_of(broken, ""), "0", not any(broken)),
    ):
        yield row if judged else Row(row.what, row.figure)


def _ratio(what: str, ours: list[Drain], theirs: list[Drain], least: float) -> Row:
    ratio, text = ratio_of((run.rate for run in ours), (run.rate for run in theirs))
    return Row(what, text, f"≥ {least}×", ratio >= least)


def _cpu_per_event(runs: list[Drain]) -> str:
    own = median(1e6 * run.cpu.all_own_s / run.messages for run in runs)
    postgres = median(1e6 * run.cpu.postgres_s / run.messages for run in runs)
    return f"{own:.0f} µs own, {postgres:.0f} µs Postgres"


def _megabytes(run: Drain | Rest) -> float:
    return sum(run.pss_bytes.values()) / 1e6


def _drift(tenths: list[float]) -> float:
    """The last three tenths against the three after the first, in which caches fill."""
    return median(tenths[-3:]) / median(tenths[1:4] or tenths)


def _drift_text(drift: float, tenths: list[float]) -> str:
    return f"{drift:.2f}× ({' '.join(f'{each:.0f}' for each in tenths)})"


def _drift_row(what: str, tenths: list[float], limit: float, of_machine: float = 1) -> Row:
    drift = _drift(tenths) / of_machine
    return Row(f"  Drift of {what}", _drift_text(drift, tenths), f"≤ {limit}×", drift <= limit)
