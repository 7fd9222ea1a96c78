"""The end of the log of changes, read once for all the callers of a copy, and only on demand."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from typing import NoReturn
from uuid import UUID

from ops.api.rounds import Rounds
from persistence.database import UNREACHABLE
from persistence.events import change_log
from persistence.events.change_log import Cursor, CursorGoneError, Item
from persistence.pool import Pool
from persistence.views import feed
from persistence.views.feed import Audience, Stretch

_KEPT = 5000
_BETWEEN_READS_S = 0.005
_POLL_S = 0.1
_NOWHERE = Cursor(0, 0)
_CURSOR = attrgetter("cursor")


class Tail:
    def __init__(self, pool: Pool, tell: Callable[[Stretch | None], object]) -> None:
        """`tell` gets each new stretch, or None when changes were passed over."""
        self.cursor = self._start = _NOWHERE
        self.is_closing = False
        self.news = asyncio.Event()
        """Set, and replaced, when the log has grown. Take it before reading, and `wait` after."""
        self._pool = pool
        self._tell = tell
        self._items: list[Item] = []
        self._by_project: dict[UUID, list[Item]] = {}
        self._flats: feed.Flats = {}
        self._reads = Rounds[None, None](lambda _: self._read(), lambda _: _BETWEEN_READS_S)
        self._waiting = 0

    async def catch_up(self) -> None:
        """Take in all that was committed before this call."""
        await self._reads.ask(None)

    async def after(
        self, cursor: Cursor, audience: Audience, limit: int, pool: Pool, *, searched: int
    ) -> Stretch:
        """As `feed.read`, which is called through `pool` only for a cursor outside the tail."""
        if found := self.kept_after(cursor, audience, limit):
            return found
        async with pool.connection() as connection:
            return await feed.read(connection, cursor, audience, limit, searched=searched)

    def kept_after(self, cursor: Cursor, audience: Audience, limit: int) -> Stretch | None:
        """None for a cursor outside the tail."""
        place = bisect_right(self._items, cursor, key=_CURSOR)
        if cursor != (self._items[place - 1].cursor if place else self._start):
            return None
        near = self._near(audience)
        unread = near[bisect_right(near, cursor, key=_CURSOR) :]
        heard = (item for item in unread if audience.hears(item.change))
        items = list(islice(heard, limit))
        end = items[-1].cursor if len(items) == limit else self.cursor
        return Stretch(items, self._flats, end, end != self.cursor)

    def is_page_ahead(self, cursor: Cursor, audience: Audience, limit: int) -> bool:
        """Whether what has been read so far may fill a page of a reader at that cursor."""
        near = self._near(audience)
        return cursor < self._start or len(near) - bisect_right(near, cursor, key=_CURSOR) >= limit

    async def wait(self, news: asyncio.Event) -> None:
        self._waiting += 1
        try:
            await news.wait()
        finally:
            self._waiting -= 1

    async def poll(self) -> NoReturn:
        """Those who wait are woken at this pace, however often others catch up."""
        announced = self.cursor
        while True:
            await asyncio.sleep(_POLL_S)
            if self._waiting:
                with suppress(*UNREACHABLE):
                    await self.catch_up()
            if self.cursor != announced or self.is_closing:
                announced, news, self.news = self.cursor, self.news, asyncio.Event()
                news.set()

    def _near(self, audience: Audience) -> list[Item]:
        return self._by_project.get(audience.project_id, []) if audience.project_id else self._items

    async def _read(self) -> None:
        async with self._pool.connection() as connection:
            with suppress(CursorGoneError):
                items, end = await change_log.read(connection, self.cursor, _KEPT)
                if len(items) < _KEPT:
                    flats = await feed.flats_of(connection, (i.change.object_id for i in items))
                    self._add(Stretch(items, flats, end, False))
                    return
            self.cursor = self._start = await change_log.head(connection)
            self._items, self._by_project, self._flats = [], {}, {}
            self._tell(None)

    def _add(self, new: Stretch) -> None:
        self._keep(new.items)
        for item in new.items:
            self._flats.pop(item.change.object_id, None)  # Its row may have been deleted.
        self._flats.update(new.flats)
        self.cursor = new.next
        if len(self._items) > 2 * _KEPT:
            self._start, newest = self._items[-_KEPT - 1].cursor, self._items[-_KEPT:]
            self._items, self._by_project = [], {}
            self._keep(newest)
            kept = {item.change.object_id for item in self._items}
            self._flats = {id: flat for id, flat in self._flats.items() if id in kept}
        self._tell(new)

    def _keep(self, items: list[Item]) -> None:
        self._items += items
        for item in items:
            for project_id in {item.change.project_id, item.change.former_project_id}:
                if project_id:
                    self._by_project.setdefault(project_id, []).append(item)
