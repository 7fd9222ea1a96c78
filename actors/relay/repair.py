"""The repair after a rollback. Its progress is in Postgres, so another relay can take it over.

Reading of the CRM waits until each flat's last word is fixed. The sweep, the status topic and the
webhooks wait until the events have been read again, and the flats compared with those words.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from math import inf
from typing import Any
from uuid import UUID

from aiokafka import TopicPartition

from actors.objects import repairing
from actors.supervisor.barrier import topic_ends, unread
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.clock import utc_now
from infra.jobs import report_failure, report_success
from infra.kafka_topics import topic_ids
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.connection import incarnation
from persistence.database import Connection
from persistence.events import change_log, positions
from persistence.events.positions import LOOKOUT, stamp
from persistence.rollbacks import last_words, lineage, notices, repairs
from persistence.rollbacks.repairs import LostOffsets

_POLL_S = 0.1
_STILL_POLLS = 50


class Repairer:
    """It works on one incarnation of the database, and raises `ReplacedError` on any other."""

    _whole_at: datetime

    def __init__(
        self, connection: Connection, seen: str, settings: Settings, telemetry: Telemetry
    ) -> None:
        self._connection = connection
        self._seen = seen
        self._settings = settings
        self._telemetry = telemetry

    async def look_for_signs(self, admin: Any) -> None:
        """Call it first. It begins a repair if this is a dump, or the CRM's group is ahead."""
        connection = self._connection
        last_read_at = await positions.last_read_at(connection, LOOKOUT)
        self._whole_at = last_read_at or await lineage.live_since(connection)
        if not await lineage.is_unchecked(connection):
            return
        lost = await self._lost_offsets(admin)
        async with self._transaction():
            if lost:
                await repairs.begin(connection, self._whole_at)
                await repairs.note_offsets(connection, lost)
            if await lineage.take_note_of_a_dump(connection):
                await self.raise_alarm()

    async def raise_alarm(self) -> None:
        """Call it in the transaction that stores the proof of a rollback. It tells of one once."""
        connection = self._connection
        await repairs.begin(connection, self._whole_at)
        repair = await repairs.latest(connection)
        if repair and repair.concern_incarnation != self._seen:
            await last_words.add_hidden(connection)
            await change_log.start_over(connection)
            concern_id = await notices.raise_rollback(connection, repair.whole_at, utc_now())
            await repairs.set_concern(connection, concern_id, self._seen)
            self._telemetry.log("error", "rolled-back", Since=repair.whole_at.isoformat())

    async def go_on_unless_gone_back(self) -> None:
        """After a mere restart of Postgres, a fault of the status topic must not stop the board."""
        async with self._transaction():
            if not await repairs.is_due(self._connection):
                await lineage.set_checked(self._connection, self._seen)

    async def fix_last_words(self) -> None:
        """Make lost hides and sales again, and let the reading of the CRM go on."""
        await self._take_up(is_recalled=False)
        async with self._transaction():
            await lineage.set_checked(self._connection, self._seen)

    async def finish(self) -> None:
        """When no repair is under way, it repairs the flats that have been imported again."""
        connection = self._connection
        if is_under_way := await repairs.is_due(connection):
            await self._until_read_again()
            async with self._transaction():
                if await last_words.add_restored(connection):
                    await self.raise_alarm()
                await repairs.note_read_again(connection)
        await last_words.give_up_old(connection)
        if await last_words.remain(connection):
            await self._take_up(is_recalled=False)
            await self._take_up(is_recalled=True)
        if is_under_way:
            async with self._transaction():
                if (repair := await repairs.end(connection)).concern_id:
                    await notices.note_repaired(connection, repair)
                    self._telemetry.log("info", "repaired")
        await notices.close_outdated(connection)

    async def _lost_offsets(self, admin: Any) -> list[LostOffsets]:
        """The ingests are waiting, and so have not yet taken the group back to their positions."""
        prefix = self._settings.kafka_prefix
        event_types = {prefix + each.topic: each.event_type for each in CHESSBOARD.contracts}
        stored = await positions.load(self._connection, CHESSBOARD.name)
        # A topic that the broker does not show must not keep the others from being read.
        known = {TopicPartition(*tp) for tp in stored if tp[0] in event_types}
        known.update(await topic_ids(admin, list(event_types)))
        group = await kafka.group_offsets(admin, prefix + CHESSBOARD.group, known)
        reached = {tp: each.next_offset or 0 for tp, each in stored.items()}
        return [
            LostOffsets(event_types[tp.topic], tp.partition, reached.get(tp, 0), offset)
            for tp, (offset, metadata) in group.items()
            if metadata == stamp(offset) and offset > reached.get(tp, 0)
        ]

    async def _until_read_again(self) -> None:
        ends, fewest, still_polls = await topic_ends(self._settings, CHESSBOARD), inf, 0
        while left := await unread(self._connection, CHESSBOARD, ends):
            await incarnation.require(self._connection, self._seen)
            if left < fewest:
                fewest, still_polls = left, 0
                report_success()
            elif (still_polls := still_polls + 1) >= _STILL_POLLS:
                report_failure(f"The repair waits for the CRM's events to be read ({left:,} left)")
            await asyncio.sleep(_POLL_S)

    async def _take_up(self, *, is_recalled: bool) -> None:
        """Recall the stored flats' words, or settle those that have been recalled."""
        work, ids = repairing.settle if is_recalled else repairing.recall, [UUID(int=0)]
        while ids := await last_words.next_ids(self._connection, ids[-1], is_recalled=is_recalled):
            async with self._transaction():
                await work(self._connection, self._settings, ids)
            report_success()

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[None]:
        async with self._connection.transaction():
            yield
            # Last, as our locks now keep a restore out until the commit.
            await incarnation.require(self._connection, self._seen)
