"""What the pages say while something is down."""

import socket
from uuid import uuid4

from pydantic import SecretStr

from infra.metrics import CONSUMER_LAG
from infra.telemetry import series
from ops.local.ports import free_port
from persistence.service.services import ActorDescription
from tests.console.support import BOARD, announce, serve
from tests.support.world import eventually


async def test_without_postgres_a_page_says_so(world):
    world.configure(postgres_dsn=SecretStr(f"postgresql://me:s3cret@127.0.0.1:{free_port()}/none"))
    async with serve(world.settings) as site:
        for path in ("/", BOARD, f"/objects/{uuid4()}", "/letters"):
            page = await site.text(path, 503)
            assert "Postgres does not answer" in page
            assert "s3cret" not in page
        await eventually(lambda: site.says("/", "Out of date since 20", 503))


async def test_a_locked_table_is_not_taken_for_a_dead_server(world, site):
    await world.add_flat()
    connection = await world.connect()
    async with connection.transaction():
        await connection.execute("lock objects, services")
        for path in ("/", BOARD, "/"):
            page = await site.text(path, 503)
            assert "may have locked a table" in page
            assert "does not answer" not in page
    await connection.close()
    assert await site.says(BOARD, "1 in all")


async def test_a_silent_kafka_puts_every_page_out_of_date_and_the_lag_is_unknown(world):
    await world.add_flat()
    await announce(world)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        world.configure(kafka_bootstrap=f"127.0.0.1:{silent.getsockname()[1]}")
        async with serve(world.settings) as site:
            site.totals.gauges[series(CONSUMER_LAG, {"consumer": "chessboard"})] = 0
            await eventually(lambda: site.says(BOARD, "UTC. Kafka does not answer"))
            overview = await site.text("/")
    assert "Consumer lag unknown" in overview
    assert "All is well" not in overview


async def test_events_that_no_copy_reads_in_time_put_every_page_out_of_date(world, site):
    await announce(world, barrier_age_s=20)
    await eventually(lambda: site.says("/letters", "The CRM’s events are not being read in time"))
    assert "All is well" not in await site.text("/")
    await announce(world, barrier_age_s=1)
    await eventually(lambda: site.says("/", "All is well"))


async def test_another_copys_frozen_actor_is_named_and_no_restart_is_promised(world, site):
    await announce(world, "http://one")
    await announce(world, "http://two", actors=[ActorDescription("shard-0", "", "down", 1, "")])
    await eventually(lambda: site.says("/letters", "shard-0 of the copy at http://two has been"))
    assert await site.says("/letters", "if it stays down, restart the service")
