"""ray_cluster.yaml, as Ray's launcher reads it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ops.local.private_ray import ray_environment

FILE = Path(__file__).parents[2] / "ray_cluster.yaml"

# What `ray up` does before it creates the provider, which is what would contact the hosts.
CHECK = """
import json, sys, yaml
from ray.autoscaler._private.util import prepare_config, validate_config

def stay_offline(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        raise RuntimeError(f"{event} {arguments}")

sys.addaudithook(stay_offline)
config = prepare_config(yaml.safe_load(sys.stdin))
validate_config(config)
print(json.dumps(config))
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    """With the launcher's defaults filled in. Fails unless Ray's schema and checks accept it."""
    checked = subprocess.run(
        [sys.executable, "-c", CHECK],
        input=FILE.read_text(),
        env=os.environ | ray_environment(tmp_path_factory.mktemp("ray")),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout)  # A warning from Ray would spoil this, and so fails too.


@pytest.fixture
def commands(config):
    return [each for key, value in config.items() if key.endswith("_commands") for each in value]


def test_the_provider_has_only_keys_that_the_local_provider_reads(config):
    # Ray's schema lets any key through here.
    assert config["provider"].keys() == {"type", "head_ip", "worker_ips"}
    assert config["provider"]["type"] == "local"


def test_the_service_waits_for_every_node_of_the_cluster(config):
    nodes = 1 + len(config["provider"]["worker_ips"])
    assert f"chessboard run --nodes {nodes}'" in config["head_start_ray_commands"][-1]


def test_the_head_runs_the_autoscaler_that_starts_every_worker(config):
    assert "RAY_enable_autoscaler_v2=0" in config["head_start_ray_commands"][0]
    (node_type,) = config["available_node_types"].values()
    assert node_type["min_workers"] == len(config["provider"]["worker_ips"])


def test_every_command_is_valid_shell(commands):
    subprocess.run(["bash", "-n"], input="\n".join(commands), text=True, check=True)


def test_no_command_ends_processes_by_name_not_even_a_default_one(commands):
    assert [each for each in commands if re.search("ray stop|pkill|killall", each)] == []


def test_every_node_starts_with_a_token_and_without_usage_reports(config, commands):
    starts = [each for each in commands if "ray start" in each]
    assert len(starts) == 2
    assert all("--disable-usage-stats" in each for each in starts)
    assert config["auth_mode"] == "token"


def test_no_node_lowers_the_priority_of_its_actors(commands):
    assert all("RAY_worker_niceness=0" in each for each in commands if "ray start" in each)


def test_no_setting_and_so_no_secret_is_in_the_file_or_sent_to_the_dashboard():
    assert not re.search(
        "CHESSBOARD_|postgres(ql)?://|RAY_AUTH_TOKEN|runtime-env", FILE.read_text()
    )


def test_on_a_host_of_the_drill_ray_finds_its_address_without_a_probe(tmp_path):
    shutil.copy(FILE.parent / "chaos/host_site.py", tmp_path / "sitecustomize.py")
    script = "from ray._private import services; print(services.node_ip_address_from_perspective)"
    environment = os.environ | ray_environment(tmp_path) | {"PYTHONPATH": str(tmp_path)}
    assert b"_own_address" in subprocess.check_output(
        [sys.executable, "-c", script], env=environment
    )
