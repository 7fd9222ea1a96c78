"""The drain with three webhooks, one of them dead, and with none: `python -m bench.webhooks`.

One running service drains backlog after backlog, with and without them in turn.
"""

import asyncio
import socket
import time
from contextlib import closing
from statistics import median
from typing import Annotated

import typer
import uvloop
from aiohttp import web

from bench.backlog import uncommitted, until_drained
from bench.contenders import the_service
from bench.lab import Lab, open_lab, sql
from bench.workloads import Shape, backlog_of
from infra.garbage import collect_rarely
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.service import http
from ops.terminal.output import print_table
from persistence.database import Database
from persistence.service import webhooks

MIN_RATIO = 0.95
_NOTICED_S = 2.2
_CATCH_UP_S = 60
_DIRECT = {"no_proxy": "127.0.0.1"}


async def _drain(settings: Settings, ids: Ids, events: int) -> float:
    """Events a second, from the first row of history to the last."""
    async with uncommitted(settings, backlog_of(Shape.IN_ORDER, events, ids)) as ends:
        since = time.time()
    await until_drained(settings, the_service(), ends)
    span = "extract(epoch from max(recorded_at) - min(recorded_at))::float8"
    query = f"select count(*) / {span} from history where recorded_at >= to_timestamp($1)"
    return float((await sql(settings, query, since))[0][0])


async def _measure(lab: Lab, events: int, pairs: int) -> bool:
    received, app = [0], web.Application()
    rates: dict[bool, list[float]] = {False: [], True: []}
    catch_up_s: list[float] = []

    async def receive(request: web.Request) -> web.Response:
        body = await request.read()
        received[0] += body.count(b'"At":')
        return web.Response(status=204)

    async def with_webhooks(ids: Ids, urls: list[str]) -> float:
        async with database.connection() as connection:
            for number, url in enumerate(urls):
                await webhooks.add(connection, str(number), url, None)
        await asyncio.sleep(_NOTICED_S)
        received[0] = 0
        rate, drained_at = await _drain(settings, ids, events), time.monotonic()
        async with asyncio.timeout(_CATCH_UP_S):
            while received[0] < 2 * events:
                await asyncio.sleep(0.1)
        catch_up_s.append(time.monotonic() - drained_at)
        await sql(settings, "delete from webhooks")
        return rate

    app.router.add_post("/", receive)
    async with lab.trial(0) as settings:
        warm_up, *series = (Ids() for _ in range(1 + 2 * pairs))
        for ids in (warm_up, *series):
            await add_objects(settings, ids, events)
        await sql(settings, "vacuum (freeze, analyze) objects")
        with (
            socket.create_server(("127.0.0.1", 0)) as live,
            socket.create_server(("127.0.0.1", 0)) as silent,
            closing(Database(settings, "bench")) as database,
        ):
            urls = [http.url_of(each) for each in (live, live, silent)]
            async with http.serving(app, live), the_service(_DIRECT).start(settings):
                await _drain(settings, warm_up, events)
                for turn, ids in enumerate(series):
                    has_them = turn % 4 in (1, 2)
                    drain = with_webhooks(ids, urls) if has_them else _drain(settings, ids, events)
                    rates[has_them].append(await drain)
    print_table(
        ["Webhooks", "Events a second, median", "Each drain"],
        [
            (3 * has_them, f"{median(each):,.0f}", ", ".join(f"{rate:.0f}" for rate in each))
            for has_them, each in rates.items()
        ],
    )
    ratio = median(rates[True]) / median(rates[False])
    print(f"{ratio:.2f}×. The live receivers had all {median(catch_up_s):.1f} s after a drain.")
    return ratio >= MIN_RATIO


def main(
    events: Annotated[int, typer.Option(min=1000, max=200_000, help="In each backlog.")] = 25_000,
    pairs: Annotated[int, typer.Option(min=1, max=20)] = 4,
) -> None:
    """Exits 1 if the webhooks slow the drain by over a twentieth."""
    collect_rarely()
    with open_lab() as lab:
        is_met = uvloop.run(_measure(lab, events, pairs))
    raise typer.Exit(0 if is_met else 1)


if __name__ == "__main__":
    typer.run(main)
