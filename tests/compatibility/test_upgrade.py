"""A database that the release wrote, under today's code. Every migration must pass these."""

import pytest

from domain.crm_events import CHESSBOARD
from infra.metrics import CLOCK_AHEAD
from ops.servers.backends import apply_migrations
from tests.compatibility import release
from tests.compatibility.events import (
    cancelled,
    completed,
    confirmed,
    created,
    deal_created,
    flats_file,
)
from tests.compatibility.release import FIRST_BUYER, NEXT_BUYER
from tests.deals.events import notifications
from tests.support.crm import Message
from tests.support.world import apply, eventually

pytestmark = pytest.mark.usefixtures("released_data")


def as_released(now, then):
    """`now` without the keys that `then` lacks: an answer may gain keys."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


async def holder(world, flat):
    row = await world.flat(flat)
    return row["status"], row["hold_deal_id"]


async def test_migration_keeps_every_stored_value(world):
    tables = await world.sql(
        """
        select table_name, string_agg(column_name, ', ') as columns from information_schema.columns
        where table_schema = 'public' and table_name <> 'schema_migrations' group by table_name
        """
    )
    queries = [
        f"select row({t['columns']})::text from {t['table_name']} order by 1" for t in tables
    ]
    before = {query: await world.sql(query) for query in queries}
    assert sum(map(bool, before.values())) >= 12

    assert await apply_migrations(world.settings)

    assert {query: await world.sql(query) for query in queries} == before


async def test_commands_answer_as_the_release_did(chessboard):
    assert (await chessboard("migrate")).code == 0

    for command, then in release.recorded(release.ANSWERS).items():
        now = (await chessboard(*command.split(), "--json")).json
        assert as_released(now, then) == then, command
    for command, keys in release.recorded(release.KEYS).items():
        ran = await chessboard(*command.split(), "--json")
        assert ran.code == 0, (command, ran.err)
        assert release.key_paths(ran.json) >= set(keys), command


async def test_duplicates_and_outdated_events_are_still_recognised(world):
    (seen,) = await world.history(release.RESERVED)
    duplicate = created(release.FREE, FIRST_BUYER, 10)
    duplicate.value["MessageId"] = seen["message_id"]
    await apply_migrations(world.settings)

    await apply(
        world.shard(),
        duplicate,
        created(release.RELEASED_EARLY, FIRST_BUYER, 10),
        completed(release.RELISTED, FIRST_BUYER, 30),
        created(release.BOOKED, NEXT_BUYER, 5),
    )

    for flat in (release.FREE, release.RELEASED_EARLY, release.RELISTED):
        assert await holder(world, flat) == ("Free", None)
    assert await holder(world, release.BOOKED) == ("Booked", FIRST_BUYER)
    assert await world.sql("select from waiting_events where entity_id = $1", release.BOOKED) == []


async def test_waits_settle_letters_replay_and_the_outbox_goes_out(world, chessboard):
    unsent = await world.sql("select topic, value from outbox")
    assert {row["topic"] for row in unsent} > {CHESSBOARD.output_topic}
    await chessboard("migrate")
    await chessboard("objects", "import", flats_file(world, release.FLATS[-2:]))
    await world.send(
        cancelled(release.AWAITING_RELEASE, FIRST_BUYER, 20),
        cancelled(release.MISMATCHED, FIRST_BUYER, 20),
        deal_created(release.DEAL_WITHOUT_MEMBERS, 0, {release.INVESTOR: "Investor"}),
    )
    # The recorded waits last an hour.
    await world.sql("update waiting_events set due_at = now()")

    async with world.running(*release.CONSUMERS):
        replay = await chessboard("dlq", "replay", "--object", release.NEVER_FOUND)
        await world.settled()

    assert replay.code == 0, replay.err
    assert await holder(world, release.AWAITING_RELEASE) == ("Booked", NEXT_BUYER)
    assert await holder(world, release.MISMATCHED) == ("Reserved", NEXT_BUYER)
    for flat in (release.CONTESTED, release.LATE_IMPORT, release.NEVER_FOUND):
        assert await holder(world, flat) == ("Reserved", FIRST_BUYER)
    assert [row["entity_id"] for row in await world.open_letters()] == [None, release.CONTESTED]
    told = {each["DealId"] for each in await notifications(world)}
    assert str(release.DEAL_WITHOUT_MEMBERS) in told
    for row in unsent:
        assert row["value"] in [record.value for record in await world.read(row["topic"])]
    assert (await chessboard("verify")).code == 0


@pytest.mark.skipif(not release.is_in_history(), reason=f"git has no commit {release.COMMIT} here")
async def test_the_release_keeps_running_on_the_new_schema_and_then_hands_over(
    world, chessboard, tmp_path
):
    async def becomes(flat, *expected):
        async def is_so():
            return await holder(world, flat) == expected

        await eventually(is_so)

    code, flat = tmp_path / "release", release.FREE
    with release.released_code(code):
        # At Ray's default priority, its actors would starve beside the other tests' processes.
        service = world.service("--with=notifications", "--with=messenger", RAY_worker_niceness="0")
    with service:
        assert CLOCK_AHEAD.name not in service.get("/metrics"), "this is not the release"
        await world.send(created(flat, FIRST_BUYER, 100))
        await becomes(flat, "Reserved", FIRST_BUYER)
        assert (await chessboard("migrate")).code == 0

        await chessboard("objects", "import", flats_file(world, [release.LATE_IMPORT]))
        await world.send(
            confirmed(flat, FIRST_BUYER, 110),
            cancelled(release.RESERVED, NEXT_BUYER, 110),
            deal_created(release.DEAL_WITHOUT_MEMBERS, 0, {release.INVESTOR: "Investor"}),
            Message("pin.crm.deal-completed.v1", b"{}"),
        )
        await becomes(flat, "Booked", FIRST_BUYER)
        await becomes(release.LATE_IMPORT, "Reserved", FIRST_BUYER)
        await world.send(created(flat, NEXT_BUYER, 130), cancelled(flat, FIRST_BUYER, 120))
        await becomes(flat, "Reserved", NEXT_BUYER)
        await world.settled(waits=False)
    assert service.process.returncode == 0
    assert '"Event":"fault"' not in service.log_path.read_text()

    async with world.running():
        await world.send(confirmed(flat, FIRST_BUYER, 115), confirmed(flat, NEXT_BUYER, 140))
        await world.settled(waits=False)

    assert await holder(world, flat) == ("Booked", NEXT_BUYER)
    changes = [event["Payload"] for event in await world.read_json(CHESSBOARD.output_topic)]
    assert [
        (each["Sequence"], each["ToStatus"])
        for each in changes
        if each["PropertyObjectId"] == str(flat)
    ] == list(enumerate(["Reserved", "Booked", "Free", "Reserved", "Booked"], 1))
    assert (await chessboard("verify")).code == 0
