"""`python -m bench.starved`: the service on a machine that is short of CPU."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.local.stack import throwaway_stack
from ops.servers.backends import prepare_throwaway
from ops.service.process import ServiceProcess
from ops.terminal.output import print_record

_BUSY_LOOP = "import time\nend = time.monotonic() + 300\nwhile time.monotonic() < end: pass"


@contextmanager
def _competing(count: int) -> Iterator[None]:
    """Each has a session of its own, since Linux shares the CPU between sessions first."""
    with ExitStack() as stack:
        for _ in range(count):
            loop = subprocess.Popen([sys.executable, "-c", _BUSY_LOOP], start_new_session=True)
            stack.callback(loop.wait)
            stack.callback(loop.kill)
        yield


def _failed_over(line: dict[str, Any]) -> str | None:
    """The kind of actor whose work the log line shows to have moved."""
    match line:
        case {"Event": "shard-down"}:
            return "shard"
        case {"Event": "partitions-assigned", "Count": count} if count:
            return "ingest"
        case {"Event": "fault", "Task": "relay"}:
            return "relay"
    return None


def main(
    loops: Annotated[int, typer.Option(help="Busy loops that compete with the service.")] = 13,
    rate: Annotated[float, typer.Option(help="Messages a second.")] = 1000,
    duration: Annotated[float, typer.Option(help="Seconds of sending.")] = 30,
) -> None:
    """Exits with 1 if a result is lost or wrong, or a shard, an ingest or the relay failed over.

    No actor is killed or frozen, so any failover is false. Latency and retries are only shown:
    no service can keep an SLA without CPU.
    """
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
    logged = [json.loads(line) for line in lines if line.startswith(b"{")]
    failovers = Counter(filter(None, map(_failed_over, logged)))
    figures = {
        "Load": f"{load:.0f} on {os.cpu_count()} cores",
        "FalseFailovers": dict(failovers) or "none",
        "LostOrWrong": ", ".join(result.problems) or "none",
        "Retries": sum(line["Event"] == "fault" for line in logged),
        "P99Seconds": result.latency and result.latency.at(99),
    }
    print_record(figures, as_json=False)
    raise typer.Exit(int(bool(failovers or result.problems)))


if __name__ == "__main__":
    typer.run(main)
