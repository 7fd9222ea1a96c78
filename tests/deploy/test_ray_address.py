import pytest

from infra.errors import UserError
from ops.local.ports import LOOPBACK, free_port
from ops.servers.ray_address import cluster_address


def test_a_head_that_is_not_there_is_reported(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", f"{LOOPBACK}:{free_port()}")
    with pytest.raises(UserError, match="Cannot reach the Ray cluster"):
        cluster_address(timeout_s=5)


@pytest.mark.parametrize("address", [f"ray://{LOOPBACK}:10001", LOOPBACK, f"{LOOPBACK}:70000"])
def test_an_address_that_names_no_head_is_refused(monkeypatch, address):
    monkeypatch.setenv("RAY_ADDRESS", address)
    with pytest.raises(UserError, match="host:port"):
        cluster_address(timeout_s=5)
