"""Each background job is broken on real servers, reported, mended, and reported no more."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.supervisor import retention as retaining
from actors.supervisor import supervisor
from domain.objects.property_object import STATUS_TOPIC
from infra import metrics
from infra.telemetry import Telemetry, series
from ops.servers.topics import create_topics, topics_of
from persistence.service import retention, upkeep
from tests.support import crm
from tests.support.jobs import announce, impatient, mended, overdue, reported  # noqa: F401
from tests.support.world import apply, eventually

pytestmark = pytest.mark.usefixtures("impatient")


@pytest.fixture(autouse=True)
def often(monkeypatch):
    monkeypatch.setattr(retaining, "EVERY_S", 0.3)
    monkeypatch.setattr(supervisor, "_VACUUM_EVERY_S", 0.3)


@asynccontextmanager
async def renamed(world, kind, name):
    await world.sql(f"alter {kind} {name} rename to gone_{name}")
    yield
    await world.sql(f"alter {kind} gone_{name} rename to {name}")


@asynccontextmanager
async def refusing(world, table):
    """Writes to the table fail as they do on a full disk."""
    await world.sql(
        """
        create or replace function refuse() returns trigger language plpgsql as $$
        begin raise disk_full using message = 'no room for ' || tg_table_name; end $$
        """
    )
    await world.sql(
        f"create trigger refuse before insert or update or delete on {table}"
        " execute function refuse()"
    )
    yield
    await world.sql(f"drop trigger refuse on {table}")


@asynccontextmanager
async def retention_alone(world):
    task = asyncio.create_task(
        retaining.Retention(world.settings).run(own := Telemetry("", "info"))
    )
    try:
        yield own
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def has_succeeded(telemetry, name):
    return any(job.name == name and job.succeeded_at for job in telemetry.jobs)


async def all_reported(world, telemetry, causes):
    for name, cause in causes.items():
        await reported(world, telemetry, name, cause)


async def all_mended(world, telemetry):
    late, _ = await overdue(world, telemetry)
    for name in late:
        await mended(world, telemetry, name)


async def test_applying_that_fails_is_in_status_and_the_metric_with_its_cause(world, chessboard):
    await world.create_topics()
    flat = await world.add_flat()
    gauge = series(metrics.JOB_OVERDUE, {"task": "applying chessboard"})
    async with world.running() as running:
        await eventually(lambda: has_succeeded(running.telemetry, "retention of inbox"))
        async with refusing(world, "history"):
            await world.send(crm.created(flat, uuid4(), 0))
            await reported(world, running.telemetry, "applying chessboard", "no room for history")
            await overdue(world, running.telemetry)  # The last gauge may be an instant too old.
            assert running.telemetry.collect().gauges[gauge] == 1
            status = await chessboard("status", "--verbose", "--check")
            doctor = await chessboard("doctor")
        await mended(world, running.telemetry, "applying chessboard")
        assert running.telemetry.collect().gauges[gauge] == 0

    assert '"applying chessboard" is overdue. Last error: DiskFullError' in doctor.out
    assert status.code == 1
    for text in (
        'The job "applying chessboard" is overdue: no success since 20',
        "Events wait in Kafka. Last error: DiskFullError: no room for history.",
        "Next chessboard doctor",
        "applying chessboard OVERDUE",
        "retention of inbox",
    ):
        assert text in " ".join(status.out.split())
    assert (await world.flat(flat))["status"] == "Reserved"


async def test_each_job_that_postgres_refuses_is_reported_until_it_works_again(world):
    world.configure(sweep_interval_s=0.3)
    await world.create_topics()
    await world.add_flat()
    async with world.running() as running:
        await eventually(lambda: has_succeeded(running.telemetry, "stalled batches"))
        async with (
            renamed(world, "table", "positions"),
            renamed(world, "table", "objects"),
            renamed(world, "table", "outbox"),
            renamed(world, "table", "edit_log"),
            renamed(world, "function", "pg_terminate_backend"),
        ):
            # Postgres plans a prepared statement again when its table is renamed, but not when a
            # built-in function is. Only a new session misses the function.
            assert await world.sql(
                "select gone_pg_terminate_backend(pid) from pg_stat_activity"
                " where datname = current_database() and application_name = 'chessboard supervisor'"
            )
            await world.sql("insert into project_recounts select id from projects")
            await all_reported(
                world,
                running.telemetry,
                {
                    "reading chessboard": "positions",
                    "chessboard barrier": "positions",
                    "chessboard waits": "objects",
                    "sweep": "objects",
                    "recount": "objects",
                    "relay": "outbox",
                    "measure": "outbox",
                    "vacuum": "outbox",
                    "edit log": "edit_log",
                    "stalled batches": "pg_terminate_backend",
                },
            )
        await all_mended(world, running.telemetry)


async def test_the_relays_jobs_are_reported_while_their_topic_or_table_is_missing(world):
    await create_topics(world.settings, set(topics_of(["chessboard"])) - {STATUS_TOPIC}, 1)
    flat, topic = await world.add_flat(), world.settings.kafka_prefix + STATUS_TOPIC
    async with world.running() as running:
        async with refusing(world, "relayed"), renamed(world, "table", "webhooks"):
            await all_reported(world, running.telemetry, {"lookout": topic, "webhooks": "webhooks"})
            await create_topics(world.settings, [STATUS_TOPIC], 1)
            await world.send(crm.created(flat, uuid4(), 0))
            await reported(world, running.telemetry, f"publishing {STATUS_TOPIC}", "relayed")
        await all_mended(world, running.telemetry)


async def test_a_job_that_hangs_with_no_error_is_reported_but_not_a_sweep_in_a_pause(world):
    world.configure(sweep_interval_s=0.3)
    await world.create_topics()
    flat, psql = await world.add_flat(), await world.connect()
    await apply(world.shard(), crm.created(flat, uuid4(), 0))
    async with world.running() as running:
        await psql.execute("begin; lock table objects")
        await reported(world, running.telemetry, "sweep", "")
        _, items = await overdue(world, running.telemetry)
        assert any("Stuck, with no error." in each.text for each in items)
        await world.sql("insert into reading_pause (author, reason) values ('Анна', 'a check')")
        assert "sweep" not in (await overdue(world, running.telemetry))[0]
        await world.sql("delete from reading_pause")
        await psql.close()
        await all_mended(world, running.telemetry)


async def test_each_retention_that_fails_is_reported_and_stops_no_other(world):
    add_expired_gap = """
        insert into gaps (consumer, topic, partition, cause, from_offset, resumed_at, closed_at,
                          resolution)
        values ('', '', 0, '', 0, 0, now() - interval '2 years', '')
    """
    tables = {*retention.AGED_BY, "change_log"} - {"history", "gaps"}
    async with retention_alone(world) as telemetry:
        for table in tables:
            await world.sql(f"create rule refuse as on delete to {table} do instead select 1 / 0")
        async with renamed(world, "function", "trim_history"):
            causes = {f"retention of {table}": "division by zero" for table in tables}
            await all_reported(world, telemetry, causes | {"retention of history": "trim_history"})
            await world.sql(add_expired_gap)
            await eventually(lambda: world.sql("select where not exists (select from gaps)"))
            (item,) = [i for i in (await overdue(world, telemetry))[1] if "zero" in i.text]
            assert f"and {len(tables) - 3} more are overdue" in item.text
        for table in tables:
            await world.sql(f"drop rule refuse on {table}")
        async with refusing(world, "gaps"):
            await reported(world, telemetry, "retention of gaps", "no room")
        await all_mended(world, telemetry)


async def test_a_view_on_an_expired_partition_is_named_and_keeps_only_that_one(world):
    await world.sql("drop table history_first")
    for year in (2001, 2002):
        bounds = f"for values from ('{year}-01-01') to ('{year}-02-01')"
        await world.sql("select add_history_partition($1, $2)", f"history_{year}", bounds)
    await world.sql("create view audit as select * from history_2001")
    expired = "select name::text from history_partitions where ends_at < '2003-01-01'"
    async with retention_alone(world) as telemetry:
        cause = "view audit depends on table history_2001"
        item = await reported(world, telemetry, "retention of history", cause)
        assert "Drop what depends on it" in item.text
        assert await world.sql(expired) == [{"name": "history_2001"}]
        await world.sql("drop view audit")
        await all_mended(world, telemetry)
    assert await world.sql(expired) == []
    assert series(metrics.FAULTS, {}) not in telemetry.collect().counters


async def test_partitions_that_run_out_behind_a_reader_are_reported(world):
    (last,) = await world.sql("select name::text from history_partitions where ends_at > now()")
    await world.sql(f"drop table {last['name']}")
    reader = await world.connect()
    await reader.execute("begin; select from history")
    async with retention_alone(world) as telemetry:
        await reported(world, telemetry, "new partitions", "keeps the table locked")
        await reader.close()
        await all_mended(world, telemetry)
    assert await world.sql("select from history_partitions where ends_at > now()")


async def attention(chessboard):
    items = (await chessboard("status", "--json")).json["Attention"]
    return {each["Kind"]: each["Text"] for each in items}


async def test_a_backlog_in_kafka_is_not_all_well_once_it_is_large_or_late(world, chessboard):
    await world.create_topics()
    for lag, age_s, is_well in (300, 1, True), (12_455, 1, False), (300, 20, False), (0, 20, True):
        await announce(world, lag=lag, barrier_age_s=age_s)
        behind = {"backlog": f"The consumer chessboard is {lag:,} events behind Kafka."}
        assert await attention(chessboard) == ({} if is_well else behind)


async def test_events_that_wait_for_a_locked_flat_are_reported_until_it_is_let_go(
    world, chessboard, monkeypatch
):
    monkeypatch.setattr(upkeep, "_LATE_AFTER", timedelta(0))
    await world.create_topics()
    await announce(world)
    flat, psql = await world.add_flat(), await world.connect()
    await psql.execute("begin; select from objects for update")
    gauge = series(metrics.WAITS_OVERDUE, {"consumer": "chessboard"})
    async with world.running() as running:
        await world.send(crm.created(flat, uuid4(), 0))
        await eventually(lambda: running.telemetry.collect().gauges.get(gauge))
        assert "1 event waiting in Postgres" in (await attention(chessboard))["waits-overdue"]
        await psql.close()
        await world.settled()
        assert await attention(chessboard) == {}


async def test_a_running_service_that_records_no_job_is_not_all_well(world, chessboard):
    await world.create_topics()
    await announce(world)
    await world.sql("insert into jobs values ('sweep', '30 s', '2020-01-01', '2020-01-01')")
    assert list(await attention(chessboard)) == ["jobs-unrecorded"]
