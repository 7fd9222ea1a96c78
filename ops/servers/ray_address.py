"""What RAY_ADDRESS means, to `run` and `doctor` alike. Ray itself is not imported."""

import os
import socket

from infra.errors import UserError
from infra.loops import describe

AUTO = "auto"


def cluster_address(timeout_s: float) -> str | None:
    """A head that accepts connections, `AUTO` untried, or None for a private Ray."""
    address = os.environ.get("RAY_ADDRESS", "")
    if address in ("", "local"):
        return None
    if address == AUTO:
        return AUTO
    host, _, port = address.rpartition(":")
    # The refusal does not repeat the address, which may hold a password.
    if not host or {"/", "@"} & set(host) or not port.isdecimal() or int(port) > 65_535:
        raise UserError("RAY_ADDRESS must be the head's host:port, or auto. Run on a cluster node.")
    try:
        # Ray itself goes on trying a dead address for minutes.
        socket.create_connection((host.strip("[]"), int(port)), timeout_s).close()
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot reach the Ray cluster at {address}: {describe(error)}") from None
    return address
