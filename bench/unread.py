"""Clients of a live board that never read, beside one that does: `python -m bench.unread`."""

import asyncio
import socket
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import aiohttp
import typer
import uvloop
from yarl import URL

from bench.contenders import service
from bench.lab import Lab, open_lab
from bench.reservations import add_boards, reserve
from ops.api.live import MAX_WATCHERS
from ops.api.routes import PREFIX
from ops.service.process import ApiProcess
from ops.terminal.output import print_table

DROPPED_TARGET_S = 60


def _send_queues(port: int, peers: set[int]) -> list[int]:
    """In bytes, for each connection to those ports that the kernel still keeps for the server."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    return [
        int(queues.partition(":")[0], 16)
        for _, local, remote, _, queues, *_ in rows
        if int(local[-4:], 16) == port and int(remote[-4:], 16) in peers
    ]


async def _read(url: URL) -> None:
    async with aiohttp.request("GET", url, raise_for_status=True) as stream:
        while await stream.content.readany():
            pass


async def _measure(lab: Lab, clients: int, rate: float) -> bool:
    flats = round(rate * DROPPED_TARGET_S)
    async with lab.trial(0) as settings, service(settings):
        ids = await add_boards(settings, 1, flats)
        with ApiProcess(settings, settings.home / "api.log") as api, ExitStack() as links:
            url = URL(f"{api.url}{PREFIX}/public/projects/{ids.projects[0]}/chessboard/events")
            port, peers = url.port or 0, set()
            for _ in range(clients):
                link = links.enter_context(socket.create_connection((url.host, port)))
                link.sendall(f"GET {url.path} HTTP/1.1\r\nHost: bench\r\n\r\n".encode())
                peers.add(link.getsockname()[1])
            reader = asyncio.create_task(_read(url))
            events = asyncio.create_task(reserve(settings, ids, flats, rate))
            started, most_bytes = time.perf_counter(), 0
            while (queues := _send_queues(port, peers)) and not events.done():
                most_bytes = max(most_bytes, sum(queues))
                await asyncio.sleep(0.5)
            took_s, is_reading = time.perf_counter() - started, reader.cancel()
            if not events.cancel():
                events.result()
            await asyncio.gather(reader, events, return_exceptions=True)
    print_table(
        ["After, s", "Still connected", "Send queues at most, MB", "The client that reads"],
        [(round(took_s), len(queues), round(most_bytes / 1e6), "kept" if is_reading else "lost")],
    )
    return is_reading and not queues


def main(
    clients: Annotated[int, typer.Option(min=1, max=MAX_WATCHERS // 4)] = 200,
    events: Annotated[float, typer.Option(min=1, max=5000, help="Events a second.")] = 200,
) -> None:
    """Exits 1 if one that never reads is connected after a minute, or the other one is not."""
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, clients, events))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
