"""Why a flat is off sale, and its steps, in the business's words."""

import re
from html import unescape
from uuid import uuid4

import pytest

from domain.edits import Action
from domain.objects.reasons import Reason
from ops.console.flat import STEPS_PER_PAGE
from ops.objects.telling import HAPPENINGS, REASON_LABELS
from tests.console.support import BOARD
from tests.dlq.support import A
from tests.support import crm
from tests.support.world import apply

FLAT = uuid4()
PAGE = f"/objects/{FLAT}"


@pytest.fixture
def a_list_says(world, chessboard):
    async def a_list_says(status, price=9_000_000):
        file = world.settings.home / "list.csv"
        file.write_text(
            "PropertyObjectId,TenantId,ProjectId,Number,Status,Price\n"
            f"{FLAT},{crm.TENANT},{crm.PROJECT},7,{status},{price}\n"
        )
        ran = await chessboard("objects", "import", file, "--by", "Ольга")
        assert ran.code == 0, ran.err

    return a_list_says


async def steps(site, path=PAGE):
    """Oldest first, each as what happened, its result and its status."""
    timeline = (await site.html(path)).partition('id="timeline"')[2]
    rows = [re.findall("<td.*?</td>", row, re.DOTALL) for row in timeline.split("<tr>")[2:]]
    noise = r"<small>(deal|message|until|warning).*?</small>|<[^>]+>"
    return [
        tuple(" ".join(unescape(re.sub(noise, " ", cell)).split()) for cell in row[1:4])
        for row in reversed(rows)
    ]


def test_every_reason_and_every_edit_of_a_flat_has_its_words():
    of_the_service = {Action.PAUSE, Action.RESUME, Action.PAUSE_SWEEP, Action.RESUME_SWEEP}
    assert set(Action) - set(HAPPENINGS) <= {*of_the_service, Action.ERASE}
    assert set(REASON_LABELS) == set(Reason)


async def test_a_sellers_hold_a_price_and_a_pending_sale_are_told_as_such(
    world, site, chessboard, a_list_says
):
    await a_list_says("Бронь")
    assert await site.says(BOARD, "7 Seller’s hold")
    await a_list_says("Free")
    await chessboard("objects", "price", FLAT, "9900000.50", "--by", "Анна", "--reason", "demand")
    await apply(world.shard(), crm.created(FLAT, A, crm.now()))
    await a_list_says("Sold")
    await apply(world.shard(), crm.cancelled(FLAT, A, crm.now(1)))

    told = await steps(site)
    assert [step[1:] for step in told] == [
        ("List price: 9,000,000", "Seller’s hold"),
        ("No longer kept off sale the inventory has it on sale", "Seller’s hold → Free"),
        ("List price: 9,000,000 → 9,900,000.50 demand", "stays Free"),
        ("Reserved for a deal", "Free → Reserved"),
        ("Noted for when the hold ends sold outside the CRM", "stays Reserved"),
        ("Reservation ended", "Reserved → Free"),
        ("Sold the inventory had said that it is sold", "Free → Sold"),
    ]
    assert told[0][0].startswith("Added to the board by Ольга")
    assert told[2][0].startswith("List price changed by Анна")


async def test_a_step_begins_where_the_last_one_ended_across_pages_and_lost_steps(
    world, site, a_list_says
):
    await a_list_says("Бронь")
    releases = [crm.cancelled(FLAT, uuid4(), t) for t in range(STEPS_PER_PAGE)]
    await apply(world.shard(), *releases)
    assert {step[2] for step in await steps(site)} == {"stays Seller’s hold"}

    await a_list_says("Free")
    await world.sql("delete from history where to_status = 'Free'")
    await apply(world.shard(), crm.created(FLAT, A, crm.now()))
    *_, gap, last = await steps(site)
    assert (gap[0], gap[2]) == ("A change that is not on record", "Seller’s hold → Free")
    assert last[2] == "Free → Reserved"


async def test_each_reason_comes_with_the_command_that_lifts_it(
    world, site, chessboard, a_list_says
):
    await a_list_says("Free")
    await chessboard("objects", "hide", "--project", crm.PROJECT, "--reason", "a new price list")
    await a_list_says("Hidden")
    await apply(world.shard(), crm.created(FLAT, A, crm.now(), ReserveExpiresAt="soon"))
    assert await site.says(PAGE, "Flat 7 Project hidden, Withdrawn, In doubt")
    assert re.search(
        f"hidden this project.*unhide --project {crm.PROJECT}.*7 Project hidden",
        await site.text(BOARD),
    )

    card = (await site.html(PAGE)).partition('id="off-sale"')[2].partition("</section>")[0]
    commands = re.findall('class="command">([^<]+)', card)
    board = await site.html(BOARD)
    for command in commands:
        assert command in board
        ran = await chessboard(*command.split()[1:])
        assert ran.code == 0, ran.err
    assert (await world.flat(FLAT))["off_sale"] == ["Doubt"]
    assert await site.says("/letters/1", "It casts doubt: it may be about a hold")

    await chessboard("dlq", "discard", 1, "--reason", "a test of the CRM's")
    assert (await steps(site))[-1][2] == "In doubt → Free"
    assert "not on record" not in await site.text(PAGE)
