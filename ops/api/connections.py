"""Uvicorn, with the limits that it lacks on callers that go silent or do not read."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from typing import Any

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_HEAD_S, _UNREAD_S, _DRAIN_S = 10, 20, 10
_IDLE_S = 75  # Longer than a proxy's usual minute, so that the proxy is the one to close.
_MAX_HEAD_BYTES = 64 * 1024


class _Connection(HttpToolsProtocol):
    _head_bytes: int | None = None
    """How much has come of a request's line and headers, while they are unfinished."""
    _awaiting_head: asyncio.TimerHandle | None = None
    _awaiting_reader: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        for timer in filter(None, (self._awaiting_head, self._awaiting_reader)):
            timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > _MAX_HEAD_BYTES:
                return self.send_400_response("The request's headers are too large.")
        super().data_received(data)
        return self._await_head()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        if self._awaiting_head:
            self._awaiting_head.cancel()
        self._head_bytes = self._awaiting_head = None
        super().on_headers_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._await_reader(None)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._awaiting_reader:
            self._awaiting_reader.cancel()

    def _await_head(self) -> None:
        if not self._awaiting_head and (not self.cycle or self.cycle.response_complete):
            self._awaiting_head = self.loop.call_later(_HEAD_S, self.transport.close)

    def _await_reader(self, unsent_before: int | None) -> None:
        if (unsent := self.transport.get_write_buffer_size()) == unsent_before:
            self.transport.abort()
        else:
            self._awaiting_reader = self.loop.call_later(_UNREAD_S, self._await_reader, unsent)


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()


@asynccontextmanager
async def serving(app: Any, listener: socket.socket) -> AsyncIterator[None]:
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
