import asyncio
from io import BytesIO
from uuid import uuid4

from ops.api.calls import MAX_BODY_BYTES
from ops.api.imports import ImportRow
from ops.lists.columns import COLUMNS
from tests.api.support import PUBLIC_BOARD, flats_on, row
from tests.support import crm
from tests.support.world import apply


async def test_a_developer_hides_and_unhides_under_the_tokens_name_and_the_persons(world, api):
    (flat,), token = await api.add(row()), await api.token("developer", crm.TENANT, "portal")
    assert len(flats_on(await api.get(PUBLIC_BOARD))) == 1

    hidden = await api.ask(
        "POST",
        f"/objects/{flat}/hide",
        token,
        headers={"X-On-Behalf-Of": "Анна Ёлкина"},
        json={"Reason": "a show flat"},
    )
    assert (hidden.data["Status"], hidden.data["StatusSource"]) == ("Hidden", "Developer")
    assert flats_on(await api.get(PUBLIC_BOARD)) == []
    assert (
        "already Hidden"
        in (await api.ask("POST", f"/objects/{flat}/hide", token, status=409)).words
    )
    await api.ask("POST", f"/objects/{flat}/unhide", token)

    steps = await api.every(f"/objects/{flat}/history", token)
    assert [(s["Author"], s["Login"], s["Reason"], s["Sequence"]) for s in steps] == [
        ("portal", "Анна Ёлкина", "a show flat", 1),
        ("portal", None, "", 2),
    ]
    assert len(await world.unsent()) == 2
    await apply(world.shard(), crm.created(flat, uuid4(), 0))
    await api.ask("POST", f"/objects/{flat}/hide", token, status=409)


async def test_a_held_flat_is_hidden_as_its_hold_ends_if_the_developer_says_when_free(world, api):
    (flat,), token, deal = await api.add(row()), await api.token("developer", crm.TENANT), uuid4()
    await apply(world.shard(), crm.created(flat, deal, 0))

    await api.ask("POST", f"/objects/{flat}/hide?dryRun=true", token, status=400)
    held = (await api.ask("POST", f"/objects/{flat}/hide", token, json={"WhenFree": True})).data
    await apply(world.shard(), crm.cancelled(flat, deal, 1))

    assert (held["Status"], held["HideWhenFree"]) == ("Reserved", True)
    assert (await world.flat(flat))["status"] == "Hidden"


async def test_a_flat_that_the_inventory_withdrew_is_unhidden_only_by_overruling_it(api):
    (flat,), token = await api.add(row(Status="Hidden")), await api.token("developer", crm.TENANT)
    path = f"/objects/{flat}/unhide"

    refusal = await api.ask("POST", path, token, status=409)
    freed = (await api.ask("POST", path, token, json={"OverruleInventory": True})).data

    assert "Withdrawn" in refusal.words
    assert (freed["Status"], freed["OffSale"]) == ("Free", [])


async def test_a_portal_changes_one_price_under_its_name_and_the_next_sync_keeps_it(
    world, api, chessboard
):
    listed = row(Price=9_000_000, Building="К2")
    (flat,), token = await api.add(listed), await api.token("developer", crm.TENANT, "portal")
    path = f"/objects/{flat}"
    before = await api.ask("GET", path, token)
    unchanged, change = (
        {"If-Match": before.headers["ETag"]},
        {"Price": 9_900_000.1, "Reason": "May"},
    )

    after = (await api.ask("PATCH", path, token, json=change, headers=unchanged)).data
    await api.ask("PATCH", path, token, json={"Price": 1}, headers=unchanged, status=412)
    await api.add(listed)

    assert (after["Price"], after["Version"]) == (9_900_000.1, before.data["Version"] + 1)
    assert (await api.ask("PATCH", path, token, json=change)).data == after
    *_, step = await api.every(f"{path}/history", token)
    assert (step["Author"], step["Reason"]) == ("portal", "May")
    assert step["Changed"] == {"Price": {"From": 9_000_000, "To": 9_900_000.1}}
    assert (await api.ask("PATCH", path, token, json={"Price": None})).data["Price"] is None
    changes = (await chessboard("changes", "--kind", "details", "--json")).json
    assert [(c["Building"], c["Price"]) for c in changes] == [("К2", 9_900_000.1), ("К2", None)]
    await api.ask("POST", f"{path}/hide", token)
    assert "К2" in (await chessboard("changes")).out


async def test_a_wrong_price_or_id_changes_and_creates_nothing(world, api):
    ours, theirs = await api.add(row(Price=1), row("2", uuid4(), Price=1))
    token = await api.token("inventory", crm.TENANT)
    for body in ({}, *({"Price": p} for p in (0, -1, 1e11, "NaN", True)), {"Price": 2, "Floor": 3}):
        await api.ask("PATCH", f"/objects/{ours}", token, json=body, status=400)
    for flat in (theirs, uuid4()):
        await api.ask("PATCH", f"/objects/{flat}", token, json={"Price": 2}, status=404)
    assert [each["Price"] for each in await api.every("/objects", await api.token("read"))] == [
        1,
        1,
    ]


async def test_of_several_writers_with_one_tag_only_one_wins(api):
    (flat,), token = await api.add(row()), await api.token("developer", crm.TENANT)
    tag = (await api.ask("GET", f"/objects/{flat}", token)).headers["ETag"]

    async def hide():
        headers = {"Authorization": f"Bearer {token}", "If-Match": tag}
        async with api.client.post(f"{api.url}/api/v1/objects/{flat}/hide", headers=headers) as it:
            return it.status, it.headers.get("ETag")

    won, *lost = sorted(await asyncio.gather(*(hide() for _ in range(6))))
    assert (won[0], set(lost)) == (200, {(412, None)})
    for stale in (tag, "nonsense", ""):
        await api.ask(
            "POST", f"/objects/{flat}/unhide", token, headers={"If-Match": stale}, status=412
        )
    await api.ask("POST", f"/objects/{flat}/unhide", token, headers={"If-Match": won[1]})
    await api.ask("POST", f"/objects/{flat}/hide", token, headers={"If-Match": "*"})


async def test_the_sync_follows_the_rules_of_an_import(world, api):
    token = await api.token("inventory", name="talent")
    free, held, new = row("1"), row("2"), row("3")
    await api.add(free, held)
    await apply(world.shard(), crm.created(held["PropertyObjectId"], uuid4(), 0))

    rows = [
        free | {"Status": "Sold"},
        held | {"Status": "Sold"},
        new | {"Colour": "red", "Status": "Free"},
    ]
    result = (await api.ask("PUT", "/objects", token, json=rows)).data
    assert (result["Created"], result["Sold"], result["StatusKept"]) == (1, 1, 1)
    assert result["IgnoredColumns"] == ["Colour"]
    assert [each["PropertyObjectId"] for each in result["Kept"]] == [held["PropertyObjectId"]]
    (sale,) = await world.history(free["PropertyObjectId"])
    assert (sale["author"], sale["to_status"]) == ("talent", "Sold")

    hold = row(Status="Booked", HoldDealId=str(uuid4()), BookedUntil=crm.at(9999).isoformat())
    await api.ask("PUT", "/objects", token, json=[hold], status=422)
    token = await api.token("crm")
    await api.ask("PUT", "/objects", token, json=[hold], params={"asOf": crm.at(0).isoformat()})
    assert (await world.flat(hold["PropertyObjectId"]))["status"] == "Booked"


async def test_a_faulty_write_is_refused_whole(world, api):
    token, stored = await api.token("inventory"), row()
    (flat,) = await api.add(stored)
    faulty = await api.ask("PUT", "/objects", token, json=[row(), row(Floor="top")], status=422)
    assert "row 2, column Floor" in faulty.data["errors"][0]
    moved = stored | {"ProjectId": str(uuid4())}
    await api.ask("PUT", "/objects", token, json=[row(Status="Free"), moved], status=409)
    for body in (b"", b"{}", b"[]", b"[1]", b"[{", b"[\xff]", b"[" * 100_000):
        await api.ask("PUT", "/objects", token, data=body, status=422)
    await api.ask("PUT", "/objects", token, data=BytesIO(b" " * (MAX_BODY_BYTES + 1)), status=413)
    for condition in ({"If-Match": '"x"'}, {"If-None-Match": "*"}):
        await api.ask("PUT", "/objects", token, json=[row()], headers=condition, status=412)
    await api.ask("PUT", "/objects?asOf=2026-01-01T00:00:00", token, json=[row()], status=400)
    assert await world.count("objects") == 1

    developer, hide = await api.token("developer", crm.TENANT), f"/objects/{flat}/hide"
    for body in (b"{", b'{"Reason": "\\u0000"}', b'{"Reason": "\\ud800"}', b'{"Raeson": "x"}'):
        await api.ask("POST", hide, developer, data=body, status=400)
    for body in (b'{"Reason": "\xff"}', b'{"Reason":' + b"[" * 100_000):
        await api.ask("POST", hide, developer, data=body, status=400)
    gzip = {"Content-Encoding": "gzip"}
    await api.ask("POST", hide, developer, headers=gzip, data=b"not gzip", status=400)
    await api.ask("POST", hide, developer, headers={"X-On-Behalf-Of": "x" * 201}, status=400)
    assert (await world.flat(flat))["status"] == "Free"


def test_the_described_row_has_the_columns_of_an_import():
    assert ImportRow.__struct_encode_fields__ == COLUMNS


async def test_a_partial_import_takes_the_good_rows_and_lists_the_others(world, api):
    moved, theirs, good = (
        row("1"),
        row("2", uuid4(), uuid4()),
        row("3", Kind="Parking", Status="Free"),
    )
    await api.add(moved | {"ProjectId": str(uuid4())}, theirs)
    rows = [moved, row("4", Floor=999), good, theirs | {"TenantId": str(crm.TENANT)}]
    token = await api.token("inventory", crm.TENANT)

    answer = await api.ask("PUT", "/objects?partial=true", token, json=rows)

    assert (answer.data["Rows"], answer.data["Created"]) == (1, 1)
    refused = [(each["Row"], each["PropertyObjectId"]) for each in answer.data["Refused"]]
    assert refused == [(n, rows[n - 1]["PropertyObjectId"]) for n in (1, 2, 4)]
    assert "cannot move" in answer.data["Refused"][0]["Cause"]
    assert theirs["TenantId"] not in answer.words
    assert (await api.get(f"/objects/{good['PropertyObjectId']}", token))["Kind"] == "Parking"
    nothing = await api.ask("PUT", "/objects?partial=true", token, json=rows[:2])
    assert (nothing.data["Rows"], len(nothing.data["Refused"])) == (0, 2)
