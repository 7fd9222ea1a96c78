import asyncio

import pytest

from ops.api.rounds import Rounds


async def test_who_asks_during_a_read_gets_the_next_one_even_if_that_read_fails():
    reads, may_end = asyncio.Queue(), asyncio.Event()

    async def read(questions):
        reads.put_nowait(questions)
        await may_end.wait()
        if "first" in questions:
            raise ConnectionResetError
        return questions

    rounds = Rounds(read)
    first = asyncio.create_task(rounds.ask("first"))
    assert await reads.get() == ["first"]
    leaving, staying = (asyncio.create_task(rounds.ask(each)) for each in ("leaves", "stays"))
    await asyncio.sleep(0)
    leaving.cancel()
    may_end.set()
    with pytest.raises(ConnectionResetError):
        await first
    assert await staying == ["leaves", "stays"]
