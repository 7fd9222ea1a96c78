"""A Ray cluster of several nodes on this machine, confined to loopback like the private Ray."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from infra.errors import UserError
from ops.local.ports import LOOPBACK, free_port, is_listening
from ops.local.private_ray import confine_ray, ray_environment
from ops.local.processes import kill_tree, last_lines, wait_until
from ops.local.signals import uninterrupted

_ROOT = Path(__file__).parents[1]
_RAY = str(Path(sys.executable).with_name("ray"))
_OBJECT_STORE_BYTES = 100 * 2**20
_START_TIMEOUT_S = 120


class Cluster:
    def __init__(self, home: Path, scratch: Path, cleanup: ExitStack) -> None:
        self._port, self._dashboard_port = free_port(), free_port()
        self.address = f"{LOOPBACK}:{self._port}"
        self.dashboard_url = f"http://{LOOPBACK}:{self._dashboard_port}"
        self.names: dict[str, str] = {}
        """Each worker node's name, by its id."""
        self._home = home
        self._scratch = scratch
        self._cleanup = cleanup
        self._nodes: dict[str, psutil.Popen] = {}

    def environment(self) -> dict[str, str]:
        """Ray's confinement, and the tuning that ray_cluster.yaml gives a real head."""
        launcher = (_ROOT / "ray_cluster.yaml").read_text()
        tuning = re.findall(r"(RAY_(?:health_check|JOB_STOP)\w+)=(\d+)", launcher)
        return dict(tuning) | ray_environment(self._home)

    def start_head(self) -> None:
        options = {
            "node-ip-address": LOOPBACK,
            "port": self._port,
            "dashboard-port": self._dashboard_port,
            "dashboard-agent-listen-port": free_port(),
            "ray-client-server-port": free_port(),
            "temp-dir": self._scratch,
            "object-store-memory": _OBJECT_STORE_BYTES,
            "num-gpus": 0,
            "min-worker-port": 0,
            "max-worker-port": 0,
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        log = self._spawn("head", _RAY, "start", "--head", "--block", "--no-monitor", *flags)
        self._await("head", log, "Ray runtime started")
        wait_until(lambda: is_listening(self._dashboard_port), _START_TIMEOUT_S)

    def start_workers(self, *names: str) -> None:
        command = sys.executable, "-m", __name__, str(self._home), self.address
        for name in names:  # Nodes that start together on one host pick the same socket paths.
            log = self._spawn(name, *command)
            self.names[self._await(name, log, r"joined as (\w+)\n")[1]] = name

    def kill(self, name: str) -> None:
        """SIGKILL to every process of the node."""
        kill_tree(self._nodes[name])
        self._nodes[name].wait()

    def job(self, command: str, *arguments: str) -> str:
        done = subprocess.run(
            [_RAY, "job", command, f"--address={self.dashboard_url}", *arguments],
            env=self._child_environment(),
            capture_output=True,
            timeout=_START_TIMEOUT_S,
        )
        if done.returncode:
            raise UserError(f"`ray job {command}` failed:\n{last_lines(done.stdout + done.stderr)}")
        return done.stdout.decode()

    def _child_environment(self) -> dict[str, str]:
        foreign = ("CHESSBOARD_", "RAY_")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(foreign)}
        return inherited | self.environment()

    def _spawn(self, name: str, *command: str) -> Path:
        log = self._scratch / f"{name}.log"
        with log.open("wb") as output:
            self._nodes[name] = psutil.Popen(
                command,
                cwd=_ROOT,
                env=self._child_environment() | {"PYTHONUNBUFFERED": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._cleanup.callback(self.kill, name)
        return log

    def _await(self, name: str, log: Path, pattern: str) -> re.Match[str]:
        def said() -> re.Match[str] | None:
            return re.search(pattern, log.read_text(errors="replace"))

        wait_until(lambda: bool(said()) or self._nodes[name].poll() is not None, _START_TIMEOUT_S)
        if found := said():
            return found
        raise UserError(f"The Ray node {name} did not start:\n{last_lines(log.read_bytes())}")


@contextmanager
def cluster(home: Path, *workers: str) -> Iterator[Cluster]:
    cleanup = ExitStack()
    try:
        # Not TMPDIR, which may be too long for the paths of Ray's Unix sockets.
        scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ray-", dir="/tmp"))
        nodes = Cluster(home, Path(scratch), cleanup)
        nodes.start_head()
        nodes.start_workers(*workers)
        yield nodes
    finally:
        with uninterrupted():
            cleanup.close()


def _be_a_worker_node(home: str, address: str) -> None:
    """`ray start --address` is for other hosts, and declines while Ray is held to loopback."""
    confine_ray(Path(home))
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    parameters = RayParams(
        gcs_address=address,
        node_ip_address=LOOPBACK,
        num_gpus=0,
        object_store_memory=_OBJECT_STORE_BYTES,
        dashboard_agent_listen_port=free_port(),
        include_log_monitor=False,  # type: ignore[arg-type]
    )
    print(f"joined as {Node(parameters, head=False).node_id}")
    signal.pause()


if __name__ == "__main__":
    _be_a_worker_node(*sys.argv[1:])
