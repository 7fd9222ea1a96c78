"""The front page: how the service is doing, and its projects."""

from aiohttp import web

from infra.metrics import BARRIER_AGE, CONSUMER_LAG, Metric
from ops.console import plots
from ops.console.inputs import read_page
from ops.console.rendering import View
from ops.console.trend import Trend
from ops.monitoring.thresholds import BARRIER_SHUT_S, OUTBOX_STUCK_S, SLA_S
from ops.monitoring.totals import Totals
from persistence import board_views, upkeep
from persistence.database import Database

PROJECTS_PER_PAGE = 20


async def overview(request: web.Request, database: Database, totals: Totals, trend: Trend) -> View:
    page = read_page(request, PROJECTS_PER_PAGE)
    async with database.connection() as connection:
        ids, total = await board_views.project_ids(connection, limit=page.size, offset=page.offset)
        projects = await board_views.status_counts(connection, ids)
        backlog = await upkeep.backlog(connection)
    points = trend.points()
    return View(
        "overview.html",
        {
            "pager": page.among(total),
            "projects": projects,
            "backlog": backlog,
            "lags": _by_consumer(totals, CONSUMER_LAG),
            "barrier_ages_s": _by_consumer(totals, BARRIER_AGE),
            "barrier_shut_s": BARRIER_SHUT_S,
            "outbox_stuck_s": OUTBOX_STUCK_S,
            "sla_s": SLA_S,
            "latest": points[-1] if points else None,
            "throughput_plot": plots.throughput(points),
            "p99_plot": plots.p99(points),
        },
    )


def _by_consumer(totals: Totals, metric: Metric) -> dict[str, float]:
    return {
        dict(labels)["consumer"]: value
        for (name, labels), value in totals.gauges.items()
        if name == metric.name
    }
