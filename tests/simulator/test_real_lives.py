"""The commands, the API and Kafka add no rule. LIVES=300 plays more."""

import os

import pytest

from tests.api.support import Reader, receiving, serve
from tests.simulator.real import Doors
from tests.support.world import eventually

LIVES = int(os.environ.get("LIVES", 24))


@pytest.mark.timeout(300 + 2 * LIVES)
async def test_lives_through_the_real_doors_go_as_in_memory_and_readers_follow(world, chessboard):
    world.configure(ordering_wait_s=0)
    await world.create_topics()
    async with serve(world) as api, receiving(chessboard, "shop") as shop, world.running():
        reader = await Reader(api, await api.token("read")).start()

        flats = await Doors(world, api, chessboard).live(range(LIVES))

        assert len({flat.board.status for flat in flats}) > 2
        await reader.follow()
        truth = await reader.truth()
        assert reader.copy == truth
        await eventually(lambda: shop.copy == truth)
    assert (verified := await chessboard("verify")).code == 0, verified.out
