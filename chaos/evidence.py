"""What Kafka and Postgres hold once the faults are over, read without the service's help."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec

from chaos.rig import CONSUMERS, Rig
from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from infra import kafka
from infra.settings import Settings
from ops.loadtest.outages import persist
from persistence.events import outbox, positions
from persistence.rollbacks import lineage

_SETTLE_TIMEOUT_S = 120


async def settles(rig: Rig) -> bool:
    """Whether, unaided, the service consumes and publishes everything, and nothing still waits."""
    deadline = time.monotonic() + _SETTLE_TIMEOUT_S
    while not await persist(lambda: _is_settled(rig)):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.25)
    return True


async def read(settings: Settings, topics: Iterable[str]) -> list[Any]:
    """Every record, in order within each partition."""
    return await kafka.read_all(settings, [settings.kafka_prefix + topic for topic in topics])


def first_deliveries(records: Iterable[Any]) -> dict[UUID, list[Any]]:
    """Each object's status payloads, as a reader that drops repeated MessageIds sees them."""
    unique = {each["MessageId"]: each["Payload"] for each in map(_value, records)}
    by_object = defaultdict(list)
    for payload in unique.values():
        by_object[UUID(payload["PropertyObjectId"])].append(payload)
    return by_object


async def recorded_status_events(rig: Rig) -> set[str]:
    """The MessageIds that the history vouches for."""
    async with rig.database.connection() as connection:
        rows = await connection.fetch(
            "select published_id::text from history where published_id is not null"
        )
    return {row[0] for row in rows}


async def sequence_raises(rig: Rig) -> dict[str, dict[int, int]]:
    """By object, each Sequence that a repair or its doubt went to, and by how much."""
    async with rig.database.connection() as connection:
        rows = await connection.fetch(
            """
            select entity_id::text, sequence, rise from (
                select *, sequence - lag(sequence, 1, 0::bigint)
                    over (partition by entity_id order by id) as rise
                from history where sequence is not null and consumer = 'chessboard'
            ) as numbered
            where rise > 0 and (event_type = 'Rollback' or (
                message_id is null and 'Hidden' in (from_status, to_status)
                and entity_id in (select entity_id from dead_letters where error_code = $1)
            ))
            """,
            ErrorCode.DOUBTED,
        )
    raises = defaultdict[str, dict[int, int]](dict)
    for object_id, sequence, rise in rows:
        raises[object_id][sequence] = rise
    return raises


async def doubts(rig: Rig, since: float) -> list[tuple[UUID, float]]:
    """The object of each letter that the service wrote itself, and when it did."""
    async with rig.database.connection() as connection:
        rows = await connection.fetch(
            "select entity_id, created_at from dead_letters"
            " where error_code = $1 and created_at >= to_timestamp($2)",
            *(ErrorCode.DOUBTED, since),
        )
    return [(row[0], row[1].timestamp()) for row in rows]


async def reported_gaps(rig: Rig) -> int:
    """No drill deletes a record, so a reported gap is a false alarm."""
    async with rig.database.connection() as connection:
        return int(await connection.fetchval("select count(*) from gaps"))


async def needless_letters(rig: Rig, flats: Sequence[UUID]) -> list[UUID]:
    """The objects with a dead letter that the CRM's lateness does not explain, healed or not.

    A broker's outage also delays the generator. If it published an earlier event of the object
    more than the ordering wait after the lettered one, a hold mismatch was the right answer.
    """
    async with rig.database.connection() as connection:
        letters = await connection.fetch(
            """
            select entity_id, event_at, error_code from dead_letters
            where entity_id = any($1) and error_code <> $2
            """,
            *(flats, ErrorCode.DOUBTED),
        )
    if not letters:
        return []
    published: defaultdict[UUID, dict[datetime, float]] = defaultdict(dict)
    for record in await persist(lambda: read(rig.settings, CHESSBOARD.topics)):
        event = _value(record)
        times = published[UUID(event["Payload"]["PropertyObjectId"])]
        times.setdefault(datetime.fromisoformat(event["CreatedAt"]), record.timestamp / 1000)

    def came_late(flat: UUID, event_at: datetime) -> bool:
        wait_ends = published[flat][event_at] + rig.settings.ordering_wait_s
        return any(made < event_at and sent > wait_ends for made, sent in published[flat].items())

    return [
        flat
        for flat, at, code in letters
        if code != ErrorCode.HOLD_MISMATCH or not came_late(flat, at)
    ]


def _value(record: Any) -> Any:
    return msgspec.json.decode(record.value)


async def _is_settled(rig: Rig) -> bool:
    """By the positions in Postgres: after a rollback, the groups' offsets are ahead of the work."""
    settings, prefix = rig.settings, rig.settings.kafka_prefix
    async with (
        asyncio.timeout(kafka.REQUEST_TIMEOUT_S),
        kafka.admin(settings) as admin,
        kafka.consumer(settings) as reader,
        rig.database.connection() as connection,
    ):
        for consumer in CONSUMERS:
            topics = [prefix + topic for topic in consumer.topics]
            ends = await reader.end_offsets(await kafka.partitions_of(admin, topics))
            stored = await positions.load(connection, consumer.name)
            reached = {where: position.next_offset for where, position in stored.items()}
            if any((reached.get(where) or 0) < end for where, end in ends.items()):
                return False
        status_topic = await kafka.partitions_of(admin, [prefix + CHESSBOARD.output_topic])
        looked_at = await positions.load(connection, positions.LOOKOUT)
        for where, end in (await reader.end_offsets(status_topic)).items():
            if where not in looked_at or looked_at[where].next_offset != end:
                return False
        if not await lineage.is_whole(connection):
            return False
        queues = outbox.UNSENT, "waiting_events", "last_words"
        return not await connection.fetchval(
            "select " + " or ".join(f"exists (select from {queue})" for queue in queues)
        )
