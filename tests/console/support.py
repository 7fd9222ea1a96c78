"""The console served in the test's own loop, and a browser to look at it."""

import asyncio
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from html import unescape
from itertools import count
from uuid import uuid4

import aiohttp
from aiohttp import web
from playwright.async_api import async_playwright

from infra.clock import new_id
from ops.console.app import Console
from ops.monitoring.totals import Totals
from ops.service import http
from persistence.service import services
from tests.support.crm import PROJECT
from tests.support.programs import debian_program

BOARD = f"/projects/{PROJECT}"


@dataclass
class Site:
    url: str
    console: Console
    totals: Totals
    client: aiohttp.ClientSession

    async def get(self, path, **options):
        async with self.client.get(self.url + path, **options) as response:
            response.html = await response.text()
            return response

    async def html(self, path, status=200):
        response = await self.get(path)
        assert (response.status, response.content_type) == (status, "text/html")
        return response.html

    async def text(self, path, status=200):
        """The page's words, on one line."""
        words = re.sub(r"<[^>]+>", " ", await self.html(path, status))
        return " ".join(unescape(words).split())

    async def says(self, path, words, status=200):
        return words in await self.text(path, status)


@asynccontextmanager
async def serve(settings, port=0):
    """Always on loopback, whatever host the settings name."""
    totals = Totals()
    console = Console(settings, totals)
    app = web.Application()
    app.add_routes([*http.probes(lambda: True), *console.routes()])
    sampling = asyncio.create_task(console.run())
    on_loopback = settings.model_copy(update={"http_host": "127.0.0.1", "http_port": port})
    try:
        with http.listen(on_loopback) as listener:
            url = http.url_of(listener)
            async with http.serving(app, listener), aiohttp.ClientSession() as client:
                yield Site(url, console, totals, client)
    finally:
        sampling.cancel()
        await asyncio.gather(sampling, return_exceptions=True)


@asynccontextmanager
async def proxy(prefix, urls):
    """Serves under the prefix what the urls answer in turn. The list may change meanwhile."""
    turns = count()

    async def forward(request):
        url = urls[next(turns) % len(urls)] + request.raw_path.removeprefix(prefix)
        try:
            async with client.get(url, headers=request.headers, allow_redirects=False) as answer:
                body = await answer.read()
                return web.Response(status=answer.status, headers=answer.headers, body=body)
        except aiohttp.ClientError:
            return web.Response(status=502, text="<h1>Bad gateway</h1>", content_type="text/html")

    app = web.Application()
    app.router.add_get(prefix + "/{path:.*}", forward)
    with http.listen_on("127.0.0.1", 0, "HTTP") as listener:
        async with aiohttp.ClientSession() as client, http.serving(app, listener):
            yield http.url_of(listener) + prefix


async def announce(world, url="", *, dashboard=None, shards=1, actors=(), barrier_age_s=0):
    """Say that a copy of the service is running, and will be."""
    ages = {"chessboard": barrier_age_s}
    copy = services.Description(new_id(), url, dashboard, True, shards, [], list(actors), ages)
    connection = await world.connect()
    await services.announce(connection, copy)
    await connection.execute("update services set seen_at = 'infinity'")
    await connection.close()


async def place(world, places):
    """Add a free flat at each (section, floor, number), and give their ids."""
    ids = [uuid4() for _ in places]
    await world.add_flats(ids)
    await world.sql(
        """
        update objects set section = new.section, floor = new.floor, number = new.number
        from unnest($1::uuid[], $2::text[], $3::int[], $4::text[])
             as new (id, section, floor, number)
        where objects.id = new.id
        """,
        ids,
        *zip(*places, strict=True),
    )
    return ids


@asynccontextmanager
async def chromium():
    program = debian_program("chromium", "usr/lib/chromium/chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=program,
            args=[
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def browser_page():
    async with chromium() as browser:
        yield await browser.new_page()
