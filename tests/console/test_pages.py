import re
import time
from datetime import timedelta
from uuid import uuid4

from actors.shard.routing import owner
from infra.clock import utc_now
from infra.metrics import ACTOR_DOWN, BARRIER_AGE, CONSUMER_LAG, EVENTS, LAG
from infra.telemetry import Telemetry
from ops.console.board import SECTIONS_PER_PAGE, TILES_PER_PAGE
from ops.console.flat import STEPS_PER_PAGE, STUCK_PER_PAGE
from ops.console.overview import PROJECTS_PER_PAGE
from persistence.service.services import ActorDescription
from tests.console.support import BOARD, announce, place
from tests.support import crm
from tests.support.world import apply

MISMATCH = "CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH"


async def crawl(site, start):
    """Every page under `start` that links lead to, but for filters."""
    pages, found = {}, [start]
    while found:
        if (path := found.pop()) not in pages:
            pages[path] = await site.html(path)
            links = re.findall(r'<a (?!class="choice)[^>]*href="\.(/[^"]*)"', pages[path])
            found += [link.replace("&amp;", "&") for link in links if link.startswith(start)]
    return pages


async def test_the_board_has_the_top_floor_first_and_labels_in_natural_order(world, site):
    places = [("10", 2, "x"), ("2", 10, "A10"), ("2", 10, "A2"), ("2", 10, "13"), ("2", 10, "12b")]
    await place(world, [*places, ("2", -1, "cellar"), ("2", 0, "shop"), (None, None, "kiosk")])
    assert (await site.text(BOARD)).endswith(
        "Section 2 10 12b Free 13 Free A2 Free A10 Free 0 shop Free -1 cellar Free "
        "Section 10 2 x Free No section No floor kiosk Free"
    )


async def test_a_held_flat_shows_its_time_left_or_that_its_release_is_late(world, site):
    first, second = await place(world, [("1", 1, "1"), ("1", 1, "2")])
    in_five_and_a_half_hours = utc_now() + timedelta(hours=5.5)
    await apply(
        world.shard(),
        crm.created(first, uuid4(), 0, ReserveExpiresAt=in_five_and_a_half_hours),
        crm.created(second, uuid4(), 0, ReserveExpiresAt=crm.at(60)),
    )
    board = await site.text(BOARD)
    assert board.endswith("1 5h 30m Reserved 2 late Reserved")
    assert "Free 0 Reserved 2 Booked 0" in board
    assert "5h 30m left" in await site.text(f"/objects/{first}")


async def test_the_pages_of_a_large_board_are_bounded_and_leave_no_flat_out(world, site):
    crowded = [("0", 1, str(number)) for number in range(TILES_PER_PAGE + 5)]
    ids = await place(world, crowded + [(str(n), n, None) for n in range(SECTIONS_PER_PAGE + 2)])
    pages = (await crawl(site, BOARD)).values()
    shown = {tuple(re.findall(r'href="./objects/([^"]+)"', page)) for page in pages}
    assert max(map(len, shown)) == TILES_PER_PAGE
    assert sorted(flat for page in shown for flat in page) == sorted(map(str, ids))


async def test_the_overview_pages_through_every_project_with_its_counts(world, site):
    assert "No projects yet" in await site.text("/")
    await world.add_flats([uuid4(), uuid4()])
    await world.add_flat("Sold")
    await world.sql(
        "insert into projects select ('00000000' || right(gen_random_uuid()::text, 28))::uuid "
        "from generate_series(1, $1)",
        PROJECTS_PER_PAGE,
    )
    assert str(crm.PROJECT) not in await site.text("/")
    assert await site.says("/?page=2", f"{crm.PROJECT} 2 0 0 1 0 3 Throughput")


async def test_the_overview_shows_the_figures_and_a_missed_sla(world, site):
    telemetry = Telemetry("test", "info")
    telemetry.gauge(BARRIER_AGE, 130, consumer="messenger")
    telemetry.gauge(CONSUMER_LAG, 1234, consumer="messenger")
    site.console.trend.sample(now_s := time.monotonic())
    telemetry.count(EVENTS, 100, consumer="chessboard", outcome="applied")
    telemetry.observe(LAG, [7] * 100)
    site.totals.add(telemetry.collect())
    site.console.trend.sample(now_s + 5)

    overview = await site.text("/")
    assert "Barrier age 2m" in overview
    assert "Consumer lag 1,234" in overview
    assert "20.0 / s" in overview
    assert "over the SLA" in overview

    telemetry.observe(LAG, [86_400] * 100)
    telemetry.gauge(ACTOR_DOWN, 1, actor="supervisor")
    site.totals.add(telemetry.collect())
    site.console.trend.sample(now_s + 10)
    overview = await site.text("/")
    assert "over an hour, over the SLA" in overview
    assert re.search("Consumer lag unknown.*Barrier age unknown", overview)


async def test_projects_and_sections_have_their_own_names_in_russian_order(world, site):
    names = ["Берёзки", "дубрава", "Ёлки", "Ель 2", "Ель 10", "Жуково", "Ясенево"]
    await world.sql(
        "insert into projects (id, name) select gen_random_uuid(), unnest($1::text[])", names
    )
    await place(world, [(name, 1, "1") for name in [*names, "Секция 1"]])
    assert re.search(" .*".join(names), await site.text("/"))
    board = await site.text(BOARD)
    assert re.search(" 1 1 Free .*".join(names), board)
    assert "Section" not in board


async def test_an_archived_flat_is_on_no_board_and_in_no_count(world, site):
    _, archived = await place(world, [("1", 1, "7"), ("2", 1, "8")])
    await world.sql("update objects set archived_at = now() where id = $1", archived)
    assert (await site.text(BOARD)).endswith("Compact Section 1 1 7 Free")
    assert await site.says("/", f"{crm.PROJECT} 1 0 0 0 0 1 Throughput")
    assert "Nothing matches" in await site.text("/objects?q=8")
    assert "It was archived" in await site.text(f"/objects/{archived}")


async def test_a_flat_links_to_its_shard_in_each_copys_dashboard(world, site):
    flat = await world.add_flat()
    assert "Shard unknown" in await site.text(f"/objects/{flat}")
    shards = [ActorDescription(f"shard-{n}", "", "active", 1, "", f"id{n}") for n in range(7)]
    await announce(world, "http://one", dashboard="http://ray:8265", shards=7, actors=shards)
    await announce(world, "http://two", shards=2, actors=shards[:2])
    links = re.findall(r'href="(http[^"]+)"', await site.html(f"/objects/{flat}"))
    assert links == [f"http://ray:8265/#/actors/id{owner(flat, 7)}"]
    assert re.search(
        f"one shard-{owner(flat, 7)}, one of 7.*two shard-{owner(flat, 2)}, one of 2",
        await site.text(f"/objects/{flat}"),
    )


async def test_a_parking_space_is_never_called_a_flat(world, site):
    (space,) = await place(world, [("1", -1, "М-7")])
    await world.sql("update objects set kind = 'Parking' where id = $1", space)
    await world.adopt()
    await world.sql("delete from history")
    await apply(world.shard(), crm.created(space, uuid4(), 0, TenantId=uuid4()))
    await world.sql("update objects set archived_at = now()")
    for path in (f"/objects/{space}", "/letters", "/letters/1"):
        assert "flat" not in (await site.text(path)).lower()
    assert await site.says("/letters/1", "Parking space М-7")


async def test_a_letter_shows_all_that_its_repair_needs_and_later_what_became_of_it(world, site):
    (flat,) = await place(world, [("1", 1, "М/М-1042")])
    other = uuid4()
    wrong = [crm.created(flat, uuid4(), t, TenantId=other) for t in range(STUCK_PER_PAGE + 1)]
    await apply(world.shard(), *wrong)
    last = len(wrong)
    offset = (await world.history(flat))[-1]["source_offset"]
    pages = f"/letters/{last}", f"/objects/{flat}?letters=2"
    for path in pages:
        assert re.search(
            f"Flat М/М-1042.*event’s tenant is {other} The flat’s tenant is {crm.TENANT}"
            f".*Source pin.crm.booking-created.v1/0@{offset} .*chessboard dlq discard {last}",
            await site.text(path),
        )

    await world.sql("update dead_letters set closed_at = now(), resolution = 'discarded by Анна'")
    for path in (*pages, "/letters/chessboard/CHESSBOARD_PROPERTY_OBJECT_TENANT_MISMATCH"):
        page = await site.text(path)
        assert re.search(f"#{last} Reservation in the CRM.*discarded by Анна", page)
        assert "dlq discard" not in page
    assert "no dead letter 99" in await site.text("/letters/99", 404)


async def test_the_advice_for_an_unknown_flat_is_to_import_it(world, site):
    await apply(world.shard(), crm.created(await world.add_flat(), uuid4(), 0, TenantId=uuid4()))
    await world.sql(
        "update dead_letters set entity_id = $1, error_code = $2",
        uuid4(),
        "CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND",
    )
    assert re.search(
        "objects import FILE.*dlq discard 1 ",
        await site.text("/letters/1"),
    )


async def test_a_stuck_flat_shows_its_timeline_and_the_commands_that_repair_it(world, site):
    world.configure(ordering="arrival")
    flat, holder, other = await world.add_flat(), uuid4(), uuid4()
    await apply(world.shard(), crm.created(flat, holder, 0), crm.created(flat, other, 5))
    published = (await world.history(flat))[0]["published_id"]

    page = await site.text(f"/objects?q=+{flat.hex.upper()}+")
    assert re.search(
        f"Timeline.*Reservation in the CRM.*Refused.*Reserved by deal {holder}.*stays Reserved"
        f".*Reservation in the CRM.*Reserved for a deal Free → Reserved"
        f".*#1 message …{published.hex[-8:]}",
        page,
    )
    for text in (page, await site.text(f"/letters/chessboard/{MISMATCH}")):
        assert f"chessboard objects release {flat} --deal {holder}" in text


async def test_a_flat_that_was_never_imported_shows_what_waits_for_it(world, site):
    await apply(world.shard(), crm.created(flat := uuid4(), uuid4(), 0))
    page = await site.text(f"/objects/{flat}")
    assert re.search("Unknown object.*Waiting events.*Reservation.*Timeline.*Kept waiting", page)


async def test_every_status_is_explained_also_one_that_came_with_the_import(
    world, site, chessboard
):
    free, sold, hidden = [await world.add_flat(status) for status in ("Free", "Sold", "Hidden")]
    assert await site.says(f"/objects/{free}", "Why is it Free? It was imported as Free")
    assert re.search("Timeline.*Added to the board Sold", await site.text(f"/objects/{sold}"))

    await chessboard(
        "objects",
        "unhide",
        hidden,
        "--overrule-inventory",
        "--by",
        "Анна",
        "--reason",
        "sales open",
    )
    why = "The developer made it Free (Анна: sales open)."
    assert await site.says(f"/objects/{hidden}", why)
    steps = (await chessboard("objects", "history", hidden, "--json")).json
    assert [(each["EventType"], each["ToStatus"]) for each in steps] == [
        ("Import", "Hidden"),
        ("Unhide", "Free"),
    ]

    await apply(world.shard(), crm.completed(hidden, uuid4(), 7200))
    await world.sql("delete from history")
    assert (await chessboard("objects", "history", hidden, "--json")).json == []
    shown = (await chessboard("objects", "show", hidden, "--json")).json
    assert shown["Explanation"] == "The CRM completed its sale."


async def test_a_long_timeline_is_paged_from_its_newest_step(world, site):
    flat, deal = await world.add_flat(), uuid4()
    await apply(world.shard(), *(crm.created(flat, deal, t) for t in range(STEPS_PER_PAGE + 1)))
    newest, oldest = [await site.text(f"/objects/{flat}?page={n}") for n in (1, 2)]
    assert (newest.count("Hold extended"), newest.count("Reserved for a")) == (STEPS_PER_PAGE, 0)
    assert (oldest.count("Hold extended"), oldest.count("Reserved for a")) == (0, 1)


async def test_letters_are_grouped_by_consumer_and_cause_and_a_deal_is_not_a_flat(world, site):
    assert "No dead letter is open" in await site.text("/letters")
    broken = [crm.Message("pin.crm.deal-completed.v1", b"{") for _ in range(31)]
    await apply(world.shard(), *broken)
    await world.sql(
        "update dead_letters set consumer = 'messenger', entity_id = $1 where id = 1",
        deal := uuid4(),
    )
    assert re.search(
        "Chessboard consumer 30 letters CHESSBOARD_CRM_EVENT_INVALID.*dlq discard --consumer "
        "chessboard.*Messenger consumer 1 letter about 1 deal.*dlq discard --consumer messenger",
        await site.text("/letters"),
    )
    pages = "".join((await crawl(site, "/letters")).values())
    assert set(re.findall(r'id="letter-(\d+)"', pages)) == {str(n) for n in range(1, 32)}
    assert str(deal) in pages
    assert f"/objects/{deal}" not in pages


async def test_the_amount_of_a_sale_is_on_no_page(world, site):
    world.configure(ordering="arrival")
    price = {"Amount": (amount := 7_654_321_987), "CurrencyId": "RUB"}
    sold, held, odd = await place(world, [("1", 1, str(number)) for number in range(3)])
    cut_short = crm.completed(odd, uuid4(), 1, Price=price)
    cut_short.value = cut_short.encoded[:-1]
    await apply(
        world.shard(),
        crm.completed(sold, uuid4(), 1, Price=price),
        crm.created(held, uuid4(), 0),
        crm.completed(held, uuid4(), 1, Price=price),
        crm.completed(odd, uuid4(), 1, Price=price, CompletedAt=amount),
        crm.completed(odd, uuid4(), 1, Price=f"{amount} RUB"),
        crm.completed(unknown := uuid4(), uuid4(), 1, Price=price),
        cut_short,
    )
    pages = await crawl(site, "/") | await crawl(site, f"/objects/{unknown}")
    everything = "".join(pages.values())
    assert len(set(re.findall(r'id="letter-(\d+)"', everything))) == 3
    assert "DealCompletedEvent" in pages[f"/objects/{sold}"]
    assert str(amount) not in everything.replace(",", "")


async def test_a_wrong_address_gets_a_page_that_says_what_is_wrong(world, site):
    flat = await world.add_flat()
    for path in ("/objects/12", "/projects/%ff"):
        assert "That is not an id" in await site.text(path, 400)
    for path in ("/objects", "/objects?q=%00", f"/objects?q={'x' * 201}"):
        assert "Something to find" in await site.text(path, 400)
    assert "must be one of Free" in await site.text(f"{BOARD}?status=free", 400)
    lists = "/?page", f"{BOARD}?page", f"{BOARD}?sections", f"/objects/{flat}?page"
    for path in (*lists, f"/objects/{flat}?letters", f"/letters/chessboard/{MISMATCH}?page"):
        for number in ("0", "x", "", "9" * 30):
            assert "must be a whole number" in await site.text(f"{path}={number}", 400)
        assert "The list ends before page" in await site.text(f"{path}=9999999", 404)
    for path in (f"/objects/{uuid4()}", f"/projects/{uuid4()}", "/letters/a/%00", "/static/no.js"):
        assert "404 Not Found" in await site.text(path, 404)


async def test_a_search_inside_one_project_never_jumps_to_another(world, site):
    ours, theirs, same = await place(world, [("1", 1, "7"), ("1", 1, "142"), ("1", 2, "7")])
    await world.sql("update projects set name = 'Квартал «Ёлки»'")
    await world.sql("insert into projects (id, name) values ($1, 'Квартал Ёлкино')", far := uuid4())
    await world.sql("update objects set project_id = $1 where id <> $2", far, ours)

    async def lands_on(text, project=""):
        return (await site.get(f"/objects?q={text}{project}")).url.name

    inside = f"&project={crm.PROJECT}"
    for path in (BOARD, f"/objects/{ours}"):
        assert f'name="project" value="{crm.PROJECT}"' in await site.html(path)
    assert await lands_on("7", inside) == await lands_on("ёлки 7") == str(ours)
    assert await lands_on("ёлкино, кв. 7") == str(same)
    assert await lands_on(theirs, inside) == await lands_on("в Ёлкине 142") == str(theirs)
    assert await site.says(f"/objects?q=142{inside}", "Nothing in Квартал «Ёлки» matches")
    assert await site.says("/objects?q=квартал ёлки, кв. 142", "Nothing matches")
    assert await site.says(f"/objects?q=7&project={uuid4()}", "No project has the id", 404)
