"""The ordering layer across restarts, edits, other writers and the migration of schema 2."""

from uuid import uuid4

from actors.objects.repository import ObjectRepository
from actors.shard.commands import Wake
from actors.shard.entity import MAX_WAITS
from infra.telemetry import Telemetry
from tests.support import crm
from tests.support.world import apply

A, B = uuid4(), uuid4()
LATER = crm.at(86_400)


async def outbox_statuses(world):
    return [each["Payload"]["ToStatus"] for each in await world.unsent_json()]


def resale(flat):
    return (
        *(crm.completed(flat, A, 1), crm.deal_cancelled(flat, A, 2)),
        *(crm.created(flat, B, 3), crm.confirmed(flat, B, 4), crm.completed(flat, B, 5)),
    )


async def test_relisting_a_flat_that_was_bought_again_leaves_it_sold(world, chessboard):
    flat = await world.add_flat()
    await apply(world.shard(), *resale(flat))

    assert (await chessboard("objects", "relist", flat, "--reason", "terminated")).code == 0
    again = await chessboard("objects", "relist", flat, "--reason", "terminated")

    assert (again.code, "stays Sold to a later buyer" in again.err) == (1, True)
    row = await world.flat(flat)
    assert (row["status"], row["sold_at"]) == ("Sold", crm.at(5))
    assert (await outbox_statuses(world), await world.open_letters()) == (["Sold"], [])
    assert (await chessboard("verify")).code == 0


async def test_relisting_gives_the_flat_to_the_deal_that_reserved_it_since(world, chessboard):
    flat = await world.add_flat()
    await apply(world.shard(), *resale(flat)[:4])

    await chessboard("objects", "relist", flat, "--reason", "terminated")

    assert await outbox_statuses(world) == ["Sold", "Free", "Reserved", "Booked"]
    assert await world.open_letters() == []


async def test_the_memory_survives_a_restart_between_any_two_events(world):
    flat = await world.add_flat()
    for message in (crm.confirmed(flat, A, 1), crm.created(flat, A, 3), crm.cancelled(flat, A, 2)):
        await apply(world.shard(), message)
    assert await outbox_statuses(world) == ["Booked", "Free", "Reserved"]


async def test_a_wake_takes_one_window_of_an_objects_waits_and_spares_the_cache(world):
    hot, others = await world.add_flat(), [uuid4() for _ in range(50)]
    await world.add_flats(others)
    world.configure(max_live_objects=MAX_WAITS)
    shard = world.shard(telemetry=(telemetry := Telemetry("s", "error")))
    await apply(shard, *(crm.created(flat, A, 1) for flat in others))
    await apply(shard, *(crm.created(hot, uuid4(), n) for n in range(1 + 2 * MAX_WAITS)))

    await apply(shard, wakes=[Wake(hot, cleared=LATER)])

    assert await world.count("waiting_events") == await world.count("dead_letters") == MAX_WAITS
    await shard.evict_idle()
    assert telemetry.collect().gauges["chessboard_live_object_actors", (("shard", "s"),)] == 50


async def test_letters_beyond_one_window_are_closed_by_further_wakes(world):
    flat, deals = await world.add_flat(), [uuid4() for _ in range(MAX_WAITS + 10)]
    shard = world.shard()
    await apply(shard, crm.created(flat, A, 0), *(crm.created(flat, d, 1) for d in deals))
    for _ in range(2):
        await apply(shard, wakes=[Wake(flat, cleared=LATER)])
    assert len(await world.open_letters()) == len(deals)

    await apply(shard, crm.created(flat, A, 2))
    assert await world.count("rechecks") == 1
    await apply(shard, wakes=[Wake(flat)])

    assert await world.open_letters() == []
    assert await world.count("rechecks") == 0


async def write_from_outside(world, status):
    await world.sql(
        """
        update objects set version = version + 1, status = $1, hold_deal_id = null,
            reserved_until = null, status_source = 'Developer'
        """,
        status,
    )
    connection = await world.connect()
    to_wake = await ObjectRepository(world.settings).due_for_a_look(connection, 10)
    await connection.close()
    await apply(world.shard(), wakes=[Wake(flat) for flat in to_wake])


async def test_a_flat_to_be_hidden_when_free_is_hidden_whoever_ends_its_hold(world, chessboard):
    flat = await world.add_flat()
    await apply(world.shard(), crm.created(flat, A, 1))
    await chessboard("objects", "hide", flat, "--when-free")

    await write_from_outside(world, "Free")

    assert await outbox_statuses(world) == ["Reserved", "Hidden"]


async def test_a_flat_that_an_outside_writer_unhides_takes_the_sale_made_meanwhile(
    world,
    chessboard,
):
    flat = await world.add_flat()
    await write_from_outside(world, "Hidden")
    await apply(world.shard(), crm.completed(flat, A, 1))
    await world.sql("update objects set status = 'Free', version = version + 1")
    checks = (await chessboard("verify", "--json")).json["Checks"]
    (failed,) = [each for each in checks if each["Breaches"] and each["Name"] != "free-count"]
    assert (failed["Name"], failed["Breaches"][0]["Id"]) == ("never-wrongly-free", str(flat))

    await write_from_outside(world, "Free")

    assert (await outbox_statuses(world), await world.open_letters()) == (["Sold"], [])
