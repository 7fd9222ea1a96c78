"""Another service's write only marks the flat. The service adopts it, and is never held up."""

from uuid import uuid4

import pytest

from tests.objects.flat import Flat
from tests.support import crm
from tests.support.world import eventually

A, WRITER = uuid4(), uuid4()
HIDE = f"""
    update objects set status = 'Hidden', status_source = 'Developer', price = 7000000,
        version = version + 1, updated_by_user_id = '{WRITER}'
"""


async def logged(chessboard, kind):
    return (await chessboard("changes", "--kind", kind, "--json")).json


async def test_an_open_outside_transaction_holds_no_lock_that_other_flats_need(
    world, chessboard, flat
):
    other = Flat(world, chessboard, await world.add_flat())
    writer = await world.connect()
    await writer.execute(f"begin; set constraints all immediate; {HIDE} where id = '{flat.id}'")

    await other.hears(crm.created, A, 1)

    assert await other.state() == ("Reserved", A)
    own = "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()"
    assert await writer.fetchval(own) == 0
    await writer.close()


async def test_a_write_made_while_the_service_is_down_is_adopted_when_it_starts(
    world, chessboard, flat
):
    gone = await world.add_flat()
    await world.sql("delete from objects where id = $1", gone)
    await world.sql(HIDE)
    await world.create_topics()

    async with world.running():
        await world.settled()
        await eventually(lambda: world.count("projects where free_count = 0"))

    shown = await flat.shown()
    assert (shown["OffSale"], shown["Version"]) == (["Hide"], 2)
    assert shown["UpdatedByUserId"] == str(WRITER)
    (step,) = (await chessboard("objects", "history", flat.id, "--json")).json
    assert (step["Author"], step["ToStatus"]) == (str(WRITER), "Hidden")
    assert step["Changed"] == {"Price": {"From": None, "To": 7_000_000}}
    assert [each["PropertyObjectId"] for each in await logged(chessboard, "archived")] == [
        str(gone)
    ]
    assert (await world.read_json("pin.chessboard.property-object-status-changed.v1")) == []
    assert (await chessboard("verify")).code == 0


async def test_an_outside_write_is_logged_before_the_event_that_follows_it(world, chessboard, flat):
    await world.sql(HIDE)
    await world.sql("update objects set status = 'Free', version = version + 1")
    await flat.hears(crm.created, A, 1)
    moves = [each["to_status"] for each in await world.history(flat.id)]
    assert (moves, await world.count("rechecks")) == (["Hidden", "Free", "Reserved"], 0)


async def test_an_outside_writer_cannot_lift_a_doubt(world, flat):
    await flat.hears(crm.completed, A, 1, CompletedAt="?")
    await world.sql("update objects set status = 'Free', version = version + 1")
    await world.adopt()
    assert await flat.off_sale() == ("Hidden", "Doubt")


@pytest.mark.parametrize("export", [(), ("--as-of", crm.at(10))], ids=["a list's", "the CRM's"])
async def test_an_outside_writers_hold_ends_no_sale_that_a_hide_had_covered(world, flat, export):
    await flat.edit("hide")
    assert (await flat.read("import", *export, Status="Sold")).code == 0

    await world.sql(
        "update objects set status = 'Reserved', hold_deal_id = $1, reserved_until = $2,"
        " status_changed_at = $3, version = version + 1",
        *(A, crm.at(3000), crm.at(20)),
    )
    await flat.hears(crm.cancelled, A, 30)

    assert await flat.state() == ("Sold", None)
