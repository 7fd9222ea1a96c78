"""The console in headless Chromium."""

import re
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest
import pytest_asyncio
from playwright.async_api import expect
from pydantic import SecretStr
from yarl import URL

from chaos.proxy import Proxy
from infra.clock import utc_now
from ops.local.ports import free_port
from tests.console.estate import add_estate
from tests.console.support import BOARD, announce, chromium, place, proxy, serve
from tests.support import crm
from tests.support.world import apply

MARKUP = """"'><img src=/injected><script>document.title="ran"</script><i>{{ 7*7 }}"""
TOKEN = "s3cret"
PATIENCE_MS = 30_000
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}

expect.set_options(timeout=PATIENCE_MS)
# The tests share a browser, and so the loop that it is driven from.
pytestmark = pytest.mark.asyncio(loop_scope="module")
fixture = partial(pytest_asyncio.fixture, loop_scope="module")


@fixture(scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@fixture
async def page(browser):
    sign_in = {"username": "me", "password": TOKEN}
    async with await browser.new_context(http_credentials=sign_in) as context:
        yield await context.new_page()


@fixture
async def site(world):
    async with serve(world.settings) as site:
        yield site


async def says_it_is_out_of_date(page, why):
    notice = page.locator(".notices p:visible")
    await expect(notice).to_have_text(re.compile(rf"Out of date since 20.* UTC\.\s+{why}"))
    await expect(notice).to_be_in_viewport(ratio=0.99)
    await expect(page.get_by_text("All is well")).to_be_hidden()
    await expect(page.get_by_role("status")).not_to_have_text("Live")


async def is_live(page):
    await expect(page.get_by_role("status")).to_have_text("Live")
    await expect(page.locator(".notices p:visible")).to_have_count(0)


async def test_an_operator_watches_a_board_change_and_follows_it_to_the_flat(world, site, page):
    places = [("1", floor, f"{floor}-{n}") for floor in range(1, 21) for n in range(10)]
    flat, *_ = await place(world, [(f"2{MARKUP}", 1, MARKUP), *places])
    world.configure(ordering="arrival")
    shard = world.shard()
    requests, complaints = [], []
    await page.set_viewport_size({"width": 700, "height": 500})
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)

    response = await page.goto(site.url + BOARD)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    tile = page.locator(f'.tile[href="./objects/{flat}"]')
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


async def test_a_complex_opens_on_its_building_and_can_be_filtered_and_searched(world, site, page):
    await add_estate(world)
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
        if size is PHONE:
            floor = tower.locator("tbody tr").first
            assert (await floor.bounding_box())["width"] < size["width"]
            assert (await page.locator("#board").bounding_box())["height"] > 0.7 * size["height"]
            await page.get_by_role("checkbox", name="Filters").check()
        hidden = "all => all.filter(a => a.getBoundingClientRect().right > innerWidth).length"
        assert await page.locator(".choice").evaluate_all(hidden) == 0
        await expect(page.locator(".choice").last).to_be_in_viewport(ratio=0.99)

    await page.get_by_role("checkbox").uncheck()
    await parking.scroll_into_view_if_needed()
    scroll = "[board.scrollTop, board.scrollLeft]"
    scrolled = await page.evaluate(scroll)
    await parking.click()
    await expect(page.locator("h1")).to_contain_text("Parking space М/М-1042")
    await page.go_back()
    await expect(parking).to_be_in_viewport(ratio=0.99)
    assert await page.evaluate(scroll) == scrolled

    for name, choice in (("Section", "Секция 2"), ("Rooms", "Studio"), ("Status", "Free")):
        await page.get_by_role("checkbox").check()
        await page.get_by_role("navigation", name=name).get_by_text(choice).click()
    wanted = await world.sql(
        "select number from objects "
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


async def test_a_few_matches_are_all_in_sight_with_their_true_figures(world, site, page):
    places = [(str(n), floor, f"{n}-{floor}") for n in range(1, 21) for floor in range(1, 21)]
    ids = await place(world, places)
    held, cheap = ids[-20], ids[200]
    await world.sql("update objects set status = 'Hidden' where id <> all($1)", [held, cheap])
    await world.sql("update objects set price = 999999 where id = $1", cheap)
    await page.set_viewport_size(PHONE)
    until = utc_now() + timedelta(minutes=61)
    await apply(world.shard(), crm.created(held, uuid4(), 0, ReserveExpiresAt=until))
    await page.goto(f"{site.url}{BOARD}?status=Free&status=Reserved")
    tiles = page.locator(".tile")
    await expect(tiles).to_have_text(["11-1 1M Free", "20-1 1h 1m Reserved"])
    for tile in await tiles.all():
        await expect(tile).to_be_in_viewport(ratio=0.99)
    await page.goto(f"{site.url}{BOARD}?status=Sold")
    await expect(page.locator("#board")).to_contain_text("Nothing matches these filters")


async def test_an_open_overview_is_not_green_while_postgres_is_away(world, page):
    await world.add_flat()
    await announce(world)
    dsn = URL(world.settings.postgres_dsn.get_secret_value())
    link = Proxy(dsn.port)
    await page.set_viewport_size(PHONE)
    async with link.serving():
        through_link = {"postgres_dsn": SecretStr(str(dsn.with_port(link.port)))}
        async with serve(world.settings.model_copy(update=through_link)) as site:
            await page.goto(site.url)
            await expect(page.get_by_text("All is well")).to_be_visible()
            await page.locator("#p99").scroll_into_view_if_needed()
            await expect(page.locator("h1")).not_to_be_in_viewport()

            link.postgres_port = free_port()
            link.silence()
            await says_it_is_out_of_date(page, "Postgres does not answer")
            await expect(page.locator(".projects tbody tr")).to_have_count(1)

            opened_meanwhile = await page.context.new_page()
            assert (await opened_meanwhile.goto(site.url + BOARD)).status == 503
            link.postgres_port = dsn.port
            await is_live(page)
            await expect(page.get_by_text("All is well")).to_be_visible()
            await expect(opened_meanwhile).to_have_title(f"Project {crm.PROJECT} · Chessboard")
            await expect(opened_meanwhile.locator("main.wide .tile")).to_be_in_viewport()


async def test_five_seconds_without_an_answer_put_a_page_out_of_date(world, site, page):
    await announce(world)
    await page.clock.install(time=0)
    await page.clock.pause_at(60)
    await page.goto(site.url)
    await is_live(page)
    await page.route("**", lambda unanswered: None)
    await page.clock.run_for(5000)
    await says_it_is_out_of_date(page, "The service has sent no update")
    await page.unroute_all(behavior="ignoreErrors")


async def test_a_page_says_when_the_service_stops_or_its_token_is_revoked(world, page):
    world.configure(console_token=SecretStr(TOKEN))
    await announce(world)
    async with serve(world.settings) as site:
        await page.goto(site.url)
        await expect(page.get_by_text("All is well")).to_be_visible()
    await says_it_is_out_of_date(page, "The service cannot be reached")

    await world.add_flat()
    async with serve(world.settings, URL(site.url).port):
        await expect(page.locator(".projects tbody tr")).to_have_count(1)
        await is_live(page)

    world.configure(console_token=SecretStr("another"))
    async with serve(world.settings, URL(site.url).port):
        await says_it_is_out_of_date(page, "The token is missing, wrong or no longer valid")


async def test_two_copies_work_behind_a_proxy_with_a_path_prefix(world, page):
    (flat,) = await place(world, [("1", 1, "142")])
    await apply(world.shard(), crm.created(flat, uuid4(), 0, TenantId=uuid4()))
    answers = []
    page.on("response", lambda answer: answers.append((answer.url, answer.status)))
    async with (
        serve(world.settings) as one,
        serve(world.settings) as other,
        proxy("/ops/chessboard", copies := [one.url, other.url]) as url,
    ):
        for copy in copies:
            await announce(world, copy)
        await page.goto(f"{url}/")
        whose = await page.get_by_text("2 copies of the service are running").text_content()
        for _ in copies:
            as_of = await page.locator("main").get_attribute("data-as-of")
            await expect(page.locator("main")).not_to_have_attribute("data-as-of", as_of)
            assert await page.locator("#plots > p").text_content() == whose

        for link in ("Dead letters", "1 letter", "#1", "Flat 142", "Project", "Free", "Compact"):
            await page.get_by_role("link", name=link).first.click()
            await is_live(page)
        await expect(page).to_have_url(f"{url}{BOARD}?status=Free&view=compact")
        await page.get_by_role("textbox").fill("142")
        await page.keyboard.press("Enter")
        await expect(page).to_have_url(f"{url}/objects/{flat}")
        await is_live(page)
        assert [each for each in answers if each[1] >= 400 or not each[0].startswith(url)] == []

        copies[:] = [f"http://127.0.0.1:{free_port()}"]
        await says_it_is_out_of_date(page, "Something else answers .*502")
        await apply(world.shard(), crm.created(flat, uuid4(), 1))
        copies[:] = [other.url]
        await expect(page.locator("h1")).to_contain_text("Reserved")
        await is_live(page)


async def test_focus_stays_on_its_flat_while_others_leave_and_join_a_filter(world, site, page):
    places = [("1", 2, "1"), ("2", 2, "2"), ("2", 1, "3"), ("2", 1, "4"), ("2", 1, "5")]
    *before, watched, _ = await place(world, places)
    shard, deal = world.shard(), uuid4()
    await page.goto(f"{site.url}{BOARD}?status=Free")
    numbers, focused = page.locator(".tile b"), page.locator(".tile:focus b")
    await numbers.nth(3).locator("..").focus()

    await apply(shard, *(crm.created(flat, deal, 0) for flat in before))
    await expect(numbers).to_have_text(["4", "5"])
    assert await focused.all_text_contents() == ["4"]
    await apply(shard, *(crm.cancelled(flat, deal, 1) for flat in before))
    await expect(numbers).to_have_text(["1", "2", "3", "4", "5"])
    assert await focused.all_text_contents() == ["4"]

    await apply(shard, crm.created(watched, deal, 2))
    await expect(numbers).to_have_text(["1", "2", "3", "5"])
    await expect(page.locator("#board")).to_be_focused()
