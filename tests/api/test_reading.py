from urllib.error import HTTPError
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from pydantic import SecretStr

from domain.objects.property_object import STATUS_TOPIC
from ops.local.ports import free_port
from ops.service.process import ApiProcess
from tests.api.support import BOARD, PUBLIC_BOARD, flats_on, row, serve
from tests.support import crm
from tests.support.world import apply, eventually


async def test_the_public_board_is_the_building_with_nothing_private(world, api):
    details = {"Rooms": 2, "Area": 54.3, "Price": 12_450_000, "ProjectName": "Северный парк"}
    ten, two, _, archived, *_ = await api.add(
        row("10", Building="Корпус 1", Section="2", Floor=1, **details),
        row("2", Building="Корпус 1", Section="2", Floor=1),
        row("secret", Building="Корпус 1", Section="unannounced", Floor=1, Status="Hidden"),
        row("archived", Building="Корпус 1", Section="2", Floor=3),
        row("20", Building="Корпус 1", Section="2", Floor=2, Status="Sold"),
        row("99", Building="Корпус 1", Section="10", Floor=1),
        row("М/М-1042"),
    )
    await world.sql("update objects set archived_at = now() where id = $1", archived)
    await apply(world.shard(), crm.created(two, deal := uuid4(), 0))

    answer = await api.ask("GET", PUBLIC_BOARD)
    board = answer.data
    assert (board["Name"], board["PropertyObjectsFreeCount"]) == ("Северный парк", 3)
    assert [
        (section["Section"], floor["Floor"], [flat["Number"] for flat in floor["Objects"]])
        for section in board["Sections"]
        for floor in section["Floors"]
    ] == [("2", 2, ["20"]), ("2", 1, ["2", "10"]), ("10", 1, ["99"]), (None, None, ["М/М-1042"])]
    assert flats_on(board)[2] == {
        **{"PropertyObjectId": ten, "Number": "10", "Status": "Free"},
        **{"Rooms": 2, "Area": 54.3, "Price": 12_450_000, "Kind": "Flat"},
    }
    for private in (deal, crm.TENANT, "Until", "secret", "unannounced"):
        assert str(private) not in answer.words

    token = await api.token("read")
    full = {flat["Number"]: flat for flat in flats_on(await api.get(BOARD, token))}
    assert (full["2"]["HoldDealId"], full["secret"]["Status"]) == (str(deal), "Hidden")
    assert "archived" not in full
    assert archived not in str(await api.every("/objects", token))
    (project,) = await api.every("/projects", token)
    assert (project["PropertyObjectsFreeCount"], project["PropertyObjectsCount"]) == (3, 6)


async def test_an_investor_sees_the_public_board_with_its_timers(world, api):
    held, _ = await api.add(row("1"), row("2", Status="Hidden"))
    await apply(world.shard(), crm.created(held, uuid4(), 0))
    token = await api.token("read")
    until = (await api.get(f"/objects/{held}", token))["ReservedUntil"]
    (public,) = flats_on(await api.get(PUBLIC_BOARD))
    assert flats_on(await api.get(f"{BOARD}?view=investor", token)) == [
        public | {"ReservedUntil": until, "BookedUntil": None}
    ]
    for query in ("view=guest", "veiw=investor"):
        await api.get(f"{BOARD}?{query}", token, status=400)


async def test_a_tag_holds_until_what_its_reader_sees_has_changed(world, api):
    (flat,), token = await api.add(row()), await api.token("read")
    paths = PUBLIC_BOARD, BOARD, f"/objects/{flat}", f"/objects/{flat}/history"
    tags = {path: (await api.ask("GET", path, token)).headers["ETag"] for path in paths}
    for path, tag in tags.items():
        await api.ask("GET", path, token, headers={"If-None-Match": f'"x", W/{tag}'}, status=304)
        assert (await api.ask("HEAD", path, token)).headers["ETag"] == tag

    await apply(world.shard(), crm.created(flat, uuid4(), 0))
    for path, tag in tags.items():

        async def has_changed(path=path, tag=tag):
            return (await api.ask("GET", path, token)).headers["ETag"] != tag

        await eventually(has_changed)
        assert "Reserved" in str(await api.get(path, token, headers={"If-None-Match": tag}))


async def test_lists_are_filtered_and_paged_without_loss(world, api):
    other, deal, token = uuid4(), uuid4(), await api.token("read")
    ids = await api.add(*(row(str(n)) for n in range(6)), row("3", project=other))
    await apply(world.shard(), *(crm.created(ids[0], deal, t) for t in range(3)))

    async def found(**query):
        flats = await api.every("/objects", token, limit=2, **query)
        return [flat["PropertyObjectId"] for flat in flats]

    assert await found() == sorted(ids)
    assert await found(project=str(other)) == [ids[6]]
    assert await found(status="Reserved") == await found(deal=str(deal)) == [ids[0]]
    assert await found(number="3") == sorted([ids[3], ids[6]])
    assert await found(ids=f"{ids[1]},{uuid4()},{ids[6]}") == sorted([ids[1], ids[6]])
    assert (await found(kind="Flat"), await found(kind="Parking")) == (sorted(ids), [])
    assert len(await api.every("/projects", token, limit=1)) == 2
    steps = await api.every(f"/objects/{ids[0]}/history", token, limit=2)
    assert [step["Outcome"] for step in steps] == ["applied", "timer-extended", "timer-extended"]


async def test_a_deal_finds_what_it_holds_now_whoever_wrote_that(world, api):
    first, second, third = await api.add(row("1"), row("2"), row("3"))
    deal, rival, token, shard = uuid4(), uuid4(), await api.token("read"), world.shard()

    async def held_by(deal, **query):
        flats = await api.every("/objects", token, deal=str(deal), limit=1, **query)
        return {flat["PropertyObjectId"] for flat in flats}

    await apply(shard, *(crm.created(flat, deal, 0) for flat in (first, second, third)))
    assert await held_by(deal) == {first, second, third}
    assert await held_by(deal, ids=f"{first},{uuid4()}") == {first}
    await apply(shard, crm.cancelled(first, deal, 1))
    await world.sql("update objects set hold_deal_id = $2 where id = $1", second, rival)
    await world.sql("delete from objects where id = $1", third)
    assert (await held_by(deal), await held_by(rival)) == (set(), {second})
    assert await world.count("holds") == 1


async def test_holds_are_listed_by_when_they_end(world, api, chessboard):
    reserved, booked, _ = await api.add(row("1"), row("2"), row("3"))
    await apply(
        world.shard(),
        crm.created(reserved, uuid4(), 0, ReserveExpiresAt=(soon := crm.at(7200))),
        crm.created(booked, deal := uuid4(), 0, ReserveExpiresAt=soon),
        crm.confirmed(booked, deal, 1, BookingExpiresAt=crm.at(90_000)),
    )
    token = await api.token("read")

    async def listed(*options):
        flats = (
            await chessboard("objects", "list", "--held-until-before", *options, "--json")
        ).json
        return {flat["PropertyObjectId"] for flat in flats}

    for before, held in ((7200, set()), (7201, {reserved}), (90_001, {reserved, booked})):
        moscow = crm.at(before).astimezone(ZoneInfo("Europe/Moscow"))
        flats = await api.every("/objects", token, limit=1, heldUntilBefore=moscow.isoformat())
        assert {flat["PropertyObjectId"] for flat in flats} == held
        assert await listed(f"{moscow:%Y-%m-%dT%H:%M:%S}", "--timezone", "Europe/Moscow") == held
    assert await listed("2h") == {reserved}
    assert (await chessboard("objects", "list", "--held-until-before", "soon")).code == 2
    for wrong in ("soon", "2027-01-01T00:00:00", "0001-01-01T00:00:00+01:00"):
        await api.get("/objects", token, params={"heldUntilBefore": wrong}, status=400)


async def test_a_project_with_nothing_to_show_keeps_its_name_from_the_public(api):
    (flat,) = await api.add(row(ProjectName="Тайный"))
    token = await api.token("developer", crm.TENANT)
    for verb, name in (("hide", None), ("unhide", "Тайный"), ("hide", None)):
        await api.ask("POST", f"/objects/{flat}/{verb}", token)
        paths = PUBLIC_BOARD, f"{BOARD}?view=investor", BOARD
        assert [(await api.get(path, token))["Name"] for path in paths] == [name, name, "Тайный"]


async def test_a_moved_flat_is_not_found_by_its_former_tenants_deal(world, api, chessboard):
    (flat,), heir, deal = await api.add(row()), uuid4(), uuid4()
    await chessboard("objects", "move", flat, "--to-tenant", heir, "--reason", "a merger")
    await apply(world.shard(), crm.created(flat, deal, 1))
    for tenant, count in ((None, 1), (heir, 0), (crm.TENANT, 0)):
        token = await api.token("read", tenant)
        assert len(await api.every("/objects", token, deal=str(deal))) == count


async def test_a_wrong_request_gets_a_problem_that_says_what_is_wrong(api):
    token = await api.token("read")
    too_many = "ids=" + ",".join(str(uuid4()) for _ in range(101))
    wrong = "limit=0", "limit=1001", "status=free", "cursor=x", "number=%00", "tenant=1"
    for query in (*wrong, f"number={'9' * 101}", "limit=1&limit=2", "%ff=1", "ids=", too_many):
        assert "query" in (await api.get(f"/objects?{query}", token, status=400))["detail"]
    await api.get("/objects/12", token, status=400)
    for path in (f"/objects/{uuid4()}", f"/objects/{uuid4()}/history", BOARD, PUBLIC_BOARD, "/no"):
        await api.get(path, token, status=404)
    assert "GET" in (await api.ask("DELETE", "/objects", token, status=405)).headers["Allow"]


async def test_without_postgres_the_api_is_alive_but_not_ready(world):
    world.configure(postgres_dsn=SecretStr(f"postgresql://me:s3cret@127.0.0.1:{free_port()}/none"))
    async with serve(world) as api:
        assert "Retry-After" in (await api.ask("GET", PUBLIC_BOARD, status=503)).headers
        await api.get("/objects", "any token", status=503)
        for path, status in (("/healthz", 200), ("/readyz", 503)):
            async with api.client.get(api.url + path) as response:
                assert response.status == status
    assert b"request-failed" in api.logs
    assert b"s3cret" not in api.logs


async def test_the_api_waits_for_its_schema_alive_but_not_ready(world):
    await world.sql("alter table chessboard_migrations rename to elsewhere")
    api = ApiProcess(world.settings, world.settings.home / "api.log")

    def answer(path):
        try:
            return 200, api.get(path)
        except HTTPError as refusal:
            with refusal:
                return refusal.status, refusal.read().decode()

    try:
        await eventually(lambda: "API: " in api.log_path.read_text())
        assert (answer("/healthz")[0], answer("/readyz")[0]) == (200, 503)
        status, problem = answer(f"/api/v1{PUBLIC_BOARD}")
        assert (status, "migrate" in problem) == (503, True)
        await world.sql("alter table elsewhere rename to chessboard_migrations")
        assert (answer("/readyz")[0], answer(f"/api/v1{PUBLIC_BOARD}")[0]) == (200, 404)
    finally:
        api.stop()


async def test_a_reader_refills_from_the_list_and_then_follows_the_topic_under_traffic(world, api):
    token = await api.token("read")
    flats = [UUID(flat) for flat in await api.add(*(row(str(n)) for n in range(24)))]
    await world.create_topics()

    async def traffic(t):
        """Each round ends every flat's last hold, and gives two flats in three a new one."""
        events = [crm.cancelled(flat, deal, t) for flat, deal in holds.items()]
        holds.clear()
        holds.update({flat: uuid4() for n, flat in enumerate(flats) if (n + t // 10) % 3})
        await world.send(*events, *(crm.created(flat, deal, t + 1) for flat, deal in holds.items()))

    holds, copy = {}, {}
    async with world.running():
        await traffic(0)
        await world.settled()
        noted = len(await world.read(STATUS_TOPIC))
        async for page in api.pages("/objects", token, limit=8):
            copy |= {each["PropertyObjectId"]: (each["Sequence"], each["Status"]) for each in page}
            await traffic(len(copy) // 8 * 10)
            if len(copy) < 16:
                await world.settled()
        await world.settled()

    refilled, dropped = dict(copy), 0
    for event in (await world.read_json(STATUS_TOPIC))[noted:]:
        change = event["Payload"]
        sequence, status = copy[change["PropertyObjectId"]]
        if change["Sequence"] > sequence:
            assert (change["Sequence"], change["FromStatus"]) == (sequence + 1, status)
            copy[change["PropertyObjectId"]] = change["Sequence"], change["ToStatus"]
        else:
            dropped += 1
    stored = await world.sql("select id::text, sequence, status from objects")
    assert copy == {each["id"]: (each["sequence"], each["status"]) for each in stored}
    assert dropped
    assert copy != refilled
