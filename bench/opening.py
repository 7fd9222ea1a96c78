"""Many live boards that open at once, while events change them: `python -m bench.opening`.

Each client does what the manual's page does: it opens the stream, then loads the board, and keeps
reading the stream. A caller with a token reads one flat meanwhile, twenty times a second at most.
"""

import asyncio
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Annotated

import aiohttp
import typer
import uvloop

from bench.contenders import command, service
from bench.lab import Lab, open_lab
from bench.reservations import add_boards, reserve
from infra.garbage import collect_rarely
from ops.api.live import MAX_WATCHERS
from ops.api.routes import PREFIX
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

FIRST_BYTE_TARGET_S, TOKEN_TARGET_S = 5.0, 0.5
_WARM_UP_S, _PATIENCE_S = 3, 45
_NEVER = float("inf")


def _open_pages(urls: list[str]) -> tuple[list[float], list[float]]:
    """In a process of its own. Gives each client's wait for its first byte, and for its board."""
    collect_rarely()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    first_byte_s, board_s = [_NEVER] * len(urls), [_NEVER] * len(urls)

    async def follow(stream: aiohttp.ClientResponse) -> None:
        while await stream.content.readany():
            pass

    async def open_pages() -> None:
        streams: list[asyncio.Task[None]] = []
        started = time.perf_counter()

        async def open_page(number: int, url: str) -> None:
            stream = await session.get(f"{url}/events")
            await stream.content.readany()
            first_byte_s[number] = time.perf_counter() - started
            streams.append(asyncio.create_task(follow(stream)))
            async with session.get(url) as board:
                await follow(board)
            board_s[number] = time.perf_counter() - started - first_byte_s[number]

        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(_PATIENCE_S),
            raise_for_status=True,
        ) as session:
            pages = (open_page(number, url) for number, url in enumerate(urls))
            await asyncio.gather(*pages, return_exceptions=True)
            for each in streams:
                each.cancel()
            await asyncio.gather(*streams, return_exceptions=True)

    uvloop.run(open_pages())
    return first_byte_s, board_s


async def _time_read(session: aiohttp.ClientSession, url: str) -> float:
    await asyncio.sleep(0.05)
    started = time.perf_counter()
    async with session.get(url) as response:
        await response.read()
    return time.perf_counter() - started if response.ok else _NEVER


async def _measure(lab: Lab, clients: int, boards: int, rate: float) -> bool:
    flats = round(rate * (_WARM_UP_S + _PATIENCE_S))
    async with lab.trial(0) as settings, service(settings):
        ids = await add_boards(settings, boards, flats)
        token = await command(settings, "tokens", "create", "--name", "bench", "--scope", "read")
        headers = {"Authorization": f"Bearer {token['Token']}"}
        with (
            ApiProcess(settings, settings.home / "api.log") as api,
            ProcessPoolExecutor(1, get_context("spawn")) as other,
        ):
            public = f"{api.url}{PREFIX}/public/projects"
            urls = [f"{public}/{ids.projects[n % boards]}/chessboard" for n in range(clients)]
            flat, token_s = f"{api.url}{PREFIX}/objects/{ids.objects[0]}", []
            await asyncio.wrap_future(other.submit(_open_pages, []))
            events = asyncio.create_task(reserve(settings, ids, flats, rate))
            async with aiohttp.ClientSession(headers=headers) as own:
                await _time_read(own, flat)
                await asyncio.sleep(_WARM_UP_S)
                pages = asyncio.wrap_future(other.submit(_open_pages, urls))
                while not pages.done():
                    token_s.append(await _time_read(own, flat))
            first_byte_s, board_s = await pages
            if not events.cancel():
                events.result()
            await asyncio.gather(events, return_exceptions=True)
    waits = {"A first byte": first_byte_s, "A board": board_s, "A token's read": token_s}
    print_table(
        ["Wait for", "Calls", "Failed", "Median, s", "Slowest, s"],
        [
            (name, len(each), each.count(_NEVER), f"{median(each):.2f}", f"{max(each):.2f}")
            for name, each in waits.items()
        ],
    )
    is_quick = max(first_byte_s) < FIRST_BYTE_TARGET_S and max(token_s) < TOKEN_TARGET_S
    return is_quick and _NEVER not in board_s


def main(
    clients: Annotated[int, typer.Option(min=1, max=MAX_WATCHERS)] = MAX_WATCHERS,
    # With fewer, the boards on their way to the clients would overflow the kernel's TCP memory.
    boards: Annotated[int, typer.Option(min=5, max=1000, help="They share the clients.")] = 10,
    events: Annotated[float, typer.Option(min=1, max=5000, help="Events a second.")] = 200,
) -> None:
    """Exits 1 if a call fails, a first byte takes 5 s, or a token's read takes half a second."""
    collect_rarely()
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, clients, boards, events))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
