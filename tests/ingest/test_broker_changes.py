"""What may happen to the topics and the group between two runs of the service, or during one."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from aiokafka import TopicPartition
from aiokafka.admin import NewPartitions, RecordsToDelete
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy

from actors.supervisor.barrier import topic_ends, unread
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.telemetry import Telemetry
from ingest.ingest import Ingest
from persistence.events import gaps
from tests.faults.observe import Logs, assert_no_dead_letter, assert_reserved_once
from tests.support import crm
from tests.support.world import eventually

TOPIC = "pin.crm.booking-created.v1"


async def bookings(world, count):
    await world.add_flats(flats := [uuid4() for _ in range(count)])
    await world.send(*(crm.created(flat, uuid4(), 0) for flat in flats))
    return flats


def partition(world):
    return TopicPartition(world.settings.kafka_prefix + TOPIC, 0)


async def set_group(world, offset):
    """As Kafka's own tool does, or a consumer that stores no position in Postgres."""
    group = world.settings.kafka_prefix + CHESSBOARD.group
    async with kafka.consumer(world.settings, group_id=group) as outsider:
        outsider.assign([partition(world)])
        await outsider.commit({partition(world): offset})


async def read_to_the_end(world):
    connection = await world.connect()
    crm_ends = await topic_ends(world.settings, CHESSBOARD)
    before = await unread(connection, CHESSBOARD, crm_ends)

    async def is_read():
        return not await unread(connection, CHESSBOARD, crm_ends)

    async with world.running():
        await eventually(is_read)
        await world.settled()
    await connection.close()
    return before


async def duplicates(world):
    return len(await world.sql("select from history where outcome = 'skipped-duplicate'"))


async def test_the_group_counts_on_the_first_start_and_for_a_rewind_but_never_skips_events(world):
    await world.create_topics()
    already_read, *first = await bookings(world, 3)
    await set_group(world, 1)
    assert await read_to_the_end(world) == 2
    assert (await world.flat(already_read))["status"] == "Free"

    second = await bookings(world, 2)
    await set_group(world, 5)
    assert await read_to_the_end(world) == 2
    await assert_reserved_once(world, *first, *second)
    assert await duplicates(world) == 0

    await set_group(world, 0)
    await read_to_the_end(world)
    await assert_reserved_once(world, already_read, *first, *second)
    assert await duplicates(world) == 4
    assert await world.count("gaps") == 0


async def test_a_gap_is_found_without_the_groups_offsets_and_is_open_until_reconciled(world):
    await world.create_topics()
    await bookings(world, 1)
    await read_to_the_end(world)
    *_, kept = await bookings(world, 3)
    async with kafka.admin(world.settings) as admin:
        await admin.delete_records({partition(world): RecordsToDelete(before_offset=3)})
    # The shadow's group has no offsets, like a group whose offsets have expired.
    world.configure(shadow=True)
    async with world.running():
        await eventually(lambda: world.sql("select from history where entity_id = $1", kept))

    connection = await world.connect()
    (gap,) = await gaps.open_gaps(connection)
    assert (gap.cause, gap.from_offset, gap.resumed_at) == (gaps.Cause.RECORDS_DELETED, 1, 3)
    assert gap.last_read_at < gap.found_at
    assert await gaps.close_covered(connection, gap.found_at - timedelta(seconds=1), "ann") == 0
    assert await gaps.close_covered(connection, datetime.now(UTC), "ann") == 1
    assert await gaps.open_gaps(connection) == []
    await connection.close()


async def test_a_topic_made_again_is_a_gap_and_is_read_from_its_start_however_long_it_is(world):
    await world.create_topics()
    await bookings(world, 2)
    await read_to_the_end(world)
    async with kafka.admin(world.settings) as admin:
        await admin.delete_topics([partition(world).topic])

        async def is_gone():
            return partition(world).topic not in await admin.list_topics()

        await eventually(is_gone)
    await world.create_topics()
    flats = await bookings(world, 3)

    assert await read_to_the_end(world) == 3
    await assert_reserved_once(world, *flats)
    assert await world.sql("select cause, from_offset from gaps") == [
        {"cause": "topic-made-again", "from_offset": 2}
    ]


@asynccontextmanager
async def ingest_to_kill(world):
    ingest = Ingest(CHESSBOARD, 1, [world.shard()], world.settings, Telemetry("ingest", "info"))
    task = asyncio.create_task(ingest.run())
    await eventually(lambda: ingest.state == "active")
    yield
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def test_new_partitions_are_read_after_the_active_ingest_was_killed(world):
    await world.create_topics()
    flat, topic = await world.add_flat(), partition(world).topic
    async with ingest_to_kill(world):
        pass
    async with world.running():
        async with kafka.admin(world.settings) as admin:
            await admin.create_partitions({topic: NewPartitions(2)})

            async def is_added():
                return len(await kafka.partitions_of(admin, [topic])) == 2

            await eventually(is_added)
        async with kafka.producer(world.settings) as producer:
            await producer.send_and_wait(topic, crm.created(flat, uuid4(), 0).encoded, partition=1)
        await world.settled(timeout_s=30)
    await assert_reserved_once(world, flat)


class Windows1251(str):
    def encode(self, *_):
        return super().encode("cp1251")


async def test_a_header_name_that_is_not_utf8_costs_no_event_and_doubles_none(world, monkeypatch):
    for module in "message_accumulator", "producer":
        builder = f"aiokafka.producer.{module}.DefaultRecordBatchBuilder"
        monkeypatch.setattr(builder, _DefaultRecordBatchBuilderPy)
    await world.create_topics()
    await world.add_flats(flats := [uuid4() for _ in range(7)])
    events = [crm.created(flat, uuid4(), 0) for flat in flats]
    events[2].headers = events[5].headers = [(Windows1251("ключ"), b"1")]
    await world.send(events[0])
    await world.send(*events[1:4], linger_ms=50)
    await world.send(*events[4:], linger_ms=50, compression_type="gzip")
    async with world.running():
        await world.settled(timeout_s=30)

    await assert_reserved_once(world, *flats)
    assert await duplicates(world) == 0
    await assert_no_dead_letter(world)
    assert (await world.read(TOPIC))[2].headers == (("\ufffd" * 4, b"1"),)


async def test_a_corrupt_batch_stops_only_its_partition_and_loses_nothing(world, monkeypatch):
    await world.create_topics()
    behind_it = await world.add_flat()
    await world.send(crm.confirmed(behind_it, uuid4(), 0, Note="whole"))
    flats = await bookings(world, 2)
    intact = fetcher.MemoryRecords
    with monkeypatch.context() as damage:
        damage.setattr(fetcher, "MemoryRecords", lambda b: intact(b.replace(b"whole", b"holed")))
        async with world.running() as running:
            await eventually(lambda: world.has_taken(2), 30)
            assert "booking-confirmed.v1/0" in Logs(running.telemetry).of("fault")[0]["Error"]
            damage.undo()
            await world.settled()
    await assert_reserved_once(world, *flats)
    assert (await world.flat(behind_it))["status"] == "Booked"
