"""`make cluster-drill`: a head and two worker nodes lose a node under load, then are upgraded.

The first copy of the service is a Ray job, and the second one connects through RAY_ADDRESS.
"""

import asyncio
import shlex
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from chaos.ray_nodes import Cluster, cluster
from chaos.running import run_drill
from infra.errors import UserError
from infra.settings import PREFIX, Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.result import Result
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.local.stack import LocalStack, throwaway_stack
from ops.servers import backends
from ops.service.process import ServiceProcess, environment_of
from ops.terminal.output import say, stdout
from persistence import services

_JOB = "chessboard"
_SIZE = {f"{PREFIX}SHARDS": "3", f"{PREFIX}INGESTS": "2", f"{PREFIX}LOG_LEVEL": "warning"}
_FAULT_AFTER_S = 3
_TIMEOUT_S = 120

Descriptions = list[services.Description]


@dataclass
class Drill:
    settings: Settings
    nodes: Cluster
    plan: Plan
    logs: Path

    async def lose_a_node(self) -> bool:
        await asyncio.to_thread(self._submit_job)
        (before,) = await self._until("the job is ready", lambda found: _settled(found, 1))
        victim = max(self.nodes.names, key=lambda node: _active_on(before, node))

        def moved(found: Descriptions) -> bool:
            return _settled(found, 1) and all(each.node != victim for each in found[0].actors)

        async def kill() -> None:
            await asyncio.to_thread(self.nodes.kill, self.nodes.names[victim])
            killed_at = time.monotonic()
            (after,) = await self._until("the dead node's actors have moved", moved)
            stdout.print(self._placements(before, after))
            stdout.print(f"Every actor was back after {time.monotonic() - killed_at:.1f} s.")

        stdout.print(f"Killing {self.nodes.names[victim]} under load.")
        return _report(await self._under_load(kill))

    async def upgrade(self) -> bool:
        environment = self.nodes.environment() | _SIZE | {"RAY_ADDRESS": self.nodes.address}

        async def stop_job() -> None:
            await asyncio.to_thread(self.nodes.job, "stop", _JOB)

        log = self.logs / "second.log"
        with ServiceProcess(self.settings, log, environment=environment) as second:
            await self._until("both copies are ready", lambda found: _settled(found, 2))
            stdout.print("Stopping the job under load, with a second copy beside it.")
            passed = _report(await self._under_load(stop_job))
        # Only a copy that has drained takes its row away.
        async with backends.open_database(self.settings) as database, database.connection() as link:
            drained = not await link.fetchval("select count(*) from services")
        stdout.print(f"Both copies drained: {'yes' if drained else 'NO'}.")
        return passed and drained and second.process.returncode == 0

    def _submit_job(self) -> None:
        ours = {k: v for k, v in environment_of(self.settings).items() if k.startswith(PREFIX)}
        variables = ours | _SIZE | {f"{PREFIX}HTTP_PORT": "0"}
        file = self.settings.home / "chessboard.env"
        file.touch(mode=0o600)
        file.write_text("".join(f"{k}={shlex.quote(v)}\n" for k, v in variables.items()))
        run = shlex.join([str(Path(sys.executable).with_name("chessboard")), "run", "--nodes=3"])
        script = f"set -a && . {shlex.quote(str(file))} && exec {run}"
        self.nodes.job("submit", f"--submission-id={_JOB}", "--no-wait", "--", "sh", "-c", script)

    async def _under_load(self, fault: Callable[[], Awaitable[None]]) -> Result:
        ids, workload = Ids(), generate(self.plan)
        await add_objects(self.settings, ids, self.plan.objects)
        load = asyncio.create_task(run_load(self.settings, workload, ids))
        await asyncio.sleep(_FAULT_AFTER_S)
        await fault()
        return await load

    async def _until(self, what: str, holds: Callable[[Descriptions], bool]) -> Descriptions:
        deadline = time.monotonic() + _TIMEOUT_S
        async with backends.open_database(self.settings) as database:
            while time.monotonic() < deadline:
                async with database.connection() as connection:
                    if holds(found := await services.running(connection)):
                        return found
                await asyncio.sleep(0.2)
        output = self.nodes.job("logs", _JOB)[-2000:]
        raise UserError(f"Gave up waiting until {what}. The job's last output:\n{output}")

    def _placements(self, before: services.Description, after: services.Description) -> Table:
        table = Table("Actor", "Before", "", "After", "", box=None)
        for pair in zip(before.actors, after.actors, strict=True):
            cells = [(self.nodes.names.get(each.node or "", "head"), each.state) for each in pair]
            table.add_row(pair[0].name, *cells[0], *cells[1])
        return table


def _settled(copies: Descriptions, count: int) -> bool:
    states = {actor.state for copy in copies for actor in copy.actors}
    return sum(copy.ready for copy in copies) == count and states <= {"active", "standby"}


def _active_on(copy: services.Description, node: str) -> int:
    return sum(actor.node == node and actor.state == "active" for actor in copy.actors)


def _report(result: Result) -> bool:
    if result.latency:
        stdout.print(
            f"{result.messages:,} messages: p99 {result.latency.at(99):.2f} s (SLA "
            f"{result.sla_s:g} s), longest stall of an event {result.latency.max_s:.2f} s."
        )
    for fault, problem in result.problems.items():
        stdout.print(f"WRONG: {fault}: {problem}")
    if not result.problems:
        stdout.print("Every final state is right; nothing was lost or applied twice.")
    return not result.problems


def main(
    rate: Annotated[float, typer.Option(help="Messages a second.")] = 500,
    duration: Annotated[float, typer.Option(min=5, help="Seconds of load in each half.")] = 20,
) -> None:
    """Exits with 1 if a result is wrong. Latency is reported, not judged."""
    plan = Plan(rate=rate, duration_s=duration, objects=2000)

    def both_halves(stack: LocalStack, logs: Path) -> bool:
        say("Starting three Ray nodes.")
        with cluster(stack.home, "worker-1", "worker-2") as nodes:
            drill = Drill(backends.prepare_throwaway(stack), nodes, plan, logs)
            return asyncio.run(drill.lose_a_node()) and asyncio.run(drill.upgrade())

    run_drill(throwaway_stack(), both_halves)


if __name__ == "__main__":
    typer.run(main)
