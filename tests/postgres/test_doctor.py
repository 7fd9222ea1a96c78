"""`doctor` names the real cause."""

import asyncio

import pytest

from persistence.events import gaps
from tests.postgres.support import dsn_of, role
from tests.support.world import eventually


async def found(chessboard, name, **environment):
    checks = (await chessboard("doctor", "--json", **environment)).json["Checks"]
    (check,) = [each for each in checks if each["Name"] == name]
    return check


async def test_doctor_names_the_session_that_keeps_a_flat_locked(world, chessboard):
    locked, other = await world.add_flat(), await world.add_flat()
    psql, reader = await world.connect(), await world.connect()
    await reader.execute("begin; select from objects")
    await psql.execute("set application_name = psql; begin")
    await psql.execute("update objects set floor = 7 where id = $1", locked)
    row = await found(chessboard, "locks")
    await reader.close()
    await psql.execute("lock table objects")
    table = await found(chessboard, "locks")
    pid = psql.get_server_pid()
    await psql.close()

    for text in (f"session {pid} ", "psql", "idle in transaction", str(locked)):
        assert text in row["Detail"]
    assert str(other) not in row["Detail"]
    assert f"pg_terminate_backend({pid})" in row["Fix"]
    assert (row["Result"], table["Result"]) == ("warning", "failed")


async def session(world, name, statements):
    connection = await world.connect()
    await connection.execute(f"set application_name = '{name}'; begin; {statements}")
    return connection


async def queued(world, connection, statement):
    waits = asyncio.create_task(connection.execute(statement))
    query = "select from pg_locks where pid = $1 and not granted"
    await eventually(lambda: world.sql(query, connection.get_server_pid()))
    return waits


async def test_doctor_blames_the_head_of_a_queue_and_not_the_shard_that_waits_in_it(
    world, chessboard
):
    await world.add_flat()
    report = await session(world, "report", "select from history")
    migration = await session(world, "flyway", "")
    shard = await session(world, "chessboard shard-0", "update objects set floor = 7")
    altering = await queued(world, migration, "lock table history; commit")
    storing = await queued(world, shard, "select from history")

    check = await found(chessboard, "locks")

    assert check["Detail"].startswith(f"session {report.get_server_pid()} ")
    assert f"2 sessions ({migration.get_server_pid()} flyway, " in check["Detail"]
    assert check["Result"] == "failed"
    await world.sql(check["Fix"].partition("run: ")[2])
    await asyncio.gather(altering, storing)
    await asyncio.gather(migration.close(), shard.close(), report.close())
    assert (await found(chessboard, "locks"))["Result"] == "ok"


@pytest.mark.parametrize("table", ["inbox", "chessboard_migrations"])
async def test_doctor_names_who_has_locked_any_table_even_one_that_it_reads(
    world, chessboard, table
):
    psql = await session(world, "psql", f"lock table {table}")
    check = await found(chessboard, "locks")
    await psql.close()
    assert (check["Result"], check["Detail"].split()[-1]) == ("failed", table)


async def test_doctor_tells_a_full_server_from_one_that_is_down(world, chessboard):
    async with role(world, "connection limit 0") as (_, user):
        full = await found(chessboard, "postgres", CHESSBOARD_POSTGRES_DSN=dsn_of(world, user=user))
    assert "max_connections" in full["Fix"]
    assert "Start Postgres" not in full["Fix"]


async def test_doctor_fails_while_a_gap_is_open(world, chessboard):
    connection = await world.connect()
    await gaps.add(connection, "chessboard", ("bookings", 3), gaps.Cause.RECORDS_DELETED, 10, 25)
    await connection.close()
    check = await found(chessboard, "gaps")
    assert check["Result"] == "failed"
    assert "offset 10 of bookings/3" in check["Detail"]
