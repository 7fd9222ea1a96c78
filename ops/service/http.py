"""An HTTP port: the service's, or the API's."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from infra.errors import UserError
from infra.settings import Settings


def listen(settings: Settings) -> socket.socket:
    """Take the port before anything slow starts, so that a clash is reported at once."""
    return listen_on(settings.http_host, settings.http_port, "HTTP")


def listen_on(host: str, port: int, setting: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error.strerror}. "
            f"Set CHESSBOARD_{setting}_HOST or CHESSBOARD_{setting}_PORT."
        ) from None
    # Connections inherit it. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def liveness() -> web.RouteDef:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    return web.get("/healthz", healthz)


def probes(is_ready: Callable[[], bool]) -> list[web.RouteDef]:
    async def readyz(_: web.Request) -> web.Response:
        if is_ready():
            return web.Response(text="ready\n")
        return web.Response(status=503, text="not consuming\n")

    return [liveness(), web.get("/readyz", readyz)]


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield
    finally:
        await runner.cleanup()
