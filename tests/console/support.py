"""The console served in the test's own loop, and a browser to look at it."""

import asyncio
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass
from html import unescape
from uuid import uuid4

import aiohttp
from aiohttp import web
from playwright.async_api import async_playwright

from ops.console.app import Console
from ops.monitoring.totals import Totals
from ops.service import http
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
async def browser_page(**options):
    chromium = debian_program("chromium", "usr/lib/chromium/chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium,
            args=[
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        try:
            yield await browser.new_page(**options)
        finally:
            await browser.close()
