"""Public boards as server-sent events. A change is encoded once, for all who watch its project."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Collection
from contextlib import suppress
from typing import NamedTuple, NoReturn, TypeAlias
from uuid import UUID

import msgspec

from domain.changes import Change, ChangeKind
from domain.state import Status
from ops.api.kept_boards import PublicObject, shown
from ops.api.problems import Refusal
from ops.api.tail import Tail
from persistence.events.change_log import Cursor, CursorGoneError
from persistence.pool import Pool
from persistence.views.feed import Audience, Stretch

MAX_WATCHERS = 2000
_HEARTBEAT_S = 15
# Sending to a large crowd would otherwise fill the core, and keep every other caller waiting.
_MIN_REST_S, _REST_PER_SEND_S = 0.15, 0.0003
_MAX_UNSENT = 50
_READ_AT_ONCE = 2000
_MAX_MISSED, _MAX_SEARCHED = 2000, 50_000


class _Chunk(NamedTuple):
    events: list[tuple[Cursor, bytes]]
    joined: bytes
    end: Cursor


_Watcher: TypeAlias = asyncio.Queue[_Chunk | None]
"""None ends its stream."""


class LiveBoards:
    def __init__(self, tail: Tail, pool: Pool) -> None:
        self._tail = tail
        self._pool = pool
        self._watchers: dict[UUID, set[_Watcher]] = {}
        self._count = 0
        self._cursor = tail.cursor
        self._is_watched = asyncio.Event()

    async def watch(self, project_id: UUID, after: Cursor | None) -> AsyncGenerator[bytes]:
        """Catch the tail up first. A refusal comes in place of the first chunk."""
        if self._count >= MAX_WATCHERS or self._tail.is_closing:
            raise Refusal(503, f"This copy is stopping, or has its {MAX_WATCHERS} live clients.")
        if not self._is_watched.is_set():
            self._cursor = self._tail.cursor
            self._is_watched.set()
        watcher: _Watcher = asyncio.Queue()
        self._watchers.setdefault(project_id, set()).add(watcher)
        self._count += 1
        try:
            seen, missed = self._tail.cursor, b""
            if after:
                audience = Audience(project_id=project_id)
                stretch = await self._tail.after(
                    after, audience, _MAX_MISSED, self._pool, searched=_MAX_SEARCHED
                )
                if stretch.has_more:
                    raise Refusal(410, "Too much has changed since. Load the board again.")
                chunk = _chunks(stretch, [project_id]).get(project_id)
                seen, missed = stretch.next, chunk.joined if chunk else b""
            yield b"retry: 1000\n" + missed + _position(seen)
            while chunk := await watcher.get():
                if not chunk.events:
                    yield _position(max(seen, chunk.end))
                elif chunk.events[0][0] > seen:
                    yield chunk.joined
                elif chunk.end > seen:
                    yield b"".join(event for cursor, event in chunk.events if cursor > seen)
        finally:
            self._count -= 1
            self._drop(project_id, watcher)

    async def run(self) -> NoReturn:
        clock = asyncio.get_running_loop().time
        while True:
            await self._is_watched.wait()
            heartbeat_at = clock() + _HEARTBEAT_S
            while self._watchers and clock() < heartbeat_at:
                news = self._tail.news
                if rest_s := await self._send_changes():
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(heartbeat_at):
                            await asyncio.gather(self._tail.wait(news), asyncio.sleep(rest_s))
            # It keeps proxies from closing a quiet stream, and a client's last id from ageing.
            await self._send(dict.fromkeys(self._watchers, _Chunk([], b"", self._cursor)))
            if not self._watchers:
                self._is_watched.clear()

    def end_streams(self) -> None:
        for project_id, watchers in list(self._watchers.items()):
            for watcher in list(watchers):
                self._drop(project_id, watcher)

    async def _send_changes(self) -> float:
        """Gives how long to rest, which is not at all if there are more."""
        try:
            stretch = await self._tail.after(
                self._cursor, Audience(), _READ_AT_ONCE, self._pool, searched=_READ_AT_ONCE
            )
        except CursorGoneError:
            self.end_streams()
            self._cursor = self._tail.cursor
            return _MIN_REST_S
        self._cursor = stretch.next
        sent = await self._send(_chunks(stretch, self._watchers))
        return 0 if stretch.has_more else max(sent * _REST_PER_SEND_S, _MIN_REST_S)

    async def _send(self, chunks: dict[UUID, _Chunk]) -> int:
        due = [(id, each) for id in chunks for each in self._watchers.get(id, ())]
        for number, (project_id, watcher) in enumerate(due):
            if watcher.qsize() < _MAX_UNSENT:
                watcher.put_nowait(chunks[project_id])
            else:
                self._drop(project_id, watcher)
            if not number % 10:
                await asyncio.sleep(0)  # Callers with a token get their turns meanwhile.
        return len(due)

    def _drop(self, project_id: UUID, watcher: _Watcher) -> None:
        while not watcher.empty():
            watcher.get_nowait()
        watcher.put_nowait(None)
        self._watchers.get(project_id, set()).discard(watcher)
        if not self._watchers.get(project_id):
            self._watchers.pop(project_id, None)


def _chunks(stretch: Stretch, project_ids: Collection[UUID]) -> dict[UUID, _Chunk]:
    """One event for each flat, in the place of its last change."""
    newest: dict[UUID, dict[UUID, tuple[Cursor, bytes]]] = defaultdict(dict)
    for cursor, _, change, _ in stretch.items:
        for project_id in {change.project_id, change.former_project_id or change.project_id}:
            if project_id not in project_ids or change.kind is ChangeKind.TIMER:
                continue
            id = change.object_id
            flat = shown(Audience(project_id=project_id).sees(stretch.flats.get(id)), PublicObject)
            if flat or _takes_off(change, project_id):
                data = msgspec.json.encode(flat) if flat else _gone(id)
                newest[project_id].pop(id, None)
                newest[project_id][id] = cursor, f"id: {cursor}\ndata: ".encode() + data + b"\n\n"
    return {
        id: _Chunk([*events.values()], b"".join(each for _, each in events.values()), stretch.next)
        for id, events in newest.items()
    }


def _takes_off(change: Change, project_id: UUID) -> bool:
    """Whether the flat was on this board just before, and not after. Any other stays unnamed."""
    if change.kind is ChangeKind.STATUS:
        return change.to_status is Status.HIDDEN
    leaves = change.kind is ChangeKind.ARCHIVED or change.project_id != project_id
    return leaves and change.from_status is not Status.HIDDEN


def _position(cursor: Cursor) -> bytes:
    """Firefox and Safari forget an id that comes without data.

    A browser gives a named event to no `onmessage`. Any other client reads that no flat is gone.
    """
    return f"id: {cursor}\nevent: position\ndata: ".encode() + _gone(UUID(int=0)) + b"\n\n"


def _gone(object_id: UUID) -> bytes:
    return msgspec.json.encode({"PropertyObjectId": object_id, "Gone": True})
