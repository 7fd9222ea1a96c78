"""One flat: its state, what is stuck behind it, and its timeline."""

from typing import NamedTuple
from uuid import UUID

from aiohttp import web

from actors.shard.routing import owner
from ops.console.inputs import read_id, read_page
from ops.console.letters import letter_list
from ops.console.rendering import View
from ops.health import flat_items
from ops.objects import off_sale, story, telling
from persistence.database import Database
from persistence.service import services
from persistence.views import board_views, letter_views, object_views, timeline_views

STEPS_PER_PAGE = 50
STUCK_PER_PAGE = 10


class Shard(NamedTuple):
    """The actor that has a flat in one copy of the service."""

    copy: services.Description
    name: str
    url: str | None
    """Its page in Ray's dashboard."""


async def flat(request: web.Request, database: Database) -> View:
    flat_id = read_id(request.match_info["id"])
    step_page = read_page(request, STEPS_PER_PAGE)
    letter_page = read_page(request, STUCK_PER_PAGE, "letters")
    async with database.connection() as connection:
        found = await object_views.one(connection, flat_id)
        activity = await board_views.activity(connection, flat_id)
        steps = await story.timeline(connection, flat_id, step_page.size, step_page.offset)
        start = await timeline_views.before(connection, flat_id, step_page.offset + step_page.size)
        waits = await object_views.waiting_events(connection, flat_id, STUCK_PER_PAGE)
        explanation = found and await story.explanation(connection, found)
        concerns = await flat_items.about(connection, flat_id)
        running = await services.running(connection)
    if found is None and not any(activity):
        raise web.HTTPNotFound(text=f"No object has the id {flat_id}, and no event has named it.")
    its_letters = letter_views.Filter(object_id=flat_id)
    return View(
        "flat.html",
        {
            "flat_id": flat_id,
            "flat": found,
            "shards": [_shard(copy, flat_id) for copy in running],
            "explanation": explanation,
            "off_sale": off_sale.explained(found) if found else [],
            "concerns": concerns,
            "waits": waits,
            "waiting": activity.waiting,
            "letters": await letter_list(database, its_letters, letter_page, activity.open_letters),
            "steps": list(telling.tell(steps, start))[::-1],
            "step_pager": step_page.among(activity.steps),
        },
        within=found.project_id if found else None,
    )


def _shard(copy: services.Description, flat_id: UUID) -> Shard:
    name = f"shard-{owner(flat_id, copy.shards)}"
    actor_id = next((each.actor_id for each in copy.actors if each.name == name), None)
    url = f"{copy.dashboard_url}/#/actors/{actor_id}" if copy.dashboard_url and actor_id else None
    return Shard(copy, name, url)
