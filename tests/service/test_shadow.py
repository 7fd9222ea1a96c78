"""A shadow's database, and the changes of mode that would cost readers an event."""

from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from infra.errors import UserError
from ops.service import shadow
from persistence.service import services
from tests.support import crm
from tests.support.world import apply


async def take_mode(world, *, is_shadow):
    said = []
    world.configure(shadow=is_shadow)
    await shadow.take_mode(world.settings, said.append)
    return " ".join(said)


async def test_a_shadow_stores_nothing_to_publish_and_a_live_service_does_again(world):
    flat, deal = await world.add_flat(), uuid4()
    await take_mode(world, is_shadow=True)
    await apply(
        world.shard(), crm.created(flat, deal, 0), crm.Message(CHESSBOARD.topics[0], b"invalid")
    )
    assert (await world.flat(flat))["status"] == "Reserved"
    assert (await world.count("dead_letters"), len(await world.unsent())) == (1, 0)

    await take_mode(world, is_shadow=False)
    await apply(world.shard(), crm.confirmed(flat, deal, 1))
    assert len(await world.unsent()) == 1


async def test_a_shadow_does_not_drop_what_a_live_service_still_owes_its_readers(world):
    await apply(world.shard(), crm.created(await world.add_flat(), uuid4(), 0))
    with pytest.raises(UserError, match="would never publish"):
        await take_mode(world, is_shadow=True)
    assert (len(await world.unsent()), await world.count("shadow")) == (1, 0)


async def test_what_commands_left_before_the_first_shadow_is_dropped_aloud(world):
    await world.sql("insert into outbox (topic, headers) values ('out', '\\x90')")
    assert "Dropped 1" in await take_mode(world, is_shadow=True)
    assert len(await world.unsent()) == 0


@pytest.mark.parametrize("running_is_shadow", [False, True])
async def test_all_running_copies_have_one_mode(world, monkeypatch, running_is_shadow):
    monkeypatch.setattr(shadow, "_OTHERS_GONE_S", 0)
    await take_mode(world, is_shadow=running_is_shadow)
    connection = await world.connect()
    await services.announce(
        connection, services.Description(uuid4(), "", None, True, 1, [], [], {})
    )
    await connection.close()

    await take_mode(world, is_shadow=running_is_shadow)
    with pytest.raises(UserError, match="uses this database"):
        await take_mode(world, is_shadow=not running_is_shadow)
    assert await world.count("shadow") == running_is_shadow
