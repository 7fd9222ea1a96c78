"""What an export lacks, and what a wrong clock says, frees no flat."""

from datetime import timedelta
from uuid import uuid4

import pytest

from actors.shard.commands import Wake
from infra.clock import utc_now
from tests.objects.flat import REPAIR, Flat
from tests.support import crm
from tests.support.crm import now
from tests.support.world import apply

A, B = uuid4(), uuid4()
COMPLETE = *REPAIR, "--complete", "--project", crm.PROJECT
SLOW_S = -120


@pytest.fixture
async def listed(world, chessboard):
    """The one flat that the export has a row for."""
    return Flat(world, chessboard, await world.add_flat())


async def test_an_export_of_holds_alone_ends_a_reservation_and_doubts_a_booking(
    world, chessboard, flat, listed
):
    reserved = Flat(world, chessboard, await world.add_flat())
    await reserved.hears(crm.created, A, 1)
    await flat.hears(crm.confirmed, A, 1)

    for _ in range(2):
        assert (await listed.reconcile(now(), *COMPLETE, Status="Free")).code == 1
    await flat.sweep()

    assert (await reserved.off_sale(), await flat.off_sale()) == (("Free",), ("Booked", "Doubt"))
    assert len(await world.open_letters()) == 1
    await flat.hears(crm.completed, A, 2)
    assert (await flat.off_sale(), await world.open_letters()) == (("Sold",), [])


async def test_an_export_that_lists_sales_too_ends_a_booking_that_it_lacks(flat, listed):
    await flat.hears(crm.confirmed, A, 1)
    assert (await listed.reconcile(now(), *COMPLETE, Status="Sold")).code == 0
    assert await flat.off_sale() == ("Free",)


async def test_a_missing_row_makes_no_late_sale_stale(flat, listed):
    await flat.hears(crm.created, A, 1)
    await listed.reconcile(now(), *COMPLETE, Status="Free")
    await flat.hears(crm.completed, A, 2)
    assert await flat.off_sale() == ("Sold",)


@pytest.mark.parametrize(
    ("fields", "ends_as"), [({}, ("Sold",)), ({"CompletedAt": "?"}, ("Hidden", "Doubt"))]
)
async def test_a_missing_row_silences_no_sale_in_a_letter(flat, listed, fields, ends_as):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.completed, B, 2, **fields)
    await listed.reconcile(now(), *COMPLETE, Status="Free")
    assert await flat.off_sale() == ends_as


async def test_a_missing_row_answers_a_doubt_about_a_hold(flat, listed):
    await flat.hears(crm.created, A, 1, ReserveExpiresAt="soon")
    await listed.reconcile(now(), *COMPLETE, Status="Free")
    assert await flat.off_sale() == ("Free",)


@pytest.mark.parametrize("was_swept", [False, True])
async def test_a_hold_stated_after_its_timer_stays_until_the_next_run_is_overdue(
    world, flat, was_swept
):
    await flat.hears(crm.created, A, 1, ReserveExpiresAt=crm.at(10))
    if was_swept:
        await flat.sweep()
    await flat.reconcile(now(), *REPAIR, Status="Reserved", HoldDealId=A, ReservedUntil=crm.at(10))
    await flat.sweep()
    assert await flat.state() == ("Reserved", A)

    shard = world.shard(clock=lambda: utc_now() + timedelta(hours=27))
    await apply(shard, wakes=[Wake(flat.id, expired_timer=crm.at(10))])
    assert await flat.state() == ("Free", None)


@pytest.mark.parametrize("comes_first", [True, False])
async def test_a_slow_clocks_new_hold_outlasts_an_export_that_began_before_it(flat, comes_first):
    began = now()
    if comes_first:
        await flat.hears(crm.created, A, now(SLOW_S))
        ran = await flat.reconcile(began, *REPAIR, Status="Free")
        assert (ran.code, ran.json["ChangedSince"]) == (0, 1)
    else:
        await flat.read("import", "--as-of", crm.at(began), Status="Free")
        await flat.hears(crm.created, A, now(SLOW_S))
    assert await flat.state() == ("Reserved", A)

    await flat.reconcile(now(), *REPAIR, Status="Free")
    assert await flat.state() == ("Free", None)


async def test_a_release_by_an_operator_ends_only_what_the_flat_had_seen(flat):
    await flat.hears(crm.created, A, now(SLOW_S))
    await flat.edit("release", "--deal", A)
    await flat.hears(crm.created, A, now(SLOW_S))
    assert await flat.state() == ("Reserved", A)


async def test_an_export_from_before_an_operators_release_does_not_undo_it(flat):
    await flat.hears(crm.created, A, 1)
    began, hold = now(), {"HoldDealId": A, "ReservedUntil": crm.at(86_401)}
    await flat.edit("release", "--deal", A)
    ran = await flat.reconcile(began, *REPAIR, Status="Reserved", **hold)
    assert (ran.json["ChangedSince"], await flat.state()) == (1, ("Free", None))


@pytest.mark.parametrize("next_deal", [A, B], ids=["the same deal", "another"])
async def test_a_hold_counts_once_a_clock_four_minutes_ahead_is_put_right(flat, next_deal):
    await flat.hears(crm.created, A, now(240))
    await flat.hears(crm.cancelled, A, now(240))
    await flat.hears(crm.created, next_deal, now())
    assert await flat.state() == ("Reserved", next_deal)


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (2, 1, 0), (1, 2, 0)])
async def test_a_release_does_not_end_its_deals_next_booking_within_the_skew(world, flat, order):
    events = (
        crm.created(flat.id, A, 1),
        crm.cancelled(flat.id, A, 10.005),
        crm.created(flat.id, A, 10),
    )
    for event, booking in zip(events, (b"first", b"first", b"next"), strict=True):
        event.key = booking
    await apply(world.shard(), *(events[each] for each in order))
    assert await flat.state() == ("Reserved", A)
