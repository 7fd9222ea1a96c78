"""Support's work and the nightly job, through an API that has no way to Kafka."""

from uuid import uuid4

import pytest

from ops.api import reconciling
from tests.api.support import row, serve
from tests.support import crm
from tests.support.world import World, apply, eventually

ANNA = {"X-On-Behalf-Of": "Анна Ёлкина"}
WHY = {"Reason": "ticket 4711"}


@pytest.fixture
def ordering():
    return "event-time"


@pytest.fixture
async def api(world, ordering):
    world.configure(ordering=ordering)
    without_kafka = world.settings.model_copy(update={"kafka_bootstrap": "", "kafka_prefix": ""})
    async with serve(World(without_kafka)) as api:
        yield api


@pytest.fixture
async def caught_up(world):
    """For the tests in which no service runs, and nothing is published."""
    await world.sql("insert into caught_up (at) values ('infinity')")


def exported(flat, status="Free", **columns):
    return {"PropertyObjectId": flat, "Status": status} | columns


async def reconcile(api, token, rows, *, status=200, **query):
    query = {"asOf": crm.at(600).isoformat()} | query
    answer = await api.ask(
        "POST", "/reconciliations", token, params=query, json=rows, status=status
    )
    return answer.data


async def last_act(api, flat):
    steps = await api.every(f"/objects/{flat}/history", await api.token("read"))
    *_, step = (each for each in steps if each["Author"])
    return step["EventType"], step["Author"], step["Login"]


async def test_a_stuck_hold_a_terminated_sale_and_a_nightly_repair_need_only_http(world, api):
    world.configure(ordering_wait_s=0)
    await world.create_topics()
    support, nightly = await api.token("operator", name="desk"), await api.token("crm", name="job")
    stuck, sold, missed, late = await api.add(*(row(number) for number in "1234"))
    gone, heir, buyer, unheard, newest = (uuid4() for _ in range(5))

    async def attention():
        items = (await api.get("/attention", support))["Items"]
        # Only `chessboard run` lists itself as running.
        return {each["Kind"]: each for each in items if each["Kind"] != "service-stopped"}

    async def has_both():
        return {"dead-letters", "sale-terminated"} <= set(await attention())

    async with world.running():
        await world.send(crm.created(stuck, gone, 0), crm.completed(sold, buyer, 0))
        await world.settled()
        await world.send(crm.created(stuck, heir, 10), crm.deal_cancelled(sold, buyer, 10))
        await eventually(has_both)

        (letter,) = await api.every("/letters", support, code="hold-mismatch")
        release = WHY | {"DealId": letter["HoldDealId"]}
        path = f"/objects/{letter['PropertyObjectId']}/release"
        flat = (await api.ask("POST", path, support, json=release, headers=ANNA)).data
        assert (flat["Status"], flat["HoldDealId"]) == ("Reserved", str(heir))
        assert await last_act(api, stuck) == ("Release", "desk", "Анна Ёлкина")
        await api.ask("POST", path, support, json=release, status=409)

        path = f"/objects/{(await attention())['sale-terminated']['PropertyObjectId']}/relist"
        assert (await api.ask("POST", path, support, json=WHY, headers=ANNA)).data[
            "Status"
        ] == "Free"
        assert await last_act(api, sold) == ("Relist", "desk", "Анна Ёлкина")
        assert await attention() == {}

        # Its event is on Kafka and not yet read, which must not pass for a difference.
        await world.send(crm.created(late, newest, crm.now()))
        until, as_of = crm.at(86_400).isoformat(), crm.at(crm.now()).isoformat()
        export = [exported(stuck, "Reserved"), exported(sold), exported(late, "Reserved")]
        export.append(exported(missed, "Booked", HoldDealId=str(unheard), BookedUntil=until))
        night = {"asOf": as_of, "complete": "true", "project": str(crm.PROJECT)}
        report = await reconcile(api, nightly, export, **night)
        assert (report["Kinds"], report["Remaining"]) == ({"held-there": 1}, 1)
        assert set(await attention()) == {"differences"}

        report = await reconcile(api, nightly, export, apply="true", **night)
        assert (report["Repaired"], report["Remaining"]) == (1, 0)
        assert await last_act(api, missed) == ("Reconcile", "job", None)
        before = await api.every("/objects", support), await world.count("history")
        report = await reconcile(api, nightly, export, apply="true", **night)
        assert (report["Repaired"], report["Differences"]) == (0, [])
        assert (await api.every("/objects", support), await world.count("history")) == before
        assert await attention() == {}
        await world.settled()

    published = await world.read_json("pin.chessboard.property-object-status-changed.v1")
    told = {each["Payload"]["PropertyObjectId"]: each["Payload"]["ToStatus"] for each in published}
    assert told == {stuck: "Reserved", sold: "Free", missed: "Booked", late: "Reserved"}


async def test_a_terminated_sale_that_stays_sold_is_acknowledged(world, api):
    (flat,), token, deal = await api.add(row()), await api.token("operator", name="desk"), uuid4()
    await apply(world.shard(), crm.completed(flat, deal, 0), crm.deal_cancelled(flat, deal, 1))
    path, stays = f"/objects/{flat}/acknowledge", WHY | {"Kind": "sale-terminated"}

    await api.ask("POST", path, token, json=WHY | {"Kind": "second-sale"}, status=409)
    assert (await api.ask("POST", path, token, json=stays, headers=ANNA)).data["Status"] == "Sold"

    assert flat not in str(await api.get("/attention", token))
    assert await last_act(api, flat) == ("Acknowledge", "desk", "Анна Ёлкина")
    await api.ask("POST", path, token, json=stays, status=409)


async def test_a_release_and_a_relisting_need_a_reason_and_a_release_the_right_deal(world, api):
    (flat,), token, deal = await api.add(row()), await api.token("operator"), str(uuid4())
    await apply(world.shard(), crm.created(flat, deal, 0))
    for body in (None, {}, WHY, {"DealId": deal}, {"DealId": deal, "Reason": " "}):
        await api.ask("POST", f"/objects/{flat}/release", token, json=body, status=400)
    another = WHY | {"DealId": str(uuid4())}
    await api.ask("POST", f"/objects/{flat}/release", token, json=another, status=409)
    await api.ask("POST", f"/objects/{flat}/relist", token, json={"Reason": ""}, status=400)
    await api.ask("POST", f"/objects/{flat}/relist", token, json=WHY, status=409)
    assert (await world.flat(flat))["status"] == "Reserved"


@pytest.mark.parametrize("ordering", ["arrival"])
async def test_letters_are_listed_replayed_and_discarded_and_show_no_price(world, api):
    token, holder, never = await api.token("operator", name="desk"), uuid4(), uuid4()
    (flat,) = await api.add(row())
    await apply(world.shard(), crm.created(flat, holder, 0), crm.completed(flat, uuid4(), 2))
    await apply(world.shard(), crm.completed(never, uuid4(), 0, CompletedAt="yesterday"))
    sale, invalid = letters = await api.every("/letters", token, limit=1)
    assert "9500000" not in str(letters)
    assert await api.every("/letters", token, object=flat) == [sale]
    await api.get("/letters?code=nonsense", token, status=400)
    replay, discard = f"/letters/{sale['Id']}/replay", f"/letters/{invalid['Id']}/discard"

    assert (
        "still refused"
        in (await api.ask("POST", f"/letters/{invalid['Id']}/replay", token, status=409)).words
    )
    await apply(world.shard(), crm.cancelled(flat, holder, 1))
    assert (await api.ask("POST", f"{replay}?dryRun=true", token)).data["ToStatus"] == "Sold"
    assert (await api.ask("POST", f"{discard}?dryRun=true", token)).data["Outcome"] == "discarded"
    assert len(await world.open_letters()) == 2

    assert (await api.ask("POST", replay, token, headers=ANNA)).data["ToStatus"] == "Sold"
    assert await last_act(api, flat) == ("DealCompletedEvent", "desk", "Анна Ёлкина")
    await api.ask("POST", discard, token, json=WHY, headers=ANNA)
    *_, step = await world.history(never)
    assert (step["event_type"], step["author"], step["login"]) == ("Discard", "desk", "Анна Ёлкина")
    for path in (replay, discard):
        assert (await api.ask("POST", path, token)).data["Outcome"] == "already-closed"
    assert await api.every("/letters", token) == []
    assert "ticket 4711" in (await api.every("/letters", token, all="true"))[1]["Resolution"]
    await api.ask("POST", "/letters/999/replay", token, status=404)
    await api.ask("POST", f"/letters/{2**63}/discard", token, status=400)


async def test_a_discard_says_when_it_puts_a_flat_on_sale_and_can_be_told_not_to(world, api):
    (flat,), token = await api.add(row()), await api.token("operator")
    claims = (crm.created(flat, uuid4(), t, ReserveExpiresAt="soon") for t in (0, 1))
    await apply(world.shard(), *claims)

    async def discard(path):
        answer = await api.ask("POST", f"/letters/{path}", token)
        return answer.data["ObjectsPutOnSale"], (await world.flat(flat))["status"]

    assert await discard("1/discard?maxChanges=0") == (0, "Hidden")
    await api.ask("POST", "/letters/2/discard?maxChanges=0", token, status=409)
    assert await discard("2/discard?dryRun=true") == (1, "Hidden")
    assert await discard("2/discard") == (1, "Free")
    assert await discard("2/discard") == (0, "Free")


async def test_a_tenants_operator_sees_and_touches_only_its_own(world, api):
    rival, their_deal, own_deal = uuid4(), uuid4(), uuid4()
    ours, our_sale, theirs, their_sale = await api.add(
        row("1"), row("2"), row("3", rival), row("4", rival)
    )
    shard = world.shard()
    for flat, sale, deal, tenant in (
        (ours, our_sale, own_deal, crm.TENANT),
        (theirs, their_sale, their_deal, rival),
    ):
        await apply(shard, crm.completed(sale, deal, 0, TenantId=tenant))
        await apply(shard, crm.deal_cancelled(sale, deal, 1, TenantId=tenant))
        await apply(shard, crm.created(flat, deal, 0, TenantId=tenant))
        await apply(shard, crm.cancelled(flat, deal, 1, TenantId=tenant, DealId="nonsense"))
    await apply(shard, crm.created(ours, their_deal, 2, TenantId=rival))
    token = await api.token("operator", crm.TENANT)
    own, *others = await api.every("/letters", await api.token("operator"))
    assert len(others) == 2

    assert await api.every("/letters", token, limit=1) == [own]
    assert await api.every("/letters", token, deal=str(their_deal)) == []
    items = (await api.get("/attention", token))["Items"]
    assert [(each["Kind"], each["PropertyObjectId"]) for each in items] == [
        ("sale-terminated", our_sale),
        ("dead-letters", None),
    ]
    before = await world.sql("select * from objects order by id")
    release = WHY | {"DealId": str(their_deal)}
    await api.ask("POST", f"/objects/{theirs}/release", token, json=release, status=404)
    await api.ask("POST", f"/objects/{their_sale}/relist", token, json=WHY, status=404)
    stays = WHY | {"Kind": "sale-terminated"}
    await api.ask("POST", f"/objects/{their_sale}/acknowledge", token, json=stays, status=404)
    for letter in others:
        for verb in ("replay", "discard"):
            await api.ask("POST", f"/letters/{letter['Id']}/{verb}", token, status=404)
    assert await world.sql("select * from objects order by id") == before

    await api.ask("POST", f"/letters/{own['Id']}/discard", await api.token("operator", name="root"))
    await api.ask("POST", f"/objects/{our_sale}/relist", token, json=WHY)
    assert (await api.get("/attention", token))["Items"] == []
    again = await api.ask("POST", f"/letters/{own['Id']}/discard", token)
    assert "root" not in again.words + str(await api.every("/letters", token, all="true"))


@pytest.mark.parametrize("ordering", ["arrival"])
async def test_no_answer_tells_a_tenant_the_deal_of_a_flats_former_owner(
    world, api, chessboard, caught_up
):
    (held, sold), heir, deal = await api.add(row("1"), row("2")), uuid4(), uuid4()
    await apply(world.shard(), crm.created(held, deal, 0), crm.completed(sold, deal, 0))
    await apply(world.shard(), crm.deal_cancelled(sold, deal, 1))
    await chessboard("objects", "move", held, sold, "--to-tenant", heir, "--reason", "a merger")
    await apply(world.shard(), crm.created(held, uuid4(), crm.now(1), TenantId=heir))

    async def answers(tenant):
        token, guess = await api.token("operator", tenant), WHY | {"DealId": str(uuid4())}
        (letter,) = await api.every("/letters", token)
        export, now = [exported(held)], crm.at(crm.now()).isoformat()
        found = [
            letter,
            await api.get("/attention", token),
            (await api.ask("POST", f"/letters/{letter['Id']}/replay?dryRun=true", token)).data,
            (await api.ask("POST", f"/objects/{held}/release", token, json=guess, status=409)).data,
            await reconcile(api, await api.token("crm", tenant), export, asOf=now),
        ]
        return [str(deal) in str(each) for each in found]

    assert await answers(None) == [True] * 5
    assert await answers(heir) == [False] * 5


async def test_a_reconciliation_keeps_the_commands_guards(world, api, caught_up):
    flats, token = await api.add(row("1"), row("2")), await api.token("crm")
    export = [exported(flat, "Sold", Price=9_500_000) for flat in flats]

    await api.ask("POST", "/reconciliations", token, json=export, status=400)
    for status, query in (
        (400, {"asOf": "2026-01-01T00:00:00"}),
        (400, {"complete": "true"}),
        (400, {"relist": "true"}),
        (422, {"asOf": crm.at(crm.now(60)).isoformat()}),
        (422, {"project": str(uuid4())}),
    ):
        await reconcile(api, token, export, status=status, apply="true", **query)
    for faulty in ([], {}, [*export, exported(str(uuid4()), "Perhaps")]):
        await reconcile(api, token, faulty, status=422, apply="true")
    assert (await reconcile(api, token, export, apply="true", maxChanges=1))["IsOverLimit"]
    assert await world.count("objects where status = 'Free'") == 2

    assert (await reconcile(api, token, export, apply="true", maxChanges=2))["Repaired"] == 2
    assert [each["Price"] for each in await api.every("/objects", token)] == [None, None]


async def test_a_tenants_export_repairs_and_tells_of_only_its_own(world, api, caught_up):
    rival, their_deal = uuid4(), uuid4()
    ours, listed, lacking = await api.add(row("1"), row("2", rival), row("3", rival))
    holds = (crm.created(flat, their_deal, 0, TenantId=rival) for flat in (listed, lacking))
    await apply(world.shard(), *holds, crm.created(ours, uuid4(), 0))
    export = [exported(ours), exported(listed, TenantId=str(crm.TENANT))]

    token = await api.token("crm", crm.TENANT)
    report = await reconcile(api, token, export, apply="true", complete="true")

    assert [each["PropertyObjectId"] for each in report["Differences"]] == [ours]
    statuses = [(await world.flat(flat))["status"] for flat in (ours, listed, lacking)]
    assert statuses == ["Free", "Reserved", "Reserved"]


async def test_without_kafka_nothing_is_compared_until_the_service_has_caught_up(
    world, api, chessboard, monkeypatch, tmp_path
):
    monkeypatch.setattr(reconciling, "PATIENCE_S", 0)
    (flat,), token = await api.add(row()), await api.token("crm")
    await world.sql("insert into caught_up (at) values (now())")
    (export := tmp_path / "export.csv").write_text(f"PropertyObjectId,Status\n{flat},Sold\n")
    words = "objects", "reconcile", export, "--as-of", crm.at(0), "--patience", 0, "--json"

    refusal = await reconcile(api, token, [exported(flat, "Sold")], status=503, apply="true")
    ran = await chessboard(*words, CHESSBOARD_KAFKA_BOOTSTRAP="")

    assert "The service is not running" in refusal["detail"]
    assert (ran.code, ran.err.strip()) == (1, refusal["detail"])
    assert await world.count("reconciliations") == 0
    await world.sql("update caught_up set at = 'infinity'")
    assert (await chessboard(*words, CHESSBOARD_KAFKA_BOOTSTRAP="")).json["Remaining"] == 1
