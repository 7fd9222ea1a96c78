"""Open dead letters by cause, with the commands that repair them."""

from aiohttp import web

from ops.console.inputs import read_page
from ops.console.rendering import View
from ops.dlq import advice
from persistence import letter_views
from persistence.database import Database
from persistence.letter_views import Filter

LETTERS_PER_PAGE = 25


async def causes(request: web.Request, database: Database) -> View:
    async with database.connection() as connection:
        found = await letter_views.causes(connection, Filter())
    advised = [(cause, advice.for_cause(cause.consumer, cause.error_code)) for cause in found]
    return View("causes.html", {"causes": advised})


async def letters_of_cause(request: web.Request, database: Database) -> View:
    consumer, code = request.match_info["consumer"], request.match_info["code"]
    wanted = Filter(consumer=consumer, codes=[code])
    page = read_page(request, LETTERS_PER_PAGE)
    async with database.connection() as connection:
        total = sum(cause.count for cause in await letter_views.causes(connection, wanted))
        found = await letter_views.letters(connection, wanted, limit=page.size, offset=page.offset)
    return View(
        "letters.html",
        {
            "consumer": consumer,
            "code": code,
            "pager": page.among(total),
            "letters": [(letter, advice.for_letter(letter)) for letter in found],
        },
    )
