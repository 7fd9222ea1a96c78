import asyncio

from persistence.database import Database
from persistence.pool import Pool


async def test_a_caller_that_comes_back_at_once_does_not_overtake_one_that_waits(world):
    pool, served = Pool([Database(world.settings, "test")]), []

    async def ask(name):
        for _ in range(3):
            async with pool.database():
                served.append(name)
                await asyncio.sleep(0)

    await asyncio.gather(ask("a"), ask("b"))

    assert "".join(served) == "ababab"
