"""The feed for those who wait on it. A crowd is answered in step, so that it shares its answers."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from domain.wire.envelope import Wire
from ops.api.answers import Encoded
from ops.api.rounds import Rounds
from ops.api.routes import READ_TIMEOUT_S
from ops.api.tail import Tail
from persistence.events.change_log import Cursor
from persistence.pool import Pool
from persistence.views import feed
from persistence.views.feed import Audience, FeedItem, Stretch

_MAX_SEARCHED = 200_000
# Each answer brings a new request. Unpaced, a crowd would fill a core with answers of one item.
_REST_PER_CALLER_S, _MAX_REST_S = 0.002, 0.25


class Changes(Wire):
    """`HasMore` is false once the reader has caught up."""

    items: list[FeedItem]
    next: str
    has_more: bool


class _Answer(NamedTuple):
    encoded: Encoded[Changes]
    next: Cursor
    is_news: bool


class LongPolls:
    def __init__(self, tail: Tail, pool: Pool) -> None:
        self._tail = tail
        self._pool = pool
        self._in_step = Rounds[None, None](
            lambda _: tail.catch_up(), lambda count: min(count * _REST_PER_CALLER_S, _MAX_REST_S)
        )
        self._answers: dict[tuple[Cursor, Cursor, Audience, int], _Answer] = {}
        """Kept for one turn of the event loop, in which all who waited together wake."""

    async def answer(
        self, after: Cursor | None, audience: Audience, limit: int, wait_s: float
    ) -> Encoded[Changes]:
        tail, clock = self._tail, asyncio.get_running_loop().time
        until = clock() + wait_s
        if after is None:
            await tail.catch_up()
            return Encoded(Changes([], str(tail.cursor), False))
        is_paced = wait_s >= _MAX_REST_S and not tail.is_page_ahead(after, audience, limit)
        await (self._in_step.ask(None) if is_paced else tail.catch_up())
        while True:
            news = tail.news
            encoded, after, is_news = await self._answer_now(after, audience, limit)
            if is_news or clock() >= until or tail.is_closing:
                return encoded
            with suppress(TimeoutError):
                async with asyncio.timeout_at(until):
                    await tail.wait(news)

    async def _answer_now(self, after: Cursor, audience: Audience, limit: int) -> _Answer:
        key = after, self._tail.cursor, audience, limit
        if answer := self._answers.get(key):
            return answer
        if found := self._tail.kept_after(after, audience, limit):
            if not self._answers:
                asyncio.get_running_loop().call_soon(self._answers.clear)
            self._answers[key] = answer = _answer_with(found, audience)
            return answer
        async with asyncio.timeout(READ_TIMEOUT_S), self._pool.connection() as connection:
            found = await feed.read(connection, after, audience, limit, searched=_MAX_SEARCHED)
        return _answer_with(found, audience)


def _answer_with(found: Stretch, audience: Audience) -> _Answer:
    changes = Changes(found.shown_to(audience), str(found.next), found.has_more)
    return _Answer(Encoded(changes), found.next, bool(found.items) or found.has_more)
