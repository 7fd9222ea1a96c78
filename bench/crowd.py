"""Callers with a token beside an anonymous crowd: `python -m bench.crowd`.

The crowd comes to a copy that has loaded no board. Each of its clients asks for a random board as
soon as it has the last one, with no tag.
"""

import asyncio
import os
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from random import Random
from statistics import median
from typing import Annotated

import aiohttp
import psutil
import typer
import uvloop

from bench.contenders import command
from bench.lab import Lab, open_lab
from infra.garbage import collect_rarely
from ops.api.routes import PREFIX
from ops.loadtest.ids import Ids
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

MAX_SLOWDOWN = 2
_FLATS_PER_BOARD = 1000
_QUIET_S = 4
_READS = "One object", "A page of 100"


def _crowd(urls: list[str], clients: int, seconds: float) -> Counter[int]:
    """In a process of its own, which yields the cores: a real crowd has its own machines."""
    os.nice(19)
    statuses, random, until = Counter[int](), Random(1), time.monotonic() + seconds

    async def browse(session: aiohttp.ClientSession) -> None:
        while time.monotonic() < until:
            async with session.get(random.choice(urls)) as response:
                await response.read()
            statuses[response.status] += 1

    async def browse_together() -> None:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(browse(session) for _ in range(clients)))

    uvloop.run(browse_together())
    return statuses


async def _time_calls(
    session: aiohttp.ClientSession, ids: Ids, seconds: float, took_s: dict[str, list[float]]
) -> None:
    flat, until = f"{PREFIX}/objects/{ids.objects[0]}", time.monotonic() + seconds
    calls = cycle(
        [
            (_READS[0], "GET", flat),
            (_READS[1], "GET", f"{PREFIX}/objects?project={ids.projects[1]}"),
            ("/readyz", "GET", "/readyz"),
            ("Hide", "POST", f"{flat}/hide"),
            ("Unhide", "POST", f"{flat}/unhide"),
        ]
    )
    for name, method, path in calls:
        started = time.perf_counter()
        async with session.request(method, path) as response:
            await response.read()
        took_s[name].append(time.perf_counter() - started)
        if name == "Unhide" and time.monotonic() > until:
            return
        await asyncio.sleep(0.05)


async def _measure(lab: Lab, clients: int, boards: int, seconds: float) -> bool:
    ids = lab.ids
    quiet_s, crowded_s = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    async with lab.trial(boards * _FLATS_PER_BOARD) as settings:
        scope = "--scope", "developer", "--tenant", str(ids.tenant)
        token = await command(settings, "tokens", "create", "--name", "bench", *scope)
        headers = {"Authorization": f"Bearer {token['Token']}"}
        with (
            ApiProcess(settings, settings.home / "api.log") as api,
            ProcessPoolExecutor(1, get_context("spawn")) as other,
        ):
            public = f"{api.url}{PREFIX}/public/projects"
            urls = [f"{public}/{ids.projects[n]}/chessboard" for n in range(boards)]
            await asyncio.wrap_future(other.submit(_crowd, urls, 0, 0))
            async with aiohttp.ClientSession(
                api.url, headers=headers, raise_for_status=True
            ) as own:
                await _time_calls(own, ids, _QUIET_S, quiet_s)
                crowd = asyncio.wrap_future(other.submit(_crowd, urls, clients, seconds))
                await _time_calls(own, ids, seconds, crowded_s)
                statuses = await crowd
                await _time_calls(own, ids, _QUIET_S, quiet_s)
            memory = psutil.Process(api.process.pid).memory_info().rss
    print_table(
        ["Call", "Quiet median, ms", "Crowded median, ms", "Crowded slowest, ms"],
        [
            (name, *(f"{s * 1000:,.1f}" for s in (median(quiet_s[name]), median(each), max(each))))
            for name, each in crowded_s.items()
        ],
    )
    print(f"The crowd's answers, by status: {dict(statuses)}. The API holds {memory >> 20} MiB.")
    slowdown = max(median(crowded_s[name]) / median(quiet_s[name]) for name in _READS)
    return set(statuses) == {200} and slowdown <= MAX_SLOWDOWN


def main(
    clients: Annotated[int, typer.Option(min=1, max=1000)] = 200,
    boards: Annotated[int, typer.Option(min=2, max=1000, help="Of 1,000 flats each.")] = 300,
    seconds: Annotated[float, typer.Option(min=2, max=600)] = 20,
) -> None:
    """Exits 1 if the crowd gets an error, or a read with a token takes twice its quiet time."""
    collect_rarely()
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, clients, boards, seconds))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
