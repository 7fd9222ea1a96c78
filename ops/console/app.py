"""The console's routes, and what every answer has in common."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NoReturn

from aiohttp import hdrs, web

from infra.loops import until_one_ends
from infra.settings import Settings
from ops.console import access
from ops.console.board import board
from ops.console.flat import flat
from ops.console.letters import causes, letter, letters_of_cause
from ops.console.outages import Outage, Outages, Trouble
from ops.console.overview import overview
from ops.console.rendering import View, render
from ops.console.search import search
from ops.console.trend import SAMPLE_EVERY_S, Trend
from ops.health import attention
from ops.monitoring.totals import Totals
from persistence.database import UNREACHABLE, Database
from persistence.pool import VIEWING_SESSION

_STATIC = Path(__file__).with_name("static")
_PAGE_TIMEOUT_S = 5
_SESSION = VIEWING_SESSION | {"lock_timeout": "1s"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_BUSY = "Postgres is up, but the console could not make this page in time."

PageHandler = Callable[[web.Request, Database], Awaitable[View]]


class Console:
    def __init__(self, settings: Settings, totals: Totals) -> None:
        self._settings = settings
        self._totals = totals
        self.trend = Trend(totals)
        self._database = Database(settings, "console", timeout_s=_PAGE_TIMEOUT_S, session=_SESSION)
        self._outages = Outages(settings)

    def routes(self) -> list[web.RouteDef]:
        """Each route guards itself, so the probes and /metrics beside them stay open."""
        pages: dict[str, PageHandler] = {
            "/": partial(overview, totals=self._totals, trend=self.trend, outages=self._outages),
            "/projects/{id}": board,
            "/objects": search,
            "/objects/{id}": flat,
            "/letters": causes,
            "/letters/{id:[0-9]{1,19}}": letter,
            "/letters/{consumer:[a-z]+}/{code:[A-Z_]+}": letters_of_cause,
            "/{elsewhere:.+}": _nothing_here,
        }
        # The assets are the same in every installation, and the sign-in page needs them too.
        assets = [web.get(f"/static/{f.name}", partial(_asset, f)) for f in _STATIC.iterdir()]
        return assets + [web.get(path, partial(self._answer, page)) for path, page in pages.items()]

    async def run(self) -> None:
        """Feed the plots and the banner until cancelled, and then let go of Postgres."""
        try:
            await until_one_ends(self._sample(), self._outages.watch())
        finally:
            self._database.close()

    async def _sample(self) -> NoReturn:
        while True:
            self.trend.sample(time.monotonic())
            await asyncio.sleep(SAMPLE_EVERY_S)

    async def _answer(self, page: PageHandler, request: web.Request) -> web.Response:
        try:
            access.admit(request, self._settings)
        except web.HTTPError as error:
            return _problem(request, error, {})
        try:
            view = await self._view(page, request)
        except web.HTTPError as error:
            return _problem(request, error, self._outages.current())
        return _html(request, view, 200, self._outages.current())

    async def _view(self, page: PageHandler, request: web.Request) -> View:
        try:
            # This also bounds the wait for the one connection, which other requests may hold.
            async with asyncio.timeout(_PAGE_TIMEOUT_S):
                return await page(request, self._database)
        except UNREACHABLE as error:
            trouble = attention.postgres_trouble(error)
            is_up = not self._outages.is_down(Trouble.POSTGRES)
            why = _BUSY if is_up and isinstance(error, TimeoutError) else trouble.text
            raise web.HTTPServiceUnavailable(text=f"{why} Run `{trouble.command}`.") from None


async def _asset(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path, headers=_HEADERS | {"Cache-Control": "no-cache"})


async def _nothing_here(request: web.Request, database: Database) -> NoReturn:
    raise web.HTTPNotFound(text="The console has no such page.")


def _problem(
    request: web.Request, error: web.HTTPError, outages: Mapping[Outage, datetime]
) -> web.Response:
    response = _html(request, View("problem.html", {"error": error}), error.status, outages)
    challenge = error.headers.get(hdrs.WWW_AUTHENTICATE)
    # A browser would hold a page's own update back, and ask for the password every second.
    if challenge and "X-Refresh" not in request.headers:
        response.headers[hdrs.WWW_AUTHENTICATE] = challenge
    return response


def _html(
    request: web.Request, view: View, status: int, outages: Mapping[Outage, datetime]
) -> web.Response:
    page = render(request, view, status, outages)
    return web.Response(text=page, status=status, content_type="text/html", headers=_HEADERS)
