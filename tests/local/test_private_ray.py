import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import psutil
import pytest

from ops.local.private_ray import confine_ray, ray_environment
from ops.local.processes import is_alive, wait_until

DRIVER = """
import signal, sys
from pathlib import Path
from ops.local.private_ray import private_ray

assert "ray" not in sys.modules
handler = lambda *_: None
signal.signal(signal.SIGTERM, handler)
with private_ray(Path(sys.argv[1]), dashboard=False):
    import ray
    assert signal.getsignal(signal.SIGTERM) is handler
    assert ray.get(ray.remote(lambda: 7).remote()) == 7
    print(ray.nodes()[0]["RayletSocketName"], flush=True)
    sys.stdin.read()
"""


def test_ray_is_told_where_it_runs_and_has_nowhere_to_report(tmp_path):
    environment = ray_environment(tmp_path)

    assert "type: local" in Path(environment["HOME"], "ray_bootstrap_config.yaml").read_text()
    assert environment["RAY_USAGE_STATS_ENABLED"] == "0"
    assert urlsplit(environment["RAY_USAGE_STATS_REPORT_URL"])[:2] == ("", "")


def test_clusters_of_one_home_share_a_private_token_but_no_port(tmp_path):
    first = ray_environment(tmp_path)
    token_path = Path(first["RAY_AUTH_TOKEN_PATH"])
    token = token_path.read_text()

    second = ray_environment(tmp_path)

    assert token_path.read_text() == token
    assert token_path.stat().st_mode & 0o077 == 0
    assert first["DASHBOARD_METRIC_PORT"] != second["DASHBOARD_METRIC_PORT"]


def test_the_private_home_moves_no_cache_data_or_postgres_password(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".pgpass").write_text("secret")
    folders = platformdirs.user_cache_dir("x"), platformdirs.user_data_dir("x")

    for _ in range(2):  # A confined process confines its children again.
        for name, value in ray_environment(tmp_path / "home").items():
            monkeypatch.setenv(name, value)

    assert Path.home() != tmp_path
    assert (platformdirs.user_cache_dir("x"), platformdirs.user_data_dir("x")) == folders
    assert (Path.home() / ".pgpass").read_text() == "secret"


def test_confining_after_ray_was_imported_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setitem(sys.modules, "ray", object())

    with pytest.raises(RuntimeError, match="imported before"):
        confine_ray(tmp_path)


@pytest.mark.parametrize("killed", [False, True], ids=["driver ends", "driver is killed"])
def test_a_private_ray_listens_on_loopback_and_leaves_nothing(tmp_path, killed):
    command = [sys.executable, "-c", DRIVER, tmp_path]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
        socket_folder = Path(driver.stdout.readline()).parent
        assert socket_folder.is_dir()
        cluster = driver.children(recursive=True)
        pids = {process.pid for process in cluster}
        sockets = [s for s in psutil.net_connections() if s.pid in pids]
        if killed:
            driver.kill()

    if killed:
        wait_until(lambda: not any(map(is_alive, cluster)), timeout_s=90)
        wait_until(lambda: not socket_folder.parent.parent.exists(), timeout_s=30)
    else:
        assert driver.returncode == 0
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} - {"::1"} == {"127.0.0.1"}
    assert not any(map(is_alive, cluster))
    assert not socket_folder.parent.parent.exists()
