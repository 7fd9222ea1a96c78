"""Each party adds and lifts only its own reason for a flat to be off sale."""

from uuid import uuid4

import pytest

from tests.objects.flat import REPAIR, Flat
from tests.support import crm
from tests.support.crm import now

A = uuid4()
PROJECT = "--project", crm.PROJECT


async def concerns(chessboard):
    return [each["Kind"] for each in (await chessboard("concerns", "list", "--json")).json]


async def test_unhiding_a_project_lifts_only_its_own_hide_however_often(world, chessboard):
    flats = [Flat(world, chessboard, await world.add_flat()) for _ in range(5)]
    _, sellers, withdrawn, hidden, held = flats
    await sellers.read("import", Status="Бронь")
    await withdrawn.read("import", Status="Снята с продажи")
    await hidden.edit("hide")
    await held.hears(crm.created, A, 1)
    await held.edit("hide", "--when-free")
    before = [await each.off_sale() for each in flats]

    await chessboard("objects", "hide", *PROJECT)
    assert await sellers.off_sale() == ("Hidden", "ProjectHide", "SellersHold")
    for _ in range(2):
        ran = await chessboard("objects", "unhide", *PROJECT, "--json")
        assert [await each.off_sale() for each in flats] == before
        assert ran.json["OffSale"] == {"SellersHold": 1, "Withdrawn": 1, "Hide": 2}

    await chessboard("objects", "unhide", *PROJECT, "--all")
    assert await world.count("objects where off_sale <> '{}'") == 2
    await chessboard("objects", "unhide", *PROJECT, "--overrule-inventory")
    assert await world.count("objects where off_sale <> '{}'") == 0


async def test_a_repeated_unhide_does_not_overrule_the_inventory(chessboard, flat):
    await flat.read("import", Status="Hidden")
    await flat.edit("hide")
    await flat.edit("unhide")
    assert (await chessboard("objects", "unhide", flat.id)).code == 1
    (why,) = (await flat.shown())["WhyOffSale"]

    await chessboard(*why["Command"].split()[1:])

    assert (why["Reason"], await flat.off_sale()) == ("Withdrawn", ("Free",))


@pytest.mark.parametrize("form", ["json", "csv"])
async def test_importing_our_own_list_changes_nothing(world, chessboard, flat, tmp_path, form):
    held, sold = (Flat(world, chessboard, id) for id in [await world.add_flat() for _ in "ab"])
    await held.hears(crm.created, A, 1)
    await sold.hears(crm.completed, A, 1)
    await flat.edit("hide")
    await flat.edit("price", 9_000_000)
    (file := tmp_path / f"own.{form}").write_text(
        (await chessboard("objects", "list", f"--{form}")).out
    )
    versions = await world.sql("select id, version from objects order by id")

    assert (await chessboard("objects", "import", file)).code == 0

    assert await world.sql("select id, version from objects order by id") == versions
    await flat.edit("unhide")
    assert await flat.off_sale() == ("Free",)


async def test_a_list_that_repeats_its_word_still_beats_an_older_one(flat):
    for day, status in (100, "Hidden"), (300, "Hidden"), (200, "Free"):
        await flat.read("import", "--dated", crm.at(day), Status=status)
    assert await flat.off_sale() == ("Hidden", "Withdrawn")


async def test_our_own_list_does_not_outdate_the_inventorys(flat):
    await flat.read("import", "--dated", crm.at(100), Status="Free")
    await flat.read("import", Status="Free", OffSale=[])
    await flat.read("import", "--dated", crm.at(200), Status="Hidden")
    assert await flat.off_sale() == ("Hidden", "Withdrawn")


async def test_a_row_with_no_status_lifts_nothing(world, chessboard, flat):
    other = Flat(world, chessboard, await world.add_flat())
    await other.read("import", *PROJECT, "--complete", Status="Free")
    await flat.read("import", Price=5_000_000)
    assert await flat.off_sale() == ("Hidden", "Unlisted")


@pytest.mark.parametrize(("word", "status"), [("Бронь", "Hidden"), ("Продана", "Sold")])
async def test_a_list_that_trails_the_crm_keeps_the_flat_and_raises_a_concern(
    chessboard, flat, word, status
):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.cancelled, A, 2)
    for _ in range(2):
        await flat.read("import", Status=word)
    assert (await flat.state(), await concerns(chessboard)) == ((status, None), ["list-disagrees"])

    await flat.read("import", Status="Free")
    if status == "Sold":
        assert await concerns(chessboard) == ["list-disagrees"]
        await flat.edit("relist")
    assert (await flat.state(), await concerns(chessboard)) == (("Free", None), [])


async def test_a_cancelled_deal_behind_a_lists_contract_raises_the_concern(chessboard, flat):
    await flat.hears(crm.confirmed, A, 1)
    await flat.read("import", "--map-status", "Договор=Sold", Status="Договор")
    assert await concerns(chessboard) == []
    await flat.hears(crm.deal_cancelled, A, 2)
    assert (await flat.state(), await concerns(chessboard)) == (("Sold", None), ["list-disagrees"])


async def test_the_inventorys_own_sale_is_no_difference_and_no_concern(chessboard, flat):
    await flat.read("import", Status="Sold")
    assert (await flat.reconcile(now(), *REPAIR, "--relist", Status="Free")).code == 0
    assert (await flat.state(), await concerns(chessboard)) == (("Sold", None), [])
