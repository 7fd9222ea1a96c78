from contextlib import closing
from datetime import date, timedelta
from uuid import uuid4

import msgspec
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from actors.shard.commands import Batch
from actors.supervisor.retention import Retention
from infra import kafka
from infra.clock import utc_now
from infra.jobs import HeldUpError
from persistence.service import retention
from tests.support import crm
from tests.support.jobs import purge

FILL = """
    insert into inbox select gen_random_uuid(), 'BookingCreated', 'chessboard',
        now() - case when n % $1 = 0 then interval '366 days' else interval '0' end
    from generate_series(1, $2::integer) as n
"""
PAGES_READ = "select pg_stat_get_xact_blocks_fetched('inbox'::regclass)"


async def test_a_purge_reads_what_it_deletes_also_where_old_and_new_rows_share_pages(world):
    connection = await world.connect()
    await connection.execute(FILL, 5000, 50_000)
    await connection.execute("vacuum analyze inbox")
    pages = await connection.fetchval("select relpages from pg_class where relname = 'inbox'")
    async with connection.transaction():
        before = await connection.fetchval(PAGES_READ)
        await retention.remove_some(connection, "inbox", utc_now() - timedelta(days=365))
        read = await connection.fetchval(PAGES_READ) - before
    await connection.close()

    assert await world.count("inbox") == 50_000 - 10
    assert read < pages / 4


async def partitions(connection):
    rows = await connection.fetch("select name::text from history_partitions order by ends_at")
    return [row[0] for row in rows]


async def add_step(connection, age):
    return await connection.fetchval(
        """
        insert into history (entity_id, recorded_at, consumer, event_type, outcome, reason)
        values (gen_random_uuid(), now() - $1::text::interval, '', '', '', '')
        returning tableoid::regclass::text
        """,
        age,
    )


async def test_history_has_partitions_ahead_and_retention_drops_a_whole_one(world):
    connection = await world.connect()
    await connection.execute("drop table history_first")
    bounds = "for values from ('2001-01-01') to ('2001-02-01')"
    await connection.execute("select add_history_partition('history_20010201', $1)", bounds)
    assert (
        await add_step(connection, f"{(utc_now().date() - date(2001, 1, 15)).days} days")
        == "history_20010201"
    )
    assert [await add_step(connection, age) for age in ("400 days", "9 days")] == [
        "history_other"
    ] * 2

    await purge(world.settings)

    assert "history_20010201" not in await partitions(connection)
    assert await world.count("history") == 1
    assert await add_step(connection, "-29 days") != "history_other"
    await connection.close()


async def test_partitions_resume_after_they_ran_out_and_wait_for_no_reader(world):
    connection, reader = await world.connect(), await world.connect()
    await connection.execute(f"drop table {(await partitions(connection))[1]}")
    assert await add_step(connection, "0") == "history_other"
    async with reader.transaction():
        await reader.execute("select from history")
        with pytest.raises(HeldUpError, match="locked"):
            await purge(world.settings)
        assert await partitions(connection) == ["history_first", "history_other"]

    await purge(world.settings)

    assert await add_step(connection, "-2 min") != "history_other"
    assert await world.count("history") == 2
    await connection.close()
    await reader.close()


async def test_a_lowered_retention_forgets_no_duplicate_that_kafka_can_still_deliver(world):
    world.configure(history_retention_days=1, inbox_retention_days=1)
    await world.create_topics()
    free, sold = await world.add_flat(), await world.add_flat("Sold")
    applied, refused = crm.created(free, uuid4(), 0), crm.created(sold, uuid4(), 0)
    events = applied, refused, crm.Message(applied.topic, b"not an event")
    topic, sent_at = world.settings.kafka_prefix + applied.topic, utc_now() - timedelta(days=4)
    async with kafka.producer(world.settings) as producer:
        await producer.send_and_wait(topic, b"", timestamp_ms=int(sent_at.timestamp() * 1000))
    await world.sql("insert into positions values ('chessboard', $1, 0)", topic)
    batch = msgspec.msgpack.encode(Batch([each.record() for each in events]))
    assert await world.shard().handle(batch) is None
    await world.sql("update history set recorded_at = now() - interval '3 days'")
    await world.sql("update inbox set received_at = now() - interval '3 days'")
    await world.sql(
        "update dead_letters set closed_at = now() - interval '3 days', resolution = 'discarded'"
    )
    tables = "history", "inbox", "dead_letters"

    with closing(Retention(world.settings)) as own:
        for table in tables:
            with pytest.raises(HeldUpError, match=f"{topic} can still deliver .* {sent_at:%F}"):
                await own.passes[f"retention of {table}"]()
    assert await world.shard().handle(batch) is None
    again = await world.sql("select outcome from history where recorded_at > now() - interval '1d'")
    assert {row["outcome"] for row in again} == {"skipped-duplicate"}
    assert await world.open_letters() == []

    async with kafka.admin(world.settings) as admin:
        await admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(before_offset=1)})
    await purge(world.settings)
    assert [await world.count(table) for table in tables] == [len(again), 0, 0]
