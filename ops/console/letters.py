"""Dead letters: the open ones with the commands that repair them, and what became of the rest."""

from typing import NamedTuple

from aiohttp import web

from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from domain.wire.messages import Record
from ops.console.inputs import Page, Pager, read_page
from ops.console.rendering import View
from ops.dlq import advice
from ops.dlq.advice import Advice
from ops.dlq.contents import contents
from persistence.database import Database
from persistence.views import letter_repairs, letter_views
from persistence.views.letter_views import Filter, Letter

LETTERS_PER_PAGE = 25
CLOSED_SHOWN = 10


class Shown(NamedTuple):
    letter: Letter
    advice: Advice
    source: str | None
    """None for a letter of the service's own."""
    event_tenant_id: object
    """Set for a mismatch of tenants only."""


class LetterList(NamedTuple):
    open: list[Shown]
    pager: Pager
    closed: list[Letter]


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
    letters = await letter_list(database, wanted, page, total)
    return View("letters.html", {"consumer": consumer, "code": code, "letters": letters})


async def letter(request: web.Request, database: Database) -> View:
    letter_id = int(request.match_info["id"])
    async with database.connection() as connection:
        found = await letter_views.letter(connection, letter_id)
    if not (shown := await _shown(database, [found] if found else [])):
        raise web.HTTPNotFound(text=f"There is no dead letter {letter_id}.")
    return View("letter.html", {"shown": shown[0]})


async def letter_list(database: Database, wanted: Filter, page: Page, total: int) -> LetterList:
    """A page that repairs have emptied stays up, and says what became of its letters."""
    async with database.connection() as connection:
        closed, closed_count = await letter_views.closed(connection, wanted, CLOSED_SHOWN)
    page = page.after_shrinking(total, closed_count)
    async with database.connection() as connection:
        found = await letter_views.letters(connection, wanted, limit=page.size, offset=page.offset)
    return LetterList(await _shown(database, found), page.among(total), closed)


async def _shown(database: Database, letters: list[Letter]) -> list[Shown]:
    async with database.connection() as connection:
        ids = [each.id for each in letters]
        records = await letter_repairs.records(connection, ids, closed_too=True)
        letters = [each for each in letters if each.id in records]
        tenant_ids = {
            each.id: contents(CHESSBOARD, records[each.id]).tenant_id
            for each in letters
            if each.error_code == ErrorCode.TENANT_MISMATCH
        }
        advised = await advice.for_letters(connection, database.settings, letters, tenant_ids)
    return [
        Shown(each, its_advice, _source(records[each.id]), tenant_ids.get(each.id))
        for each, its_advice in zip(letters, advised, strict=True)
    ]


def _source(record: Record) -> str | None:
    return f"{record.topic}/{record.partition}@{record.offset}" if record.offset >= 0 else None
