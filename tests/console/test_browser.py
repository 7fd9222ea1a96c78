"""The console in headless Chromium."""

from uuid import uuid4

from playwright.async_api import expect
from pydantic import SecretStr
from yarl import URL

from tests.console.support import BOARD, browser_page, place, serve
from tests.support import crm
from tests.support.world import apply

MARKUP = """"'><img src=/injected><script>document.title="ran"</script><i>{{ 7*7 }}"""
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


async def test_an_operator_watches_a_board_change_and_follows_it_to_the_flat(world, site):
    places = [("1", floor, f"{floor}-{n}") for floor in range(1, 21) for n in range(10)]
    flat, *_ = await place(world, [(f"2{MARKUP}", 1, MARKUP), *places])
    world.configure(ordering="arrival")
    shard = world.shard()
    requests, complaints = [], []
    async with browser_page(viewport={"width": 600, "height": 400}) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)

        response = await page.goto(site.url + BOARD)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        tile = page.locator(f'.tile[href="/objects/{flat}"]')
        await expect(tile.locator("span")).to_have_text("Free")
        await tile.focus()
        scroll = "[scrollY, document.querySelector('.scroll').scrollLeft]"
        colour = "tile => getComputedStyle(tile).backgroundColor"
        scrolled, free_colour = await page.evaluate(scroll), await tile.evaluate(colour)
        assert all(scrolled)

        await apply(shard, crm.created(flat, uuid4(), 0), crm.created(flat, uuid4(), 1))
        await expect(tile.locator("span")).to_have_text("Reserved")
        assert await tile.evaluate(colour) != free_colour
        assert await page.evaluate(scroll) == scrolled
        await expect(tile).to_be_focused()
        await expect(tile.locator("b")).to_have_text(MARKUP)

        await world.sql("update history set reason = $1, author = $1", MARKUP)
        await world.sql("update dead_letters set reason = $1", MARKUP)
        await page.keyboard.press("Enter")
        await expect(page.locator("h1")).to_contain_text(MARKUP)
        await expect(page.locator("#letters")).to_contain_text(MARKUP)
        await expect(page.locator("#timeline .prose p").first).to_have_text(MARKUP)
        await expect(page.locator("main img, main script, main i")).to_have_count(0)
        assert await page.title() == f"Flat {MARKUP} · Chessboard"

        await world.sql("update dead_letters set closed_at = now(), resolution = 'discarded'")
        await expect(page.locator("#letters")).to_have_count(0)
        await expect(page.locator("#timeline")).to_have_count(1)

        await page.goto(site.url)
        await expect(page.locator(".plots svg")).to_have_count(2)
        await page.get_by_role("textbox").fill(str(flat))
        await page.keyboard.press("Enter")
        await expect(page).to_have_url(f"{site.url}/objects/{flat}")

    assert complaints == []
    assert {str(URL(url).origin()) for url in requests} == {site.url}


async def test_a_signed_in_page_says_when_contact_is_lost_and_catches_up_afterwards(world):
    world.configure(console_token=SecretStr("s3cret"))
    flat = await world.add_flat()
    async with browser_page(http_credentials={"username": "me", "password": "s3cret"}) as page:
        async with serve(world.settings) as site:
            await page.goto(site.url + BOARD)
        await expect(page.get_by_role("status")).to_contain_text("Lost contact")
        await expect(page.locator(".tile")).to_contain_text("Free")

        await apply(world.shard(), crm.created(flat, uuid4(), 0))
        async with serve(world.settings, URL(site.url).port):
            await expect(page.locator(".tile")).to_contain_text("Reserved")
            await expect(page.get_by_role("status")).to_have_text("Live")
