"""Probes Postgres and Kafka while some loop backs off, and ends the backoff when one returns."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Set
from contextlib import closing, contextmanager
from functools import partial

from infra.loops import recovery, until_one_ends
from infra.settings import Settings
from persistence.database import Database
from persistence.service import vitals

_TICK_S = 0.5
_TIMEOUT_S = 1.5


@contextmanager
def probing(settings: Settings) -> Iterator[None]:
    """Applies to the tasks that start inside the block, for as long as they run."""
    probes = (
        _Probe(partial(_writable_postgres, settings), recheck_s=5),
        # One broker of several may be the one that is missed.
        _Probe(partial(_brokers, settings), recheck_s=1),
    )
    token = recovery.set(lambda since: until_one_ends(*(each.returned(since) for each in probes)))
    try:
        yield
    finally:
        recovery.reset(token)


class _Probe:
    def __init__(self, find: Callable[[], Awaitable[Set[object]]], recheck_s: float) -> None:
        """`find` gives the servers that are up. While any is, it is asked every `recheck_s`."""
        self._find = find
        self._recheck_s = recheck_s
        self._found: Set[object] | None = None
        self._looked_at = self._returned_at = 0.0
        self._turn = asyncio.Lock()

    async def returned(self, since: float) -> None:
        while True:
            # All the loops of a process share one probe.
            async with self._turn:
                if self._returned_at > since:
                    return
                await asyncio.sleep(_TICK_S)
                if not self._found or time.monotonic() - self._looked_at >= self._recheck_s:
                    await self._look()
                if self._returned_at > since:
                    return

    async def _look(self) -> None:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                found = await self._find()
        except Exception:
            found = set()  # The loop that backs off has already logged why.
        self._looked_at = time.monotonic()
        if self._found is not None and found - self._found:
            self._returned_at = self._looked_at
        self._found = found


async def _writable_postgres(settings: Settings) -> Set[object]:
    with closing(Database(settings, "probe", timeout_s=_TIMEOUT_S)) as database:
        async with database.connection() as connection:
            return set() if (await vitals.server(connection)).is_read_only else {"primary"}


async def _brokers(settings: Settings) -> Set[object]:
    from infra.brokers import live_brokers  # A shard has no other use for the Kafka client.

    return await live_brokers(settings)
