"""Templates, and the ways they write times and numbers."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from domain.state import Status
from infra.clock import utc_now

_UNITS = (("y", 365 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60))


class View(NamedTuple):
    template: str
    values: Mapping[str, object]


def render(request: web.Request, view: View) -> str:
    """The whole page, or only its content if the page's own script is asking."""
    frame = "fragment.html" if "X-Fragment" in request.headers else "layout.html"
    return _templates.get_template(view.template).render(
        view.values, frame=frame, url=request.rel_url, now=utc_now()
    )


def _span(seconds: float) -> str:
    """A length of time in its largest unit, short enough for a tile."""
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{int(seconds)}s"


def _latency(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _moment(at: datetime) -> str:
    return at.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "seconds")


_templates = Environment(
    loader=PackageLoader("ops.console"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["statuses"] = list(Status)
_templates.filters.update(span=_span, latency=_latency, moment=_moment, figure="{:,.0f}".format)
