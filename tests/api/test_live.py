import asyncio
import json
import re
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

from aiohttp import web

from ops.api import live
from ops.service import http
from persistence.events import change_log
from tests.api.support import BOARD, PUBLIC_BOARD, flats_on, row, serve
from tests.console.support import browser_page
from tests.support import crm
from tests.support.world import apply, eventually

EVENTS = f"{PUBLIC_BOARD}/events"


@asynccontextmanager
async def watching(api, last=None):
    """Gives a function that waits for the next event's id and data."""
    headers = {"Last-Event-ID": last} if last else {}
    async with api.client.get(f"{api.url}/api/v1{EVENTS}", headers=headers) as response:
        assert (response.status, response.content_type) == (200, "text/event-stream")

        async def next_event():
            async with asyncio.timeout(30):
                while block := (await response.content.readuntil(b"\n\n")).decode():
                    if found := re.search("id: (.*)\ndata: (.*)", block):
                        return found[1], json.loads(found[2])
            return None

        yield next_event


async def test_the_stream_has_what_the_public_board_has_and_no_hidden_flat(world, api, chessboard):
    secret = row("secret", Status="Hidden")
    shown, leaving, _ = await api.add(row("1"), row("2"), secret)
    token = await api.token("developer", crm.TENANT)
    async with watching(api) as next_event:
        await api.add(secret | {"Price": 5e6}, row(project=uuid4()), row("3", Status="Hidden"))
        await apply(world.shard(), crm.created(shown, uuid4(), 0))
        last, flat = await next_event()
        assert flat == flats_on(await api.get(PUBLIC_BOARD))[0]
        assert flat["Status"] == "Reserved"

    await api.ask("POST", f"/objects/{leaving}/hide", token)
    async with serve(world) as other, watching(other, last) as next_event:
        assert (await next_event())[1] == {"PropertyObjectId": leaving, "Gone": True}
        await chessboard("objects", "move", shown, "--to-project", uuid4(), "--reason", "a phase")
        assert (await next_event())[1] == {"PropertyObjectId": shown, "Gone": True}

        connection = await world.connect()
        await change_log.start_over(connection)
        await connection.close()
        assert await next_event() is None
    await api.get(EVENTS, headers={"Last-Event-ID": last}, status=410)
    await api.get(EVENTS, headers={"Last-Event-ID": "x"}, status=400)
    await api.get(f"/public/projects/{uuid4()}/chessboard/events", status=404)


async def test_why_a_flat_is_off_sale_reaches_neither_the_public_nor_investors(
    world, api, chessboard
):
    held, secret, last = await api.add(row("1"), row("2", Status="Hidden"), row("3"))
    await apply(world.shard(), crm.created(held, uuid4(), 0))
    token, paths = await api.token("read"), (PUBLIC_BOARD, f"{BOARD}?view=investor")
    before = [await api.get(path, token) for path in (*paths, BOARD)]

    async with watching(api) as next_event:
        for words in ((held, "--when-free"), (secret,)):
            assert (
                await chessboard("objects", "hide", *words, "--reason", "a show flat")
            ).code == 0
        full = flats_on(await api.get(BOARD, token))
        assert [flat["OffSale"] for flat in full] == [["Hide"], ["Hide", "Withdrawn"], []]
        assert [await api.get(path, token) for path in paths] == before[:2]

        await apply(world.shard(), crm.created(last, uuid4(), 0))
        streamed = [(await next_event())[1]]
        while streamed[-1]["PropertyObjectId"] != last:
            streamed.append((await next_event())[1])
    on_board = flats_on(await api.get(PUBLIC_BOARD))
    assert all(flat in on_board for flat in streamed)
    assert "OffSale" not in str([on_board, before[:2]])


async def test_a_stream_that_has_had_no_change_can_be_resumed_in_any_browser(api, monkeypatch):
    monkeypatch.setattr(live, "_HEARTBEAT_S", 0.05)
    await api.add(row("1"))
    async with api.client.get(f"{api.url}/api/v1{EVENTS}") as response:
        for _ in ("the first block", "a heartbeat"):
            block = (await response.content.readuntil(b"\n\n")).decode()
            fields = dict(line.split(": ", 1) for line in block.strip().splitlines())
            assert (fields["event"], json.loads(fields["data"])["Gone"]) == ("position", True)
    (missed,) = await api.add(row("2"))
    async with watching(api, fields["id"]) as next_event:
        assert (await next_event())[1]["PropertyObjectId"] == missed


async def test_watchers_are_limited_and_one_that_falls_behind_is_dropped(api, monkeypatch):
    monkeypatch.setattr(live, "MAX_WATCHERS", 1)
    await api.add(row())
    async with watching(api):
        await api.get(EVENTS, status=503)

    async def has_room():
        async with api.client.get(f"{api.url}/api/v1{EVENTS}") as response:
            return response.status == 200

    await eventually(has_room)
    monkeypatch.setattr(live, "MAX_WATCHERS", 2)
    monkeypatch.setattr(live, "_MAX_UNSENT", 0)
    async with watching(api) as next_event:
        await api.add(row("2"))
        assert await next_event() is None


async def test_the_manuals_page_follows_the_board_from_another_origin(world, api):
    manual = (Path(__file__).parents[2] / "docs" / "storefront.md").read_text()
    script = re.search("```js\n(.*?)```", manual, re.DOTALL)[1]
    page_text = f"""<script>
        const board = "{api.url}/api/v1{PUBLIC_BOARD}";
        const draw = flats => document.title = flats.map(f => f.Number + f.Status).sort().join();
        {script}</script>"""
    one, two = await api.add(row("1"), row("2"))
    token, site = await api.token("developer", crm.TENANT), web.Application()

    async def storefront(_):
        return web.Response(text=page_text, content_type="text/html")

    site.router.add_get("/", storefront)
    with http.listen_on("127.0.0.1", 0, "HTTP") as listener:
        async with http.serving(site, listener), browser_page() as page:

            async def shows(text):
                await page.wait_for_function(f"document.title == '{text}'")

            await page.goto(http.url_of(listener))
            await shows("1Free,2Free")
            await apply(world.shard(), crm.created(one, uuid4(), 0))
            await shows("1Reserved,2Free")
            await api.ask("POST", f"/objects/{two}/hide", token)
            await api.add(row("3"))
            await shows("1Reserved,3Free")

            ask = """async ([url, token]) => {
                const headers = {Authorization: `Bearer ${token}`};
                const first = await fetch(url, {headers});
                headers["If-None-Match"] = first.headers.get("ETag");
                return [first.status, (await fetch(url, {headers})).status];
            }"""
            url = f"{api.url}/api/v1/objects?ids={one}"
            assert await page.evaluate(ask, [url, token]) == [200, 304]
            assert await page.evaluate(ask, [url, "wrong"]) == [401, 401]
