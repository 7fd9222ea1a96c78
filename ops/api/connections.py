"""Uvicorn, with what it lacks for callers that go silent, do not read, or offer an upgrade."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import Any

import httptools
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_HEAD_S, _UNREAD_S, _DRAIN_S = 10, 20, 10
_IDLE_S = 75  # Longer than a proxy's usual minute, so that the proxy is the one to close.
_MAX_HEAD_BYTES = 64 * 1024
_TCP_NOTSENT_LOWAT = 25
"""Linux's number. A Python that was built for older systems, as conda-forge's is, has no name."""
_MAX_UNSENT_BYTES = 64 * 1024


class _Connection(HttpToolsProtocol):
    _head_bytes: int | None = None
    """How much has come of a request's line and headers, while they are unfinished."""
    _awaiting_head: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._awaiting_head:
            self._awaiting_head.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES:
                return self.send_400_response("The request's headers are too large.")
        self._unset_keepalive_if_required()
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError:
            return self.send_400_response("Invalid HTTP request received.")
        return self._await_head()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        if self._awaiting_head:
            self._awaiting_head.cancel()
        self._head_bytes = self._awaiting_head = None
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_message_complete()

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def _parse(self, data: bytes) -> bytes:
        """Gives what is still to be parsed.

        The parser skips the body of a request that offers an upgrade, as Java's client does by
        default. So a new one reads that request again, without the offer.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._offers_upgrade():
                version = self.parser.get_http_version().encode()
                lines = [b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)]
                lines += (b"%b: %b" % each for each in self.headers if each[0] != b"upgrade")
                self.parser = httptools.HttpRequestParser(self)
                return b"\r\n".join([*lines, b"", data[upgrade.args[0] :]])
        return b""

    def _await_head(self) -> None:
        if not self._awaiting_head and (not self.cycle or self.cycle.response_complete):
            self._awaiting_head = self.loop.call_later(_HEAD_S, self.transport.close)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()


@asynccontextmanager
async def serving(app: Any, listener: socket.socket) -> AsyncIterator[None]:
    # Connections inherit these. Without them, the kernel queues megabytes for a caller that does
    # not read, and keeps them for as long as that caller lives.
    listener.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, _MAX_UNSENT_BYTES)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, round(_UNREAD_S * 1000))
    config = uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_S,
        timeout_graceful_shutdown=_DRAIN_S,
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
