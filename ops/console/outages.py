"""What is down, and since when. A gauge keeps its last value when its source dies, so we ask."""

import asyncio
from contextlib import closing, suppress
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import NamedTuple, NoReturn

from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.clock import utc_now
from infra.loops import until_one_ends
from infra.settings import Settings
from ops.health.flow_items import barrier_ages_s
from ops.monitoring.thresholds import SLA_S
from persistence.database import LOCKED, TOO_SLOW, Connection, Database
from persistence.pool import VIEWING_SESSION
from persistence.service import pauses, services

# With a page's own second between updates, these must add up to less than five seconds.
_ASK_EVERY_S = 0.5
_DOWN_AFTER_S = 2.5
# A lock must give way before the wait for it passes for the server's silence.
_SESSION = VIEWING_SESSION | {"lock_timeout": "500ms"}


class Trouble(StrEnum):
    POSTGRES = auto()
    KAFKA = auto()
    PAUSED = auto()
    BEHIND = auto()
    """The CRM's events stay unread for longer than the SLA."""
    ACTOR = auto()


class Outage(NamedTuple):
    trouble: Trouble
    actor: str = ""


class Outages:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._unanswered_since: dict[Trouble, datetime] = {}
        self._reported: dict[Outage, datetime] = {}

    def current(self) -> dict[Outage, datetime]:
        """Each with its start."""
        overdue_at = utc_now() - timedelta(seconds=_DOWN_AFTER_S)
        found = {Outage(each): at for each, at in self._unanswered_since.items() if at < overdue_at}
        if Outage(Trouble.POSTGRES) not in found:
            found |= self._reported
        if Outage(Trouble.KAFKA) in found or Outage(Trouble.PAUSED) in found:
            found.pop(Outage(Trouble.BEHIND), None)
        return found

    def is_down(self, server: Trouble) -> bool:
        return Outage(server) in self.current()

    async def watch(self) -> None:
        await until_one_ends(self._watch_kafka(), self._watch_postgres())

    async def _watch_kafka(self) -> NoReturn:
        while True:
            # As a task of its own, since aiokafka lets the cancellation of its tasks escape.
            await asyncio.gather(self._ask_kafka_until_it_fails(), return_exceptions=True)
            # Its client logs every attempt that fails.
            await asyncio.sleep(_DOWN_AFTER_S if self.is_down(Trouble.KAFKA) else _ASK_EVERY_S)

    async def _ask_kafka_until_it_fails(self) -> NoReturn:
        self._unanswered_since.setdefault(Trouble.KAFKA, utc_now())
        async with kafka.admin(self._settings) as client:
            while True:
                await client.describe_topics([])
                del self._unanswered_since[Trouble.KAFKA]
                await asyncio.sleep(_ASK_EVERY_S)
                self._unanswered_since[Trouble.KAFKA] = utc_now()

    async def _watch_postgres(self) -> NoReturn:
        """Over a connection of its own, or a slow page would pass for a dead server."""
        database = Database(self._settings, "outages", timeout_s=_DOWN_AFTER_S, session=_SESSION)
        with closing(database):
            while True:
                self._unanswered_since.setdefault(Trouble.POSTGRES, utc_now())
                with suppress(Exception):  # Whatever a client raises, the service must go on.
                    with suppress(*LOCKED, *TOO_SLOW):
                        async with database.connection() as connection:
                            found = await _reported(connection)
                        self._reported = {k: self._reported.get(k, at) for k, at in found.items()}
                    del self._unanswered_since[Trouble.POSTGRES]
                await asyncio.sleep(_ASK_EVERY_S)


async def _reported(connection: Connection) -> dict[Outage, datetime]:
    """From Postgres, so that every copy behind one address shows the same."""
    found, now = {}, utc_now()
    if pause := await pauses.current(connection, pauses.Brake.READING):
        found[Outage(Trouble.PAUSED)] = pause.paused_at
    copies = await services.running(connection)
    if (unread_s := barrier_ages_s(copies).get(CHESSBOARD.name, 0)) > SLA_S:
        found[Outage(Trouble.BEHIND)] = now - timedelta(seconds=unread_s)
    for copy in copies:
        whose = f" of the copy at {copy.url}" if len(copies) > 1 else ""
        for actor in copy.actors:
            if actor.state == "down":
                found[Outage(Trouble.ACTOR, actor.name + whose)] = now
    return found
