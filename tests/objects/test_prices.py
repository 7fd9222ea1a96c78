"""A price is said like a status, so it has a history, an author and a version."""

from uuid import uuid4

from tests.objects.flat import Flat
from tests.support import crm
from tests.support.crm import now


async def test_each_change_of_price_shows_its_own_with_its_author(world, chessboard):
    flat = Flat(world, chessboard, uuid4())
    await flat.read("import", "--by", "sync", Status="Free", Price=9_000_000, Building="2")
    on_monday = crm.at(now())
    await flat.read("import", "--by", "sync", Price=9_900_000, Number="8a")
    await flat.edit("price", "9 500 000,50", "--by", "anna")

    listed = (await chessboard("changes", "--kind", "details", "--json")).json
    assert [(each["Building"], each["Price"]) for each in listed] == [
        ("2", 9_900_000),
        ("2", 9_500_000.5),
    ]
    steps = (await chessboard("objects", "history", flat.id, "--json")).json
    assert [(each["Author"], each["Changed"]["Price"]) for each in steps] == [
        ("sync", {"From": None, "To": 9_000_000}),
        ("sync", {"From": 9_000_000, "To": 9_900_000}),
        ("anna", {"From": 9_900_000, "To": 9_500_000.5}),
    ]
    then = await flat.shown("--at", on_monday)
    assert (then["Price"], then["Number"] != "8a") == (9_000_000, True)
    assert (await flat.shown())["Version"] == 3


async def test_a_persons_price_stays_until_the_inventorys_changes(flat):
    await flat.read("import", Price=9_000_000)
    await flat.edit("price", 9_500_000)

    assert (await flat.read("import", Price=9_000_000)).json["Unchanged"] == 1
    assert (await flat.shown())["Price"] == 9_500_000

    (repriced,) = (await flat.read("import", Price=9_100_000)).json["FirstRepriced"]
    assert (repriced["FromPrice"], repriced["Price"]) == (9_500_000, 9_100_000)


async def test_an_older_list_loses_also_to_one_that_only_repeated_itself(flat):
    for day, price, floor in (100, 9_000_000, 2), (300, 9_000_000, 2), (200, 8_000_000, 3):
        await flat.read("import", "--dated", crm.at(day), Price=price, Floor=floor)
    shown = await flat.shown()
    assert (shown["Price"], shown["Floor"]) == (9_000_000, 2)


async def test_a_snapshot_sets_no_details_of_a_stored_flat(flat):
    await flat.read("import", Price=9_000_000, Floor=2)
    await flat.read("import", "--as-of", crm.at(now()), Status="Sold", Price=8_700_000, Floor=3)
    shown = await flat.shown()
    assert (shown["Status"], shown["Price"], shown["Floor"]) == ("Sold", 9_000_000, 2)


async def test_a_price_can_be_removed_and_a_repeat_or_a_bad_one_changes_nothing(chessboard, flat):
    for amount in 9_000_000, 9_000_000, "none", "none":
        await flat.edit("price", amount)
    for amount in "12,450", "дорого", "1e30":
        assert (await chessboard("objects", "price", flat.id, amount)).code == 2
    await flat.edit("price", 5, "--dry-run")
    shown = await flat.shown()
    assert (shown["Price"], shown["Version"]) == (None, 3)
