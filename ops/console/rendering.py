"""Templates, and the ways they write times and numbers."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from aiohttp import web

from domain.state import Status
from infra.clock import utc_now
from infra.metrics import LAG

if TYPE_CHECKING:
    from jinja2 import Environment

_YEAR_S = 365 * 86_400
_UNITS = (("y", _YEAR_S), ("d", 86_400), ("h", 3600), ("m", 60))


class View(NamedTuple):
    template: str
    values: Mapping[str, object]


def render(request: web.Request, view: View, outages: Mapping[str, datetime]) -> str:
    """The whole page, or only its content if the page's own script is asking."""
    frame = "fragment.html" if "X-Fragment" in request.headers else "layout.html"
    return (
        _templates()
        .get_template(view.template)
        .render(view.values, frame=frame, url=request.rel_url, now=utc_now(), outages=outages)
    )


def _span(seconds: float) -> str:
    """A length of time in its largest unit."""
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{int(seconds)}s"


def _time_left(seconds: float) -> str:
    """Rounded up. Hours run to two days, or a day and a minute would read as two days."""
    for unit, size, most in (("s", 1, 59), ("m", 60, 59), ("h", 3600, 47), ("d", 86_400, 999)):
        if (amount := ceil(seconds / size)) <= most:
            return f"{amount}{unit}"
    return f"{ceil(seconds / _YEAR_S)}y"


def _latency(seconds: float) -> str:
    if seconds >= LAG.bounds[-1]:
        return "over an hour"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _moment(at: datetime) -> str:
    return at.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "seconds")


def _named(label: str, noun: str) -> str:
    """A name is shown as given, and only a bare number is told what it numbers."""
    return f"{noun} {label}" if label.isdecimal() else label


def _rooms(count: int) -> str:
    return f"{count}-room" if count else "Studio"


def _short_price(price: float) -> str:
    return f"{price / 1e6:.2f}M" if price >= 1e6 else f"{price / 1e3:.0f}k"


@cache
def _templates() -> "Environment":
    """On first use, so that a service whose console nobody opens never loads Jinja."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("ops.console"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["statuses"] = list(Status)
    templates.filters.update(
        span=_span,
        time_left=_time_left,
        latency=_latency,
        moment=_moment,
        named=_named,
        rooms=_rooms,
        short_price=_short_price,
        area="{:g} m²".format,
        figure="{:,.0f}".format,
    )
    return templates
