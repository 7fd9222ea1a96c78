"""`python -m bench.starved`: the service on a machine that is short of CPU."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.report import verdict
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.local.stack import throwaway_stack
from ops.servers.backends import prepare_throwaway
from ops.service.process import ServiceProcess
from ops.terminal.output import stdout

_BUSY_LOOP = "import time\nend = time.monotonic() + 300\nwhile time.monotonic() < end: pass"
_FALSE_ALARMS = ("shard-down", "partitions-assigned", "fault")


@contextmanager
def _competing(count: int) -> Iterator[None]:
    """Each has a session of its own, since Linux shares the CPU between sessions first."""
    with ExitStack() as stack:
        for _ in range(count):
            loop = subprocess.Popen([sys.executable, "-c", _BUSY_LOOP], start_new_session=True)
            stack.callback(loop.wait)
            stack.callback(loop.kill)
        yield


def main(
    loops: Annotated[int, typer.Option(help="Busy loops that compete with the service.")] = 13,
    rate: Annotated[float, typer.Option(help="Messages a second.")] = 1000,
    duration: Annotated[float, typer.Option(help="Seconds of sending.")] = 30,
) -> None:
    """Exits with 1 if anything failed over, though no actor was killed or frozen."""
    plan = Plan(rate=rate, duration_s=duration, objects=5000)
    workload, ids = generate(plan), Ids()
    with throwaway_stack() as stack:
        settings = prepare_throwaway(stack)
        asyncio.run(add_objects(settings, ids, plan.objects))
        with ServiceProcess(settings, stack.home / "service.log") as service:
            ready_at = service.log_path.stat().st_size
            with _competing(loops):
                result = asyncio.run(run_load(settings, workload, ids, patience_s=60))
                load = os.getloadavg()[0]
            lines = service.log_path.read_bytes()[ready_at:].splitlines()[1:-1]
    logged = (json.loads(line) for line in lines if line.startswith(b"{"))
    events = Counter(line["Event"] for line in logged if line.get("Count") != 0)
    stdout.print(f"Load {load:.0f} on {os.cpu_count()} cores. {verdict(result)}")
    stdout.print(", ".join(f"{name}: {events[name]}" for name in _FALSE_ALARMS))
    raise typer.Exit(int(any(events[name] for name in _FALSE_ALARMS)))


if __name__ == "__main__":
    typer.run(main)
