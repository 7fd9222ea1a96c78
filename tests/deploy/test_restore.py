"""Postgres goes back in time, by a restore or a failover, and the service catches up unaided."""

import asyncio
import subprocess
from uuid import uuid4

import asyncpg
import pytest

from actors.shard.shard import Shard
from ops.local.postgres import _binaries
from persistence.events.positions import Claim, ClaimLostError, Position
from tests.faults.observe import Logs, assert_no_dead_letter, sequences
from tests.support import crm
from tests.support.world import eventually


async def postgres_tool(name, world, *arguments):
    dsn = world.settings.postgres_dsn.get_secret_value()
    command = [_binaries() / name, f"--dbname={dsn}", *arguments]
    return (await asyncio.to_thread(subprocess.run, command)).returncode == 0


async def back_up(world):
    file = f"--file={world.settings.home}/backup"
    assert await postgres_tool("pg_dump", world, "--format=custom", file)


async def restore(world):
    """Under a running service it may lose a deadlock, which changes nothing."""
    arguments = "--clean", "--if-exists", "--single-transaction", f"{world.settings.home}/backup"
    await eventually(lambda: postgres_tool("pg_restore", world, *arguments))


async def administer(world, stack, *statements):
    """Each statement has `{0}` for the name of the world's database."""
    name = world.settings.postgres_dsn.get_secret_value().rpartition("/")[2]
    server = await asyncpg.connect(stack.postgres_dsn)
    for statement in statements:
        await server.execute(statement.format(name))
    await server.close()


async def make_replica(world, stack):
    """A copy of the files, as a replica is: its tables and rows keep their ids."""
    world.close()
    await administer(world, stack, "create database {0}_replica template {0}")


async def promote_replica(world, stack):
    promotion = "drop database {0} with (force)", "alter database {0}_replica rename to {0}"
    await administer(world, stack, *promotion)


def has_status(world, flat, status):
    return eventually(
        lambda: world.sql("select from objects where id = $1 and status = $2", flat, status), 30
    )


async def test_a_restored_backup_catches_up_before_the_sweep_frees_a_confirmed_hold(world):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    world.configure(sweep_grace_s=86_400)
    async with world.running():
        await world.send(crm.created(flat, deal, 0, ReserveExpiresAt=crm.at(5)))
        await world.settled()
        await back_up(world)
        await world.send(crm.confirmed(flat, deal, 1))
        await world.settled()

    await restore(world)
    assert (await world.flat(flat))["status"] == "Reserved"
    world.configure(sweep_grace_s=0, sweep_interval_s=0.1, sweep_silence_s=0)
    async with world.running() as running:
        await has_status(world, flat, "Booked")
        await world.settled()
    assert (await sequences(world))[str(flat)] == [1, 2, 2]
    assert len(Logs(running.telemetry).of("postgres-behind", Offsets=1)) == 1
    await assert_no_dead_letter(world)


async def test_a_backup_without_positions_restored_under_the_service_is_caught_up(world):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    await back_up(world)
    async with world.running():
        await world.send(crm.created(flat, deal, 0))
        await world.settled()
        await restore(world)
        await has_status(world, flat, "Reserved")
        await world.settled()
    assert (await sequences(world))[str(flat)] == [1, 1]


async def test_a_promoted_copy_that_was_behind_catches_up_and_no_cache_outlives_it(world, stack):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    async with world.running():
        await world.send(crm.created(flat, deal, 0))
        await world.settled()
    await make_replica(world, stack)
    replica = await asyncpg.connect(world.settings.postgres_dsn.get_secret_value() + "_replica")
    # Another writer takes the version that the shard will remember with another state.
    await replica.execute("update objects set version = version + 1")
    await replica.close()

    async with world.running():
        await world.send(crm.confirmed(flat, deal, 1))
        await world.settled()
        await promote_replica(world, stack)
        await has_status(world, flat, "Booked")
        await world.settled()
    assert (await sequences(world))[str(flat)] == [1, 2, 2]
    await assert_no_dead_letter(world)


async def test_no_position_covers_work_that_a_restore_undid_though_it_kept_the_position(world):
    partition = "topic", 0
    connection = await world.connect()
    claim = Claim(connection, "chessboard")
    await claim.take({partition: Position(None, 5)})
    await claim.move({partition: 7}, {})
    await claim.confirm()
    await back_up(world)
    await restore(world)

    for attempt in claim.confirm(), claim.move({partition: 9}, {}):
        with pytest.raises(ClaimLostError):
            await attempt
    await connection.close()
    assert await world.sql("select next_offset from positions") == [{"next_offset": 7}]


@pytest.mark.parametrize(("in_place", "ingests"), [(True, 1), (False, 1), (True, 2)])
async def test_a_batch_that_was_on_its_way_cannot_overtake_what_a_restore_undid(
    world, stack, monkeypatch, in_place, ingests
):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    await back_up(world)
    sent, handle = [], Shard.handle
    monkeypatch.setattr(Shard, "handle", lambda to, batch: sent.append(batch) or handle(to, batch))
    async with world.running(ingests=ingests):
        await world.send(crm.created(flat, deal, 0))
        await world.settled()
        await world.send(confirmation := crm.confirmed(flat, deal, 1))
        await world.settled()
    late = next(batch for batch in sent if confirmation.record().value in batch)
    world.close()
    if not in_place:
        await administer(world, stack, "drop database {0} with (force)", "create database {0}")
    await restore(world)

    fault = await world.shard().handle(late)

    assert await world.sql("select event_type from history where message_id is not null") == []
    assert "restored" in fault
