"""The repair after a rollback never frees a flat, and says when it is done."""

import time
from uuid import UUID, uuid4

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from actors.relay import repair
from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from tests.api.support import receiving, serve
from tests.compatibility.events import now
from tests.deploy.test_restore import back_up, has_status, make_replica, promote_replica, restore
from tests.deploy.test_rollback import A, B, edit, is_checked, readers_agree, rollbacks, sync
from tests.support import crm
from tests.support.jobs import impatient, mended, reported  # noqa: F401
from tests.support.world import apply, eventually


async def statuses(world, *flats):
    return [(await world.flat(each))["status"] for each in flats]


async def repaired(world):
    await eventually(lambda: world.sql("select from repair where done_at is not null"))
    await world.settled()


async def attention(chessboard):
    items = (await chessboard("status", "--json")).json["Attention"]
    return {each["Kind"]: each for each in items}


async def set_aside(world, chessboard, *events):
    await chessboard("pause", "--reason", "a bad night")
    await world.send(*events)
    assert (await chessboard("resume", "--set-aside-until", "0s")).code == 0
    await world.settled()


async def test_a_list_with_no_ids_that_is_imported_again_meets_its_flats_past(world, chessboard):
    await world.create_topics()
    file = world.settings.home / "list.csv"
    file.write_text("Секция;Этаж;Номер;Статус\n" + "".join(f"А;1;{n};Свободна\n" for n in "123"))

    async def imported():
        await edit(chessboard, "import", file, "--project", crm.PROJECT, "--tenant", crm.TENANT)
        flats = (await chessboard("objects", "list", "--json")).json
        return [(UUID(each["PropertyObjectId"]), each["Status"]) for each in flats]

    await back_up(world)
    sold, hidden, free = (flat for flat, _ in await imported())
    async with world.running():
        await world.send(now(crm.created, sold, A), now(crm.completed, sold, A))
        await edit(chessboard, "hide", hidden)
        await world.settled()
    await restore(world)

    async with world.running():
        await eventually(lambda: world.sql("select from repair where done_at is not null"))
        await world.settled(waits=False)
    assert await imported() == [(sold, "Sold"), (hidden, "Hidden"), (free, "Free")]


async def test_a_false_release_that_had_been_set_aside_frees_nothing(world, chessboard):
    await world.create_topics()
    held_before, held_after, ended_since = flats = [uuid4() for _ in range(3)]
    await world.add_flats(flats)
    async with world.running():
        await world.send(now(crm.created, held_before, A), now(crm.created, ended_since, A))
        await world.settled()
        await back_up(world)
        await world.send(now(crm.created, held_after, A))
        await world.settled()
        false = [now(crm.cancelled, each, A) for each in (held_before, held_after)]
        await set_aside(world, chessboard, *false)
    await restore(world)
    await world.send(now(crm.cancelled, ended_since, A), *false)

    async with world.running():
        await repaired(world)
        assert await statuses(world, *flats) == ["Hidden", "Hidden", "Free"]
        (concern,) = await rollbacks(chessboard)
        assert [str(each) in concern["Detail"] for each in flats] == [True, True, False]

        await world.send(now(crm.confirmed, held_before, A), now(crm.expired, held_after, A))
        await world.settled()
    assert await statuses(world, *flats) == ["Booked", "Free", "Free"]
    assert await world.open_letters() == []
    assert (verified := await chessboard("verify")).code == 0, verified.out


async def test_a_failover_that_lost_no_status_event_is_told_from_a_crash(world, chessboard, stack):
    await world.create_topics()
    flat = await world.add_flat()
    async with world.running():
        await world.send(now(crm.created, flat, A))
        await world.settled()
        await eventually(lambda: is_checked(world))
    # A crash may lose positions, which do not wait for the disk, but no work.
    await world.sql("update positions set next_offset = 0 where consumer = 'chessboard'")
    await world.sql("update live_since set checked_incarnation = 'before the crash'")
    async with world.running():
        await repaired(world)
    assert await rollbacks(chessboard) == []

    await make_replica(world, stack)
    async with world.running():
        await set_aside(world, chessboard, now(crm.cancelled, flat, A))
    await promote_replica(world, stack)
    async with world.running():
        await eventually(lambda: rollbacks(chessboard))
        await repaired(world)
    assert await statuses(world, flat) == ["Hidden"]


@pytest.mark.usefixtures("impatient")
async def test_a_repair_that_stands_still_is_reported_and_offers_nothing(
    world, chessboard, monkeypatch
):
    monkeypatch.setattr(repair, "_STILL_POLLS", 1)
    await world.create_topics()
    hidden, sold = await world.add_flat(), await world.add_flat()
    await chessboard("pause", "--reason", "it was on when the backup was made")
    await back_up(world)
    await chessboard("resume")
    async with world.running():
        await edit(chessboard, "hide", hidden)
        await world.send(now(crm.completed, sold, A))
        await world.settled()
    await restore(world)
    assert (await attention(chessboard))["repairing"]["Command"] == "chessboard run"

    async with serve(world) as api, receiving(chessboard, "shop") as shop, world.running() as run:
        assert await statuses(world, hidden, sold) == ["Hidden", "Free"]
        await reported(world, run.telemetry, "lookout", "The repair waits")
        assert "under way" in (await attention(chessboard))["repairing"]["Text"]
        assert await readiness(api) == 503
        assert (shop.posts, len(await world.read(STATUS_TOPIC))) == ([], 2)

        await chessboard("resume")
        await mended(world, run.telemetry, "lookout")
        await repaired(world)
        assert await readiness(api) == 200
        await eventually(lambda: shop.items)
    items = await attention(chessboard)
    assert "repairing" not in items
    assert "The repair was done" in items["rollback"]["Text"]
    assert {each["Object"]["Status"] for each in shop.items} == {"Hidden", "Sold"}


async def readiness(api):
    async with api.client.get(f"{api.url}/readyz") as response:
        return response.status


async def test_a_hide_that_no_event_told_of_outlasts_the_lists_word(world, chessboard):
    await world.create_topics()
    listed_before, listed_after = flats = [uuid4(), uuid4()]
    await world.add_flats(flats)
    await sync(world, chessboard, listed_before, "Hidden")
    await back_up(world)
    await sync(world, chessboard, listed_after, "Hidden")
    async with world.running():
        for flat in flats:
            await edit(chessboard, "hide", flat)
        await world.settled()
    await restore(world)

    async with world.running():
        await repaired(world)
    for flat in flats:
        await sync(world, chessboard, flat, "Free")
    assert await statuses(world, *flats) == ["Hidden", "Hidden"]

    await edit(chessboard, "hide", listed_before)
    assert (await chessboard("dlq", "discard", "--code", "doubted", "--reason", "done")).code == 0
    assert await statuses(world, *flats) == ["Hidden", "Free"]


async def test_each_flats_last_record_is_enough_as_on_a_compacted_topic(world, chessboard):
    await world.create_topics()
    sold, held, hidden = flats = [uuid4() for _ in range(3)]
    await world.add_flats(flats)
    await edit(chessboard, "hide", sold)
    async with world.running():
        await world.send(now(crm.created, held, A))
        await world.settled()
        await back_up(world)
        await edit(chessboard, "unhide", sold)
        await edit(chessboard, "release", held, "--deal", A, "--reason", "lost")
        await world.send(now(crm.created, sold, A), now(crm.created, hidden, A))
        await world.send(now(crm.cancelled, hidden, A))
        await world.settled()
        superseded = len(await world.read(STATUS_TOPIC))
        await edit(chessboard, "hide", hidden)
        await world.send(now(crm.completed, sold, A), now(crm.created, held, B))
        await world.settled()
    async with kafka.admin(world.settings) as admin:
        partition = TopicPartition(world.settings.kafka_prefix + STATUS_TOPIC, 0)
        await admin.delete_records({partition: RecordsToDelete(superseded)})
    await restore(world)

    async with world.running():
        await repaired(world)
        assert await statuses(world, *flats) == ["Sold", "Reserved", "Hidden"]
        await eventually(
            lambda: readers_agree(world, {sold: "Sold", held: "Reserved", hidden: "Hidden"})
        )
    assert (await world.flat(held))["hold_deal_id"] == B
    assert await world.open_letters() == []


async def test_after_a_mere_restart_a_missing_status_topic_stops_no_event(world):
    await world.create_topics()
    flat = await world.add_flat()
    async with kafka.admin(world.settings) as admin:
        await admin.delete_topics([world.settings.kafka_prefix + STATUS_TOPIC])
    await world.sql("update live_since set checked_incarnation = 'before the restart'")

    async with world.running():
        await world.send(now(crm.created, flat, A))
        await has_status(world, flat, "Reserved")


@pytest.mark.usefixtures("impatient")
async def test_the_sweep_waits_for_a_repair_that_cannot_read_the_status_topic(world):
    await world.create_topics()
    flat = await world.add_flat()
    await apply(world.shard(), crm.created(flat, A, 0, ReserveExpiresAt=crm.at(5)))
    async with kafka.admin(world.settings) as admin:
        await admin.delete_topics([world.settings.kafka_prefix + STATUS_TOPIC])
    await world.sql("insert into repair (whole_at) values (now())")
    world.configure(sweep_grace_s=0, sweep_interval_s=0.1, sweep_silence_s=0)

    async with world.running() as running:
        await reported(world, running.telemetry, "lookout", "does not show")
        (sweep,) = (job for job in running.telemetry.jobs if job.name == "sweep")
        asked_at = time.time()
        await eventually(lambda: (sweep.succeeded_at or 0) > asked_at)
        assert await statuses(world, flat) == ["Reserved"]

        await world.create_topics()
        await has_status(world, flat, "Free")
