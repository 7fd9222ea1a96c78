"""What `dlq list` and `show` print, and what no command may."""

import json
from uuid import uuid4

from actors.consumers import REPOSITORIES
from persistence.views import letter_views
from tests.deals import events as deals
from tests.dlq.support import A, B, C, column, refuse, stuck
from tests.support import crm
from tests.support.world import apply

AMOUNT = 73_519_842_607
ESCAPES = "\x1b[2J\x07[bold]x\nforged"


async def test_letters_are_found_by_each_filter_and_grouped_by_cause(world, chessboard):
    shard = world.shard()
    first, _ = await stuck(world, shard), await stuck(world, shard)
    await apply(shard, crm.created(first, C, 20, TenantId=uuid4()))
    await world.sql("update dead_letters set created_at = '2020-01-01 12:00Z' where id = 1")

    async def ids(*words):
        return column(await chessboard("dlq", "list", *words, "--json"), "Id")

    assert await ids("--code", "Hold-Mismatch") == await ids("--deal", B) == [1, 2]
    assert await ids("--code", "chessboard_property_object_tenant_mismatch") == [3]
    assert await ids("--object", first) == [1, 3]
    assert await ids("--since", "1h") == await ids("--since", "2020-01-01T12:01") == [2, 3]
    assert await ids("--until", "2020-01-01T15:01+03:00") == await ids("--limit", 1) == [1]
    assert await ids("--consumer", "messenger") == []
    assert column(await chessboard("dlq", "list", "--group", "--json"), "Count") == [2, 1]
    await chessboard("dlq", "discard", 2)
    assert (await ids(), await ids("--all")) == ([1, 3], [1, 2, 3])


async def test_a_list_of_many_pages_reads_as_one_in_every_form(world, chessboard, monkeypatch):
    async def printed():
        forms = ["--json"], ["--csv"], ["--json", "--limit", 45], ["--csv", "--limit", 40]
        return [(await chessboard("dlq", "list", *form)).out for form in forms]

    nothing = await printed()
    flat = await world.add_flat("Sold")
    await apply(world.shard(), *(crm.created(flat, uuid4(), second) for second in range(53)))
    in_one_page = await printed()
    monkeypatch.setattr(letter_views, "PAGE_SIZE", 20)

    assert await printed() == in_one_page
    assert [len(json.loads(each)) for each in (nothing[0], *in_one_page[::2])] == [0, 53, 45]
    assert [len(each.splitlines()) for each in (nothing[1], *in_one_page[1::2])] == [1, 54, 41]
    table = await chessboard("dlq", "list")
    assert (table.out.count(str(flat)), table.err[:11]) == (50, "3 more rows")


async def test_text_has_the_names_of_the_json_and_the_times_of_other_commands(world, chessboard):
    await stuck(world, world.shard())
    await world.sql("update dead_letters set created_at = '2020-01-01 12:00Z'")
    for words in (["list"], ["list", "--group"], ["replay", 1, "--dry-run"]):
        headings = (await chessboard("dlq", *words)).out.splitlines()[0].split()
        assert set(headings) <= set((await chessboard("dlq", *words, "--json")).json[0])
    assert "2020-01-01 12:00:00Z" in (await chessboard("dlq", "show", 1)).out


async def test_a_hold_newer_than_the_letter_is_not_advised_for_release(world, chessboard):
    world.configure(ordering="arrival")  # By event time, the confirmation closes the letter itself.
    shard = world.shard()
    flat = await stuck(world, shard)
    await apply(shard, crm.confirmed(flat, A, 20))
    (command,) = (await chessboard("dlq", "show", 1, "--json")).json["Advice"]["Commands"]
    assert command.startswith("chessboard dlq discard 1 ")


async def test_no_output_holds_an_amount_or_a_reject_reason(world, chessboard):
    flat, deal = await world.add_flat("Hidden"), uuid4()
    price = {"Amount": AMOUNT, "CurrencyId": "RUB"}
    valid = crm.completed(flat, A, 0, Price=price, Total=AMOUNT, **{str(AMOUNT): 1})
    valid.key, valid.headers = str(AMOUNT).encode(), [("traceparent", str(AMOUNT).encode())]
    await apply(
        world.shard(),
        valid,
        crm.completed(flat, A, 1, Price=price, CompletedAt=str(AMOUNT), TenantId=AMOUNT),
        crm.Message(valid.topic, valid.encoded[:-2]),
        crm.Message(valid.topic, json.dumps({"Payload": AMOUNT, "MessageId": price}).encode()),
    )
    rejected = deals.document(deal, uuid4(), 0, "Rejected", RejectReason=f"Ivanov {AMOUNT}")
    await refuse(world.shard(REPOSITORIES["notifications"]), deal, rejected)

    shows = [f"dlq show {letter['id']}" for letter in await world.open_letters()]
    assert len(shows) == 5
    others = "list", "list --group", "replay --all --dry-run", "replay --all", "discard --all"
    for line in (*shows, *(f"dlq {each}" for each in others), "verify"):
        for form in ([], ["--json"]):
            ran = await chessboard(*line.split(), *form)
            assert ran.out
            assert str(AMOUNT) not in ran.out + ran.err, line
            await world.sql("update dead_letters set closed_at = null, resolution = null")
    shown = (await chessboard("dlq", "show", 1, "--json")).json
    assert shown["Envelope"]["Payload"] == {"DealId": str(A), "PropertyObjectId": str(flat)}


async def test_escapes_in_outside_text_stay_text(world, chessboard):
    flat = await world.add_flat("Sold")
    booking = crm.created(flat, A, 0)
    booking.value["CorrelationId"] = ESCAPES
    await apply(world.shard(), booking)
    for words in (
        ["discard", 1, "--reason", ESCAPES],
        ["show", 1],
        ["list", "--all"],
        ["replay", 1],
    ):
        ran = await chessboard("dlq", *words)
        assert r"\x1b[2J\x07[bold]x\nforged" in ran.out
        assert not {"\x1b", "\x07"} & set(ran.out + ran.err)
