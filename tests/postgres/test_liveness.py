"""Slow, silent, frozen and back again: each is told from the others."""

import asyncio
import time
from contextlib import closing
from uuid import uuid4

import pytest

from actors.dependencies import probing
from chaos.proxy import Proxy
from infra import kafka
from infra.loops import keep_running
from infra.telemetry import Telemetry
from ops.local.ports import LOOPBACK, free_port
from persistence.database import TOO_SLOW, Database
from persistence.service import upkeep
from persistence.service.seats import Seats
from tests.faults.observe import Logs
from tests.postgres.support import ask, dsn_of, role, url_of, via
from tests.support.world import eventually

SEATS_HELD = """
    select pid from pg_locks join pg_database on database = pg_database.oid
    where locktype = 'advisory' and datname = current_database()
"""


async def test_a_holder_whose_loop_is_busy_keeps_its_seat(world):
    async def work(_):
        before = await world.sql(SEATS_HELD)
        time.sleep(3)  # Longer than Postgres lets a seat's session be silent.
        assert await world.sql(SEATS_HELD) == before != []

    await Seats(world.settings, "relay", 1).occupy(work)


async def test_a_holder_whose_loop_is_stuck_gives_up_its_seat(world, monkeypatch):
    monkeypatch.setattr("infra.pulse._STUCK_AFTER_S", 0)

    async def work(_):
        time.sleep(1.5)
        await asyncio.sleep(30)

    with pytest.raises(TimeoutError, match="stuck"):
        await Seats(world.settings, "relay", 1).occupy(work)


async def test_a_slow_statement_is_told_from_a_silent_server(world, monkeypatch):
    proxy = Proxy(url_of(world).port)
    async with proxy.serving():
        proxied = via(world, dsn_of(world, ports=[proxy.port]))
        with closing(Database(proxied.settings, "test", timeout_s=0.5)) as database:
            with pytest.raises(TOO_SLOW):
                async with database.connection() as connection:
                    await connection.execute("select pg_sleep(30)")
            async with database.connection():
                proxy.silence()
            with pytest.raises(TimeoutError):
                async with database.connection() as connection:
                    await connection.execute("select")

            # A link that fell silent while nobody used it is replaced, and costs no failure.
            async with database.connection():
                proxy.silence()
            monkeypatch.setattr("persistence.database._CHECK_AFTER_IDLE_S", 0)
            async with database.connection() as connection:
                assert await connection.fetchval("select 1") == 1


@pytest.mark.parametrize("writer", ["shard-0", "lookout"])
async def test_a_writer_that_freezes_inside_a_copy_loses_its_locks(world, writer):
    flat, observer = await world.add_flat(), await world.connect()

    async def rows():
        yield f"{uuid4()}\n".encode()
        await asyncio.Future()

    async def freeze():
        async with database.transaction() as connection:
            await connection.execute("select from objects for update")
            await connection.copy_to_table("project_recounts", source=rows(), timeout=600)

    with closing(Database.for_batches(world.settings, writer)) as database:
        frozen = asyncio.create_task(freeze())
        await eventually(lambda: upkeep.end_stalled_sessions(observer))
        assert await observer.fetchval("select id from objects for update", timeout=30) == flat
        frozen.cancel()
        await asyncio.gather(frozen, observer.close(), return_exceptions=True)


async def assert_resumes_without_its_backoff(settings, attempt, bring_back, monkeypatch):
    monkeypatch.setattr("infra.loops.FIRST_DELAY_S", 3600)
    telemetry, worked = Telemetry("test", "info"), asyncio.Event()
    logs = Logs(telemetry)

    async def work(_):
        await attempt()
        worked.set()
        await asyncio.Future()

    with probing(settings):
        loop = asyncio.create_task(keep_running("test", work, telemetry))
    try:
        await eventually(lambda: logs.of("fault"))
        await asyncio.sleep(1.5)  # The probes must not cause retries while the server is away.
        assert len(logs.of("fault")) == 1
        await bring_back()
        await eventually(worked.is_set)
    finally:
        loop.cancel()
        await asyncio.gather(loop, return_exceptions=True)


async def test_work_resumes_as_soon_as_postgres_is_back(world, monkeypatch):
    async with role(world, "connection limit 0") as (name, user):
        service = via(world, dsn_of(world, user=user))
        await assert_resumes_without_its_backoff(
            service.settings,
            lambda: ask(service, "select 1"),
            lambda: world.sql(f"alter role {name} connection limit -1"),
            monkeypatch,
        )


async def test_work_resumes_as_soon_as_kafka_is_back(world, monkeypatch):
    proxy = Proxy(int(world.settings.kafka_bootstrap.rpartition(":")[2]))
    port = free_port()
    world.configure(kafka_bootstrap=f"{LOOPBACK}:{port}")

    async def attempt():
        async with kafka.admin(world.settings):
            pass

    async with proxy.serving():
        door = await asyncio.start_server(proxy._accept, LOOPBACK, port, start_serving=False)
        await assert_resumes_without_its_backoff(
            world.settings, attempt, door.start_serving, monkeypatch
        )
        door.close()
