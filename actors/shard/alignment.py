"""Puts the records of several ingests in one order by event time, in front of a shard.

Each ingest merges its own partitions, but one object's events come through all of them. A record
is held here until no other ingest can still bring an older one.
"""

import asyncio
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import repeat, takewhile
from math import inf
from operator import itemgetter

from actors.shard.commands import Progress
from domain.wire.messages import Record
from infra.loops import describe

HEARTBEAT_S = 1.0
"""An ingest repeats its watermark this often."""
PATIENCE_S = 3.0
"""How long an ingest that gets no further may hold the others back."""
_FRESH_S, _PATIENCE_WHILE_FRESH_S = 10.0, 0.25
"""Records that can still meet the SLA must not miss it while ingests come and go."""
_MAX_RECORDS = 3000

_time_of = itemgetter(0)


@dataclass(slots=True, eq=False)
class _Call:
    result: asyncio.Future[str | None]
    unstored: int
    incarnation: str | None


@dataclass(slots=True)
class _Ingest:
    watermark: float = -inf
    heard_at: float = -inf
    is_given_up: bool = False

    def bound(self, now: float) -> float:
        if self.is_given_up:
            return inf
        # One that had caught up and then fell silent may be coming back with a backlog.
        is_silent = now - self.heard_at > 2 * HEARTBEAT_S
        return -inf if self.watermark == inf and is_silent else self.watermark


class Alignment:
    def __init__(self, store: Callable[[list[Record], str | None], Awaitable[str | None]]) -> None:
        """`store` gives None once the records are durable in that incarnation, else the fault."""
        self._store = store
        self._ingests: list[_Ingest] = []
        self._held: list[tuple[float, Record, _Call]] = []
        self._news = asyncio.Event()
        self._worker: asyncio.Task[None] | None = None

    async def handle(
        self, records: list[Record], progress: Progress, incarnation: str | None
    ) -> str | None:
        """Gives what `store` gave for the records."""
        ingest = self._hear(progress)
        if not records:
            return None
        call = _Call(asyncio.get_running_loop().create_future(), len(records), incarnation)
        self._held += zip(progress.times, records, repeat(call))
        self._held.sort(key=_time_of)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._store_held())
        ingest.heard_at = inf
        try:
            return await call.result
        finally:
            ingest.heard_at = time.monotonic()
            if call.unstored:
                self._held = [entry for entry in self._held if entry[2] is not call]
                self._news.set()

    def _hear(self, progress: Progress) -> _Ingest:
        if len(self._ingests) != progress.seats:
            self._ingests = [_Ingest() for _ in range(progress.seats)]
        ingest = self._ingests[progress.seat]
        # An ingest cannot raise its watermark while it waits, so its own records must be under it.
        watermark = max(progress.watermark, max(progress.times, default=-inf))
        if watermark != ingest.watermark or watermark == inf or ingest.heard_at == -inf:
            ingest.is_given_up = False
        ingest.watermark, ingest.heard_at = watermark, time.monotonic()
        self._news.set()
        return ingest

    async def _store_held(self) -> None:
        while True:
            is_fresh = self._held and abs(time.time() - self._held[0][0]) < _FRESH_S
            try:
                async with asyncio.timeout(_PATIENCE_WHILE_FRESH_S if is_fresh else PATIENCE_S):
                    while self._held and not self._ready_count():
                        self._news.clear()
                        await self._news.wait()
            except TimeoutError:
                self._give_up_on_the_slow()
            if not self._held:
                return
            await self._store_ready()

    def _ready_count(self) -> int:
        now = time.monotonic()
        watermark = min(ingest.bound(now) for ingest in self._ingests)
        return min(bisect_right(self._held, watermark, key=_time_of), _MAX_RECORDS)

    def _give_up_on_the_slow(self) -> None:
        now = time.monotonic()
        for ingest in self._ingests:
            ingest.is_given_up |= bool(self._held) and ingest.bound(now) < self._held[0][0]

    async def _store_ready(self) -> None:
        # The records of an ingest that has yet to notice a restore are refused, and no others.
        into, candidates = self._held[0][2].incarnation, self._held[: self._ready_count()]
        ready = list(takewhile(lambda entry: entry[2].incarnation == into, candidates))
        self._held = self._held[len(ready) :]
        try:
            fault = await self._store([record for _, record, _ in ready], into)
        except Exception as error:
            fault = describe(error)
        for call, stored in Counter(call for _, _, call in ready).items():
            if not fault:
                call.unstored -= stored
            if (fault or not call.unstored) and not call.result.done():
                call.result.set_result(fault)
        if fault:
            self._held = [entry for entry in self._held if not entry[2].result.done()]
