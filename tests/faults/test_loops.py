import asyncio

import pytest

from infra import kafka
from infra.loops import Backoff, recovery
from infra.telemetry import Telemetry


@pytest.mark.parametrize("ticks", range(4))
async def test_a_loop_that_is_stopped_just_as_its_server_returns_does_stop(ticks):
    asked, returned = asyncio.Event(), asyncio.Event()

    async def server_returns(_since):
        asked.set()
        await returned.wait()

    async def loop():
        recovery.set(server_returns)
        await Backoff(Telemetry("test", "info"), "test").after("a fault")
        await asyncio.sleep(1)

    task = asyncio.create_task(loop())
    await asked.wait()
    returned.set()
    for _ in range(ticks):
        await asyncio.sleep(0)
    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task


async def test_a_task_that_is_stopped_as_it_lets_go_of_a_kafka_client_does_stop(world):
    async def ask():
        async with kafka.admin(world.settings):
            asyncio.get_running_loop().call_soon(task.cancel)

    await asyncio.wait([task := asyncio.create_task(ask())])

    assert task.cancelled()
