"""A result in words, and as one HTML file that needs no script and no network."""

import sys
from pathlib import Path
from typing import Any

import pygal
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pygal.style import Style

from ops.loadtest.result import PERCENTILES, Latency, Result
from ops.loadtest.sender import LATE_S

# pygal's hook for its map plug-ins is of a retired kind, and makes other modules' imports warn.
sys.meta_path[:] = [hook for hook in sys.meta_path if not isinstance(hook, pygal.PluginImportFixer)]

HEADINGS = ("Latency, ms", "Messages", "p50", "p99", "p99.9", "max")

_CHART: dict[str, Any] = {
    "js": [],
    "width": 900,
    "height": 340,
    "y_title": "ms",
    "include_x_axis": True,
    "legend_at_bottom": True,
    "legend_at_bottom_columns": 3,
    "style": Style(
        background="white",
        font_family="sans-serif",
        colors=("#0072b2", "#d55e00", "#777777"),
        label_font_size=12,
        major_label_font_size=12,
    ),
}


def latency_rows(result: Result) -> list[tuple[str, ...]]:
    rows = []
    for name, latency in _latencies(result).items():
        figures = *map(latency.at, (50, 99, 99.9)), latency.max_s
        rows.append((name, f"{latency.count:,}", *(f"{1000 * each:,.0f}" for each in figures)))
    return rows


def remarks(result: Result) -> list[str]:
    lines = [
        f"Sent {result.messages:,} messages ({result.duplicates:,} duplicates) for tenant "
        f"{result.tenant_id}; read {result.status_events:,} status events."
    ]
    if result.transitions:
        lines.append(share_published(result.transitions_published, result.transitions))
    if result.sent_late:
        lines.append(
            f"The generator fell behind: {result.sent_late:,} messages left over {LATE_S} s late, "
            f"by up to {result.max_send_lag_s:.2f} s. Their latency includes that."
        )
    if result.closed_dead_letters:
        lines.append(f"{result.closed_dead_letters:,} dead letters were opened and closed again.")
    for fault, problem in result.problems.items():
        lines.append(
            f"{problem.count:,} {fault}. See objects {', '.join(map(str, problem.examples))}"
        )
    return lines


def share_published(published: int, transitions: int) -> str:
    share = 10_000 * published // transitions / 10_000  # Rounded down: 100% must mean all.
    return f"Published {published:,} of the CRM's {transitions:,} changes of status ({share:.2%})."


def verdict(result: Result) -> str:
    if result.passed:
        return f"Passed: p99 is under {result.sla_s:g} s, and nothing is lost or wrong."
    reasons = ["results are lost or wrong"] if result.problems else []
    if result.latency and result.latency.at(99) >= result.sla_s:
        reasons.append(f"p99 is {result.latency.at(99):.2f} s, and the SLA is {result.sla_s:g} s")
    return f"Failed: {'; '.join(reasons)}."


def html(result: Result) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    charts = {
        "Latency by scheduled time": _over_time(result),
        "Latency by percentile": _by_percentile(result),
    }
    return templates.get_template("report.html").render(
        result=result,
        verdict=verdict(result),
        remarks=remarks(result),
        headings=HEADINGS,
        rows=latency_rows(result),
        charts={title: chart.render_data_uri() for title, chart in charts.items()},
    )


def _latencies(result: Result) -> dict[str, Latency]:
    named = {
        "All": result.latency,
        "The hot object": result.hot_object_latency,
        "The others": result.other_objects_latency,
    }
    return {name: latency for name, latency in named.items() if latency}


def _over_time(result: Result) -> Any:
    chart = pygal.XY(x_title="seconds since the start", **_CHART)
    windows = [(each.from_s, each.latency) for each in result.windows if each.latency]
    chart.add("p50", [(at, 1000 * latency.at(50)) for at, latency in windows])
    chart.add("p99", [(at, 1000 * latency.at(99)) for at, latency in windows])
    chart.add("max", [(at, 1000 * latency.max_s) for at, latency in windows])
    return chart


def _by_percentile(result: Result) -> Any:
    chart = pygal.Line(**_CHART)
    chart.x_labels = [*(f"p{each:g}" for each in PERCENTILES), "max"]
    for name, latency in _latencies(result).items():
        chart.add(name, [1000 * each for each in (*map(latency.at, PERCENTILES), latency.max_s)])
    return chart
