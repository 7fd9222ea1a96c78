"""What a story has to work with: the servers, a way to wait and check, and a way to speak."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from rich.rule import Rule
from rich.text import Text

from domain.wire.messages import Record
from infra import kafka
from infra.errors import UserError
from infra.settings import Settings
from ops.terminal.output import stdout
from persistence.database import Connection, Database
from persistence.events import outbox

T = TypeVar("T")

WIDTH = min(100, stdout.width)
_PATIENCE_S = 60


@dataclass(frozen=True)
class Stage:
    settings: Settings
    database: Database

    async def query(self, read: Callable[[Connection], Awaitable[T]]) -> T:
        async with self.database.connection() as connection:
            return await read(connection)

    async def until(self, what: str, check: Callable[[Connection], Awaitable[bool]]) -> None:
        try:
            async with asyncio.timeout(_PATIENCE_S):
                while not await self.query(check):
                    await asyncio.sleep(0.02)
        except TimeoutError:
            raise UserError(f"The demo failed: waited {_PATIENCE_S} s for {what}.") from None

    async def published(self, topic: str) -> list[Record]:
        """All that the topic holds once the outbox is empty, in order within each partition."""

        async def is_relayed(connection: Connection) -> bool:
            return topic not in await outbox.topics(connection)

        await self.until(f"the relay to publish to {topic}", is_relayed)
        async with asyncio.timeout(_PATIENCE_S):
            found = await kafka.read_all(self.settings, [self.settings.kafka_prefix + topic])
        return [Record(topic, r.partition, r.offset, r.key, r.value, [*r.headers]) for r in found]


@dataclass(frozen=True)
class Story:
    tell: Callable[[Stage], Awaitable[None]]
    consumers: tuple[str, ...] = ()
    """What the service must run `--with`."""


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise UserError(f"The demo failed: {what}\n  expected {expected}\n  but found {found}")


def heading(title: str) -> None:
    stdout.print()
    stdout.print(Rule(Text(title, "bold"), align="left", style="dim"), width=WIDTH)


def narrate(text: str) -> None:
    stdout.print(textwrap.fill(text, WIDTH, break_on_hyphens=False), end="\n\n")
