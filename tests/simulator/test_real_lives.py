"""The commands, the API and Kafka add no rule. LIVES=300 plays more."""

import asyncio
import os
from itertools import count

import pytest

from infra import kafka
from tests.api.support import Reader, receiving, row, serve
from tests.deploy.test_restore import back_up, restore
from tests.simulator.life import plan_of
from tests.simulator.real import Doors
from tests.support.world import eventually

LIVES = int(os.environ.get("LIVES", 10))


def plan(seed):
    """A restore would take every flat back at once, so the test ends with one instead."""
    return [step for step in plan_of(seed) if step[0] != "backup"]


async def meddle(world, api, reader, is_over):
    """Prices change, the service loses its sessions, a reader follows, and a backup is made."""
    token, rows = await api.token("inventory"), [row(str(n), Status="Free") for n in range(5)]
    kill = """
        select pg_terminate_backend(pid) from pg_stat_activity
        where datname = current_database() and application_name ~ 'webhooks|relay|test'
    """
    for turn in count(1):
        await api.ask("PUT", "/objects", token, json=[r | {"Price": 1e6 + turn} for r in rows])
        await reader.follow()
        if turn in (2, 6):
            assert await world.sql(kill)
        if turn == 4:
            await back_up(world)
        if turn >= 6 and is_over.is_set():
            return
        await asyncio.sleep(0.3)


@pytest.mark.timeout(300 + 2 * LIVES)
async def test_lives_through_the_real_doors_go_as_in_memory_and_readers_follow(world, chessboard):
    async def readers_agree():
        await reader.follow()
        return reader.copy == shop.copy == await reader.truth()

    world.configure(ordering_wait_s=0, sweep_grace_s=3600)
    await world.create_topics()
    async with serve(world) as api, receiving(chessboard, "shop") as shop:
        reader, is_over = await Reader(api, await api.token("read")).start(), asyncio.Event()
        async with world.running(), asyncio.TaskGroup() as group:
            group.create_task(meddle(world, api, reader, is_over))
            async with kafka.producer(world.settings) as producer:
                flats = await Doors(world, api, chessboard, producer).live(map(plan, range(LIVES)))
            is_over.set()
            await eventually(readers_agree)
        assert len({flat.board.status for flat in flats}) > 2
        assert (verified := await chessboard("verify")).code == 0, verified.out

        await restore(world)
        async with world.running():
            await eventually(lambda: world.sql("select from concerns where kind = 'rollback'"))
            await world.settled(waits=False)  # Some flats were created after the backup.
            await eventually(readers_agree)
        assert reader.restarts
