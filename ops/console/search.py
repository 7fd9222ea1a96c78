"""The search box."""

from aiohttp import web

from domain.errors import RefusedError
from domain.text import checked_text
from ops.console.inputs import read_id
from ops.console.rendering import View
from persistence.database import Database
from persistence.views import board_views
from persistence.views.search import MAX_TEXT_CHARS, find

RESULTS_SHOWN = 100
_HISTORY_BUDGET_S = 1.0


async def search(request: web.Request, database: Database) -> View:
    try:
        text = checked_text(request.query.get("q"), "Something to find", MAX_TEXT_CHARS)
    except RefusedError as error:
        raise web.HTTPBadRequest(text=f"{error}.") from None
    within = read_id(request.query["project"]) if "project" in request.query else None
    async with database.connection() as connection:
        project = within and await board_views.project(connection, within)
        if within and not project:
            raise web.HTTPNotFound(text=f"No project has the id {within}.")
        found = await find(
            connection, text, within=within, limit=RESULTS_SHOWN + 1, budget_s=_HISTORY_BUDGET_S
        )
    ids = [*(each.property_object_id for each in found.objects), *found.never_imported]
    if len(ids) == 1 and not (found.searched_since or found.is_elsewhere):
        raise web.HTTPFound(f"objects/{ids[0]}")
    return View(
        "search.html",
        {
            "text": text,
            "project": project,
            "is_elsewhere": found.is_elsewhere,
            "flats": found.objects[:RESULTS_SHOWN],
            "has_more": len(found.objects) > RESULTS_SHOWN,
            "projects": {each.project_id: each.project_name for each in found.objects},
            "never_imported": found.never_imported,
            "searched_since": found.searched_since,
        },
        within=within,
    )
