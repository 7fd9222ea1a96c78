"""The front page: how the service is doing, and its projects."""

from aiohttp import web

from infra.metrics import ACTOR_DOWN, BARRIER_AGE, CONSUMER_LAG
from ops.console import plots
from ops.console.inputs import read_page
from ops.console.outages import Outages, Trouble
from ops.console.rendering import View
from ops.console.trend import Trend, gauges_by
from ops.health import attention
from ops.monitoring.thresholds import BARRIER_SHUT_S, OUTBOX_STUCK_S, SLA_S
from ops.monitoring.totals import Totals
from persistence.database import Database
from persistence.service import services, upkeep
from persistence.views import board_views

PROJECTS_PER_PAGE = 20


async def overview(
    request: web.Request, database: Database, totals: Totals, trend: Trend, outages: Outages
) -> View:
    page = read_page(request, PROJECTS_PER_PAGE)
    async with database.connection() as connection:
        projects, total = await board_views.projects(
            connection, limit=page.size, offset=page.offset
        )
        counts = await board_views.status_counts(connection, [each.id for each in projects])
        backlog = await upkeep.backlog(connection)
        items = await attention.items(connection)
        copies = await services.running(connection)
    if outages.is_down(Trouble.KAFKA):
        items.insert(0, attention.KAFKA_DOWN)
    points = trend.points()
    # A supervisor measures both of these, and the lag by asking Kafka.
    actors_down = gauges_by(totals, ACTOR_DOWN, "actor")
    supervisors_down = [down for name, down in actors_down.items() if "supervisor" in name]
    is_measured = not supervisors_down or not all(supervisors_down)
    is_lag_known = is_measured and not outages.is_down(Trouble.KAFKA)
    return View(
        "overview.html",
        {
            "pager": page.among(total),
            "projects": [(project, counts[project.id]) for project in projects],
            "backlog": backlog,
            "attention": items,
            "lags": gauges_by(totals, CONSUMER_LAG, "consumer") if is_lag_known else {},
            "barrier_ages_s": gauges_by(totals, BARRIER_AGE, "consumer") if is_measured else {},
            "barrier_shut_s": BARRIER_SHUT_S,
            "outbox_stuck_s": OUTBOX_STUCK_S,
            "sla_s": SLA_S,
            "copies": len(copies),
            "this_copy": "{}:{}".format(*request.get_extra_info("sockname", ("", ""))),
            "latest": points[-1] if points else None,
            "throughput_plot": plots.throughput(points),
            "p99_plot": plots.p99(points),
        },
    )
