"""What only a server with other settings can show: logical subscribers, prepared transactions."""

import asyncio
import subprocess
from datetime import timedelta

import pytest
from pydantic import SecretStr

from infra.settings import Settings
from ops.health import postgres
from ops.local.postgres import Postgres
from ops.servers.backends import apply_migrations
from tests.support.jobs import purge
from tests.support.world import World, eventually

pytestmark = pytest.mark.servers

SETTINGS = {
    "wal_level": "logical",
    "max_prepared_transactions": 1,
    "wal_retrieve_retry_interval": "50ms",
    "shared_buffers": "16MB",
    "fsync": "off",
}
ADD_STEP = """
    insert into history (entity_id, recorded_at, consumer, event_type, outcome, reason)
    values (gen_random_uuid(), now() + $1::interval, '', '', '', $2)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    own = Postgres(tmp_path_factory.mktemp("postgres"), SETTINGS)
    try:
        own.start()
        yield own
    finally:
        own.kill()
        own.delete_data()


async def new_database(server, name):
    await World(Settings(postgres_dsn=server.dsn)).sql(f"create database {name} strategy file_copy")
    return World(Settings(postgres_dsn=SecretStr(f"{server.dsn.rpartition('/')[0]}/{name}")))


def dsn(world):
    return world.settings.postgres_dsn.get_secret_value()


async def checks(world, name):
    return [each for each in (await postgres.examine(world.settings)).checks if each.name == name]


async def test_a_subscriber_outlives_new_partitions_and_retention_under_either_publication(server):
    source, copy = [await new_database(server, name) for name in ("source", "copy")]
    await apply_migrations(source.settings)
    dump, psql = server.program("pg_dump"), server.program("psql")
    copying = f"{dump} --schema-only {dsn(source)} | {psql} -Xq -v ON_ERROR_STOP=1 {dsn(copy)}"
    await asyncio.to_thread(subprocess.run, copying, shell=True, check=True)
    await source.sql("create publication everything for all tables")
    await source.sql("select pg_create_logical_replication_slot('copy', 'pgoutput')")
    await copy.sql(
        f"create subscription copy connection '{dsn(source)}' publication everything"
        " with (create_slot = false, copy_data = false)"
    )

    async def follows(reason):
        """A step that would be a new partition's arrives, and so does an expired one's deletion."""
        await source.sql(ADD_STEP, timedelta(days=-400), "expired")
        await eventually(lambda: copy.sql("select from history where reason = 'expired'"), 20)
        await purge(source.settings)
        await source.sql(ADD_STEP, timedelta(days=20), reason)
        await eventually(lambda: copy.sql("select from history where reason = $1", reason), 20)
        assert await copy.sql("select from history where reason = 'expired'") == []

    made = await source.count("history_partitions")
    await follows("by partition")
    assert await source.count("history_partitions") == made

    (warning,) = await checks(source, "publications")
    await source.sql(warning.fix.removeprefix("Run: "))
    await copy.sql("alter subscription copy refresh publication with (copy_data = false)")
    await follows("by root")
    assert await source.count("history_partitions") > made
    assert await checks(source, "publications") == []


async def test_doctor_names_a_prepared_transaction_that_keeps_a_flat_locked(server):
    world = await new_database(server, "prepared")
    await apply_migrations(world.settings)
    flat, writer = await world.add_flat(), await world.connect()
    await writer.execute("begin; select from objects for update; prepare transaction 'jta''s 7'")
    await writer.close()

    (check,) = await checks(world, "locks")

    assert check.detail.startswith("the prepared transaction 'jta''s 7' (user chessboard, ")
    assert check.detail.endswith(str(flat))
    await world.sql(check.fix.partition("run: ")[2])
    assert [each.result for each in await checks(world, "locks")] == ["ok"]
