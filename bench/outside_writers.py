"""`python -m bench.outside_writers`: the latency of events beside another service's writes."""

import asyncio
import time
from typing import Annotated

import typer
import uvloop

from bench.contenders import service
from bench.lab import Lab, connect, open_lab, sql
from infra.settings import Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.terminal.output import print_record

_LIMIT_S = 1
_LEAD_S = 2
_BUSY_FLATS = 5000
_RENUMBER = """
    update objects set floor = 7, version = version + 1, updated_by_user_id = gen_random_uuid()
    where id in (select id from objects where tenant_id = $1 limit $2)
"""


def main(
    rows: Annotated[int, typer.Option(min=1, help="That the large update changes.")] = 100_000,
    seconds: Annotated[int, typer.Option(min=10, help="That the small one stays open.")] = 60,
    rate: Annotated[float, typer.Option(min=1, help="Events a second, for other flats.")] = 500,
) -> None:
    """Exits with 1 unless the p99 stays under 1 s beside both, and every write is adopted."""
    with open_lab() as lab:
        figures = uvloop.run(_measure(lab, rows, seconds, rate))
    print_record(figures, as_json=False)
    worst_s = max(figures["P99BesideIdle"], figures["P99BesideLarge"])
    raise typer.Exit(int(worst_s >= _LIMIT_S or figures["Adopted"] != rows + 1))


async def _measure(lab: Lab, rows: int, seconds: int, rate: float) -> dict[str, float]:
    written, figures = Ids(), {}
    workload = generate(Plan(rate=rate, duration_s=seconds + 2 * _LEAD_S, objects=_BUSY_FLATS))
    async with lab.trial(0) as settings:
        await add_objects(settings, written, rows)
        async with service(settings):
            for name, count, idle_s in ("Idle", 1, seconds), ("Large", rows, 0):
                await add_objects(settings, busy := Ids(), _BUSY_FLATS)
                result, adopted_s = await asyncio.gather(
                    run_load(settings, workload, busy), _write(settings, written, count, idle_s)
                )
                assert result.latency is not None
                assert not result.problems
                figures[f"P99Beside{name}"] = round(result.latency.at(99), 3)
                figures[f"SlowestBeside{name}"] = round(result.latency.max_s, 3)
        (adopted,) = await sql(
            settings, "select count(*) from history where event_type = 'OutsideWrite'"
        )
    return figures | {"Adopted": adopted[0], "SecondsToAdoptLarge": round(adopted_s, 1)}


async def _write(settings: Settings, ids: Ids, rows: int, idle_s: float) -> float:
    """Gives how long the service took to adopt it."""
    await asyncio.sleep(_LEAD_S)
    async with connect(settings) as connection:
        async with connection.transaction():
            await connection.execute("set constraints all immediate")
            await connection.execute(_RENUMBER, ids.tenant, rows)
            await asyncio.sleep(idle_s)
        committed_at = time.monotonic()
        async with asyncio.timeout(300):
            while await connection.fetchval("select exists (select from rechecks)"):
                await asyncio.sleep(0.2)
    return time.monotonic() - committed_at


if __name__ == "__main__":
    typer.run(main)
