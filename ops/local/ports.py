"""Loopback ports."""

import secrets
import socket

LOOPBACK = "127.0.0.1"

# Below the range that the kernel gives to outgoing connections. In that range, a client that
# retries a stopped server can be given the server's own port, and so block its restart.
_PORTS = range(20_000, 32_768)
_handed_out: set[int] = set()


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0


def free_port() -> int:
    """A port that nothing listens on, and that this process was not given before."""
    for _ in _PORTS:
        port = secrets.choice(_PORTS)
        if port not in _handed_out and is_free(port):
            _handed_out.add(port)
            return port
    raise OSError(f"No port from {_PORTS[0]} to {_PORTS[-1]} can be opened on {LOOPBACK}.")
