"""How a schema changes while others are using it."""

import asyncio
import json
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from ops.servers.backends import apply_migrations
from persistence.schema import LATEST
from tests.compatibility import release
from tests.compatibility.events import cancelled, confirmed, created
from tests.compatibility.release import FIRST_BUYER, NEXT_BUYER
from tests.support.world import eventually

pytestmark = [
    pytest.mark.usefixtures("released_data"),
    pytest.mark.parametrize("version", release.VERSIONS[-1:]),
]


async def is_migrated(world):
    query = "select from chessboard_migrations where number > $1"
    return bool(await world.sql(query, release.SCHEMA))


async def test_migrate_names_a_running_older_copy_and_goes_on_once_it_is_silent(world, chessboard):
    copy = {"Id": str(uuid4()), "Url": "http://old:8700", "DashboardUrl": None, "Ready": True}
    copy |= {"Shards": 2, "Consumers": [], "Actors": [], "BarrierAgeS": {}}
    await world.sql("insert into services values ($1, now(), $2)", copy["Id"], json.dumps(copy))

    refused = await chessboard("migrate")
    assert (refused.code, await is_migrated(world)) == (1, False)
    assert "http://old:8700" in refused.err

    await world.sql("update services set seen_at = now() - interval '7 s'")
    assert (await chessboard("migrate", "--json")).json["SchemaVersion"] == LATEST


async def test_nobody_queues_behind_a_migration_that_waits_for_a_lock(world, capsys):
    report = await world.connect()
    async with report.transaction():
        await report.execute("select from objects")
        migration = asyncio.create_task(apply_migrations(world.settings))
        waits = "select from pg_locks where relation = 'objects'::regclass and not granted"
        await eventually(lambda: world.sql(waits))
        async with asyncio.timeout(30):
            assert await world.count("objects") > 0
        assert not migration.done()
    await report.close()

    assert LATEST in await migration
    assert "waits for it" in capsys.readouterr().err


@pytest.mark.skipif(not release.is_in_history(), reason=f"git has no commit {release.COMMIT} here")
async def test_the_documented_steps_hand_over_from_the_running_release(world, tmp_path):
    flat = release.FREE

    def is_held(status, deal):
        query = "select from objects where (id, status, hold_deal_id) = ($1, $2, $3)"
        return eventually(lambda: world.sql(query, flat, status, deal))

    await world.create_topics(*release.CONSUMERS)
    with release.released_code(tmp_path / "release"):
        old = world.service()
    with old, world.service() as new:
        await world.send(created(flat, FIRST_BUYER, 100))
        await is_held("Reserved", FIRST_BUYER)
        assert not await is_migrated(world)
        assert old.url in new.log_path.read_text()

        await world.send(confirmed(flat, FIRST_BUYER, 110))
        assert old.stop() == 0
        await world.send(created(flat, NEXT_BUYER, 130), cancelled(flat, FIRST_BUYER, 120))
        await is_held("Reserved", NEXT_BUYER)
        await eventually(lambda: is_published(world, flat, 4))
        new.wait_until_ready()

        await world.sql("insert into chessboard_migrations values ($1)", LATEST + 1)
        assert await asyncio.to_thread(new.process.wait, 60) == 1

    logs = old.log_path.read_text() + new.log_path.read_text()
    assert '"Event":"fault"' not in logs
    assert "Install the newer release" in logs
    assert await changes(world, flat) == dict(
        enumerate(["Reserved", "Booked", "Free", "Reserved"], 1)
    )


async def changes(world, flat):
    payloads = [event["Payload"] for event in await world.read_json(CHESSBOARD.output_topic)]
    return {e["Sequence"]: e["ToStatus"] for e in payloads if e["PropertyObjectId"] == str(flat)}


async def is_published(world, flat, sequence):
    return sequence in await changes(world, flat)
