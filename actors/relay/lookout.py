"""Notices that Postgres has gone back in time, and finds what the status topic remembers.

Its positions in that topic say: every record before these is known to this database. It moves them
without reading, under a claim that a restore or a failover ends. Each new claim reads what is past.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, closing, suppress
from typing import Any, NamedTuple, NoReturn
from uuid import UUID

import msgspec
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError, TopicAuthorizationFailedError

from actors.relay.clones import check_destination
from actors.relay.repair import Repairer
from domain.objects.property_object import STATUS_TOPIC, StatusChanged
from domain.wire.envelope import InvalidEventError
from domain.wire.layout import Layout
from domain.wire.messages import Record
from domain.wire.unpacking import Unpacker
from infra import kafka
from infra.jobs import HeldUpError
from infra.kafka_topics import TopicIds
from infra.layouts import output_layout
from infra.settings import Settings
from infra.telemetry import Telemetry
from persistence.connection import incarnation
from persistence.connection.incarnation import ReplacedError
from persistence.database import Connection, Database
from persistence.events import positions
from persistence.events.positions import LOOKOUT, Claim, ClaimLostError, Position
from persistence.rollbacks import last_words, lineage

_EVERY_S = 2.0
_BETWEEN_CLAIMS_S = 0.2
_RECORDS_PER_TRANSACTION = 1000


class _Place(NamedTuple):
    """Where the lookout stands in the status topic."""

    claim: Claim
    ids: TopicIds
    offsets: dict[TopicPartition, int]


class Lookout:
    def __init__(self, settings: Settings, telemetry: Telemetry) -> None:
        self._settings = settings
        self._telemetry = telemetry
        self._topic = settings.kafka_prefix + STATUS_TOPIC

    async def run(self, progressed: Callable[[], None]) -> NoReturn:
        async with kafka.admin(self._settings) as admin, self._reader() as reader:
            while True:
                with (
                    closing(Database(self._settings, LOOKOUT)) as own,
                    suppress(ClaimLostError, ReplacedError),
                ):
                    async with own.connection() as connection:
                        await self._look(connection, admin, reader, progressed)
                await asyncio.sleep(_BETWEEN_CLAIMS_S)

    def _reader(self) -> AbstractAsyncContextManager[Any]:
        return kafka.consumer(
            self._settings, fetch_max_wait_ms=50, isolation_level="read_uncommitted"
        )

    async def _look(
        self, connection: Connection, admin: Any, reader: Any, progressed: Callable[[], None]
    ) -> None:
        """Returns when the topic has other partitions."""
        seen = await incarnation.current(connection)
        repairer = Repairer(connection, seen, self._settings, self._telemetry)
        await check_destination(connection, admin, self._settings, self._telemetry)
        await repairer.look_for_signs(admin)
        try:
            claim, ids, offsets = place = await self._take_place(connection, seen, admin, reader)
            if offsets != await reader.end_offsets(ids):
                await self._find_lost(connection, place, repairer, progressed)
        except TopicAuthorizationFailedError:
            fix = "A rollback would go unnoticed. Grant Read on the status topic."
            self._telemetry.log("warning", "status-topic-unreadable", Message=fix)
            await repairer.fix_last_words()
            await repairer.finish()
            raise HeldUpError(fix) from None
        except KafkaError:
            await repairer.go_on_unless_gone_back()
            raise
        await repairer.fix_last_words()
        while await kafka.all_topic_ids(admin, [self._topic]) == ids:
            if (ends := await reader.end_offsets(ids)) != offsets:
                await claim.move(offsets := ends, {})
            else:
                await claim.confirm()
            await repairer.finish()
            progressed()
            await asyncio.sleep(_EVERY_S)

    async def _take_place(
        self, connection: Connection, seen: str, admin: Any, reader: Any
    ) -> _Place:
        ids = await kafka.all_topic_ids(admin, [self._topic])
        live_since = await lineage.live_since(connection)
        since_ms = dict.fromkeys(ids, int(live_since.timestamp() * 1000))
        firsts, ends = await reader.offsets_for_times(since_ms), await reader.end_offsets(ids)
        offsets = {tp: firsts[tp].offset if firsts[tp] else ends[tp] for tp in ids}
        claim = Claim(connection, LOOKOUT)
        async with connection.transaction():  # No restore can come between reading and claiming.
            stored = await positions.load(connection, LOOKOUT)
            for tp in ids.keys() & stored.keys():
                if stored[tp].is_in(ids[tp]):
                    offsets[tp] = stored[tp].next_offset
            await claim.take({tp: Position(ids[tp], offsets[tp]) for tp in ids})
            await incarnation.require(connection, seen)
        return _Place(claim, ids, offsets)

    async def _find_lost(
        self,
        connection: Connection,
        place: _Place,
        repairer: Repairer,
        progressed: Callable[[], None],
    ) -> None:
        layout, mark = output_layout(self._settings), await lineage.mark(connection)
        async with self._reader() as reader:
            ends = await reader.end_offsets(place.ids)
            reader.assign(list(ends))
            for tp, offset in place.offsets.items():
                reader.seek(tp, offset)
            while any([await reader.position(tp) < end for tp, end in ends.items()]):
                found = await reader.getmany(timeout_ms=200, max_records=_RECORDS_PER_TRANSACTION)
                records = [each for some in found.values() for each in some]
                if published := changes_in(records, layout, mark):
                    async with connection.transaction():
                        if await last_words.add_lost(connection, published):
                            await repairer.raise_alarm()
                        read_to = {tp: some[-1].offset + 1 for tp, some in found.items()}
                        await place.claim.move(read_to, {})
                if records:
                    progressed()


def changes_in(
    records: Sequence[ConsumerRecord], layout: Layout, mark: bytes
) -> dict[UUID, StatusChanged]:
    """By MessageId. A record without the mark is another program's, or another database's."""
    unpacker, changes = Unpacker(layout, ["message_id"], StatusChanged), {}
    for each in records:
        if (lineage.MARK_HEADER, mark) not in each.headers:
            continue
        record = Record(each.topic, each.partition, each.offset, None, each.value, [*each.headers])
        with suppress(InvalidEventError):
            envelope, payload = unpacker.open(record.value)
            change = msgspec.convert(payload, StatusChanged, from_attributes=True)
            changes[unpacker.message_id(envelope, record)] = change
    return changes
