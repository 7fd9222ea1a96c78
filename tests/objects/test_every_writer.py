"""What people, the inventory, snapshots and the sweep do together, through the public doors."""

import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from persistence.events import gaps
from tests.api.support import row, serve
from tests.objects.flat import REPAIR, Flat
from tests.support import crm
from tests.support.crm import now
from tests.support.world import apply, eventually

A, B = uuid4(), uuid4()


@pytest.fixture
async def api(world):
    async with serve(world) as api:
        yield api


LATE = [(crm.completed, ("Sold", None)), (crm.confirmed, ("Booked", A))]


@pytest.mark.parametrize(("event", "state"), LATE)
async def test_unhide_goes_straight_on_to_what_the_crm_did_meanwhile(world, flat, event, state):
    await flat.edit("hide")
    await flat.hears(event, A, 1)
    assert await flat.state() == ("Hidden", None)

    await flat.edit("unhide")

    assert await flat.state() == state
    sent = [each["Payload"] for each in await world.unsent_json()]
    assert [(each["ToStatus"], each["Implied"]) for each in sent[1:]] == [
        ("Free", True),
        (state[0], False),
    ]


@pytest.mark.parametrize(("event", "state"), LATE)
async def test_a_late_event_undoes_the_sweep_and_the_wish_still_stands(world, flat, event, state):
    await flat.hears(crm.created, A, 1)
    await flat.edit("hide", "--when-free")
    await flat.sweep()
    assert await flat.state() == ("Hidden", None)

    await flat.hears(event, A, 2)

    assert await flat.state() == state
    assert (await world.flat(flat.id))["off_sale"] == ["Hide"]


async def test_a_hidden_flat_that_the_inventory_has_sold_is_sold_once_unhidden(flat):
    await flat.edit("hide")
    await flat.read("import", Status="Sold")
    await flat.edit("unhide")
    assert await flat.state() == ("Sold", None)


async def test_a_release_gives_the_flat_to_the_next_buyer_and_replaying_says_so(
    world, flat, chessboard
):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.created, B, 2)
    (letter,) = await world.open_letters()

    await flat.edit("release", "--deal", A)

    assert await flat.state() == ("Reserved", B)
    for choice in ([letter["id"]], ["--object", flat.id]):
        assert (await chessboard("dlq", "replay", *choice)).code == 0
    assert "closed by the release" in (await chessboard("dlq", "replay", letter["id"])).out


async def test_a_hold_stays_its_deals_when_the_flat_moves_to_another_tenant(flat):
    await flat.hears(crm.created, A, 1)
    await flat.edit("move", "--to-tenant", uuid4())
    await flat.hears(crm.completed, A, now())
    assert await flat.state() == ("Sold", None)


async def test_a_lagging_sync_does_not_sell_a_relisted_flat_again(flat):
    await flat.hears(crm.completed, A, 1)
    await flat.read("import", Status="Sold")
    await flat.edit("relist")
    await flat.read("import", Status="Sold")
    assert await flat.state() == ("Free", None)


async def put_as_of_now(api, scope, rows):
    as_of = {"asOf": crm.at(now()).isoformat()}
    await api.ask("PUT", "/objects", await api.token(scope), json=rows, params=as_of)


async def test_the_inventory_ends_no_hold_and_closes_no_letter(world, flat, api):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.created, B, 3)

    await put_as_of_now(api, "inventory", [flat.row(Status="Free")])

    assert await flat.state() == ("Reserved", A)
    assert len(await world.open_letters()) == 1
    await flat.hears(crm.completed, A, 2)
    assert await flat.state() == ("Sold", None)


async def test_only_the_crms_token_states_and_ends_a_hold(flat, api):
    held = flat.row(Status="Booked", HoldDealId=str(A), BookedUntil=crm.at(10**6).isoformat())
    as_of, token = {"asOf": crm.at(now()).isoformat()}, await api.token("inventory")
    await api.ask("PUT", "/objects", token, json=[held], params=as_of, status=422)
    await put_as_of_now(api, "crm", [held])
    assert await flat.state() == ("Booked", A)
    await put_as_of_now(api, "crm", [flat.row(Status="Free")])
    assert await flat.state() == ("Free", None)


async def test_rows_that_change_nothing_hide_no_difference_from_reconcile(flat, api):
    await put_as_of_now(api, "inventory", [flat.row(Status="Free")])
    ran = await flat.reconcile(100, Status="Sold")
    assert (ran.code, ran.json["ChangedSince"], ran.json["Remaining"]) == (1, 0, 1)


async def test_a_false_cancellation_dated_ahead_is_reported_and_repaired(flat):
    await flat.hears(crm.confirmed, A, 1)
    await flat.hears(crm.cancelled, A, now(280))
    booked, t = {"Status": "Booked", "HoldDealId": A, "BookedUntil": crm.at(10**6)}, now()

    assert (await flat.reconcile(t, **booked)).code == 1
    assert (await flat.reconcile(t, *REPAIR, **booked)).code == 0
    assert await flat.state() == ("Booked", A)


async def test_a_crm_that_writes_moscow_time_as_utc_is_still_put_in_order(world):
    await world.add_flats(flats := [uuid4() for _ in range(200)])
    t, shard = now(3 * 3600), world.shard()
    await apply(shard, *(crm.cancelled(flat, A, t + 1) for flat in flats))
    await apply(shard, *(crm.created(flat, A, t) for flat in flats))
    assert await world.count("objects where status = 'Free'") == 200


async def test_the_sweep_waits_for_a_living_crm_or_for_a_long_silence(world, flat):
    await world.create_topics()
    world.configure(sweep_interval_s=0.05)
    forgotten, other = await world.add_flat(), await world.add_flat()
    await flat.hears(crm.created, A, 0, ReserveExpiresAt=crm.at(now(-600)))
    long_ago = crm.at(0) - timedelta(hours=7)
    await apply(world.shard(), crm.created(forgotten, A, -9 * 3600, ReserveExpiresAt=long_ago))

    async with world.running():
        await eventually(lambda: world.count("objects where status_source = 'HoldExpiry'"))
        await asyncio.sleep(0.3)
        assert await flat.state() == ("Reserved", A)

        await world.send(crm.cancelled(other, B, now()))
        await eventually(lambda: world.count(f"objects where id = '{flat.id}' and status = 'Free'"))


async def test_a_skipped_or_refused_event_leaves_the_last_editor_and_the_tag(flat, api):
    await flat.edit("hide")
    path, token = f"/objects/{flat.id}", await api.token("read")
    before = await api.ask("GET", path, token)

    await flat.hears(crm.cancelled, A, 1)
    await flat.hears(crm.created, A, 2, TenantId=uuid4())

    after = await api.ask("GET", path, token)
    assert (after.data, after.headers["ETag"]) == (before.data, before.headers["ETag"])


async def test_a_gap_stays_open_while_a_flat_that_was_edited_since_is_unchecked(
    world, flat, chessboard
):
    await chessboard("objects", "hide", await world.add_flat())
    connection = await world.connect()
    await gaps.add(connection, CHESSBOARD.name, ("a topic", 0), gaps.Cause.RECORDS_DELETED, 0, 9)
    await connection.close()

    ran = await flat.reconcile(now(), Status="Free")

    assert (ran.code, ran.json["GapsClosed"]) == (0, 0)


async def test_reconciling_one_project_answers_for_no_other(world, flat, chessboard):
    other, project = Flat(world, chessboard, await world.add_flat()), uuid4()
    await other.edit("move", "--to-project", project)

    async def remaining():
        return (await chessboard("status", "--json")).json["LastReconciliation"]["Remaining"]

    await flat.reconcile(now(), Status="Sold")
    await other.reconcile(now(), "--project", project, Status="Free", ProjectId=project)
    assert await remaining() == 1
    await flat.reconcile(now(), "--project", crm.PROJECT, *REPAIR, Status="Sold")
    assert await remaining() == 0


async def test_changes_has_the_published_source_and_the_author_of_a_wish(world, flat, chessboard):
    await flat.hears(crm.created, A, 1)
    await flat.edit("hide", "--when-free", "--by", "anna")
    await flat.hears(crm.cancelled, A, 2)
    await flat.edit("unhide")
    await flat.reconcile(now(), *REPAIR, Status="Hidden")
    await flat.hears(crm.completed, B, now())
    await flat.edit("unhide")

    listed = (await chessboard("changes", "--json")).json
    sent = [each["Payload"]["StatusSource"] for each in await world.unsent_json()]
    assert [each["Source"] for each in listed] == sent
    assert (listed[2]["ToStatus"], listed[2]["Author"]) == ("Hidden", "anna")


async def test_a_tenant_sees_neither_a_former_tenants_deal_nor_an_operators_words(flat, api):
    heir = uuid4()
    token = await api.token("developer", heir, name="their cabinet")
    await flat.edit("move", "--to-tenant", heir)
    await flat.hears(crm.created, A, 1)
    cursor = (await api.get("/changes", token))["Next"]
    await flat.hears(crm.confirmed, A, now())
    path = f"/objects/{flat.id}"
    places = path, "/objects", f"/projects/{crm.PROJECT}/chessboard", f"/changes?cursor={cursor}"
    for place in (*places, f"{path}/history"):
        assert str(A) not in (await api.ask("GET", place, token)).words
    assert (await api.get(path, await api.token("read")))["HoldDealId"] == str(A)

    await flat.edit("release", "--deal", A)
    await api.ask("POST", f"{path}/hide", token, json={"Reason": "a show flat"})
    steps = (await api.get(f"{path}/history", token))["Items"]
    assert [(each["Author"], each["Login"], each["Reason"]) for each in steps[-2:]] == [
        (None, None, ""),
        ("their cabinet", None, "a show flat"),
    ]


async def test_the_inventory_does_not_lift_what_the_crms_snapshot_brought_in_hidden(world, api):
    await put_as_of_now(api, "crm", [hidden := row(Status="Hidden")])
    await api.add(hidden | {"Status": "Free"})
    assert (await world.flat(hidden["PropertyObjectId"]))["status"] == "Hidden"
