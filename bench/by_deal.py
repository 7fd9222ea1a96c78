"""`GET /objects?deal=` among few flats and among many: `python -m bench.by_deal`."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from statistics import median
from typing import Annotated

import aiohttp
import typer
import uvloop

from bench.contenders import command
from bench.lab import Lab, open_lab, sql
from ops.api.routes import PREFIX
from ops.loadtest.objects import add_objects
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

MAX_GROWTH = 1.5
_CALLS = 200
_RESERVE_A_THIRD = """
    update objects set status = 'Reserved', hold_deal_id = gen_random_uuid(), reserved_until = now()
    where hashtext(id::text) % 3 = 0 returning hold_deal_id
"""


@asynccontextmanager
async def _asking(lab: Lab, flats: int) -> AsyncIterator[Callable[[], Awaitable[float]]]:
    """Gives a function that times the search for another deal's flat."""

    async def ask() -> float:
        deal, started = held.pop(), time.perf_counter()
        async with session.get(f"{PREFIX}/objects?deal={deal}") as response:
            (flat,) = (await response.json())["Items"]
        assert flat["HoldDealId"] == str(deal)
        return time.perf_counter() - started

    async with lab.trial(0) as settings:
        await add_objects(settings, lab.ids, flats)
        held = sorted(row[0] for row in await sql(settings, _RESERVE_A_THIRD))
        await sql(settings, "vacuum analyze")
        token = await command(settings, "tokens", "create", "--name", "bench", "--scope", "read")
        headers = {"Authorization": f"Bearer {token['Token']}"}
        with ApiProcess(settings, settings.home / "api.log") as api:
            async with aiohttp.ClientSession(api.url, headers=headers) as session:
                yield ask


async def _measure(lab: Lab, flats: int) -> bool:
    """The two take turns, so that a slow spell of the machine falls on them alike."""
    async with _asking(lab, flats // 10) as among_few, _asking(lab, flats) as among_many:
        turns = [(await among_few(), await among_many()) for _ in range(_CALLS)]
    few_s, many_s = median(few for few, _ in turns), median(many for _, many in turns)
    rows = [(f"{n:,}", f"{s * 1000:.1f}") for n, s in ((flats // 10, few_s), (flats, many_s))]
    print_table(["Flats", "Median, ms"], rows)
    return many_s < MAX_GROWTH * few_s


def main(flats: Annotated[int, typer.Option(min=10_000, max=1_000_000)] = 300_000) -> None:
    """Exits 1 if ten times the flats take half as long again."""
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, flats))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
