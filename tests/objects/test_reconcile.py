from uuid import uuid4

import pytest

from actors.shard.commands import Wake
from domain.objects.crm_events import CHESSBOARD
from persistence.events import gaps
from persistence.objects import reconciliations
from tests.support import crm
from tests.support.world import apply

OURS, THEIRS = uuid4(), uuid4()
AS_OF = 1000
UNTIL = crm.at(86_400)
REPAIR = "--apply", "--reason", "the CRM is right", "--by", "anna"


def hold(flat, deal=OURS, until=UNTIL, status="Reserved"):
    return flat, status, deal, until, until


@pytest.fixture
async def reconcile(world, chessboard, tmp_path):
    await world.create_topics()

    async def run(rows, *options, as_of=None):
        header = ("PropertyObjectId", "Status", "HoldDealId", "ReservedUntil", "BookedUntil")
        path = tmp_path / "export.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in (header, *rows)))
        time = as_of or crm.at(AS_OF)
        return await chessboard("objects", "reconcile", path, "--as-of", time, "--json", *options)

    return run


@pytest.fixture
def reserved(world):
    shard = world.shard()

    async def add(t=0):
        flat = await world.add_flat()
        await apply(shard, crm.created(flat, OURS, t, ReserveExpiresAt=UNTIL))
        return flat

    return add


async def everything(world):
    return {str(row["id"]): row for row in await world.sql("select * from objects")}


def kinds(ran):
    return {each["PropertyObjectId"]: each["Kind"] for each in ran.json["Differences"]}


async def test_each_kind_is_reported_then_repaired_and_no_other_flat_is_touched(
    world, reconcile, reserved
):
    repairable = {
        "held-there": hold(await world.add_flat(), status="Booked"),
        "held-here": (await reserved(), "Свободна"),
        "another-holder": hold(await reserved(), THEIRS),
        "another-stage": hold(await reserved(), status="Booked"),
        "another-timer": hold(await reserved(), until=crm.at(90_000)),
        "sold-there": (await reserved(), "Sold"),
        "hidden-there": (await world.add_flat(), "Hidden"),
    }
    for_a_person = {
        "hidden-here": hold(await world.add_flat("Hidden")),
        "unknown-here": (uuid4(), "Free"),
    }
    agreeing = [
        hold(await reserved(), until=UNTIL.replace(second=0)),
        (await reserved(), "Reserved"),
        (await world.add_flat("Hidden"), "Free"),
        (await reserved(AS_OF + 1), "Free"),
    ]
    await reserved()
    await apply(world.shard(), crm.completed(sold := await world.add_flat(), OURS, 0))
    for_a_person["sold-here"] = sold, "Free"
    rows = [*repairable.values(), *for_a_person.values(), *agreeing]
    expected = {str(row[0]): kind for kind, row in (repairable | for_a_person).items()}
    await world.drop_unsent()
    before = await everything(world)

    ran = await reconcile(rows)
    assert (ran.code, kinds(ran), ran.json["ChangedSince"]) == (1, expected, 1)
    assert "not running" in ran.err
    assert await everything(world) == before

    ran = await reconcile(rows, *REPAIR)
    assert (ran.code, ran.json["Repaired"], ran.json["Remaining"]) == (1, 7, 3)
    after = await everything(world)
    touched = {flat for flat in before if before[flat]["version"] != after[flat]["version"]}
    assert touched == {str(row[0]) for row in repairable.values()}
    assert set(kinds(await reconcile(rows)).values()) == set(for_a_person)

    flat = repairable["another-holder"][0]
    sent = [each["Payload"] for each in await world.unsent_json()]
    moves = [each for each in sent if each["PropertyObjectId"] == str(flat)]
    assert [(each["ToStatus"], each["HoldDealId"]) for each in moves] == [
        ("Free", None),
        ("Reserved", str(THEIRS)),
    ]
    step = (await world.history(flat))[-1]
    assert (step["author"], step["reason"]) == ("anna", "the CRM is right")

    ran = await reconcile(rows, *REPAIR, "--relist")
    assert (ran.json["Repaired"], ran.json["Remaining"]) == (1, 2)
    assert (await world.flat(for_a_person["sold-here"][0]))["status"] == "Free"
    assert (await world.flat(for_a_person["hidden-here"][0]))["status"] == "Hidden"


async def test_a_hold_with_no_deal_in_the_export_is_reported_and_not_guessed(world, reconcile):
    flat = await world.add_flat()
    (difference,) = (await reconcile([(flat, "Booked")], *REPAIR)).json["Differences"]
    assert "HoldDealId and BookedUntil" in difference["NextStep"]
    assert (await world.flat(flat))["off_sale"] == ["Doubt"]


async def test_a_short_export_frees_nobodys_holds_beyond_its_scope_and_limit(
    world, reconcile, reserved
):
    listed, absent, elsewhere = (
        await reserved(),
        [await reserved(), await reserved()],
        await reserved(),
    )
    await world.sql("insert into projects (id) values ($1)", project := uuid4())
    await world.sql("update objects set project_id = $1 where id = $2", project, elsewhere)
    rows, complete = [hold(listed)], ("--complete", "--project", crm.PROJECT, *REPAIR)
    before = await everything(world)

    assert (await reconcile(rows, *REPAIR)).code == 0
    assert (await reconcile(rows, "--complete", *REPAIR)).code == 2
    assert (await reconcile(rows, "--apply")).code == 2
    assert (
        "right export" in (await reconcile(rows, "--complete", "--project", project, *REPAIR)).err
    )
    assert "in the future" in (await reconcile(rows, *complete, as_of=UNTIL)).err
    ran = await reconcile(rows, *complete, "--max-changes", 1)
    assert (ran.code, ran.json["Repaired"], ran.json["IsOverLimit"]) == (1, 0, True)
    assert await everything(world) == before

    assert (await reconcile(rows, *complete, "--max-changes", 2)).code == 0
    free = await world.sql("select id from objects where status = 'Free'")
    assert {each["id"] for each in free} == set(absent)


async def test_a_repair_closes_the_letters_it_makes_moot_and_outlasts_old_events(
    world, reconcile, reserved
):
    world.configure(ordering="arrival")
    differing, agreeing, vague = flats = [await reserved() for _ in range(3)]
    await apply(world.shard(), *(crm.created(flat, THEIRS, 50) for flat in flats))
    assert len(await world.open_letters()) == 3
    world.configure(ordering="event-time")

    ran = await reconcile([hold(differing, THEIRS), hold(agreeing), (vague, "Reserved")], *REPAIR)

    assert (ran.code, ran.json["LettersClosed"]) == (0, 2)
    assert [each["entity_id"] for each in await world.open_letters()] == [vague]
    await apply(world.shard(), crm.cancelled(differing, THEIRS, AS_OF - 1))
    assert (await world.flat(differing))["hold_deal_id"] == THEIRS


async def test_a_gap_closes_only_when_a_later_export_of_everything_agrees(
    world, database, reconcile, reserved
):
    one, other = await reserved(), await reserved()
    async with database.connection() as connection:
        await gaps.add(connection, CHESSBOARD.name, ("t", 0), gaps.Cause.RECORDS_DELETED, 1, 5)
    await world.sql("update gaps set found_at = $1", crm.at(AS_OF - 1))
    whole = [hold(one), hold(other)]

    async def outcome(rows, **options):
        closed = (await reconcile(rows, **options)).json["GapsClosed"]
        async with database.connection() as connection:
            return closed, (await reconciliations.last(connection)).remaining

    assert await outcome(whole, as_of=crm.at(AS_OF - 2)) == (0, 0)
    assert await outcome([hold(one)]) == (0, 0)
    assert await outcome([hold(one), (other, "Free")]) == (0, 1)
    assert await outcome(whole) == (1, 0)


async def test_a_hold_that_the_sweep_freed_since_is_given_back_if_the_export_has_it(
    world, reconcile, reserved
):
    ran_out, extended, sold = await reserved(), await reserved(), await reserved()
    await apply(
        world.shard(), wakes=[Wake(f, expired_timer=UNTIL) for f in (ran_out, extended, sold)]
    )
    rows = [hold(ran_out), hold(extended, until=crm.at(90_000), status="Booked"), (sold, "Sold")]

    ran = await reconcile(rows, *REPAIR)

    assert sorted(kinds(ran).values()) == ["held-there", "held-there", "sold-there"]
    assert (ran.code, ran.json["Remaining"], ran.json["ChangedSince"]) == (0, 0, 0)
    statuses = [(await world.flat(each))["status"] for each in (ran_out, extended, sold)]
    assert statuses == ["Reserved", "Booked", "Sold"]


async def test_it_waits_until_the_service_has_read_past_the_export(world, reconcile):
    flat = await world.add_flat()
    await world.send(crm.created(flat, OURS, 0))

    ran = await reconcile([hold(flat)], *REPAIR, "--patience", 0)
    assert (ran.code, ran.out) == (1, "")
    assert "The service is not running" in ran.err

    async with world.running():
        ran = await reconcile([hold(flat)], "--patience", 60)
    assert (ran.code, ran.json["Differences"]) == (0, [])


async def test_a_repair_of_the_state_does_not_hide_that_the_owner_differs(
    world,
    chessboard,
    reserved,
    tmp_path,
):
    await world.create_topics()
    path = tmp_path / "export.csv"
    path.write_text(f"PropertyObjectId,TenantId,Status\n{await reserved()},{uuid4()},Free")
    ran = await chessboard(
        "objects", "reconcile", path, "--as-of", crm.at(AS_OF), "--json", *REPAIR
    )
    assert (ran.code, [*kinds(ran).values()]) == (1, ["another-owner"])
    assert await world.count("objects where status = 'Free'") == 1


async def test_an_import_as_of_a_time_says_what_holds_it_ends_and_refuses_to_end_many(
    world,
    chessboard,
    reserved,
    tmp_path,
    monkeypatch,
):
    rows = [f"{await reserved()},{crm.TENANT},{crm.PROJECT},Free" for _ in range(2)]
    path = tmp_path / "stale.csv"
    path.write_text("\n".join(["PropertyObjectId,TenantId,ProjectId,Status", *rows]))
    command = "objects", "import", path, "--as-of", crm.at(AS_OF)
    assert "ends or replaces: 2" in (await chessboard(*command, "--dry-run")).err

    monkeypatch.setattr("ops.objects.importing.MAX_HOLDS_ENDED", 1)

    assert (await chessboard(*command)).code == 1
    assert await world.count("objects where status = 'Reserved'") == 2
