"""A database knows its own records, and its own Kafka."""

import pytest

from domain.objects.property_object import STATUS_TOPIC
from persistence.events import change_log
from tests.api.support import receiving
from tests.compatibility.events import now
from tests.deploy.test_restore import back_up, restore
from tests.deploy.test_rollback import A, edit, is_checked, rollbacks, status_event, sync
from tests.support import crm
from tests.support.databases import new_world
from tests.support.world import eventually


@pytest.fixture
def staging(stack, template, world):
    """Another environment. It shares the home, where `back_up` leaves its file."""
    with new_world(stack, template, world.settings.home) as other:
        yield other
        other.close()


async def concern_kinds(world):
    return [row["kind"] for row in await world.sql("select kind from concerns order by id")]


async def test_records_that_another_program_or_database_wrote_prove_no_rollback(world, chessboard):
    await world.create_topics()
    sold, hidden = await world.add_flat(), await world.add_flat()
    await sync(world, chessboard, sold, "Sold")
    await edit(chessboard, "hide", hidden)
    async with world.running():
        await world.settled()
    connection = await world.connect()
    cursor = await change_log.head(connection)
    await world.send(
        crm.Message(STATUS_TOPIC, b"not ours"),
        crm.Message(STATUS_TOPIC, status_event(sold, "Sold", "Free", 2)),
        crm.Message(
            STATUS_TOPIC, status_event(hidden, "Hidden", "Free", 2), [("x-database", b"1")]
        ),
    )

    async with world.running():
        await eventually(lambda: is_checked(world))
    assert await rollbacks(chessboard) == []
    assert [(await world.flat(each))["status"] for each in (sold, hidden)] == ["Sold", "Hidden"]
    assert (await change_log.read(connection, cursor, 1)).items == []
    await connection.close()


@pytest.mark.parametrize("differs", ["topic", "cluster", "cluster, before it was recorded"])
async def test_a_staging_copy_posts_nothing_to_productions_webhook(
    world, staging, chessboard, differs
):
    await world.create_topics()
    await staging.create_topics()
    flat = await world.add_flat()
    async with receiving(chessboard, "shop") as shop:
        async with world.running():
            await edit(chessboard, "hide", flat)
            await eventually(lambda: shop.items)
            await world.settled()
            await eventually(lambda: is_checked(world))
        if differs != "topic":  # As if it had run on another cluster, under staging's names.
            topic = staging.settings.kafka_prefix + STATUS_TOPIC
            cluster = "production" if differs == "cluster" else None
            await world.sql("update live_since set topic = $1, cluster_id = $2", topic, cluster)
            await world.sql("update positions set topic = $1 where consumer = 'lookout'", topic)
        await back_up(world)
        await restore(staging)

        async with staging.running():
            await staging.send(now(crm.created, await staging.add_flat(), A))
            await eventually(lambda: staging.read(STATUS_TOPIC))
            await staging.settled()
            await eventually(lambda: is_checked(staging))
        assert len(shop.posts) == 1

    ((reason,),) = map(dict.values, await staging.sql("select last_error from webhooks"))
    assert "copy" in reason
    assert await concern_kinds(staging) == ["clone", "rollback"]
    (ours, *_), (theirs, *_) = await world.read(STATUS_TOPIC), await staging.read(STATUS_TOPIC)
    assert dict(ours.headers)["x-database"] != dict(theirs.headers)["x-database"]
    assert await concern_kinds(world) == []
