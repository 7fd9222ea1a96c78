"""The overview's two plots, as SVG that the console's own stylesheet colours."""

from collections.abc import Sequence
from itertools import count, groupby
from typing import Any
from xml.etree.ElementTree import fromstring, tostring

from markupsafe import Markup

from ops.console.trend import WINDOW_S, Point
from ops.monitoring.thresholds import SLA_S

_SVG = "{http://www.w3.org/2000/svg}"
_STEPS = 3


def throughput(points: Sequence[Point]) -> Markup:
    chart = _chart(max((point.events_per_s for point in points), default=0))
    _add_line(chart, [(-point.ago_s, point.events_per_s) for point in points])
    return _inline(chart)


def p99(points: Sequence[Point]) -> Markup:
    chart = _chart(max([SLA_S, *(point.p99_s or 0 for point in points)]))
    chart.add("SLA", [(-WINDOW_S, SLA_S), (0, SLA_S)], show_dots=False)
    # A quiet spell has no p99: it is a gap, not a zero.
    for known, run in groupby(points, lambda point: point.p99_s is not None):
        if known:
            _add_line(chart, [(-point.ago_s, point.p99_s) for point in run])
    return _inline(chart)


def _add_line(chart: Any, line: Sequence[tuple[float, float | None]]) -> None:
    chart.add("", line or [(0, 0)], show_dots=len(line) == 1)


def _chart(peak: float) -> Any:
    import pygal  # Here, so that a service whose console nobody opens never loads it.

    round_steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in round_steps if step * _STEPS >= peak)
    return pygal.XY(
        width=580,
        height=190,
        margin=4,
        margin_left=26,
        margin_right=16,
        margin_top=10,
        margin_bottom=10,
        css=[],
        js=[],
        show_legend=False,
        truncate_label=-1,
        xrange=(-WINDOW_S, 0),
        range=(0, step * _STEPS),
        y_labels=[{"value": step * n, "label": f"{step * n:,}"} for n in range(_STEPS + 1)],
        x_labels=[
            {"value": -ago_s, "label": f"−{ago_s // 60} min" if ago_s else "now"}
            for ago_s in range(WINDOW_S, -1, -120)
        ],
    )


def _inline(chart: Any) -> Markup:
    """Only the drawing: pygal's script, style and tooltip would break the security policy."""
    svg = fromstring(chart.render())
    (drawing,) = svg.findall(f"{_SVG}g")
    drawing[:] = [layer for layer in drawing if "tooltip" not in layer.get("class", "")]
    svg[:] = [drawing]
    del svg.attrib["id"]
    for element in svg.iter():
        element.tag = element.tag.removeprefix(_SVG)
    return Markup(tostring(svg, encoding="unicode"))
