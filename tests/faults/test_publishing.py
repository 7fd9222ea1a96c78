"""Faults on the way out. Each comment names the public report of a system that had the fault."""

import asyncio
import json
import os
from collections import defaultdict
from contextlib import asynccontextmanager
from zlib import crc32

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic

from actors.relay.relay import Relay
from domain.objects.property_object import STATUS_TOPIC
from domain.wire.messages import Outgoing
from infra import kafka
from infra.telemetry import Telemetry
from ops.servers.topics import create_topics
from persistence.events import change_log, outbox
from persistence.service import upkeep
from tests.faults.observe import Logs
from tests.faults.second_broker import NODE_ID, SecondBroker
from tests.support import crm
from tests.support.world import apply, eventually

TOPIC = STATUS_TOPIC


@pytest.fixture
async def connection(world):
    await create_topics(world.settings, [TOPIC], partitions=1)
    connection = await world.connect()
    yield connection
    await connection.close()


@asynccontextmanager
async def relays(world, count=1):
    telemetry = Telemetry("relay", "info")
    started = [Relay(world.settings, telemetry) for _ in range(count)]
    tasks = [asyncio.create_task(relay.run()) for relay in started]
    try:
        await eventually(lambda: all(relay.state != "connecting" for relay in started))
        yield started, Logs(telemetry)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def row(value, key=b"flat"):
    return Outgoing(topic=TOPIC, key=key, value=value, headers=[])


@pytest.fixture(params=["log", "outbox"])
def add(request):
    return to_log if request.param == "log" else outbox.add


async def to_log(connection, messages):
    await change_log.add(connection, [], messages)


async def drained(world, leaving=0):
    unsent = f"select from {outbox.UNSENT} having coalesce(sum(messages), 0) = $1"
    await eventually(lambda: world.sql(unsent, leaving))


async def values(world):
    return [record.value for record in await world.read(TOPIC)]


async def test_each_objects_order_survives_the_loss_of_the_relays_lock(world, connection, add):
    # JasperFx/wolverine#2602
    written = 0

    async def write():
        nonlocal written
        written += 1
        await add(connection, [row(b"%d" % written, b"%d" % flat) for flat in range(20)])

    async with relays(world, 2) as (both, _):
        for _ in range(2):
            await eventually(lambda: {relay.state for relay in both} == {"active", "standby"})
            successor = next(relay for relay in both if relay.state == "standby")
            await write()
            assert await connection.fetchval(
                """
                select pg_terminate_backend(pid) from pg_locks
                where locktype = 'advisory' and granted
                  and database = (select oid from pg_database where datname = current_database())
                """
            )
            async with asyncio.timeout(60):
                while [relay for relay in both if relay.state == "active"] != [successor]:
                    await write()
                    await asyncio.sleep(0.002)
        await drained(world)

    delivered = defaultdict(list)
    for record in await world.read(TOPIC):
        delivered[record.key].append(json.loads(record.value))
    first_deliveries = [list(dict.fromkeys(numbers)) for numbers in delivered.values()]
    assert first_deliveries == [list(range(1, written + 1))] * 20


async def test_a_row_that_commits_after_a_later_one_was_sent_is_still_published(
    world, connection, add
):
    # JasperFx/marten#1879
    slow = await world.connect()
    await slow.execute("begin")
    await add(slow, [row(b"1")])
    async with relays(world):
        await add(connection, [row(b"2")])
        await drained(world)
        assert await values(world) == [b"2"]
        await slow.execute("commit")
        await drained(world)
    await slow.close()
    assert await values(world) == [b"2", b"1"]


async def test_a_row_too_large_for_the_broker_is_kept_and_reported_and_blocks_nothing(
    world, connection
):
    # Farfetch/kafkaflow-retry-extensions#158
    large, huge = os.urandom(2 * 2**20), os.urandom(17 * 2**20)
    await to_log(connection, [row(b"before"), row(large, b"a"), row(huge, b"b"), row(b"after")])

    def reported():
        return [n for line in logs.of("outbox-refused", Level="error") for n in line["OutboxIds"]]

    async with relays(world) as (_, logs):
        await drained(world, leaving=2)
        await eventually(lambda: len(reported()) >= 2)
    assert await values(world) == [b"before", b"after"]
    kept = await connection.fetch("select id, value from outbox order by id")
    assert [each["value"] for each in kept] == [large, huge]
    assert sorted(reported()) == [each["id"] for each in kept]
    assert (await upkeep.backlog(connection)).outbox_refused == 2


async def test_a_row_that_the_broker_finds_invalid_is_set_aside_and_blocks_nothing(world):
    await create_topics(world.settings, [TOPIC], 1, {"cleanup.policy": "compact"})
    connection = await world.connect()
    await to_log(connection, [row(b"before"), row(b"has no key", None), row(b"after")])
    await connection.close()
    async with relays(world) as (_, logs):
        (line,) = await eventually(lambda: logs.of("outbox-refused"), 30)
    assert await values(world) == [b"before", b"after"]
    kept = await world.sql("select id, value from outbox where refused_at is not null")
    assert kept == [{"id": line["OutboxIds"][0], "value": b"has no key"}]
    assert "InvalidRecordError" in line["Errors"][0]


async def test_a_row_that_fits_no_output_layout_is_set_aside(world, connection):
    world.configure(output_layout="flat")
    await to_log(connection, [row(b"not an event")])
    async with relays(world) as (_, logs):
        await eventually(lambda: logs.of("outbox-refused"))
    assert await values(world) == []


async def test_a_missing_topic_stalls_only_itself(world, connection):
    await outbox.add(connection, [Outgoing("later", b"flat", b"waits", []), row(b"goes")])
    async with relays(world):
        await drained(world, leaving=1)
        assert await values(world) == [b"goes"]
        await create_topics(world.settings, ["later"])
        await drained(world)
    assert [record.value for record in await world.read("later")] == [b"waits"]


@pytest.fixture
def second_broker(secured, tmp_path):
    broker = SecondBroker(tmp_path / "broker", secured.stack.kafka)
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


async def test_a_partition_with_no_leader_stalls_only_itself(own_world, second_broker):
    world, name = own_world, own_world.settings.kafka_prefix + TOPIC
    async with kafka.admin(world.settings) as admin:
        await admin.create_topics([NewTopic(name, -1, -1, {0: [1], 1: [NODE_ID]})])
    healthy, stalled = (next(k for k in (b"a", b"d") if crc32(k) % 2 == n) for n in (0, 1))
    connection = await world.connect()
    backlog = [b"%d" % number for number in range(9000)]  # More than the relay takes at once.

    async with relays(world):
        await to_log(connection, [row(b"first", healthy), row(b"first", stalled)])
        await drained(world)
        await asyncio.to_thread(second_broker.stop)
        await to_log(connection, [row(b"1", healthy), *(row(n, stalled) for n in backlog)])
        for value in (b"2", b"3"):
            await to_log(connection, [row(value, healthy)])
            await drained(world, leaving=len(backlog))
        async with kafka.consumer(world.settings) as reader:
            assert [*(await reader.end_offsets([TopicPartition(name, 0)])).values()] == [4]
        await asyncio.to_thread(second_broker.start)
        await drained(world)

    records = await world.read(TOPIC)
    assert [each.value for each in records if each.key == healthy] == [b"first", b"1", b"2", b"3"]
    late = dict.fromkeys(each.value for each in records if each.key == stalled)
    assert list(late) == [b"first", *backlog]
    await connection.close()
    async with kafka.admin(world.settings) as admin:
        await admin.delete_topics([name])


async def test_each_message_is_kept_byte_for_byte_and_in_order(world, connection):
    messages = [
        Outgoing("b", None, b"", []),
        Outgoing("a", b"", None, [("é", b"\0"), ("null", None)]),
        Outgoing("b", b"\\,\0", bytes(range(256)), []),
    ]
    await outbox.add(connection, messages)
    await to_log(connection, messages)
    assert await world.unsent() == messages * 2


async def test_a_status_event_does_not_pass_a_refused_one_of_its_own_flat(world, connection):
    values = [(b"a", b"1"), (b"a", os.urandom(2 * 2**20)), (b"a", b"3"), (b"b", b"other")]
    await to_log(connection, [row(value, key) for key, value in values])
    async with relays(world):
        await drained(world, leaving=2)
        await to_log(connection, [row(b"4", b"a"), row(b"later", b"b")])
        await drained(world, leaving=3)
        await world.sql("update outbox set value = '2', refused_at = null where length(value) > 9")
        await drained(world)
    sent = [record.value for record in await world.read(STATUS_TOPIC)]
    assert sent == [b"1", b"other", b"later", b"2", b"3", b"4"]


async def test_a_status_event_does_not_pass_one_that_the_layout_cannot_take(world, connection):
    world.configure(output_layout="flat")
    flats = [await world.add_flat(), await world.add_flat()]
    events = [make(flats[0], flats[0], t) for t, make in enumerate((crm.created, crm.confirmed))]
    await apply(world.shard(), *events, crm.created(flats[1], flats[1], 0))
    first, *others = sorted(await world.unsent(), key=lambda m: m.key != str(flats[0]).encode())
    await world.drop_unsent()
    await to_log(connection, [row(b"{", first.key), *others])

    async with relays(world):
        await eventually(lambda: world.count("outbox where refused_at is not null"))

    assert [record.key for record in await world.read(STATUS_TOPIC)] == [str(flats[1]).encode()]
