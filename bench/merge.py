"""`python -m bench.merge`: the share of the CRM's transitions that a backlog publishes."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated

import typer
import uvloop

from bench.contenders import service
from bench.lab import Lab, open_lab, sql
from infra.settings import Settings
from ops.loadtest.reader import Reader
from ops.loadtest.report import share_published
from ops.loadtest.run import await_results
from ops.loadtest.sender import Sender
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, generate

_PUBLISHED_AT_RATE = 1000
_POLL_S = 0.5
_STUCK_AFTER_S = 60


def main(
    events: Annotated[int, typer.Option(min=1000)] = 100_000,
    objects: Annotated[int, typer.Option(min=2)] = 15_000,
    ingests: Annotated[list[int] | None, typer.Option(help="Repeatable. Default: 1 and 3.")] = None,
) -> None:
    """Publish a backlog while nothing consumes, start the service, and check every result."""
    plan = Plan(_PUBLISHED_AT_RATE, events / _PUBLISHED_AT_RATE, objects)
    with open_lab() as lab:
        script = Script(generate(plan), lab.ids, time.time() - plan.duration_s - 1)
        are_right = [uvloop.run(_drain(lab, script, count)) for count in ingests or (1, 3)]
    raise typer.Exit(0 if all(are_right) else 1)


async def _drain(lab: Lab, script: Script, ingests: int) -> bool:
    messages = len(script.workload.order)
    async with lab.trial(script.workload.plan.objects) as settings:
        reader = Reader(settings, script.workload, script.ids)
        await reader.skip_to_end()
        await Sender(settings, script).run()
        async with service(settings, {"CHESSBOARD_INGESTS": str(ingests)}) as running:
            peak: Counter[str] = Counter()
            async for _ in _while_draining(settings, messages):
                sizes = {name: each.memory_info().rss for name, each in running.processes.items()}
                peak |= Counter(sizes)
            spent = {name: sum(each.cpu_times()[:2]) for name, each in running.processes.items()}
            reading = asyncio.create_task(reader.run())
            findings = await await_results(settings, script, reader.announcements)
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
    print(f"{messages:,} messages, {ingests} ingest(s).")
    print(" ", share_published(findings.transitions_published, findings.transitions))
    for name in sorted(name for name in peak if name.startswith(("ingest", "shard"))):
        print(f"  {name}: peak RSS {peak[name] / 1e6:.0f} MB, {spent[name]:.1f} s of CPU in all")
    for fault, problem in findings.problems.items():
        print(f"  {problem.count:,} {fault}")
    return not findings.problems


async def _while_draining(settings: Settings, messages: int) -> AsyncIterator[None]:
    reached, deadline = -1, 0.0
    while reached < messages:
        yield
        ((read,),) = await sql(settings, "select coalesce(sum(next_offset), 0) from positions")
        if read > reached:
            reached, deadline = read, time.monotonic() + _STUCK_AFTER_S
        if time.monotonic() > deadline:
            raise TimeoutError(f"The drain stopped at {read:,} of {messages:,}.")
        await asyncio.sleep(_POLL_S)


if __name__ == "__main__":
    typer.run(main)
