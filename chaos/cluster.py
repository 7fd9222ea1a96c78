"""`make cluster-drill`: `ray up` on three hosts, and then three disturbances under load."""

import asyncio
import json
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from rich.table import Table

from chaos.hosts import ADDRESSES, BRIDGE_ADDRESS, Host, fetch_programs, hosts, make_bridge
from chaos.running import run_drill
from infra.errors import UserError
from infra.settings import PREFIX, Settings
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.result import Result
from ops.loadtest.run import run_load
from ops.loadtest.workload import Plan, generate
from ops.local.kafka_jars import fetch_jars
from ops.local.ports import LOOPBACK
from ops.local.postgres import _binaries
from ops.local.processes import run_step
from ops.local.stack import LocalStack, throwaway_stack
from ops.local.tools import CACHE, java_home
from ops.servers import backends
from ops.terminal.output import say, stdout
from persistence.service import services

_ROOT = Path(__file__).parents[1]
_DIST = CACHE / "cluster-drill"
_WORKERS = ("worker-1", "worker-2")
_KAFKA_FOR_HOSTS = f"{BRIDGE_ADDRESS}:9092"
_RAY_UP = "ray up ray_cluster.yaml --yes --disable-usage-stats"
_FAULT_AFTER_S = 3
_TIMEOUT_S = 180

Descriptions = list[services.Description]


@dataclass
class Drill:
    settings: Settings
    hosts: dict[str, Host]
    plan: Plan

    async def run(self) -> bool:
        steps = self._launch, self._launch_again, self._cut_a_link, self._resize, self._rejoin
        passed = [await step() for step in steps]
        attempts = sum(host.attempts_to_leave() for host in self.hosts.values())
        stdout.print(f"\nSockets aimed outside the hosts' network: {attempts}.")
        return all(passed) and not attempts

    async def _launch(self) -> bool:
        stdout.print(f"\n1. {_RAY_UP}")
        self._fill_in_files()
        began_at = time.monotonic()
        await self._on("launcher", _RAY_UP)
        (copy,) = await self._until("the service is ready", lambda found: _settled(found, 1))
        stdout.print(f"The service was ready after {time.monotonic() - began_at:.0f} s.")
        nodes = await self._nodes()
        stdout.print(f"Nodes: {', '.join(sorted(nodes.values()))}. The dashboard lists:")
        listed = await self._listed("actors", "--filter state=ALIVE --detail")
        table = Table("Class", "Label", "Host", box=None)
        for actor in sorted(listed, key=lambda each: each["class_name"] + each["repr_name"]):
            table.add_row(actor["class_name"], actor["repr_name"], nodes[actor["node_id"]])
        stdout.print(table)
        processes = {(actor["node_id"], actor["pid"]) for actor in listed}
        all_listed = _processes(copy) <= processes
        spread = {nodes[node or ""] for node, _ in _processes(copy)} == {"head", *_WORKERS}
        return _holds("Every actor is listed, and every host runs some", all_listed and spread)

    async def _launch_again(self) -> bool:
        async def state() -> object:
            copies = await self._until("the service is ready", lambda found: _settled(found, 1))
            return _processes(copies[0]), await self._nodes(), len(await self._listed("jobs"))

        stdout.print("\n2. The same command again, under load")
        before = await state()
        passed = await self._under_load(lambda: self._on("launcher", _RAY_UP))
        return _holds("The same nodes, jobs and processes run", await state() == before) and passed

    async def _cut_a_link(self) -> bool:
        (before,) = await self._until("the service is ready", lambda found: _settled(found, 1))
        nodes = await self._nodes()
        workers = [node for node, name in nodes.items() if name in _WORKERS]
        victim = max(workers, key=lambda node: _weight(before, node))

        def moved(found: Descriptions) -> bool:
            return _settled(found, 1) and all(each.node != victim for each in found[0].actors)

        async def cut() -> None:
            self.hosts[nodes[victim]].unplug()
            cut_at = time.monotonic()
            (after,) = await self._until("the silent host's actors have moved", moved)
            stdout.print(_placements(nodes, before, after))
            stdout.print(f"Every actor was back after {time.monotonic() - cut_at:.1f} s.")

        stdout.print(f"\n3. The link of {nodes[victim]} is cut, under load")
        passed = await self._under_load(cut)
        self.hosts[nodes[victim]].plug_in()
        return passed

    async def _resize(self) -> bool:
        stdout.print("\n4. From 3 shards to 2: a second copy starts, and the job stops under load")
        (job,) = [each for each in await self._listed("jobs") if each["type"] == "SUBMISSION"]
        await self._on(
            "head",
            f"set -a; . ~/chessboard.env; RAY_ADDRESS=auto {PREFIX}SHARDS=2 {PREFIX}HTTP_PORT=0 "
            "setsid --fork chessboard run >> chessboard/node.log 2>&1",
        )
        await self._until("both copies are ready", lambda found: _settled(found, 2))
        stop = f"ray job stop {job['submission_id']}"
        passed = await self._under_load(lambda: self._on("head", stop))
        # Only a copy that has drained takes its row away.
        async with backends.open_database(self.settings) as database, database.connection() as link:
            rows = await link.fetchval("select count(*) from services")
            shards = [copy.shards for copy in await services.running(link)]
        return _holds("The job drained, and 2 shards work", (rows, shards) == (1, [2])) and passed

    async def _rejoin(self) -> bool:
        deadline = time.monotonic() + _TIMEOUT_S
        while not (whole := len(await self._nodes()) > len(_WORKERS)):
            if time.monotonic() > deadline:
                break
            await asyncio.sleep(2)
        return _holds("\nWith its link back, the host that was cut off has joined again", whole)

    def _fill_in_files(self) -> None:
        """What docs/deployment.md asks of the operator."""
        launcher, text = self.hosts["launcher"].home, (_ROOT / "ray_cluster.yaml").read_text()
        for name, address in ADDRESSES.items():
            text = text.replace(f"{name.upper().replace('-', '_')}_ADDRESS", address)
        (launcher / "ray_cluster.yaml").write_text(text)
        shutil.copytree(_DIST, launcher / "dist")
        dsn = self.settings.postgres_dsn.get_secret_value()
        variables = {
            "POSTGRES_DSN": dsn.replace(LOOPBACK, BRIDGE_ADDRESS),
            "KAFKA_BOOTSTRAP": _KAFKA_FOR_HOSTS,
            "SHARDS": "3",
            "INGESTS": "2",
            "LOG_LEVEL": "warning",
        }
        lines = [f"{PREFIX}{name}={shlex.quote(value)}\n" for name, value in variables.items()]
        (self.hosts["head"].home / "chessboard.env").write_text("".join(lines))

    async def _on(self, host: str, script: str) -> str:
        return await self.hosts[host].run(script)

    async def _listed(self, resource: str, options: str = "") -> Any:
        """`ray list` asks the dashboard."""
        return json.loads(await self._on("head", f"ray list {resource} {options} --format json"))

    async def _nodes(self) -> dict[str, str]:
        """Each live node's host, by the node's id."""
        names = {address: name for name, address in ADDRESSES.items()}
        alive = await self._listed("nodes", "--filter state=ALIVE")
        return {node["node_id"]: names[node["node_ip"]] for node in alive}

    async def _under_load(self, fault: Callable[[], Awaitable[object]]) -> bool:
        ids, workload = Ids(), generate(self.plan)
        await add_objects(self.settings, ids, self.plan.objects)
        load = asyncio.create_task(run_load(self.settings, workload, ids))
        await asyncio.sleep(_FAULT_AFTER_S)
        await fault()
        return _report(await load)

    async def _until(self, what: str, holds: Callable[[Descriptions], bool]) -> Descriptions:
        deadline = time.monotonic() + _TIMEOUT_S
        async with backends.open_database(self.settings) as database:
            while time.monotonic() < deadline:
                async with database.connection() as connection:
                    if holds(found := await services.running(connection)):
                        return found
                await asyncio.sleep(0.2)
        raise UserError(f"Gave up waiting until {what}.")


def _settled(copies: Descriptions, count: int) -> bool:
    states = {actor.state for copy in copies for actor in copy.actors}
    return sum(copy.ready for copy in copies) == count and states <= {"active", "standby"}


def _processes(copy: services.Description) -> set[tuple[str | None, int | None]]:
    return {(actor.node, actor.pid) for actor in copy.actors}


def _weight(copy: services.Description, node: str) -> tuple[bool, int]:
    """The worst node to lose has an active ingest, and then the most active actors."""
    active = [each.name for each in copy.actors if each.node == node and each.state == "active"]
    return any("ingest" in name for name in active), len(active)


def _placements(nodes: dict[str, str], *copies: services.Description) -> Table:
    table = Table("Actor", "Before", "", "After", "", box=None)
    for pair in zip(*(copy.actors for copy in copies), strict=True):
        cells = [cell for each in pair for cell in (nodes[each.node or ""], each.state)]
        table.add_row(pair[0].name, *cells)
    return table


def _holds(claim: str, is_true: bool) -> bool:
    stdout.print(f"{claim}: {'yes' if is_true else 'NO'}.")
    return is_true


def _report(result: Result) -> bool:
    if result.latency:
        stdout.print(
            f"{result.messages:,} messages: p99 {result.latency.at(99):.2f} s (SLA "
            f"{result.sla_s:g} s), longest stall of an event {result.latency.max_s:.2f} s."
        )
    for fault, problem in result.problems.items():
        stdout.print(f"WRONG: {fault}: {problem}")
    is_right = _holds("Every state is right, with nothing lost or doubled", not result.problems)
    is_quick = bool(result.latency and result.latency.at(99) < result.sla_s)
    return _holds("The SLA holds", is_quick) and is_right


def _isolate() -> NoReturn:
    """Download what is needed, and start again in namespaces that have no way out."""
    if os.geteuid():
        raise UserError("The drill makes namespaces and runs sshd, so it needs root.")
    fetch_programs()
    fetch_jars(java_home())
    _binaries()
    say("Building the wheel.")
    shutil.rmtree(_DIST, ignore_errors=True)
    build = sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", _DIST, _ROOT
    run_step(build, "Could not build the wheel.")
    shutil.copy(_ROOT / "constraints.txt", _DIST)
    unshare = "unshare", "--net", "--pid", "--mount-proc", "--kill-child"
    os.execvp("unshare", [*unshare, *sys.orig_argv, "--isolated"])


def _drill_in_isolation(plan: Plan) -> None:
    make_bridge()
    with tempfile.TemporaryDirectory(prefix="chessboard-hosts-") as scratch:
        folder = Path(scratch)
        folder.chmod(0o711)  # Postgres runs as another user.
        (folder / "pg_hba.conf").write_text("host all all samenet scram-sha-256\n")
        servers = throwaway_stack(
            {
                "listen_addresses": f"{LOOPBACK},{BRIDGE_ADDRESS}",
                "hba_file": folder / "pg_hba.conf",
            },
            {
                "listeners": f"HOSTS://{_KAFKA_FOR_HOSTS}",
                "advertised.listeners": f"HOSTS://{_KAFKA_FOR_HOSTS}",
                "listener.security.protocol.map": "HOSTS:PLAINTEXT",
            },
        )

        def drill(stack: LocalStack, logs: Path) -> bool:
            settings = backends.prepare_throwaway(stack)
            with hosts(folder, logs) as started:
                return asyncio.run(Drill(settings, started, plan).run())

        run_drill(servers, drill)


def main(
    rate: Annotated[float, typer.Option(help="Messages a second.")] = 500,
    duration: Annotated[float, typer.Option(min=5, help="Seconds of load in each step.")] = 20,
    isolated: Annotated[bool, typer.Option("--isolated", hidden=True)] = False,
) -> None:
    """Needs root. Exits with 1 if a result is wrong, or a step misses the SLA."""
    try:
        if not isolated:
            _isolate()
        _drill_in_isolation(Plan(rate=rate, duration_s=duration, objects=2000))
    except UserError as error:
        say(str(error))
        raise typer.Exit(1) from None


if __name__ == "__main__":
    typer.run(main)
