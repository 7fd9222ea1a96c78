"""Templates, and the ways they write times and numbers."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from math import ceil
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

from aiohttp import web

from domain.state import Status
from infra.clock import utc_now
from infra.metrics import LAG
from ops.console.outages import Outage
from ops.objects.naming import NOUNS, labelled
from ops.objects.telling import HAPPENINGS, REASON_LABELS

if TYPE_CHECKING:
    from jinja2 import Environment

_YEAR_S = 365 * 86_400
_UNITS = (("y", _YEAR_S), ("d", 86_400), ("h", 3600), ("m", 60))
_MULTIPLES = ((10**9, "B"), (10**6, "M"), (10**3, "k"))


class View(NamedTuple):
    template: str
    values: Mapping[str, object]
    within: UUID | None = None
    """The project that the page's search box looks in."""


def render(
    request: web.Request, view: View, status: int, outages: Mapping[Outage, datetime]
) -> str:
    url = request.rel_url
    root = "../" * (url.raw_path.count("/") - 1) or "./"
    frame = {"root": root, "url": url, "within": view.within, "status": status, "outages": outages}
    return _templates().get_template(view.template).render(view.values, now=utc_now(), **frame)


def _span(seconds: float) -> str:
    """A length of time in its largest unit."""
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{int(seconds)}s"


def _time_left(seconds: float) -> str:
    """A second unit follows a first of one digit, where rounding would mislead."""
    if seconds < 59:
        return f"{ceil(seconds)}s"
    minutes = ceil(seconds / 60)
    hours = round(minutes / 60)
    if hours < 48:
        whole, unit, rest = minutes // 60, "h", f"{minutes % 60}m"
    else:
        whole, unit, rest = hours // 24, "d", f"{hours % 24}h"
    if whole == 0:
        return rest
    if whole > 9 or rest.startswith("0"):
        return f"{hours}h" if unit == "h" else _span(hours * 3600)
    return f"{whole}{unit} {rest}"


def _latency(seconds: float) -> str:
    if seconds >= LAG.bounds[-1]:
        return "over an hour"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _moment(at: datetime) -> str:
    return at.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "seconds")


def _rooms(count: int) -> str:
    return f"{count}-room" if count else "Studio"


def _short_price(price: float) -> str:
    rounded = float(f"{price:.3g}")
    size, suffix = next((each for each in _MULTIPLES if rounded >= each[0]), (1, ""))
    return f"{rounded / size:g}{suffix}"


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
    templates.globals.update(statuses=list(Status), nouns=NOUNS)
    templates.filters.update(
        span=_span,
        time_left=_time_left,
        latency=_latency,
        moment=_moment,
        labelled=labelled,
        happening=lambda name: HAPPENINGS.get(name, name),
        reason_label=REASON_LABELS.__getitem__,
        rooms=_rooms,
        short_price=_short_price,
        area="{:g} m²".format,
        figure="{:,.0f}".format,
    )
    return templates
