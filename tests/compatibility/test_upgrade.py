"""A database that a release wrote, under today's code. Every migration must pass these."""

from contextlib import closing
from decimal import Decimal
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.state import Status
from ops.editor import Editor
from ops.objects.importing import ObjectRow, import_objects
from ops.servers.backends import apply_migrations
from persistence.database import Database
from tests.api.support import serve
from tests.compatibility import release
from tests.compatibility.events import (
    cancelled,
    completed,
    created,
    deal_created,
    flats_file,
    now,
)
from tests.compatibility.release import FIRST_BUYER, NEXT_BUYER
from tests.deals.events import notifications
from tests.support import crm
from tests.support.world import apply, eventually

pytestmark = pytest.mark.usefixtures("released_data")
from_0_2 = pytest.mark.parametrize("version", release.VERSIONS[1:])
from_0_3 = pytest.mark.parametrize("version", release.VERSIONS[2:])
RESTATED = {("objects", name) for name in ("memory", "memory_version", "is_unfinished")}
"""Columns whose encoding a migration changes. The other tests check their meaning."""


def as_released(now, then):
    """`now` without the keys that `then` lacks: an answer may gain keys."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def still_promised(answer):
    """Sentences are wording, a lag grows, and the changelog tells of the one key that is gone."""
    if isinstance(answer, dict):
        return {
            key: still_promised(value)
            for key, value in answer.items()
            if key not in ("Mark", "Advice", "Explanation", "LagS")
        }
    return list(map(still_promised, answer)) if isinstance(answer, list) else answer


async def holder(world, flat):
    row = await world.flat(flat)
    return row["status"], row["hold_deal_id"]


async def cards(world, flats):
    rows = {flat: await world.flat(flat) for flat in flats}
    return {flat: (row["status"], *row["off_sale"]) for flat, row in rows.items()}


async def columns(world):
    rows = await world.sql("select * from information_schema.columns where table_schema = 'public'")
    ours = (row for row in rows if row["table_name"] != "chessboard_migrations")
    return {(row["table_name"], row["column_name"]) for row in ours}


async def test_migration_keeps_every_value_that_it_does_not_restate(world):
    async def values(table, column):
        rows = await world.sql(f"select {column}::text as value from {table} order by 1")
        return [row["value"] for row in rows]

    connection = await world.connect()
    world.sql = connection.fetch
    before = {place: await values(*place) for place in await columns(world)}

    assert await apply_migrations(world.settings)

    kept = (before.keys() & await columns(world)) - RESTATED
    assert len(kept) > 80
    assert [place for place in kept if await values(*place) != before[place]] == []
    await connection.close()


@pytest.mark.parametrize("version", ["0.2"])
async def test_the_ledger_of_a_schema_that_another_tool_shares_is_kept(world):
    await world.sql("alter table schema_migrations rename to chessboard_migrations")
    await world.sql("create table schema_migrations as select '20240101' as version")

    assert min(await apply_migrations(world.settings)) > 10
    assert await world.sql("select * from schema_migrations") == [{"version": "20240101"}]


async def test_commands_answer_as_the_release_did(chessboard, version):
    assert (await chessboard("migrate")).code == 0

    for command, then in release.recorded(version, "answers").items():
        answer, then = (await chessboard(*command.split(), "--json")).json, still_promised(then)
        assert as_released(answer, then) == then, command
    for command, keys in release.recorded(version, "keys").items():
        ran = await chessboard(*command.split(), "--json")
        assert ran.code == 0 or command == "verify", (command, ran.err)
        assert release.key_paths(ran.json) >= set(keys) - {"Mark"}, command


@from_0_2
async def test_tokens_keep_their_scopes_and_tenants(world, version):
    tokens = release.recorded(version, "tokens")
    await apply_migrations(world.settings)

    async with serve(world) as api:
        await api.get(f"/objects/{release.MOVED}", tokens["read"])
        await api.get(f"/objects/{release.MOVED}", tokens["developer"], status=404)
        await api.ask("POST", f"/objects/{release.FREE}/hide", tokens["developer"])
        await api.ask("PUT", "/objects", tokens["read"], json=[], status=403)


async def test_another_service_still_writes_to_objects(world):
    await apply_migrations(world.settings)
    await world.sql(
        """
        update objects set status = 'Free', hold_deal_id = null, reserved_until = null,
            version = version + 1, updated_by_user_id = gen_random_uuid()
        where id = $1
        """,
        release.RESERVED,
    )

    await apply(world.shard(), now(crm.created, release.RESERVED, NEXT_BUYER))

    assert await holder(world, release.RESERVED) == ("Reserved", NEXT_BUYER)


@from_0_2
async def test_each_flat_goes_on_from_what_every_writer_had_said(world):
    r = release
    await apply_migrations(world.settings)

    await apply(
        world.shard(),
        now(crm.cancelled, r.WHEN_FREE, FIRST_BUYER),
        now(crm.confirmed, r.SWEPT, FIRST_BUYER),
        now(crm.cancelled, r.WRITTEN_FROM_OUTSIDE, FIRST_BUYER),
        created(r.SNAPSHOT_FREE, NEXT_BUYER, 10),
        cancelled(r.SNAPSHOT_BOOKED, NEXT_BUYER, 10),
        now(crm.created, r.ARCHIVED, NEXT_BUYER),
        now(crm.created, r.SOLD_ELSEWHERE, NEXT_BUYER),
    )

    expected = {
        r.WHEN_FREE: ("Hidden", None),
        r.SWEPT: ("Booked", FIRST_BUYER),
        r.WRITTEN_FROM_OUTSIDE: ("Free", None),
        r.SNAPSHOT_FREE: ("Free", None),
        r.SNAPSHOT_BOOKED: ("Booked", NEXT_BUYER),
        r.ARCHIVED: ("Hidden", None),
        r.SOLD_ELSEWHERE: ("Sold", None),
    }
    assert {flat: await holder(world, flat) for flat in expected} == expected


@from_0_3
async def test_stored_hides_lists_and_letters_become_the_reasons_to_be_off_sale(world, chessboard):
    r = release
    await chessboard("migrate")
    await world.adopt()
    unknown = r.INVALID_AND_UNKNOWN, r.SET_ASIDE_AND_UNKNOWN
    rows = (ObjectRow(flat, crm.TENANT, r.TOWER, status=Status.FREE) for flat in unknown)
    with closing(Database(world.settings, "test")) as database:
        await import_objects(database, rows, Editor("talent"))

    expected = {
        r.HIDDEN_BY_A_PERSON: ("Hidden", "Hide"),
        r.WHEN_FREE: ("Reserved", "Hide"),
        r.ARCHIVED: ("Hidden", "Archived"),
        r.HIDDEN_WITH_ITS_PROJECT: ("Hidden", "Hide"),
        r.WITHDRAWN: ("Hidden", "Withdrawn"),
        r.SELLERS_HOLD: ("Hidden", "Withdrawn"),  # That release had one word for both.
        r.UNLISTED: ("Hidden", "Unlisted"),
        r.LISTED_AS_SOLD: ("Sold",),
        r.HIDDEN_AND_WITHDRAWN: ("Hidden", "Hide", "Withdrawn"),
        r.HELD_AND_WITHDRAWN: ("Reserved", "Withdrawn"),
        r.HIDDEN_FROM_OUTSIDE: ("Hidden", "Hide"),
        r.HIDDEN_FROM_OUTSIDE_WHILE_DOWN: ("Hidden", "Hide"),
        r.INSERTED_FROM_OUTSIDE: ("Hidden", "Hide"),
        r.INVALID_SALE_OF_A_HOLD: ("Reserved", "Doubt"),
        r.SET_ASIDE_CONFIRMATION: ("Reserved", "Doubt"),
        **dict.fromkeys((r.INVALID_HOLD, r.SET_ASIDE_HOLD, *unknown), ("Hidden", "Doubt")),
        **dict.fromkeys((r.INVALID_RELEASE, r.SET_ASIDE_RELEASE), ("Reserved",)),
        **dict.fromkeys((r.INVALID_BUT_STALE, r.INVALID_AND_DISCARDED), ("Free",)),
    }
    assert await cards(world, expected) == expected
    # That release kept no history of an outside write.
    checks = (await chessboard("verify", "--json")).json["Checks"]
    named = {each["Id"] for check in checks for each in check["Breaches"]}
    assert named == {str(r.WRITTEN_FROM_OUTSIDE)}


@from_0_3
async def test_the_changelogs_command_lifts_a_stored_hide_of_a_project_and_no_more(
    world, chessboard
):
    await chessboard("migrate")

    await chessboard("objects", "unhide", "--project", release.WING, "--all")

    assert await cards(world, release.WING_FLATS) == {
        release.HIDDEN_WITH_ITS_PROJECT: ("Free",),
        release.SELLERS_HOLD_IN_A_HIDDEN_PROJECT: ("Hidden", "Withdrawn"),
    }


@from_0_3
async def test_a_list_that_repeats_its_stored_price_does_not_undo_a_persons(world, chessboard):
    flat = release.REPRICED
    await chessboard("migrate")
    await chessboard("objects", "price", flat, 7_500_000)

    row = ObjectRow(flat, crm.TENANT, release.TOWER, price=Decimal(7_700_000))
    with closing(Database(world.settings, "test")) as database:
        await import_objects(database, [row], Editor("talent"))

    last = (await chessboard("objects", "history", flat, "--json")).json[-1]
    assert last["Changed"] == {"Price": {"From": 7_700_000, "To": 7_500_000}}


@pytest.mark.parametrize("version", ["0.2"])
async def test_verify_names_the_flats_that_the_release_left_free_and_the_service_heals_them(
    world, chessboard
):
    await chessboard("migrate")
    checks = {each["Name"]: each for each in (await chessboard("verify", "--json")).json["Checks"]}
    named = {each["Id"] for each in checks["never-wrongly-free"]["Breaches"]}
    assert named == set(map(str, release.WRONGLY_FREE))

    await world.create_topics()
    async with world.running():
        still_free = f"objects where status = 'Free' and id::text = any('{{{','.join(named)}}}')"
        await eventually(lambda: world.sql(f"select from {still_free} having count(*) = 0"))
    statuses = [(await world.flat(flat))["status"] for flat in release.WRONGLY_FREE]
    assert statuses == ["Sold", "Booked", "Reserved"]


async def test_a_duplicate_that_the_old_inbox_had_forgotten_is_found_in_the_history(world):
    (seen,) = await world.sql("select * from history where entity_id = $1", release.RESERVED)
    duplicate = created(release.RESERVED, FIRST_BUYER, 10)
    duplicate.value["MessageId"] = seen["message_id"]
    await world.sql("delete from inbox")
    await apply_migrations(world.settings)

    await apply(world.shard(), duplicate)

    assert (await world.history(release.RESERVED))[-1]["outcome"] == "skipped-duplicate"


async def test_duplicates_and_outdated_events_are_still_recognised(world):
    (seen,) = await world.sql("select * from history where entity_id = $1", release.RESERVED)
    duplicate = created(release.RESERVED, FIRST_BUYER, 10)
    duplicate.value["Payload"]["BookingId"] = seen.get("booking_id", uuid4())
    duplicate.value["MessageId"] = seen["message_id"]
    await apply_migrations(world.settings)

    await apply(
        world.shard(),
        duplicate,
        created(release.RELEASED_EARLY, FIRST_BUYER, 10),
        completed(release.RELISTED, FIRST_BUYER, 30),
        created(release.BOOKED, NEXT_BUYER, 5),
    )

    assert (await world.history(release.RESERVED))[-1]["outcome"] == "skipped-duplicate"
    for flat in (release.RELEASED_EARLY, release.RELISTED):
        assert await holder(world, flat) == ("Free", None)
    assert await holder(world, release.BOOKED) == ("Booked", FIRST_BUYER)
    assert await world.sql("select from waiting_events where entity_id = $1", release.BOOKED) == []


async def test_waits_settle_letters_replay_and_the_outbox_goes_out(world, chessboard):
    unsent = await world.sql("select topic, value from outbox")
    assert {row["topic"] for row in unsent} > {CHESSBOARD.output_topic}
    await world.create_topics(*release.CONSUMERS)
    await chessboard("migrate")
    await chessboard(
        "objects", "import", flats_file(world, release.FLATS[-2:]), "--blank-status", "Free"
    )
    await world.send(
        cancelled(release.AWAITING_RELEASE, FIRST_BUYER, 20),
        cancelled(release.MISMATCHED, FIRST_BUYER, 20),
        deal_created(release.DEAL_WITHOUT_MEMBERS, 0, {release.INVESTOR: "Investor"}),
    )
    assert await world.count("waiting_events where event_at < '2025-01-01'") == 0
    # The recorded waits last an hour, and a refused message rests for a minute.
    await world.sql("update waiting_events set due_at = now()")
    await world.sql("update outbox set refused_at = refused_at - interval '1 min'")

    async with world.running(*release.CONSUMERS):
        replay = await chessboard("dlq", "replay", "--object", release.NEVER_FOUND)
        await world.settled()

    assert replay.code == 0, replay.err
    assert await holder(world, release.AWAITING_RELEASE) == ("Booked", NEXT_BUYER)
    assert await holder(world, release.MISMATCHED) == ("Reserved", NEXT_BUYER)
    for flat in (release.CONTESTED, release.LATE_IMPORT, release.NEVER_FOUND):
        assert await holder(world, flat) == ("Reserved", FIRST_BUYER)
    lettered = {row["entity_id"] for row in await world.open_letters()}
    assert lettered & {None, *release.FLATS} == {None, release.CONTESTED}
    told = {each["DealId"] for each in await notifications(world)}
    assert str(release.DEAL_WITHOUT_MEMBERS) in told
    for row in unsent:
        assert row["value"] in [record.value for record in await world.read(row["topic"])]
