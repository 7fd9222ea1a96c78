"""A developer's own list, with none of our ids, imported week after week."""

import asyncio
import shlex
import time
from pathlib import Path
from uuid import uuid4

import pytest

from ops.editor import Editor
from ops.lists.import_file import ObjectFile
from ops.lists.reading import Reading
from ops.objects import matching
from ops.objects.file_import import import_file
from persistence.database import Database
from tests.lists.support import printed_command
from tests.support import crm
from tests.support.workbooks import workbook
from tests.support.world import apply

ON_SALE = "--blank-status", "Free"


class Seller:
    def __init__(self, chessboard, path):
        self.chessboard, self.path = chessboard, path

    async def send(self, content, *options, code=0):
        self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        command = "objects", "import", self.path, "--project", crm.PROJECT, "--json"
        ran = await self.chessboard(*command, *options)
        assert ran.code == code, ran.err
        return ran

    async def first(self, content, *options, code=0):
        return await self.send(content, "--tenant", crm.TENANT, *options, code=code)

    async def follow(self, refusal):
        ran = await self.chessboard(*printed_command(refusal.err))
        assert ran.code == 0, ran.err
        return ran

    async def flats(self, *fields):
        listed = (await self.chessboard("objects", "list", "--json")).json
        picked = [tuple(flat[name] for name in fields) for flat in listed]
        return picked if len(fields) > 1 else [each for (each,) in picked]


@pytest.fixture
def seller(chessboard, tmp_path):
    return Seller(chessboard, tmp_path / "список квартир")


def counts(ran):
    names = (
        "Created",
        "Updated",
        "Sold",
        "Restated",
        "Unchanged",
        "StatusKept",
        "Missing",
        "Withdrawn",
    )
    return {name: ran.json[name] for name in names if ran.json[name]}


def blocks(area_heading):
    headings = ["блок", "тип", "статус", "кол-во комнат", "номер помещения", area_heading, "этаж"]
    return lambda status, area: workbook(
        [
            headings,
            ["Б-1", "жилой", status, 2, 17, area, 3],
            ["Б-2", "жилой", "бронь", 2, 17, "61,4", 3],
            ["Б-2", "нежилой", "свободно", None, 18, 90, 3],
        ]
    )


def tabs(status, area):
    return (
        "id\tentrance_number\tfloor\tarea\troom_count\tflat_number\tprice\n"
        f"901\t1\t3\t{area}\t2\t17\t9000000\n902\t2\t3\t61.4\t2\t17\t9100000\n"
    ).encode("utf-16")


def stages(status, area):
    return (
        f"Секция;Номер;Площадь;Статус\n1;17;{area};{status.replace('продано', 'Договор')}\n"
        "1;18;40;Оформление\n1;19;40;Выданы ключи\n1;20;40;Договор\n1;21;40;Свободна (акция)\n"
    ).encode("cp1251")


def two_rows(status, area):
    upper, lower = ["Номер", "Статус", "Площадь"], [None, None, "жилая", "общая"]
    return workbook([upper, lower, [17, status, 20, area]], merged=["A1:A2", "B1:B2", "C1:D1"])


FREE, OFF, SOLD = ("Free", "Flat"), ("Hidden", "Flat"), ("Sold", "Flat")
SHAPES = {
    "blocks": (blocks("площадь м2"), "", [FREE, OFF, ("Free", "Commercial")]),
    "a line break": (blocks("площадь\nм2"), "", [FREE, OFF, ("Free", "Commercial")]),
    "tabs": (
        tabs,
        "--map entrance_number=Section --map room_count=Rooms --map flat_number=Number "
        "--blank-status Free",
        [FREE, FREE],
    ),
    "stages and a note": (
        stages,
        "--map-status Оформление=Booked --map-status Договор=Sold "
        "--map-status 'выданы ключи=sold' --map-status 'Свободна (акция)=Free'",
        [FREE, OFF, SOLD, SOLD, FREE],
    ),
    "two rows": (two_rows, "", [FREE]),
}


@pytest.mark.parametrize("name", SHAPES)
async def test_a_list_is_imported_then_changes_nothing_then_brings_its_changes(seller, name):
    shape, options, expected = SHAPES[name]
    first = await seller.first(shape("свободно", 38.2), *shlex.split(options))
    assert counts(first) == {"Created": len(expected)}
    assert await seller.flats("Status", "Kind") == expected
    before = await seller.flats("PropertyObjectId", "Version", "Area")

    assert counts(await seller.send(shape("свободно", 38.2))) == {"Unchanged": len(expected)}
    assert await seller.flats("PropertyObjectId", "Version", "Area") == before

    third = await seller.send(shape("продано", 39.5))
    assert (third.json["Created"], third.json["Updated"]) == (0, 1)
    changed, *others = await seller.flats("PropertyObjectId", "Version", "Area", "Status")
    assert (changed[0], *changed[2:]) == (before[0][0], 39.5, "Free" if name == "tabs" else "Sold")
    assert [each[:3] for each in others] == before[1:]


async def test_a_refusal_prints_the_command_and_the_mapping_is_kept_until_cleared(seller):
    content = "кв;Этап сделки\n1;Договор\n2;Договор\n3;Выданы ключи\n"

    async def answer(refusal, *meanings):
        (line,) = (each for each in refusal.err.splitlines() if each.startswith("  chessboard"))
        for meaning in meanings:
            line = line.replace(*meaning.split(), 1)
        return await seller.chessboard(*shlex.split(line)[1:])

    refusal = await seller.first(content, code=1)
    refusal = await answer(refusal, "COLUMN Number", "COLUMN Status")
    assert "line 2, column Status: 'Договор' is not" in refusal.err
    assert "(2 rows)" in refusal.err
    assert (await answer(refusal, "STATUS Sold", "STATUS Sold")).code == 0
    assert await seller.flats("Status") == ["Sold"] * 3

    await seller.send(content, "--map-status", "договор=Free", "--dry-run")
    mapping = "projects", "mapping", crm.PROJECT
    saved = (await seller.chessboard(*mapping, "--json")).json
    assert saved["Columns"] == {"кв": "Number", "Этап сделки": "Status"}
    assert saved["Statuses"] == {"Договор": "Sold", "Выданы ключи": "Sold"}
    assert "Выданы ключи" in (await seller.chessboard(*mapping)).out
    await seller.chessboard(*mapping, "--clear")
    await seller.send(content, code=1)
    for wrong in ("кв=Nomer", "Number", "Цена, $=Price"):
        await seller.send(content, "--map", wrong, code=2)


async def test_a_flat_is_found_as_far_as_the_file_has_its_place(seller):
    await seller.first("Секция;Номер\nА;1\nА;2\nБ;2\n", *ON_SALE)
    ids = await seller.flats("PropertyObjectId")

    assert "line 3: the row fits more than one" in (await seller.send("Номер\n1\n2", code=1)).err
    refusal = await seller.send("Корпус;Секция;Номер\n1;А;1\n2;А;1", code=1)
    assert "line 3: line 2 fits the same object" in refusal.err
    ran = await seller.send("Корпус;Секция;Номер\n1;A;1\n1;a;2\n1;NULL;1.0а\n1;A;3")
    assert counts(ran) == {"Created": 2, "Updated": 2, "Missing": 1}
    assert "New objects: 2. Stored ones that the file lacks: 1 (section Б, number 2)" in ran.err
    stored = await seller.flats("PropertyObjectId", "Section")
    assert {section for _, section in stored} == {"А", "Б", None}
    assert dict(stored).keys() > set(ids)


async def test_a_parking_space_is_not_the_flat_of_its_number(seller):
    await seller.first("Номер;Тип;Цена\n1;Квартира;9000000", *ON_SALE)
    assert (await seller.send("Номер;Тип;Цена\n1;Паркинг;900000")).json["Created"] == 1
    ran = await seller.send("Номер;Тип;Цена\n1;Офис;по запросу\n1;Паркинг;")
    assert counts(ran) == {"Updated": 1, "Unchanged": 1}
    assert set(await seller.flats("Kind", "Price")) == {("Commercial", None), ("Parking", 900_000)}

    listed = await seller.chessboard("objects", "list", "--kind", "parking", "--json")
    assert [each["Price"] for each in listed.json] == [900_000]
    (project,) = (await seller.chessboard("projects", "list", "--json")).json
    assert project["FreeByKind"] == {"Commercial": 1, "Parking": 1}
    assert project["PropertyObjectsFreeCount"] == 2


async def test_an_archived_flat_does_not_return_and_another_tenant_doubles_none(seller):
    await seller.first("Номер\n1\n2", *ON_SALE)
    await seller.chessboard("objects", "archive", (await seller.flats("PropertyObjectId"))[0])
    assert (await seller.send("Номер\n1\n2")).json["Archived"] == 1
    refusal = await seller.send("Номер\n2", "--tenant", uuid4(), code=1)
    assert "line 2, column TenantId" in refusal.err
    assert await seller.flats("Number") == ["2"]


async def test_a_list_imported_again_after_a_restore_gives_the_same_ids(world, seller):
    await seller.first("Секция;Номер;Тип;Статус\nА;1;;Free\nА;1;Паркинг;Free\nБ;1;;Free")
    before = set(await seller.flats("PropertyObjectId", "Kind"))
    await world.sql("truncate objects")
    await seller.first("Секция;Номер;Тип;Статус\nб;1;Квартира;Sold\nA;1;м/м;Free\nA;1;Flat;Free")
    assert set(await seller.flats("PropertyObjectId", "Kind")) == before
    assert len(before) == 3


async def test_a_new_flat_does_not_get_the_id_of_one_that_had_its_place(seller):
    await seller.first("Номер;Статус\n1;Sold")
    (first,) = await seller.flats("PropertyObjectId")
    await seller.send(f"PropertyObjectId;Номер\n{first};2")
    assert (await seller.send("Номер;Статус\n1;Free\n2;Sold")).json["Created"] == 1
    new, old = await seller.flats("Number", "Status", "PropertyObjectId")
    assert (new[:2], old) == (("1", "Free"), ("2", "Sold", first))


async def test_two_imports_of_one_list_at_once_add_each_flat_once(world, database):
    reading = Reading(tenant_id=crm.TENANT, project_id=crm.PROJECT, command=["chessboard"])
    files = [ObjectFile(Path("list"), reading, b"Number,Status\n1,Free\n2,Free") for _ in range(2)]
    other = Database(world.settings, "test")
    try:
        await asyncio.gather(*map(import_file, (database, other), files, [Editor("sync")] * 2))
    finally:
        other.close()
    assert await world.count("objects") == 2


async def test_a_withdrawn_flat_is_off_sale_until_a_file_says_free(world, seller):
    def statuses(*words):
        return "Номер;Статус\n" + "".join(f"{n};{word}\n" for n, word in enumerate(words, 1))

    await seller.first(statuses(*["Свободна"] * 4))
    _, _, held, hidden = await seller.flats("PropertyObjectId")
    await apply(world.shard(), crm.created(held, uuid4(), 0))
    await seller.chessboard("objects", "hide", hidden)

    await seller.send(statuses("Снята с продажи", "бронь", "бронь", "Снята с продажи"))
    assert await seller.flats("Status") == ["Hidden", "Hidden", "Reserved", "Hidden"]
    await seller.send("Номер;Цена\n1;5000000")
    assert (await seller.flats("Status"))[0] == "Hidden"

    ran = await seller.send(statuses(*["Свободна"] * 4))
    assert await seller.flats("Status") == ["Free", "Free", "Reserved", "Hidden"]
    assert ran.json["StatusKept"] == 2
    assert {each["PropertyObjectId"] for each in ran.json["Kept"]} == {held, hidden}
    assert "number 3" in ran.err


async def test_a_complete_list_withdraws_what_it_lacks_until_a_file_has_it_again(seller):
    await seller.first("Номер;Статус\n1;Free\n2;Free\n3;Free\n4;Снята с продажи\n5;Продана")
    before = await seller.flats("Status")
    assert (await seller.send("Номер\n1")).json["Missing"] == 4
    refusal = await seller.send(
        "Номер;Статус\n1;\n6;Free", "--complete", "--max-changes", 1, code=1
    )
    assert "--max-changes" in refusal.err
    assert await seller.flats("Status") == before

    ran = await seller.send("Номер\n1", "--complete", "--max-changes", 2)
    assert counts(ran) == {"Unchanged": 1, "Missing": 4, "Withdrawn": 2}
    assert await seller.flats("Status") == ["Free", "Hidden", "Hidden", "Hidden", "Sold"]
    ran = await seller.send("Номер\n1", "--complete", "--max-changes", 0)
    assert counts(ran) == {"Unchanged": 1, "Missing": 4}

    await seller.send("Номер;Статус\n1;\n2;Free\n3;Free\n4;Снята с продажи\n5;")
    assert await seller.flats("Status") == before


async def test_a_sale_counts_on_its_own_day_and_an_undated_one_on_none(seller):
    head = "Номер;Статус;Дата договора\n1;Продана;04.03.2025\n2;Продана;\n"
    await seller.first(head + "3;Свободна;\n4;Свободна;", "--timezone", "Europe/Moscow")
    await seller.send(head + "3;Продана;05.03.2025 01:30\n4;Продана;")
    assert (await seller.flats("SoldAt"))[::2] == ["2025-03-03T21:00:00Z", "2025-03-04T22:30:00Z"]
    flat = (await seller.flats("PropertyObjectId"))[0]
    await seller.chessboard("objects", "relist", flat, "--reason", "returned")

    ran = await seller.chessboard("changes", "--by-day", "--timezone", "Europe/Moscow", "--json")
    days = [(day["Day"], day["Sold"], day["NetSales"]) for day in ran.json]
    assert days[:2] == [("2025-03-04", 1, 1), ("2025-03-05", 1, 1)]
    assert [day[1:] for day in days[2:]] == [(0, -1)]
    assert ran.json[0]["NetSalesByProject"] == {str(crm.PROJECT): 1}


async def test_matching_a_long_list_may_outlast_the_limit_of_an_idle_transaction(
    seller, monkeypatch
):
    fits = matching.fits
    monkeypatch.setattr(matching, "fits", lambda *given: time.sleep(4.2) or fits(*given))
    assert (await seller.first("Номер\n1", *ON_SALE)).json["Created"] == 1


async def test_a_complete_list_withdraws_a_relisted_flat_that_it_lacks(seller):
    await seller.first("Номер;Статус\n1;Free\n2;Продана")
    (_, sold) = await seller.flats("PropertyObjectId")
    await seller.chessboard("objects", "relist", sold, "--reason", "returned")
    assert (await seller.send("Номер\n1", "--complete")).json["Withdrawn"] == 1
    assert await seller.flats("Status") == ["Free", "Hidden"]


@pytest.mark.parametrize("content", ["Номер;Этаж\n1;2\n2;2\n", "Номер;Статус\n1;\n2;\n"])
async def test_a_new_flat_is_free_only_when_a_person_has_said_so_for_the_project(seller, content):
    refusal = await seller.first(content, code=1)
    assert "line 2, column Status: a new object needs a status (2 rows)" in refusal.err
    assert await seller.flats("Status") == []
    await seller.follow(refusal)
    await seller.send("Номер;Статус\n1;Бронь")

    await seller.send(content + "3;\n")
    assert await seller.flats("Status") == ["Hidden", "Free", "Free"]


async def test_a_list_that_marks_sales_by_their_dates_sells_a_flat_when_it_gets_one(seller):
    await seller.follow(await seller.first("Номер;Дата сделки\n1;\n2;04.03.2025\n", code=1))
    assert await seller.flats("Status") == ["Free", "Sold"]
    await seller.send("Номер;Дата сделки\n1;46098\n2;04.03.2025\n")
    assert await seller.flats("SoldAt") == ["2026-03-17T12:00:00Z", "2025-03-04T12:00:00Z"]


async def test_the_command_that_leaves_a_column_out_works_and_is_recalled_each_time(seller):
    content = "Номер;Статус;Этаж;Комнат\n1;Free;цоколь;2\n"
    await seller.follow(await seller.first(content, "--by", "Анна Ёлкина", code=1))
    assert await seller.flats("Floor", "Rooms") == [(None, 2)]
    assert "'Этаж' is left out" in (await seller.send(content)).err


def building(title, area, status):
    rows = "".join(f"{number};{number + 1};{area + number};{status}\n" for number in (1, 2, 3))
    return f"ЖК Река, {title}\nНомер;Этаж;Площадь;Статус\n{rows}"


async def test_a_second_buildings_list_does_not_overwrite_the_first(seller):
    first, second = building("корпус 1", 40, "Продана"), building("корпус 2", 60, "Свободна")
    await seller.first(first)
    refusal = await seller.send(second, code=1)
    assert "another building's list" in refusal.err
    assert "number 1: area 41.00 → 61.00" in refusal.err
    assert (await seller.follow(refusal)).json["Created"] == 3

    assert (await seller.follow(await seller.send(first, code=1))).json["Created"] == 0
    assert (await seller.send(first, "--building", 1, "--complete")).json["Missing"] == 0
    stored = await seller.flats("Building", "Status")
    assert stored == [("1", "Sold")] * 3 + [("2", "Free")] * 3
    refusal = await seller.send("Корпус;Номер\n2;1", "--building", 1, code=1)
    assert "line 2, column Building" in refusal.err


async def test_a_building_that_was_measured_again_keeps_its_flats(seller):
    await seller.first(building("прайс", 40, "Свободна"))
    assert (await seller.send(building("прайс", 41, "Свободна"), "--remeasured")).json[
        "Updated"
    ] == 3
    assert await seller.flats("Area") == [42, 43, 44]


async def test_a_parking_space_does_not_overwrite_a_flat_of_no_stated_kind(seller):
    await seller.first("Номер;Площадь;Статус\n1;40;Продана\n2;13;Продано")
    await seller.send("№ м/м;Площадь;Статус\n1;14;Свободно\n2;13;Продано")
    stored = await seller.flats("Number", "Kind", "Area")
    assert sorted(stored) == [("1", "Flat", 40), ("1", "Parking", 14), ("2", "Parking", 13)]


async def test_an_older_list_loses_to_a_newer_one(seller):
    await seller.first("Номер;Статус\n1;Free", "--dated", "2025-03-01T10:00Z")
    await seller.send("Номер;Статус\n1;Снята с продажи", "--dated", "2025-03-03T10:00Z")
    await seller.send("Номер;Статус\n1;Free", "--dated", "2025-03-02T10:00Z")
    assert await seller.flats("Status") == ["Hidden"]
    await seller.send("Номер;Статус\n1;Free", "--dated", "2025-03-04T10:00Z")
    assert await seller.flats("Status") == ["Free"]
    assert "--dated" in (await seller.send("Номер\n1", "--dated", "2999-01-01T10:00Z", code=1)).err


async def test_a_dry_run_shows_what_goes_on_sale_goes_off_sale_and_changes_price(seller):
    await seller.first("Номер;Статус;Цена\n1;Free;5000000\n2;Бронь;6000000\n3;Free;7000000")
    new = "".join(f"{number};Free;\n" for number in range(4, 10))
    seller.path.write_text(f"Номер;Статус;Цена\n1;Sold;\n2;Free;6500000\n3;Free;0\n{new}")
    command = "objects", "import", seller.path, "--project", crm.PROJECT, "--dry-run"

    _, on_sale, off_sale, prices = (await seller.chessboard(*command)).out.split("\n\n")

    assert on_sale.startswith("Going on sale: 7\n  number ")
    assert "number 4: new → Free" in on_sale
    assert on_sale.endswith("and 2 more")
    assert off_sale == "Going off sale: 1\n  number 1: Free → Sold"
    assert set(prices.splitlines()) == {
        "Changing price: 2",
        "  number 2: 6,000,000 → 6,500,000",
        "  number 3: 7,000,000 → none",
    }
    assert await seller.flats("Status") == ["Free", "Hidden", "Free"]


@pytest.mark.parametrize("form", ["--csv", "--json"])
async def test_our_own_list_is_imported_back_and_changes_nothing(world, seller, form):
    await seller.first("Номер;Статус\n1;Free\n2;Free\n3;Бронь\n4;Продана\n5;Free")
    held, hidden, *_ = await seller.flats("PropertyObjectId")
    await apply(world.shard(), crm.created(held, uuid4(), 0))
    await seller.chessboard("objects", "hide", hidden)
    listed = (await seller.chessboard("objects", "list", form)).out

    assert counts(await seller.send(listed)) == {"Unchanged": 5}
    assert (await seller.chessboard("objects", "list", form)).out == listed
