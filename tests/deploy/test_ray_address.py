import pytest

from infra.errors import UserError
from ops.local.ports import LOOPBACK, free_port
from ops.service.startup import _require_head


def test_a_head_that_is_not_there_is_reported():
    with pytest.raises(UserError, match="Cannot reach the Ray cluster"):
        _require_head(f"{LOOPBACK}:{free_port()}")


@pytest.mark.parametrize("address", [f"ray://{LOOPBACK}:10001", LOOPBACK, f"{LOOPBACK}:70000"])
def test_an_address_that_names_no_head_is_refused(address):
    with pytest.raises(UserError, match="host:port"):
        _require_head(address)
