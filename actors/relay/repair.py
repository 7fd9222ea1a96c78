"""The repair after a rollback. Its progress is in Postgres, so another relay can take it over.

Reading of the CRM waits until each flat's last word is fixed. The sweep, the status topic and the
webhooks wait until the events have been read again, and the flats compared with those words.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from math import inf
from typing import Any, NamedTuple
from uuid import UUID

from actors.objects.editing import editing
from actors.supervisor.barrier import topic_ends, unread
from domain.objects import rollback
from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import SYSTEM_USER_ID
from infra import kafka
from infra.clock import new_id, utc_now
from infra.jobs import report_failure, report_success
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.connection import incarnation
from persistence.database import Connection
from persistence.events import change_log, positions
from persistence.events.positions import LOOKOUT, stamp
from persistence.objects import lost_changes
from persistence.rollbacks import lineage, notices, repairs

_POLL_S = 0.1
_STILL_POLLS = 50


class _Service(NamedTuple):
    name: str = "chessboard"
    user_id: UUID = SYSTEM_USER_ID
    login: str | None = None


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
        self._read_to: repairs.LostPositions = {}

    async def look_for_signs(self, admin: Any) -> None:
        """Call it first. It begins a repair if this is a dump, or the CRM's group is ahead."""
        connection = self._connection
        last_read_at = await positions.last_read_at(connection, LOOKOUT)
        self._whole_at = last_read_at or await lineage.live_since(connection)
        if not await lineage.is_unchecked(connection):
            return
        # The ingests are waiting, and so have not yet taken the group back to their positions.
        is_behind = await self._read_group(admin)
        async with self._transaction():
            if await lineage.take_note_of_a_dump(connection):
                await self.raise_alarm()
            elif is_behind:
                await repairs.begin(connection, self._whole_at, self._read_to)

    async def raise_alarm(self) -> None:
        """Call it in the transaction that stores the proof of a rollback. It tells of one once."""
        connection = self._connection
        await repairs.begin(connection, self._whole_at, self._read_to)
        repair = await repairs.latest(connection)
        if repair and repair.concern_incarnation != self._seen:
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
        await self._take_up(is_caught_up=False)
        async with self._transaction():
            await lineage.set_checked(self._connection, self._seen)

    async def finish(self) -> None:
        """When no repair is under way, it repairs the flats that have been imported again."""
        connection = self._connection
        repair = await repairs.latest(connection)
        if repair and not repair.done_at:
            await self._until_read_again()
        if await lost_changes.remain(connection):
            await self._take_up(is_caught_up=True)
        if repair and not repair.done_at:
            async with self._transaction():
                done_at = await repairs.end(connection)
                if repair.concern_id:
                    await notices.note_repaired(connection, repair.concern_id, done_at)
                    self._telemetry.log("info", "repaired")

    async def _read_group(self, admin: Any) -> bool:
        """Note how far the lost database had read. True if that is past this one's positions."""
        prefix = self._settings.kafka_prefix
        kinds = {prefix + each.topic: each.event_type for each in CHESSBOARD.contracts}
        ids = await kafka.all_topic_ids(admin, list(kinds))
        group = await kafka.group_offsets(admin, prefix + CHESSBOARD.group, ids)
        ours = {tp: offset for tp, (offset, metadata) in group.items() if metadata == stamp(offset)}
        self._read_to = {(kinds[tp.topic], tp.partition): offset for tp, offset in ours.items()}
        stored = await positions.load(self._connection, CHESSBOARD.name)
        reached = {tp: each.next_offset or 0 for tp, each in stored.items()}
        return any(offset > reached.get(tp, 0) for tp, offset in ours.items())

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

    async def _take_up(self, *, is_caught_up: bool) -> None:
        while True:
            async with self._transaction():
                lost = await lost_changes.take(self._connection, is_caught_up=is_caught_up)
                async with editing(self._connection, self._settings, lost, _Service()) as edits:
                    for edit in edits:
                        own = lost[edit.flat.id]
                        edit.steps += rollback.repair(edit.flat, own, edit.say, new_id, utc_now())
            if not lost:
                return
            report_success()

    @asynccontextmanager
    async def _transaction(self) -> AsyncIterator[None]:
        async with self._connection.transaction():
            yield
            # Last, as our locks now keep a restore out until the commit.
            await incarnation.require(self._connection, self._seen)
