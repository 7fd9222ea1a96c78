"""How long one `objects hide` takes for a whole project, and whether the SLA holds meanwhile.

python -m bench.hiding
"""

import asyncio
import time
from typing import Annotated
from uuid import UUID

import typer
import uvloop

from bench.contenders import command
from domain.state import FREE
from infra.settings import Settings
from ops.editor import Editor
from ops.loadtest import targets
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import open_database
from ops.terminal.output import print_record, say

TARGET_S = 5
_LEAD_S = 5


def main(
    flats: Annotated[int, typer.Option(min=2, help="How many to hide.")] = 10_000,
    rate: Annotated[float, typer.Option(help="Events a second, on other flats.")] = 500,
    duration: Annotated[float, typer.Option(min=10, help="Seconds of events.")] = 20,
) -> None:
    """Exits 1 if the command or the events miss their target."""
    with targets.throwaway(say) as settings:
        passed = uvloop.run(_measure(settings, flats, Plan(rate=rate, duration_s=duration)))
    raise typer.Exit(0 if passed else 1)


async def _measure(settings: Settings, flats: int, plan: Plan) -> bool:
    busy, withdrawn = Ids(), Ids()
    project = withdrawn.projects[0]
    await add_objects(settings, busy, plan.objects)
    rows = (
        ObjectRow(withdrawn.objects[n], withdrawn.tenant, project, status=FREE)
        for n in range(flats)
    )
    async with open_database(settings) as database:
        await import_objects(database, rows, Editor("bench"))
    load, (hidden, took_s) = await asyncio.gather(
        run_load(settings, generate(plan), busy), _hide(settings, project)
    )
    passed = load.passed and hidden == flats and took_s < TARGET_S
    figures = {
        "Hidden": hidden,
        "CommandS": round(took_s, 2),
        "EventsP99S": load.latency and load.latency.at(99),
        "EventsMaxS": load.latency and load.latency.max_s,
        "Problems": ", ".join(load.problems) or "none",
        "Passed": passed,
    }
    print_record(figures, as_json=False)
    return passed


async def _hide(settings: Settings, project: UUID) -> tuple[int, float]:
    """Timed from the start of the command's process to its exit."""
    await asyncio.sleep(_LEAD_S)
    started = time.monotonic()
    result = await command(settings, "objects", "hide", "--project", str(project))
    return result["Changed"], time.monotonic() - started


if __name__ == "__main__":
    typer.run(main)
