"""Keeps an answer for a moment, so that a busy page costs Postgres a few queries a second."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from functools import partial
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

_RELOAD_AFTER_S = 0.25
_MAX_AGE_S = 0.6


class _Entry(NamedTuple):
    asked_at: float
    value: Any


class Cache:
    """Under steady traffic an answer is loaded again behind the callers, so none waits for it."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._loading: dict[Hashable, asyncio.Task[Any]] = {}

    async def get(self, key: Hashable, load: Callable[[], Coroutine[Any, Any, T]]) -> T:
        now, entry = asyncio.get_running_loop().time(), self._entries.get(key)
        if key not in self._loading and (not entry or now - entry.asked_at > _RELOAD_AFTER_S):
            self._loading[key] = asyncio.create_task(load())
            self._loading[key].add_done_callback(partial(self._store, key, now))
        value: T = entry.value if entry else await asyncio.shield(self._loading[key])
        return value

    def clear(self) -> None:
        """After a write, so that whoever made it reads it back."""
        self._entries.clear()
        self._loading.clear()

    def _store(self, key: Hashable, asked_at: float, task: asyncio.Task[Any]) -> None:
        failed = task.cancelled() or task.exception()
        if self._loading.get(key) is task:
            del self._loading[key]
            if not failed:
                entry = self._entries[key] = _Entry(asked_at, task.result())
                task.get_loop().call_at(asked_at + _MAX_AGE_S, self._expire, key, entry)

    def _expire(self, key: Hashable, entry: _Entry) -> None:
        if self._entries.get(key) is entry:
            del self._entries[key]
