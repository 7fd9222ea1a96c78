"""Where the words of two parties cross, neither is lost."""

import json
from functools import partial
from uuid import uuid4

import pytest
from msgspec.structs import replace

from tests.objects.flat import REPAIR, Flat
from tests.support import crm
from tests.support.crm import now
from tests.support.world import apply

A, B = uuid4(), uuid4()
HOLDS_ONLY = *REPAIR, "--complete", "--project", crm.PROJECT
UNREADABLE = {"ReserveExpiresAt": "soon"}


async def lists(flat, *words, **columns):
    ran = await flat.read("import", *words, **columns)
    assert ran.code == 0, ran.err


async def write_from_outside(world, columns):
    await world.sql(
        f"""
        update objects set {columns}, status_source = 'Operator', status_changed_at = now(),
            version = version + 1, updated_by_user_id = gen_random_uuid()
        """
    )
    await world.adopt()


async def test_a_list_is_heard_again_after_an_echo_or_with_a_later_sale(flat):
    await lists(flat, Status="Sold")
    await flat.edit("relist")
    await flat.hears(crm.created, B, now())
    await lists(flat, Status="Booked")
    await flat.hears(crm.cancelled, B, now())
    await lists(flat, Status="Sold")
    await flat.edit("relist")

    await lists(flat, Status="Sold", SoldAt=crm.at(1))
    assert await flat.off_sale() == ("Free",)
    await lists(flat, Status="Sold", SoldAt=crm.at(now()))
    assert await flat.off_sale() == ("Sold",)


async def test_our_own_list_neither_lifts_nor_outdates_the_inventorys_word(world, flat, chessboard):
    await lists(flat, "--dated", crm.at(0), Status="Free", Kind="Flat")
    own = world.settings.home / "own.json"
    own.write_text(json.dumps((await chessboard("objects", "list", "--json")).json))

    assert (await chessboard("objects", "import", own)).code == 0
    await lists(flat, "--dated", crm.at(1000), Status="Hidden")
    assert (await chessboard("objects", "import", own)).code == 0

    assert await flat.off_sale() == ("Hidden", "Withdrawn")


async def test_our_own_list_creates_a_flat_with_both_of_its_reasons(world, chessboard):
    flat = Flat(world, chessboard, uuid4())

    await lists(flat, Status="Hidden", OffSale=["Hide", "Withdrawn"])

    assert await flat.off_sale() == ("Hidden", "Hide", "Withdrawn")


async def test_an_export_does_not_end_the_same_deals_later_sale(flat):
    await flat.hears(crm.completed, A, 10)
    await flat.hears(crm.completed, A, 2000)

    await flat.reconcile(1000, *REPAIR, "--relist", Status="Free")

    assert await flat.off_sale() == ("Sold",)


async def test_an_export_with_sales_answers_the_doubt_that_one_of_holds_has_cast(
    world, flat, chessboard
):
    other = Flat(world, chessboard, await world.add_flat())
    await flat.hears(crm.confirmed, A, 1)

    await other.reconcile(1000, *HOLDS_ONLY, Status="Free")
    assert await flat.off_sale() == ("Booked", "Doubt")
    await other.reconcile(now(), *HOLDS_ONLY, Status="Sold")
    assert await flat.off_sale() == ("Free",)


async def test_another_deals_release_does_not_answer_half_a_row_that_names_its_deal(flat):
    await flat.reconcile(1000, *REPAIR, Status="Booked", HoldDealId=B)

    await flat.hears(crm.expired, A, 2000)
    assert await flat.off_sale() == ("Hidden", "Doubt")
    await flat.hears(crm.deal_cancelled, B, 2001)
    assert await flat.off_sale() == ("Free",)


@pytest.mark.parametrize("door", ["export", "outside"])
async def test_a_hide_of_a_doubted_flat_outlasts_the_doubt(world, flat, door):
    await flat.hears(crm.created, A, 1, **UNREADABLE)
    if door == "export":
        await flat.reconcile(now(), *REPAIR, Status="Hidden")
    else:
        await write_from_outside(world, "status = 'Hidden'")

    await flat.hears(crm.cancelled, A, 2)

    assert await flat.off_sale() == ("Hidden", "Hide")


async def test_an_outside_relisting_ends_one_sale_and_no_other_word(world, flat):
    await flat.hears(crm.completed, A, 1)
    await flat.hears(crm.deal_cancelled, A, 2)
    await flat.hears(crm.completed, B, 3)
    await lists(flat, Status="Hidden")

    await write_from_outside(world, "status = 'Free', sold_at = null")

    assert await flat.off_sale() == ("Sold", "Withdrawn")


async def test_an_older_export_does_not_end_a_hold_that_is_dated_a_day_ahead(flat):
    await flat.hears(crm.created, A, now(86_400))

    await flat.reconcile(1000, *REPAIR, Status="Free")

    assert await flat.state() == ("Reserved", A)


async def test_a_release_with_the_message_id_of_an_unreadable_sale_does_not_correct_it(world, flat):
    sale, end = crm.completed(flat.id, A, 2, CompletedAt="?"), crm.expired(flat.id, A, 3)
    end.value["MessageId"] = sale.value["MessageId"]

    for message in (sale, end):
        await apply(world.shard(), message)

    assert await flat.off_sale() == ("Hidden", "Doubt")


async def test_events_that_waited_for_their_flat_still_show_a_clock_put_right(world, chessboard):
    flat = Flat(world, chessboard, uuid4())
    for event, sent, lead in (
        (crm.created, 30, 600),
        (crm.cancelled, 20, 600),
        (crm.created, 10, 0),
    ):
        message = event(flat.id, A, now(lead - sent))
        timestamp_ms = int(crm.at(now(-sent)).timestamp() * 1000)
        message.record = partial(replace, message.record(), timestamp_ms=timestamp_ms)
        await apply(world.shard(), message)

    await lists(flat, Status="Free")

    assert await flat.state() == ("Reserved", A)
