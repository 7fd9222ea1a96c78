"""Notices that Postgres has gone back in time, and repairs what the status topic remembers.

Its positions in that topic say: every record before these is known to this database. It moves them
without reading, under a claim that a restore or a failover ends. Each new claim reads what is past.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, closing, suppress
from datetime import datetime
from typing import Any, Literal, NamedTuple, NoReturn
from uuid import UUID

import msgspec
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import TopicAuthorizationFailedError

from actors.objects.editing import editing
from actors.supervisor.barrier import topic_ends, unread
from domain.objects import rollback
from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC, SYSTEM_USER_ID, StatusChanged
from domain.wire.envelope import InvalidEventError
from domain.wire.layout import Layout
from domain.wire.messages import Record
from domain.wire.unpacking import Unpacker
from infra import kafka
from infra.clock import new_id, utc_now
from infra.layouts import output_layout
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.database import Connection, Database
from persistence.events import change_log, concerns, positions
from persistence.events.positions import Claim, ClaimLostError, Position
from persistence.objects import lost_changes

NAME = "lookout"
_EVERY_S = 2.0
_RECORDS_PER_TRANSACTION = 1000


class _Service(NamedTuple):
    name: str = "chessboard"
    user_id: UUID = SYSTEM_USER_ID
    login: str | None = None


class Lookout:
    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self._settings = settings
        self._telemetry = telemetry
        self._topic = settings.kafka_prefix + STATUS_TOPIC

    async def run(self, progressed: Callable[[], None]) -> NoReturn:
        async with kafka.admin(self._settings) as admin, self._reader() as reader:
            while True:
                with closing(Database(self._settings, NAME)) as own, suppress(ClaimLostError):
                    async with own.connection() as connection:
                        await self._watch(connection, admin, reader, progressed)
                await asyncio.sleep(_EVERY_S)

    def _reader(self) -> AbstractAsyncContextManager[Any]:
        return kafka.consumer(
            self._settings, fetch_max_wait_ms=50, isolation_level="read_uncommitted"
        )

    async def _watch(
        self, connection: Connection, admin: Any, reader: Any, progressed: Callable[[], None]
    ) -> None:
        """Returns when the topic has other partitions."""
        ids = await kafka.all_topic_ids(admin, [self._topic])
        live_since = await lost_changes.live_since(connection)
        since_ms = dict.fromkeys(ids, int(live_since.timestamp() * 1000))
        firsts, ends = await reader.offsets_for_times(since_ms), await reader.end_offsets(ids)
        offsets = {tp: firsts[tp].offset if firsts[tp] else ends[tp] for tp in ids}
        claim = Claim(connection, NAME)
        async with connection.transaction():  # No restore can come between reading and claiming.
            whole_at = await positions.last_read_at(connection, NAME) or live_since
            stored = await positions.load(connection, NAME)
            for tp in ids.keys() & stored.keys():
                if stored[tp].is_in(ids[tp]):
                    offsets[tp] = stored[tp].next_offset
            await claim.take({tp: Position(ids[tp], offsets[tp]) for tp in ids})
            is_restored = await lost_changes.is_newly_restored(connection)
            has_told = is_restored and await self._tell(connection, whole_at)
        try:
            if offsets != ends:
                async with self._reader() as own:
                    await self._find_lost(connection, claim, own, offsets, whole_at, has_told)
        except TopicAuthorizationFailedError:
            fix = "A rollback would go unnoticed. Grant Read on the status topic."
            self._telemetry.log("warning", "status-topic-unreadable", Message=fix)

        has_lost = await lost_changes.remain(connection)
        crm_ends = await topic_ends(self._settings, CHESSBOARD) if has_lost else {}
        while await kafka.all_topic_ids(admin, [self._topic]) == ids:
            if (ends := await reader.end_offsets(ids)) != offsets:
                await claim.move(offsets := ends, {})
            else:
                await claim.confirm()
            if has_lost:
                is_caught_up = not await unread(connection, CHESSBOARD, crm_ends)
                while await self._take_up(connection, is_caught_up):
                    progressed()
                has_lost = await lost_changes.remain(connection)
            progressed()
            await asyncio.sleep(_EVERY_S)

    async def _find_lost(
        self,
        connection: Connection,
        claim: Claim,
        reader: Any,
        offsets: dict[TopicPartition, int],
        whole_at: datetime,
        has_told: bool,
    ) -> None:
        layout = output_layout(self._settings)
        ends = await reader.end_offsets(offsets)
        reader.assign(list(offsets))
        for tp, offset in offsets.items():
            reader.seek(tp, offset)
        while any([await reader.position(tp) < end for tp, end in ends.items()]):
            found = await reader.getmany(timeout_ms=200, max_records=_RECORDS_PER_TRANSACTION)
            if published := changes_in([each for some in found.values() for each in some], layout):
                async with connection.transaction():
                    if await lost_changes.add_unknown(connection, published) and not has_told:
                        has_told = await self._tell(connection, whole_at)
                    await claim.move({tp: some[-1].offset + 1 for tp, some in found.items()}, {})

    async def _tell(self, connection: Connection, whole_at: datetime) -> Literal[True]:
        await change_log.start_over(connection)
        await concerns.raise_rollback(connection, whole_at, utc_now())
        self._telemetry.log("error", "rolled-back", Since=whole_at.isoformat())
        return True

    async def _take_up(self, connection: Connection, is_caught_up: bool) -> bool:
        """False once no object is left whose turn has come."""
        async with connection.transaction():
            lost = await lost_changes.take(connection, is_caught_up=is_caught_up)
            async with editing(connection, self._settings, lost, _Service()) as edits:
                for edit in edits:
                    own = lost[edit.flat.id]
                    edit.steps += rollback.repair(edit.flat, own, edit.say, new_id, utc_now())
        return bool(lost)


def changes_in(records: Sequence[ConsumerRecord], layout: Layout) -> dict[UUID, StatusChanged]:
    """By MessageId. A record in any other form is another program's."""
    unpacker, changes = Unpacker(layout, ["message_id"], StatusChanged), {}
    for each in records:
        record = Record(each.topic, each.partition, each.offset, None, each.value, [*each.headers])
        with suppress(InvalidEventError):
            envelope, payload = unpacker.open(record.value)
            change = msgspec.convert(payload, StatusChanged, from_attributes=True)
            changes[unpacker.message_id(envelope, record)] = change
    return changes
