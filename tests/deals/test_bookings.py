"""The deals consumer, on real Postgres."""

import json
from itertools import permutations
from uuid import uuid4

import pytest

from actors.deals.bookings import BookingRepository
from actors.shard.commands import Wake
from domain.deals.deal import Terms
from infra.clock import utc_now
from ops.deals.deals import Deals
from tests.deals.events import draft, engage
from tests.support import crm
from tests.support.world import apply, eventually

FLAT = uuid4()
TRACEPARENT = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture
def deals(producer):
    return Deals(producer)


@pytest.fixture
def shard(world):
    return world.shard(BookingRepository)


async def engaged(deals):
    return await engage(deals, await draft(deals))


async def status(world, deal):
    return (await world.sql("select state ->> 'Status' as s from deals where id = $1", deal))[0][
        "s"
    ]


async def stage_changes(world, deal):
    rows = await world.sql(
        "select value from outbox where topic like '%stage-changed.v1' and key = $1 order by id",
        str(deal).encode(),
    )
    return [json.loads(row["value"]) for row in rows][1:]


async def test_a_booking_moves_its_deal_and_its_expiry_moves_it_back_as_the_system(
    world, deals, shard
):
    deal = await engaged(deals)
    booking, expiry = crm.created(FLAT, deal, 1), crm.expired(FLAT, deal, 2)
    booking.value["CorrelationId"], booking.headers = "c-1", [("traceparent", TRACEPARENT)]

    await apply(shard, booking, booking, expiry)
    await apply(shard, expiry, booking)

    there, back = await stage_changes(world, deal)
    assert [(e["Payload"]["ToStatus"], e["Payload"]["ChangedByUserId"]) for e in (there, back)] == [
        ("Booking", None),
        ("Application", None),
    ]
    assert (there["CorrelationId"], await world.count("deal_timeline")) == ("c-1", 4)
    assert await world.sql("select from outbox where position($1 in headers) > 0", TRACEPARENT)


@pytest.mark.parametrize(("events", "expected"), [(2, "Application"), (3, "Booking")])
async def test_the_deal_ends_right_in_any_order(world, deals, shard, events, expected):
    for order in permutations([*enumerate((crm.created, crm.expired, crm.created))][:events]):
        deal = await engaged(deals)
        for t, event in order:
            await apply(shard, event(FLAT, deal, t))
        assert await status(world, deal) == expected


async def test_an_expiry_with_its_bookings_time_ends_it_in_either_order(world, deals, shard):
    for order in permutations((crm.created, crm.expired)):
        deal = await engaged(deals)
        await apply(shard, *(event(FLAT, deal, 1) for event in order))
        assert await status(world, deal) == "Application"


async def test_unknown_deals_drafts_and_sales_are_left_alone(world, deals, shard):
    drafted, selling = await draft(deals), await engaged(deals)
    await deals.book(selling)
    await deals.start_sale(selling, Terms(contract_type="DDU"))
    before = await world.count("outbox")

    unknown = crm.created(FLAT, uuid4(), 1)
    await apply(shard, unknown, crm.created(FLAT, drafted, 1), crm.expired(FLAT, selling, 1))

    assert (await world.count("outbox"), await world.count("waiting_events")) == (before, 0)
    assert await world.count("history where outcome like 'skipped-%'") == 3


async def test_another_tenants_booking_does_not_move_the_deal(world, deals, shard):
    deal = await engaged(deals)
    await apply(shard, crm.created(FLAT, deal, 1, TenantId=uuid4()))
    (letter,) = await world.open_letters()
    assert (letter["consumer"], await status(world, deal)) == ("deals", "Application")


async def test_a_deal_that_is_cancelled_during_the_batch_is_not_booked(world, deals):
    deal = await engaged(deals)

    class Raced(BookingRepository):
        async def save(self, connection, actors):
            if await status(world, deal) == "Application":
                await deals.cancel(deal, "changed their mind")
            return await super().save(connection, actors)

    await apply(world.shard(Raced), crm.created(FLAT, deal, 1))

    assert [e["Payload"]["ToStatus"] for e in await stage_changes(world, deal)] == ["Cancelled"]


async def test_an_event_from_before_a_command_does_not_undo_it(world, deals, shard):
    deal = await engaged(deals)
    await deals.book(deal)
    await apply(shard, crm.expired(FLAT, deal, 1))
    assert await status(world, deal) == "Booking"


async def test_a_booking_dated_next_year_does_not_make_its_expiry_stale(world, deals, shard):
    deal = await engaged(deals)
    await apply(shard, crm.created(FLAT, deal, 365 * 86_400))
    (expiry := crm.expired(FLAT, deal, 0)).value["CreatedAt"] = utc_now()
    await apply(shard, expiry)
    assert await status(world, deal) == "Application"


async def test_a_locked_deals_event_waits_while_the_others_flow(world, deals, shard):
    locked, other, psql = await engaged(deals), await engaged(deals), await world.connect()
    await psql.execute(f"begin; select from deals where id = '{locked}' for update")
    await apply(shard, crm.created(FLAT, locked, 1), crm.created(FLAT, other, 1))
    assert [await status(world, each) for each in (locked, other)] == ["Application", "Booking"]

    await psql.close()
    await eventually(lambda: world.sql("select from deals for update"))
    await apply(shard, wakes=[Wake(locked)])
    assert await status(world, locked) == "Booking"
