"""Carrying on through an outage of Kafka or Postgres."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiokafka.errors import KafkaError

from persistence.database import UNREACHABLE

T = TypeVar("T")

_RETRY_S = 0.25
_GIVE_UP_S = 120


async def persist(work: Callable[[], Awaitable[T]], progress: Callable[[], object] = int) -> T:
    """Start `work` again after a fault. Gives up if faults go on and `progress` does not change."""
    reached: object = None
    deadline = 0.0
    while True:
        try:
            return await work()
        except (KafkaError, *UNREACHABLE, asyncio.CancelledError) as error:
            # aiokafka lets the cancellation of its own tasks escape.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error
            if reached != progress():
                reached, deadline = progress(), time.monotonic() + _GIVE_UP_S
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(_RETRY_S)
