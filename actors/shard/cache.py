"""The live actors of a shard, least recently used first."""

from collections import OrderedDict
from datetime import datetime
from typing import Generic

from actors.shard.entity import MAX_WAITS, A


class ActorCache(Generic[A]):
    """An actor is taken out for a batch and put back only after its steps have committed.

    So after a failure, or a commit with an unknown result, the cache holds nothing unconfirmed.
    """

    def __init__(self, max_weight: int) -> None:
        self._actors: OrderedDict[int, tuple[A, int]] = OrderedDict()
        self._max_weight = max_weight
        self._max_own_weight = max(1, min(MAX_WAITS, max_weight // 10))
        self._weight = 0

    def __len__(self) -> int:
        return len(self._actors)

    def take(self, key: int) -> A | None:
        actor, weight = self._actors.pop(key, (None, 0))
        self._weight -= weight
        return actor

    def put(self, actor: A) -> None:
        """One that lacks part of its state is not kept, nor one that would push many others out."""
        actor.steps = []
        weight = actor.weight
        if actor.is_partial or not actor.is_stored or weight > self._max_own_weight:
            return
        self._actors[actor.id.int] = actor, weight
        self._weight += weight
        while self._weight > self._max_weight:
            self._evict_oldest()

    def clear(self) -> None:
        self._actors.clear()
        self._weight = 0

    def evict_unused_since(self, moment: datetime) -> None:
        while self._actors and next(iter(self._actors.values()))[0].now < moment:
            self._evict_oldest()

    def _evict_oldest(self) -> None:
        _, (_, weight) = self._actors.popitem(last=False)
        self._weight -= weight
