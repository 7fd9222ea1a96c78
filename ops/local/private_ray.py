"""A Ray cluster of our own that stays on loopback and tells nobody about itself.

Ray reads most of these settings when it is imported, so importing this module does not import it.
"""

import logging
import os
import secrets
import shutil
import signal
import site
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
import psutil
from filelock import FileLock

from ops.local.janitor import janitor
from ops.local.ports import LOOPBACK, free_port
from ops.local.processes import kill_tree
from ops.local.signals import interrupt_on_termination, uninterrupted

if TYPE_CHECKING:
    from ray._private.node import Node

_LOOPBACK_ONLY = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"
_OBJECT_STORE_BYTES = 200 * 2**20
_POSTGRES_CLIENT_FILES = (".pgpass", ".pg_service.conf", ".postgresql")

_SETTINGS = {
    _LOOPBACK_ONLY: "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # `ray start` still reports that reporting is off. This is no URL, so nothing can be sent.
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",
    "RAY_AUTH_MODE": "token",
    # A call made after shutdown would otherwise start a new cluster.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DEDUP_LOGS": "0",
    "RAY_DISABLE_WORKER_LOG_PREFIX": "1",
    # The monitor only forwards lines to drivers. The dashboard reads the files themselves.
    "RAY_LOG_MONITOR_NUM_LINES_TO_READ": "0",
    "RAY_LOG_MONITOR_MANY_FILES_THRESHOLD": "0",
    "RAY_ROTATION_MAX_BYTES": str(32 * 2**20),
    "RAY_ROTATION_BACKUP_COUNT": "2",
    # By default actors yield to every other process, and are the first to starve.
    "RAY_worker_niceness": "0",
    # A batch would otherwise take a detour through the object store.
    "RAY_max_direct_call_object_size": str(8 * 10**6),
    "MALLOC_ARENA_MAX": "2",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}

# Ray's defaults suit many short tasks. A few lasting actors need little of this housekeeping.
_QUIET = {
    "RAY_event_stats": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_debug_dump_period_milliseconds": "0",
    "RAY_io_context_event_loop_lag_collection_interval_ms": "0",
    "RAY_io_context_monitor_probe_interval_ms": "10000",
    "RAY_raylet_report_resources_period_milliseconds": "2000",
    "RAY_raylet_check_gc_period_milliseconds": "5000",
    "RAY_kill_idle_workers_interval_ms": "5000",
    "RAY_object_manager_timer_freq_ms": "2000",
    "RAY_local_fs_monitor_interval_ms": "5000",
    "RAY_core_worker_internal_heartbeat_ms": "5000",
    "RAY_report_worker_backlog_interval_ms": "10000",
    "RAY_gcs_pull_resource_loads_period_milliseconds": "10000",
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",
    "RAY_DASHBOARD_STATS_UPDATING_INTERVAL": "15",
    "REPORTER_UPDATE_INTERVAL_MS": "30000",
    "METRICS_RECORD_INTERVAL_S": "600",
}
# Each module is a process. Those for Ray Data, Train, Serve and Ray's own metrics are left out.
_DASHBOARD_MODULES = "NodeHead,StateHead,JobHead,ReportHead"


@dataclass(frozen=True)
class PrivateRay:
    dashboard_url: str | None
    token_path: Path


def token_path_in(home: Path) -> Path:
    return home.resolve() / "ray" / "auth_token"


def ray_environment(home: Path) -> dict[str, str]:
    """Variables to add to the environment of a Ray process. Creates the files that they name."""
    token_path = token_path_in(home)
    ray_home = token_path.parent
    ray_home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(ray_home / "files.lock"):
        # Without this file in HOME, Ray asks the clouds' metadata addresses where it is running.
        _write_once(ray_home / "ray_bootstrap_config.yaml", "provider: {type: local}\n")
        _write_once(token_path, secrets.token_hex(32))
        _link_postgres_client_files(ray_home)
    return {
        **_SETTINGS,
        **_QUIET,
        "HOME": str(ray_home),
        "RAY_AUTH_TOKEN_PATH": str(token_path),
        # Fixed ports by default, which a second cluster could not have.
        "DASHBOARD_METRIC_PORT": str(free_port()),
        "AUTOSCALER_METRIC_PORT": str(free_port()),
        # These would move with HOME.
        "XDG_CACHE_HOME": platformdirs.user_cache_dir(),
        "XDG_DATA_HOME": platformdirs.user_data_dir(),
        "PYTHONUSERBASE": site.getuserbase(),
    }


def confine_ray(home: Path) -> None:
    """Give this process and its children Ray's private environment, for good."""
    if "ray" in sys.modules and os.environ.get(_LOOPBACK_ONLY) != "0":
        raise RuntimeError("Ray was imported before confine_ray(), so it would leave loopback.")
    os.environ.update(ray_environment(home))
    os.environ.pop("RAY_AUTH_TOKEN", None)  # Another cluster's, and it would override the file.


@contextmanager
def private_ray(home: Path, dashboard: bool = True) -> Iterator[PrivateRay]:
    """Start a cluster and connect to it. It ends with the block, or when this process dies.

    Enter it on the main thread: Linux kills Ray's processes when the thread that started them ends.
    """
    confine_ray(home)
    with interrupt_on_termination(), _head_node(dashboard) as node, _connected(node):
        url = f"http://{node.webui_url}" if dashboard else None
        yield PrivateRay(url, Path(os.environ["RAY_AUTH_TOKEN_PATH"]))


@contextmanager
def _head_node(dashboard: bool) -> Iterator["Node"]:
    # Not TMPDIR, which may be too long for the paths of Ray's Unix sockets.
    scratch = tempfile.mkdtemp(prefix="ray-", dir="/tmp")
    node = None
    try:
        node = _start_head(scratch, dashboard)
        # Ray's agents would outlive a killed driver, retrying the head that died with it.
        with janitor(scratch, _cluster_processes(scratch)):
            yield node
    finally:
        with uninterrupted():
            processes = _cluster_processes(scratch)
            if node:
                node.kill_all_processes(check_alive=False, allow_graceful=True, wait=True)
            for process in processes:
                kill_tree(process)
            shutil.rmtree(scratch)


def _start_head(scratch: str, dashboard: bool) -> "Node":
    """What ray.init() does, with the options it lacks: a free agent port and no monitors."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    AuthenticationTokenLoader.instance().reset_cache()  # It may hold an earlier home's token.
    parameters = RayParams(
        node_ip_address=LOOPBACK,
        temp_dir=scratch,
        num_gpus=0,
        object_store_memory=_OBJECT_STORE_BYTES,
        include_dashboard=dashboard,
        dashboard_host=LOOPBACK,
        dashboard_port=free_port(),  # type: ignore[arg-type]
        dashboard_agent_listen_port=free_port(),
        include_log_monitor=False,  # type: ignore[arg-type]
        no_monitor=True,
    )

    class Head(Node):
        def start_api_server(self, **options: Any) -> None:
            # With no dashboard, Ray would still start this server, for usage statistics alone.
            self._webui_url = None
            if dashboard:
                with _dashboard_trimmed():
                    super().start_api_server(**options)

    return Head(parameters, head=True, shutdown_at_exit=False, ray_init_cluster=True)


@contextmanager
def _dashboard_trimmed() -> Iterator[None]:
    """The dashboard takes a list of modules, but Ray has no option that passes one to it."""
    from ray._private import services

    start = services.start_ray_process

    def start_trimmed(command: list[str], *arguments: Any, **options: Any) -> Any:
        return start([*command, f"--modules-to-load={_DASHBOARD_MODULES}"], *arguments, **options)

    services.start_ray_process = start_trimmed
    try:
        yield
    finally:
        services.start_ray_process = start


@contextmanager
def _connected(node: "Node") -> Iterator[None]:
    import ray

    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(node.gcs_address, log_to_driver=False, logging_level=logging.ERROR)
        signal.signal(signal.SIGTERM, on_sigterm)  # ray.init() replaces the handler.
        yield
    finally:
        with uninterrupted():
            ray.shutdown()


def _cluster_processes(scratch: str) -> list[psutil.Process]:
    """Our children that name the cluster's folder in their arguments, and their descendants."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            if any(scratch in argument for argument in child.cmdline()):
                found += [child, *child.children(recursive=True)]
    return found


def _write_once(path: Path, text: str) -> None:
    if not path.exists() or not path.stat().st_size:
        path.touch(mode=0o600)
        path.write_text(text)


def _link_postgres_client_files(ray_home: Path) -> None:
    """asyncpg and libpq look for passwords, services and certificates under HOME."""
    for name in _POSTGRES_CLIENT_FILES:
        original, link = (Path.home() / name).resolve(), ray_home / name
        if original.exists() and original != link.resolve():
            link.unlink(missing_ok=True)
            link.symlink_to(original)
