"""`objects find` and `objects show --at`."""

from datetime import timedelta
from uuid import uuid4

import pytest

from infra.clock import utc_now
from persistence.views import search
from tests.console.support import place
from tests.support import crm
from tests.support.world import apply


@pytest.fixture
def find(chessboard):
    async def numbers(*words):
        ran = await chessboard("objects", "find", *words, "--json")
        assert ran.code == 0
        return sorted(row["Number"] for row in ran.json)

    return numbers


@pytest.fixture
def show(chessboard):
    return lambda flat, at: chessboard("objects", "show", flat, "--at", at.isoformat(), "--json")


async def test_a_flat_is_found_by_its_number_and_its_projects_name_in_any_spelling(world, find):
    places = [("1", 1, number) for number in ("142", "1420", "М/М-1042", "142", "7")]
    *_, elsewhere, archived = await place(world, places)
    await world.sql("update projects set name = 'ЖК Северный парк'")
    await world.sql("insert into projects (id, name) values ($1, 'Ёлки 2')", other := uuid4())
    await world.sql("update objects set project_id = $1 where id = $2", other, elsewhere)
    await world.sql("update objects set archived_at = now() where id = $1", archived)

    assert await find("142") == ["142", "142"]
    assert await find("м/м-1042") == ["М/М-1042"]
    assert await find("северный") == await find(crm.PROJECT) == ["142", "1420", "М/М-1042"]
    for words in (["142", "северный парк"], ["Северный парк, кв. 142"], ["№142 елки"], ["ЁЛКИ 2"]):
        assert await find(*words) == ["142"]
    for words in ("7", "%", "_42", "'", "143 северный", "№"):
        assert await find(words) == []
    assert await find(archived) == ["7"]


@pytest.fixture
async def town(world):
    """Each flat as its project, building and number."""
    flats = {}
    for name in ("Дом в Сосновке", "Квартал «Ёлки»", "Квартал «Ёлки» 2", "Дом 5"):
        await world.sql("insert into projects (id, name) values ($1, $2)", project := uuid4(), name)
        homes = [("1", "2", "142"), ("Корпус 2", "1", "142"), ("142", "1", "2")]
        ids = await place(world, [(section, 3, number) for _, section, number in homes])
        await world.sql("update objects set project_id = $1 where id = any($2)", project, ids)
        for flat, (building, _, number) in zip(ids, homes, strict=True):
            await world.sql("update objects set building = $2 where id = $1", flat, building)
            flats[flat] = f"{name}/{building}/{number}"
    return flats


async def test_a_flat_is_found_as_people_name_it(world, town):
    both = ["1/142", "Корпус 2/142"]
    connection = await world.connect()
    for text, project, wanted in [
        ("Дом в Сосновке, кв. 142", "Дом в Сосновке", both),
        ("кв.142 сосновка", "Дом в Сосновке", both),
        ("Дом в Сосновке корпус 2 кв 142", "Дом в Сосновке", both[1:]),
        ("Сосновка, секция 2, этаж 3, №142", "Дом в Сосновке", both[:1]),
        ("Сосновка, этаж 4, кв 142", "", []),
        ("Квартал «Ёлки», кв. 142", "Квартал «Ёлки»", both),
        ("дом 5, к. 1, квартира 142", "Дом 5", both[:1]),
        ("Квартал «Ёлки» 2, корп.142, кв. 2", "Квартал «Ёлки» 2", ["142/2"]),
    ]:
        found = (await search.find(connection, text)).objects
        assert sorted(town[each.property_object_id] for each in found) == [
            f"{project}/{each}" for each in wanted
        ], text
    for text, count in ("Квартал, кв. 142", 4), ("корпус 2 кв 142", 4), ("142", 8):
        found = (await search.find(connection, text)).objects
        assert [each.number for each in found] == ["142"] * count
    await connection.close()


async def test_a_search_by_number_reads_neither_every_flat_nor_the_history(world):
    await place(world, [("1", 1, str(number)) for number in range(5000)])
    await world.sql("analyze objects")
    connection = await world.connect()
    async with connection.transaction():
        for text, count in ("142", 1), ("кв. 142", 1), ("9999", 0), ("корпус 2 кв 9999", 0):
            assert len((await search.find(connection, text, limit=9, budget_s=1)).objects) == count
        touched = await connection.fetchrow(
            """
            select sum(seq_tup_read + idx_tup_fetch) filter (where relname = 'objects'),
                   sum(seq_scan + idx_scan) filter (where relname like 'history%')
            from pg_stat_xact_user_tables
            """
        )
    await connection.close()
    assert touched[0] < 20
    assert not touched[1]


async def test_a_project_is_chosen_by_a_name_that_fits_only_it(town, chessboard):
    for given, name in [("квартал елки", "Квартал «Ёлки»"), ("Сосновке", "Дом в Сосновке")]:
        ran = await chessboard("objects", "list", "--project", given, "--json")
        assert [each["ProjectName"] for each in ran.json] == [name] * 3
    for given, answer in [("Ёлки", "2 projects fit"), ("Сосн", "No project"), ("", "No project")]:
        ran = await chessboard("objects", "hide", "--project", given)
        assert (ran.code, ran.err.startswith(answer)) == (1, True)
    assert (await chessboard("objects", "hide", "--project", "дом 5")).code == 0
    changed = (await chessboard("changes", "--project", "Дом 5", "--json")).json
    assert [each["ToStatus"] for each in changed] == ["Hidden"] * 3


async def test_a_flat_is_found_by_any_id_of_its_events(world, find):
    first, second, _ = await place(world, [("1", 1, number) for number in "123"])
    deal, booking = uuid4(), uuid4()
    booked = crm.created(first, deal, 0, BookingId=booking)
    booked.value["CorrelationId"] = "req-7f3a"
    moved_on = crm.cancelled(first, deal, 1), crm.created(second, deal, 2)
    await apply(world.shard(), booked, *moved_on)
    published = next(filter(None, (each["published_id"] for each in await world.history(first))))

    for text in (first, booking, booked.value["MessageId"], "req-7f3a", published):
        assert await find(text) == ["1"]
    assert await find(deal.hex.upper()) == ["1", "2"]
    await world.sql("delete from history")
    assert await find(deal) == ["2"]


async def test_a_search_that_runs_out_of_time_says_how_far_back_it_looked(world):
    deal, unknown = uuid4(), uuid4()
    await apply(world.shard(), crm.created(unknown, deal, 0))
    await world.sql("update history set recorded_at = now() - interval '3 years'")
    connection = await world.connect()
    hurried = await search.find(connection, str(deal), budget_s=0)
    patient = await search.find(connection, str(deal), budget_s=600)
    await connection.close()
    assert hurried.never_imported == []
    assert hurried.searched_since > utc_now() - timedelta(hours=2)
    assert patient == ([], [unknown], None, False)


async def test_the_state_at_a_past_time_is_the_one_that_the_service_held_then(world, show):
    before_import = utc_now()
    flat, deal, shard = await world.add_flat(), uuid4(), world.shard()
    moments = [utc_now()]
    for event in (
        crm.created(flat, deal, 0, ReserveExpiresAt=crm.at(9000)),
        crm.created(flat, deal, 1, ReserveExpiresAt=crm.at(9999)),
        crm.created(flat, uuid4(), 2, TenantId=uuid4()),
        crm.completed(flat, deal, 3),
    ):
        await apply(shard, event)
        moments.append(utc_now())

    states = [(await show(flat, moment)).json for moment in moments]
    timers = [crm.at(t).isoformat().replace("+00:00", "Z") for t in (9000, 9999)]
    assert [(s["Status"], s["HoldDealId"], s["ReservedUntil"], s["Sequence"]) for s in states] == [
        ("Free", None, None, 0),
        ("Reserved", str(deal), timers[0], 1),
        ("Reserved", str(deal), timers[1], 1),
        ("Reserved", str(deal), timers[1], 1),
        ("Sold", None, None, 2),
    ]
    assert "was not stored until" in (await show(flat, before_import)).err
    await world.sql("update objects set imported_at = null")
    assert "kept for 365 days" in (await show(flat, before_import - timedelta(days=400))).err
