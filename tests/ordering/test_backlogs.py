"""Backlogs through real Kafka and Postgres."""

import asyncio
import random
from collections import defaultdict
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from tests.support import crm
from tests.support.crm_model import one_history
from tests.support.world import eventually

A, B = uuid4(), uuid4()
STATE = "status, hold_deal_id, reserved_until, booked_until, sold_at"


async def assert_chains(world, expected):
    chains = defaultdict(dict)
    for event in await world.read_json(STATUS_TOPIC):
        chains[event["AggregateId"]].setdefault(event["MessageId"], event["Payload"])
    for flat, (status, *_) in expected.items():
        at = "Free"
        for sequence, change in enumerate(chains[str(flat)].values(), start=1):
            assert (change["FromStatus"], change["Sequence"]) == (at, sequence)
            at = change["ToStatus"]
        assert at == status


async def rewind(world):
    group = world.settings.kafka_prefix + CHESSBOARD.group
    async with kafka.admin(world.settings) as admin:
        partitions = list(await admin.list_consumer_group_offsets(group))
    async with kafka.consumer(world.settings, group_id=group) as consumer:
        consumer.assign(partitions)
        await consumer.commit(dict.fromkeys(partitions, 0))


@pytest.mark.parametrize("ingests", [1, 2])
async def test_a_backlog_of_800_flats_ends_right_and_a_second_reading_changes_nothing(
    world, ingests
):
    chance = random.Random(ingests)
    stories = {
        flat: one_history(flat, chance.randint(1, 9), chance.choice)
        for flat in (uuid4() for _ in range(800))
    }
    expected = {flat: end.expected() for flat, (_, end) in stories.items()}
    messages = [message for history, _ in stories.values() for message in history]
    await world.create_topics(partitions=3)
    await world.add_flats(stories)
    await world.send(*messages)

    # With no wait at all, only the barrier keeps the early events out of the DLQ.
    world.configure(ordering_wait_s=0)
    async with world.running(ingests=ingests):
        await world.settled()

    rows = await world.sql(f"select id, {STATE} from objects")
    assert {row.pop("id"): tuple(row.values()) for row in rows} == expected
    # Which of the two shows the disorder depends on the topic that was read first.
    assert await world.count("history where outcome in ('waiting', 'skipped-stale')") > 0
    assert await world.count("dead_letters") == 0
    assert await world.read(CHESSBOARD.dlq_topic) == []
    await assert_chains(world, expected)

    before = await world.sql("select * from objects order by id"), await world.read(STATUS_TOPIC)
    await rewind(world)
    async with world.running(ingests=ingests):
        await world.settled()

    assert await world.count("history where outcome = 'skipped-duplicate'") >= len(messages)
    assert await world.sql("select * from objects order by id") == before[0]
    assert len(await world.read(STATUS_TOPIC)) == len(before[1])


async def test_one_flat_with_3000_buyers_in_the_backlog_ends_right(world):
    flat, deals = await world.add_flat(), [uuid4() for _ in range(3000)]
    await world.create_topics()
    await world.send(*(crm.created(flat, deal, n / 5) for n, deal in enumerate(deals)))
    world.configure(ordering_wait_s=600)

    async with world.running():
        await world.settled(waits=False)
    assert await world.count("waiting_events") == 2999

    await world.send(*(crm.expired(flat, deal, n / 5 + 0.1) for n, deal in enumerate(deals[:-1])))
    async with world.running():
        await world.settled()

    row = await world.flat(flat)
    assert (row["hold_deal_id"], row["sequence"]) == (deals[-1], 5999)
    assert await world.count("dead_letters") == 0


async def test_an_open_transaction_shuts_the_barrier_for_waits_and_for_the_sweep(world):
    overtaken, expiring = await world.add_flat(), await world.add_flat()
    world.configure(ordering_wait_s=0, sweep_interval_s=0.1, sweep_silence_s=0)
    await world.create_topics()
    prefix = world.settings.kafka_prefix

    def barrier_age_s(running):
        gauges = running.telemetry.collect().gauges
        return gauges.get(("chessboard_barrier_age_seconds", (("consumer", "chessboard"),)), 0)

    async with kafka.producer(world.settings, transactional_id=prefix) as producer:
        await producer.begin_transaction()
        for message in (crm.expired(overtaken, A, 2), crm.confirmed(expiring, A, 2)):
            await producer.send_and_wait(prefix + message.topic, message.encoded)
        await world.send(
            crm.created(overtaken, A, 1),
            crm.created(overtaken, B, 3),
            crm.created(expiring, A, 1, ReserveExpiresAt=crm.at(5)),
        )
        async with world.running() as running:
            await eventually(lambda: world.count("waiting_events"))
            await eventually(lambda: barrier_age_s(running) > 2)
            assert await world.count("waiting_events") == 1
            assert (await world.flat(expiring))["status"] == "Reserved"

            await producer.commit_transaction()
            await world.settled()
            await eventually(lambda: barrier_age_s(running) < 1)

    assert (await world.flat(overtaken))["hold_deal_id"] == B
    assert [step["to_status"] for step in await world.history(expiring)] == ["Reserved", "Booked"]
    assert await world.count("dead_letters") == 0


async def test_a_release_after_the_dead_letter_still_heals_the_flat_across_a_restart(world):
    flat = await world.add_flat()
    await world.create_topics()
    await world.send(crm.created(flat, A, 1), crm.created(flat, B, 3))
    async with world.running():
        await eventually(world.open_letters)

    await world.send(crm.cancelled(flat, A, 2))
    async with world.running():
        await world.settled()

    assert (await world.flat(flat))["hold_deal_id"] == B
    (letter,) = await world.sql("select * from dead_letters")
    assert "later release" in letter["resolution"]


async def test_waiting_events_are_tried_after_an_import_and_after_someone_elses_edit(world):
    held, unknown = await world.add_flat(), uuid4()
    world.configure(ordering_wait_s=600)
    await world.create_topics()
    async with world.running():
        await world.send(crm.created(held, A, 1), crm.created(held, B, 2))
        await world.send(crm.confirmed(unknown, A, 2))
        await world.send(crm.created(unknown, A, 1))
        await world.settled(waits=False)
        assert await world.count("waiting_events") == 3

        await asyncio.gather(
            world.add_flats([unknown]),
            world.sql(
                """
                update objects set status = 'Free', hold_deal_id = null, reserved_until = null,
                       version = version + 1 where id = $1
                """,
                held,
            ),
        )
        await world.settled()

    assert (await world.flat(held))["hold_deal_id"] == B
    moves = [step["to_status"] for step in await world.history(unknown) if step["to_status"]]
    assert moves == ["Reserved", "Booked"]
