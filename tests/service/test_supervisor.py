"""The sweep and retention."""

from datetime import timedelta
from uuid import uuid4

from actors.shard.commands import Wake
from domain.objects.property_object import STATUS_TOPIC
from infra.clock import utc_now
from tests.support import crm
from tests.support.jobs import purge
from tests.support.world import apply, eventually

A, B = uuid4(), uuid4()
LONG_AGO = crm.at(60)


async def test_the_sweep_frees_a_hold_past_its_grace_and_no_other(world):
    expired, in_grace = await world.add_flat(), await world.add_flat()
    world.configure(sweep_interval_s=0.1, sweep_grace_s=1800, sweep_silence_s=0)
    await world.create_topics()
    await world.send(
        crm.created(in_grace, A, 1, ReserveExpiresAt=utc_now() - timedelta(minutes=10)),
        crm.created(expired, A, 1, ReserveExpiresAt=LONG_AGO),
    )

    async with world.running():
        await eventually(lambda: world.count("objects where status_source = 'HoldExpiry'"))
        await world.settled()

    assert (await world.flat(in_grace))["status"] == "Reserved"
    last = (await world.read_json(STATUS_TOPIC))[-1]["Payload"]
    assert (last["PropertyObjectId"], last["ToStatus"]) == (str(expired), "Free")
    assert (last["StatusSource"], last["HoldDealId"]) == ("HoldExpiry", None)


async def test_the_sweep_spares_a_hold_that_was_extended_after_it_looked(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.created(flat, A, 1, ReserveExpiresAt=LONG_AGO))
    await apply(world.shard(), crm.created(flat, A, 2))

    await apply(shard, wakes=[Wake(flat, expired_timer=LONG_AGO)])

    assert (await world.flat(flat))["status"] == "Reserved"


async def test_after_the_sweep_the_next_buyers_letter_is_applied_and_closed(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.created(flat, A, 1, ReserveExpiresAt=LONG_AGO), crm.created(flat, B, 2))
    await apply(shard, wakes=[Wake(flat, cleared=crm.at(86_400))])

    await apply(shard, wakes=[Wake(flat, expired_timer=LONG_AGO)])

    assert (await world.flat(flat))["hold_deal_id"] == B
    (letter,) = await world.sql("select resolution from dead_letters")
    assert "the sweep" in letter["resolution"]


async def test_retention_removes_old_rows_but_never_an_open_letter(world):
    old, new = await world.add_flat("Sold"), await world.add_flat()
    await apply(world.shard(), crm.created(old, A, 1), crm.created(old, B, 2))
    await world.sql("update inbox set received_at = now() - interval '366 days'")
    await world.sql("update history set recorded_at = now() - interval '366 days'")
    await world.sql(
        """
        update dead_letters set created_at = now() - interval '9 years',
            closed_at = case when deal_id = $1 then now() - interval '366 days' end,
            resolution = case when deal_id = $1 then 'discarded' end
        """,
        A,
    )
    await apply(world.shard(), crm.created(new, A, 1))

    await purge(world.settings)

    assert (await world.count("inbox"), await world.count("history")) == (0, 1)
    assert await world.sql("select deal_id from dead_letters") == [{"deal_id": B}]
