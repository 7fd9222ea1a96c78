"""Each table's retention, and the history's new partitions. Each is a job of its own."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from actors.consumers import REPOSITORIES
from infra import kafka
from infra.clock import utc_now
from infra.jobs import HeldUpError, report_success
from infra.loops import repeat, until_one_ends
from infra.settings import PREFIX, Settings
from infra.telemetry import Telemetry
from persistence.database import Database
from persistence.events import change_log
from persistence.service import retention

EVERY_S = 600
# The jobs share a connection, so none may wait long for a lock. Plans depend on the cutoff.
_SESSION = {"lock_timeout": "500", "plan_cache_mode": "force_custom_plan"}
_KNOW_DUPLICATES = {retention.HISTORY, "inbox", "dead_letters"}
_KEPT_FOR_A_DAY = {"services", "jobs"}
_CLOCK_ERROR = timedelta(hours=1)
"""How far ahead of ours the clock may be that stamped a record."""


class OldestRecord(NamedTuple):
    at: datetime
    topic: str


class Retention:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._database = Database(settings, "retention", timeout_s=300, session=_SESSION)
        self.passes: dict[str, Callable[[], Awaitable[None]]] = {
            "new partitions": self._extend_history,
            "retention of change_log": self._purge_change_log,
            **{f"retention of {table}": partial(self._purge, table) for table in retention.AGED_BY},
        }

    async def run(self, telemetry: Telemetry) -> None:
        try:
            await until_one_ends(
                *(repeat(*named, telemetry, every_s=EVERY_S) for named in self.passes.items())
            )
        finally:
            self.close()

    def close(self) -> None:
        self._database.close()

    async def _extend_history(self) -> None:
        async with self._database.connection() as connection:
            await retention.extend_history(connection, self._keep(retention.HISTORY))

    async def _purge_change_log(self) -> None:
        async with self._database.connection() as connection:
            await change_log.purge(connection)

    def _keep(self, table: str) -> timedelta:
        days = self._settings.history_retention_days
        if table == "inbox":
            days = max(days, self._settings.inbox_retention_days)
        return timedelta(days=1 if table in _KEPT_FOR_A_DAY else days)

    async def _purge(self, table: str) -> None:
        cutoff = utc_now() - self._keep(table)
        oldest = await self._oldest_record(table, cutoff) if table in _KNOW_DUPLICATES else None
        if oldest and oldest.at - _CLOCK_ERROR < cutoff:
            await self._remove(table, oldest.at - _CLOCK_ERROR)
            await self._say_if_held(table, oldest, cutoff)
        else:
            await self._remove(table, cutoff)

    async def _remove(self, table: str, cutoff: datetime) -> None:
        while True:
            async with self._database.connection() as connection:
                if not await retention.remove_some(connection, table, cutoff):
                    return
            report_success()

    async def _oldest_record(self, table: str, cutoff: datetime) -> OldestRecord | None:
        """Of those that Kafka can deliver again. It is not asked while no row has expired."""
        async with self._database.connection() as connection:
            if not await retention.has_older(connection, table, cutoff):
                return None
            topics = await retention.topics_read(connection, list(REPOSITORIES))
        if not topics:
            return None
        async with kafka.admin(self._settings) as admin, kafka.consumer(self._settings) as reader:
            existing = set(topics).intersection(await admin.list_topics())
            partitions = await kafka.all_topic_ids(admin, list(existing)) if existing else {}
            firsts = await reader.offsets_for_times(dict.fromkeys(partitions, 0))
        found = (
            OldestRecord(datetime.fromtimestamp(first.timestamp / 1000, UTC), partition.topic)
            for partition, first in firsts.items()
            if first
        )
        return min(found, default=None)

    async def _say_if_held(self, table: str, oldest: OldestRecord, cutoff: datetime) -> None:
        async with self._database.connection() as connection:
            is_held = await retention.has_between(connection, table, oldest.at, cutoff)
        if is_held:
            raise HeldUpError(
                f"Expired rows are kept, because they recognise duplicates and {oldest.topic} can "
                f"still deliver events from {oldest.at:%F}. Lower that topic's retention.ms, or "
                f"raise {PREFIX}HISTORY_RETENTION_DAYS."
            )
