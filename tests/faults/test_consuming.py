"""Faults on the way in. Each comment names the public report of a system that had the fault."""

import asyncio
from itertools import count
from uuid import UUID, uuid4

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from actors.shard.routing import owner
from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from infra.metrics import OFFSETS_LOST
from infra.telemetry import Telemetry, series
from ingest.ingest import Ingest
from tests.faults.observe import Logs, assert_no_dead_letter, assert_reserved_once
from tests.support import crm
from tests.support.world import eventually


def booking(flat):
    return crm.created(flat, uuid4(), 0)


class Stalled:
    """A shard that answers pings and never finishes a batch."""

    async def handle(self, batch):
        await asyncio.Event().wait()

    async def ping(self):
        pass


async def test_a_duplicate_inside_a_batch_takes_nothing_else_with_it(world):
    # JasperFx/wolverine#2639
    await world.create_topics()
    await world.add_flats(flats := [uuid4(), uuid4()])
    a, b = map(booking, flats)
    await world.send(a, a, b)
    async with world.running(shards=1):
        await world.settled()
    await assert_reserved_once(world, *flats)
    assert await world.has_taken(2)
    await assert_no_dead_letter(world)


async def test_missing_headers_and_tombstones_do_not_stop_the_next_event(world):
    # dotnetcore/CAP#1561
    await world.create_topics()
    await world.add_flats(flats := [uuid4() for _ in range(3)])
    bare, null_header, valid = map(booking, flats)
    null_header.headers = [("traceparent", None), ("x-other", None)]
    await world.send(bare, null_header, crm.Message(valid.topic, None, key=b"gone"), valid)
    async with world.running():
        await world.settled()
    await assert_reserved_once(world, *flats)
    assert [record.value for record in await world.read(CHESSBOARD.dlq_topic)] == [None]


async def test_no_offset_is_committed_past_an_event_that_a_stalled_shard_holds(world):
    # faust-streaming/faust#606
    await world.create_topics()
    ids = (UUID(int=number) for number in count(1))
    stalled = next(each for each in ids if owner(each, 2) == 0)
    others = [next(each for each in ids if owner(each, 2) == 1) for _ in range(9)]
    await world.add_flats([stalled, *others])
    await world.send(*map(booking, [stalled, *others]))

    shards = [Stalled(), world.shard()]
    ingest = Ingest(CHESSBOARD, 1, shards, world.settings, Telemetry("ingest", "info"))
    doomed = asyncio.create_task(ingest.run())
    await eventually(lambda: world.has_taken(9))
    # Nothing marks a commit that rightly does not happen, so outlast several rounds of them.
    for _ in range(5):
        assert await world.lag() == 10
        assert await world.sql("select from positions where next_offset > 0") == []
        await asyncio.sleep(0.1)
    doomed.cancel()
    await asyncio.gather(doomed, return_exceptions=True)
    assert (await world.flat(stalled))["status"] == "Free"

    async with world.running():
        await world.settled()
    await assert_reserved_once(world, stalled, *others)


async def test_offsets_lost_to_retention_are_reported_and_consumption_goes_on(world):
    await world.create_topics()
    await world.add_flats(flats := [uuid4() for _ in range(4)])
    events = list(map(booking, flats))
    await world.send(*events)
    prefix = world.settings.kafka_prefix
    partition = TopicPartition(prefix + events[0].topic, 0)
    async with kafka.consumer(world.settings, group_id=prefix + CHESSBOARD.group) as reader:
        reader.assign([partition])
        await reader.commit({partition: 1})
    async with kafka.admin(world.settings) as admin:
        await admin.delete_records({partition: RecordsToDelete(before_offset=3)})

    async with world.running() as running:
        await world.settled()
    report = running.telemetry.collect()
    assert report.counters[series(OFFSETS_LOST, {})] == 1
    assert b'"Level":"error","Event":"offsets-lost"' in report.logs
    assert b'"WantedOffset":1,"ResumedAt":3' in report.logs
    await assert_reserved_once(world, flats[3])
    assert await world.sql("select cause, from_offset, resumed_at from gaps") == [
        {"cause": "records-deleted", "from_offset": 1, "resumed_at": 3}
    ]


async def test_a_database_that_refuses_writes_pauses_the_partitions_and_dead_letters_nothing(world):
    await world.create_topics()
    flat = await world.add_flat()
    admin = await world.connect()
    name = await admin.fetchval("select current_database()")
    async with world.running() as running:
        # What a shard, which connects for its first batch, sees of a primary that became a replica.
        await admin.execute(f"alter database {name} set default_transaction_read_only = on")
        await world.send(booking(flat))
        (ingest,) = running.ingests
        client = ingest._session._client
        await eventually(lambda: client.paused() == client.assignment())
        assert ingest.state == "paused"
        assert await world.lag() == 1
        faults = Logs(running.telemetry).of("fault")
        assert any("ReadOnly" in f["Error"] and "delivery" in f["Task"] for f in faults)

        await admin.execute(f"alter database {name} reset default_transaction_read_only")
        await admin.execute(
            "select pg_terminate_backend(pid) from pg_stat_activity "
            "where datname = current_database() and application_name = 'chessboard relay'"
        )
        await world.settled()
        await eventually(lambda: not client.paused())
    await admin.close()
    await assert_reserved_once(world, flat)
    await assert_no_dead_letter(world)
