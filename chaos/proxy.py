"""A loopback TCP proxy between the service and Postgres, which fails as a network does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from infra.loops import until_one_ends
from ops.local.ports import LOOPBACK

_COMMIT = b"Q\0\0\0\x0bcommit\0"
_SHARD = b"application_name\0chessboard shard"
_CHUNK_BYTES = 256 * 1024


@dataclass
class _Trap:
    forward: bool
    silent: bool
    sprung: asyncio.Event = field(default_factory=asyncio.Event)


class _Link:
    """One connection. Once it is silent, neither data nor a hang-up gets through."""

    def __init__(self, traps: list[_Trap]) -> None:
        self.silent = False
        self._traps = traps
        self._is_shard = False
        self._commits = 0
        self._awaiting_reply: _Trap | None = None

    async def upstream(self, client: asyncio.StreamReader, server: asyncio.StreamWriter) -> None:
        while data := await self._read(client):
            self._is_shard = self._is_shard or _SHARD in data
            self._commits += data == _COMMIT
            # Never a connection's first: traps in a row would catch each retry, and test no more
            # than how long the backoff grows.
            if data == _COMMIT and self._is_shard and self._commits > 1 and self._traps:
                trap = self._traps.pop(0)
                if not trap.forward:
                    return await self._spring(trap)
                self._awaiting_reply = trap
            server.write(data)
        return None

    async def downstream(self, server: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        while data := await self._read(server):
            if trap := self._awaiting_reply:
                self._awaiting_reply = None
                return await self._spring(trap)
            client.write(data)
        return None

    def give_back_trap(self) -> None:
        """Another fault ended this connection first, so the trap waits for the next commit."""
        if self._awaiting_reply:
            self._traps.append(self._awaiting_reply)
            self._awaiting_reply = None

    async def _spring(self, trap: _Trap) -> None:
        trap.sprung.set()
        self.silent = trap.silent
        await self._hang_if_silent()

    async def _read(self, reader: asyncio.StreamReader) -> bytes:
        data = b""
        with suppress(OSError):
            data = await reader.read(_CHUNK_BYTES)
        await self._hang_if_silent()
        return data

    async def _hang_if_silent(self) -> None:
        if self.silent:
            self.give_back_trap()
            await asyncio.Future()


class Proxy:
    def __init__(self, postgres_port: int) -> None:
        self.port = 0
        self.postgres_port = postgres_port
        """Where new connections go."""
        self._traps: list[_Trap] = []
        self._links: dict[_Link, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        async with await asyncio.start_server(self._accept, LOOPBACK, 0) as server:
            self.port = server.sockets[0].getsockname()[1]
            try:
                yield
            finally:
                server.close()
                for task in self._links.values():
                    task.cancel()
                await asyncio.gather(*self._links.values(), return_exceptions=True)

    async def break_next_commit(self, *, forward: bool, silent: bool = False) -> None:
        """Return once a shard's COMMIT, or with `forward` its reply, has been lost."""
        trap = _Trap(forward, silent)
        self._traps.append(trap)
        try:
            await trap.sprung.wait()
        finally:
            with suppress(ValueError):
                self._traps.remove(trap)

    def silence(self) -> None:
        """Every open connection goes silent for good. New ones work."""
        for link in self._links:
            link.silent = True

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        link = _Link(self._traps)
        self._links[link] = asyncio.create_task(self._carry(link, reader, writer))

    async def _carry(
        self, link: _Link, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter
    ) -> None:
        try:
            from_server, to_server = await asyncio.open_connection(LOOPBACK, self.postgres_port)
            try:
                await until_one_ends(
                    link.upstream(from_client, to_server), link.downstream(from_server, to_client)
                )
            finally:
                to_server.close()
        except OSError:
            pass  # Postgres is down, and the client learns it from the hang-up.
        finally:
            to_client.close()
            link.give_back_trap()
            del self._links[link]
