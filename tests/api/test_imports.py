"""What `PUT /objects` asks of a caller, in the words of HTTP."""

from datetime import timedelta
from uuid import uuid4

from infra.clock import utc_now
from tests.api.support import row
from tests.support import crm

AS_OF = {"asOf": crm.at(0).isoformat()}


async def test_a_new_object_needs_a_status_and_a_stored_one_keeps_its_own(world, api):
    token, stored, new = await api.token("inventory"), row("1"), row("2")
    await api.add(stored | {"Status": "Hidden"})

    refusal = await api.ask("PUT", "/objects", token, json=[stored, new], status=422)
    (fault,) = refusal.data["errors"]
    assert fault.startswith("row 2, column Status")
    assert "blankStatus" in fault
    answer = await api.ask("PUT", "/objects?partial=true", token, json=[stored, new])
    assert ([each["Row"] for each in answer.data["Refused"]], answer.data["RefusedCount"]) == (
        [2],
        1,
    )

    await api.ask("PUT", "/objects?blankStatus=Free", token, json=[stored, new])
    flats = [await world.flat(each["PropertyObjectId"]) for each in (stored, new)]
    assert [flat["status"] for flat in flats] == ["Hidden", "Free"]


async def test_the_crm_must_date_its_rows_and_never_sets_a_price(api):
    token, new = await api.token("crm"), row(Status="Free", Price=9e6, Rooms=2)
    assert "asOf" in (await api.ask("PUT", "/objects", token, json=[new], status=400)).words

    answer = await api.ask("PUT", "/objects", token, json=[new], params=AS_OF)
    assert "sets no price" in answer.data["Warnings"][0]
    flat = await api.get(f"/objects/{new['PropertyObjectId']}", token)
    assert (flat["Rooms"], flat["Price"]) == (2, None)


async def test_an_error_names_a_query_parameter_and_never_an_option(api):
    token = await api.token("inventory")
    tomorrow = {"asOf": (utc_now() + timedelta(days=1)).isoformat()}
    for rows, query, words in (
        ([row(Status="Free")], tomorrow, "asOf"),
        ([row(Status="Booked", HoldDealId=str(uuid4()))], {}, "asOf"),
        ([row(Status="Sold", SoldAt="2026-01-01T10:00")], {}, "no offset"),
        ([{"PropertyObjectId": str(uuid4())}], {}, "TenantId"),
        ([row(Status="Акция", Kind="Таунхаус", Price="a lot")], {}, "Price"),
        ([row(Status="Free", Section="\ud800")], {}, "JSON"),
    ):
        refusal = await api.ask("PUT", "/objects", token, json=rows, params=query, status=422)
        assert words in refusal.words
        assert "--" not in refusal.words
