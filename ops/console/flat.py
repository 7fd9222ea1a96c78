"""One flat: its state, what is stuck behind it, and its timeline."""

from typing import NoReturn

from aiohttp import web

from ops.console.inputs import read_id, read_page
from ops.console.rendering import View
from ops.dlq import advice
from persistence import board_views, letter_views, object_views
from persistence.database import Database

STEPS_PER_PAGE = 50
STUCK_PER_PAGE = 10


async def jump(request: web.Request, database: Database) -> NoReturn:
    raise web.HTTPFound(f"/objects/{read_id(request.query.get('id', ''))}")


async def flat(request: web.Request, database: Database) -> View:
    flat_id = read_id(request.match_info["id"])
    step_page = read_page(request, STEPS_PER_PAGE)
    letter_page = read_page(request, STUCK_PER_PAGE, "letters")
    its_letters = letter_views.Filter(object_id=flat_id)
    async with database.connection() as connection:
        found = await object_views.one(connection, flat_id)
        activity = await board_views.activity(connection, flat_id)
        steps = await object_views.history(connection, flat_id, step_page.size, step_page.offset)
        waits = await object_views.waiting_events(connection, flat_id, STUCK_PER_PAGE)
        letters = await letter_views.letters(
            connection, its_letters, limit=letter_page.size, offset=letter_page.offset
        )
    if found is None and not any(activity):
        raise web.HTTPNotFound(text=f"No flat has the id {flat_id}, and no event has named it.")
    return View(
        "flat.html",
        {
            "flat_id": flat_id,
            "flat": found,
            "waits": waits,
            "waiting": activity.waiting,
            "letters": [(letter, advice.for_letter(letter)) for letter in letters],
            "letter_pager": letter_page.among(activity.open_letters),
            "steps": steps[::-1],
            "step_pager": step_page.among(activity.steps),
        },
    )
