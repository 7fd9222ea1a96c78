"""From a CRM event to the clients that wait for it: `python -m bench.live`.

First the clients watch live boards, and then they wait on `GET /changes?project=`. Each event
reserves another flat, and is timed from when it was due to when each client of its board had it.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from statistics import quantiles
from typing import Annotated, TypeAlias
from uuid import UUID

import aiohttp
import typer
import uvloop

from bench.contenders import command, service
from bench.lab import Lab, open_lab
from bench.reservations import add_boards, reserve
from infra.garbage import collect_rarely
from ops.api.routes import PREFIX
from ops.loadtest.ids import NUMBER_DIGITS
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

P99_TARGET_S = 1.0
_WARM_UP_S, _LAST_EVENTS_S = 3, 3
_FLAT = re.compile(rb'"PropertyObjectId":"[^"]{24}(\w{%d})"' % NUMBER_DIGITS)
_NEXT = re.compile(rb'"Next":"([^"]+)"')

Heard: TypeAlias = list[tuple[float, bytes]]
Client: TypeAlias = Callable[[aiohttp.ClientSession, UUID, Heard], Awaitable[None]]


async def _watch(session: aiohttp.ClientSession, project_id: UUID, heard: Heard) -> None:
    async with session.get(f"public/projects/{project_id}/chessboard/events") as response:
        rest = b""
        async for chunk in response.content.iter_any():
            whole, _, rest = (rest + chunk).rpartition(b"\n\n")
            heard.append((time.perf_counter(), whole))


async def _poll(session: aiohttp.ClientSession, project_id: UUID, heard: Heard) -> None:
    path = "changes"
    while True:
        async with session.get(path) as response:
            heard.append((time.perf_counter(), body := await response.read()))
        cursor = _NEXT.findall(body[-100:])[0].decode()
        path = f"changes?project={project_id}&wait=30&limit=1000&cursor={cursor}"


async def _measure(lab: Lab, clients: int, boards: int, rate: float, seconds: float) -> bool:
    flats = round(rate * (_WARM_UP_S + seconds))

    async def time_deliveries(client: Client, session: aiohttp.ClientSession) -> list[float]:
        ids = await add_boards(settings, boards, flats)
        heard: list[Heard] = [[] for _ in range(clients)]
        waiting = asyncio.gather(
            *(client(session, ids.projects[n % boards], heard[n]) for n in range(clients))
        )
        while not all(heard) and not waiting.done():
            await asyncio.sleep(0.1)
        started = await reserve(settings, ids, flats, rate)
        await asyncio.wait([waiting], timeout=_LAST_EVENTS_S)
        if not waiting.cancel():
            waiting.result()
        await asyncio.gather(waiting, return_exceptions=True)
        took_s = []
        for n, chunks in enumerate(heard):
            got = {int(flat, 16): at for at, text in chunks[::-1] for flat in _FLAT.findall(text)}
            due = (each for each in range(n % boards, flats, boards) if each >= rate * _WARM_UP_S)
            took_s += [got.get(each, float("inf")) - started - each / rate for each in due]
        return took_s

    async with lab.trial(0) as settings, service(settings):
        token = await command(settings, "tokens", "create", "--name", "bench", "--scope", "read")
        with ApiProcess(settings, settings.home / "api.log") as api:
            async with aiohttp.ClientSession(
                f"{api.url}{PREFIX}/",
                connector=aiohttp.TCPConnector(limit=0),
                headers={"Authorization": f"Bearer {token['Token']}"},
                raise_for_status=True,
            ) as session:
                results = {
                    "A live board": await time_deliveries(_watch, session),
                    "GET /changes": await time_deliveries(_poll, session),
                }
    rows, is_met = [], True
    for name, took_s in results.items():
        cuts_s, lost = quantiles(took_s, n=100), took_s.count(float("inf"))
        rows.append(
            (name, f"{len(took_s):,}", lost, *(f"{cuts_s[n] * 1000:,.0f}" for n in (49, 98)))
        )
        is_met &= not lost and cuts_s[98] < P99_TARGET_S
    print_table(["Waiting on", "Deliveries", "Missing", "p50, ms", "p99, ms"], rows)
    return is_met


def main(
    clients: Annotated[int, typer.Option(min=1, max=2000)] = 500,
    boards: Annotated[int, typer.Option(min=1, max=1000, help="They share the clients.")] = 10,
    events: Annotated[float, typer.Option(min=1, max=5000, help="Events a second.")] = 500,
    seconds: Annotated[float, typer.Option(min=2, max=120)] = 15,
) -> None:
    """Exits 1 if a delivery is missing, or a p99 is over a second."""
    collect_rarely()
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, clients, boards, events, seconds))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
