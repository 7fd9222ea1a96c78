"""The console in headless Chromium."""

from datetime import timedelta
from uuid import uuid4

from playwright.async_api import expect
from pydantic import SecretStr
from yarl import URL

from infra.clock import utc_now
from infra.metrics import CONSUMER_LAG
from infra.telemetry import series
from ops.local.ports import free_port
from tests.console.estate import add_estate
from tests.console.support import BOARD, browser_page, place, serve
from tests.support import crm
from tests.support.world import apply

MARKUP = """"'><img src=/injected><script>document.title="ran"</script><i>{{ 7*7 }}"""
PATIENCE_MS = 30_000
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}

expect.set_options(timeout=PATIENCE_MS)


async def test_an_operator_watches_a_board_change_and_follows_it_to_the_flat(world, site):
    places = [("1", floor, f"{floor}-{n}") for floor in range(1, 21) for n in range(10)]
    flat, *_ = await place(world, [(f"2{MARKUP}", 1, MARKUP), *places])
    world.configure(ordering="arrival")
    shard = world.shard()
    requests, complaints = [], []
    async with browser_page(viewport={"width": 700, "height": 500}) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)

        response = await page.goto(site.url + BOARD)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        tile = page.locator(f'.tile[href="/objects/{flat}"]')
        await expect(tile.locator("span")).to_have_text("Free")
        await tile.focus()
        scroll = "[board.scrollTop, board.scrollLeft]"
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


async def test_a_complex_opens_on_its_building_and_can_be_filtered_and_searched(world, site):
    await add_estate(world)
    async with browser_page() as page:
        for size in (DESKTOP, PHONE):
            await page.set_viewport_size(size)
            await page.goto(site.url)
            counts = page.locator(".projects td.figure")
            await expect(counts).to_have_count(6)
            for count in await counts.all():
                await expect(count).to_be_in_viewport(ratio=0.99)
            assert await page.evaluate("document.documentElement.scrollWidth") == size["width"]

            await page.get_by_role("link", name="Северный парк").click()
            tower = page.locator(".tower").first
            await expect(tower.locator(".tile").first).to_be_in_viewport(ratio=0.99)
            await expect(page.locator(".tile")).to_have_count(1300)
            await page.evaluate("board.scrollTo(150, 600)")
            await expect(tower.locator(".tile").first).not_to_be_in_viewport()
            await expect(tower.locator("h2")).to_be_in_viewport(ratio=0.99)
            await expect(tower.get_by_role("rowheader", name="11")).to_be_in_viewport(ratio=0.99)
            cut = "tiles => tiles.filter(tile => tile.scrollWidth > tile.clientWidth).length"
            assert await page.locator(".tile").evaluate_all(cut) == 0
            parking = page.get_by_text("М/М-1042", exact=True)
            await parking.scroll_into_view_if_needed()
            await expect(parking).to_be_in_viewport(ratio=0.99)
            await expect(page.locator(".block h2")).to_contain_text(["Parking spaces"])
            hidden = "all => all.filter(a => a.getBoundingClientRect().right > innerWidth).length"
            assert await page.locator(".choice").evaluate_all(hidden) == 0
            await expect(page.locator(".choice").last).to_be_in_viewport(ratio=0.99)

        scroll = "[board.scrollTop, board.scrollLeft]"
        scrolled = await page.evaluate(scroll)
        await parking.click()
        await expect(page.locator("h1")).to_contain_text("Parking space М/М-1042")
        await page.go_back()
        await expect(parking).to_be_in_viewport(ratio=0.99)
        assert await page.evaluate(scroll) == scrolled

        for name, choice in (("Section", "Секция 2"), ("Rooms", "Studio"), ("Status", "Free")):
            await page.get_by_role("navigation", name=name).get_by_text(choice).click()
        wanted = await world.sql(
            "select number from objects join object_details on object_id = id "
            "where section = 'Секция 2' and rooms = 0 and status = 'Free' order by floor desc"
        )
        assert wanted
        await expect(page.locator(".tile b")).to_have_text([row["number"] for row in wanted])
        await expect(page.locator(".choice.Free b")).to_have_text(str(len(wanted)))
        await expect(page.locator("#matching")).to_have_text(f"{len(wanted)} of 1,300 match")

        await page.get_by_role("textbox").fill("северный парк")
        await page.keyboard.press("Enter")
        await expect(page.locator("#found tbody tr")).to_have_count(100)
        await page.get_by_role("textbox").fill("flat 142 in Северный парк")
        await page.keyboard.press("Enter")
        await expect(page.locator("h1")).to_contain_text("Flat 142")


async def test_a_few_matches_are_all_in_sight_with_their_true_figures(world, site):
    places = [(str(n), floor, f"{n}-{floor}") for n in range(1, 21) for floor in range(1, 21)]
    ids = await place(world, places)
    held, cheap = ids[-20], ids[200]
    await world.sql("update objects set status = 'Hidden' where id <> all($1)", [held, cheap])
    await world.sql("insert into object_details (object_id, price) values ($1, 999999)", cheap)
    async with browser_page(viewport=PHONE) as page:
        until = utc_now() + timedelta(minutes=61)
        await apply(world.shard(), crm.created(held, uuid4(), 0, ReserveExpiresAt=until))
        await page.goto(f"{site.url}{BOARD}?status=Free&status=Reserved")
        tiles = page.locator(".tile")
        await expect(tiles).to_have_text(["11-1 1M Free", "20-1 1h 1m Reserved"])
        for tile in await tiles.all():
            await expect(tile).to_be_in_viewport(ratio=0.99)
        await page.goto(f"{site.url}{BOARD}?status=Sold")
        await expect(page.locator("#board")).to_contain_text("Nothing matches these filters")


async def test_without_kafka_no_page_claims_to_be_live_and_the_lag_is_unknown(world):
    await world.add_flat()
    world.configure(kafka_bootstrap=f"127.0.0.1:{free_port()}")
    async with serve(world.settings) as site, browser_page() as page:
        site.totals.gauges[series(CONSUMER_LAG, {"consumer": "chessboard"})] = 0
        for path in (BOARD, "/"):
            await page.goto(site.url + path)
            await expect(page.get_by_role("alert")).to_contain_text("Kafka has been down since 20")
            await expect(page.get_by_role("status")).to_have_text("Degraded")
        await expect(page.locator(".gauges .value").first).to_have_text("unknown")
