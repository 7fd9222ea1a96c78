import asyncio
from uuid import uuid4

import aiohttp

from ops.api.app import ROUTES
from ops.service.process import ApiProcess
from tests.api.support import BOARD, Api, flats_on, row
from tests.support import crm
from tests.support.world import apply, eventually


async def test_a_token_is_shown_once_and_stops_working_when_revoked(world, chessboard):
    create = "tokens", "create", "--name", "витрина", "--scope"
    assert (await chessboard(*create, "developer")).code == 2
    token = (await chessboard(*create, "read", "--json")).json["Token"]
    assert "already called" in (await chessboard(*create, "inventory")).err
    listed = await chessboard("tokens", "list", "--json")
    assert [(each["Name"], each["Scope"]) for each in listed.json] == [("витрина", "read")]
    assert token not in listed.out + str(await world.sql("select * from api_tokens"))

    environment = {"CHESSBOARD_KAFKA_BOOTSTRAP": ""}
    process = ApiProcess(world.settings, world.settings.home / "api.log", environment=environment)
    with process:
        async with aiohttp.ClientSession() as client:
            api = Api(world, process.url, client, bytearray())
            await api.get("/objects", token)
            assert (await chessboard("tokens", "revoke", "витрина")).code == 0
            await api.get("/objects", token, status=401)
        counted = 'chessboard_api_requests_total{route="list_objects",status="401"} 1'
        await eventually(lambda: counted in process.get("/metrics"))
        assert await asyncio.to_thread(process.stop) == 0
    assert token not in process.log_path.read_text()
    assert (await chessboard("tokens", "revoke", "витрина")).code == 1


async def test_every_route_but_the_public_board_needs_a_token_of_its_scope(api):
    (flat,) = await api.add(row())
    tokens = {scope: await api.token(scope, crm.TENANT) for scope in ("developer", "inventory")}
    reader = await api.token("read")
    for route in ROUTES:
        (path,), (method,) = route.paths, route.http_methods
        path = path.removeprefix("/api/v1").replace("{id:str}", flat)
        if path.startswith("/public/"):
            continue
        for header in ("", "Bearer", "Bearer chb_no", f"Basic {reader}", reader, "Bearer é"):
            await api.ask(method, path, headers={"Authorization": header}, status=401)
        if wrong := {"POST": "inventory", "PUT": "developer"}.get(method):
            for token in (reader, tokens[wrong]):
                await api.ask(method, path, token, status=403)


async def test_a_tenant_reads_nothing_of_another_by_any_route_filter_or_cursor(world, api):
    rival, its_project, its_deal = uuid4(), uuid4(), uuid4()
    ours, *theirs = await api.add(row("1"), row("1", rival), row("2", rival, its_project))
    await apply(
        world.shard(),
        crm.created(theirs[0], its_deal, 0, TenantId=rival),
        crm.created(ours, its_deal, 1, TenantId=rival),
    )
    assert len(flats_on(await api.get(BOARD, await api.token("read")))) == 2
    token = await api.token("developer", crm.TENANT)

    queries = f"project={its_project}", f"deal={its_deal}", "number=1", "status=Reserved"
    paths = [f"/objects?{query}" for query in (*queries, *(f"cursor={id}" for id in theirs))]
    paths += ["/objects", "/projects", BOARD, f"/objects/{ours}", f"/objects/{ours}/history"]
    everything = str([await api.get(path, token) for path in paths])
    assert ours in everything
    for secret in (*theirs, rival, its_project, its_deal):
        assert str(secret) not in everything
    assert (await api.every("/projects", token))[0]["PropertyObjectsCount"] == 1

    await api.get(f"/projects/{its_project}/chessboard", token, status=404)
    for method, ending in (
        ("GET", ""),
        ("GET", "/history"),
        ("POST", "/hide"),
        ("POST", "/unhide"),
    ):
        answers = set()
        for flat in (theirs[1], str(uuid4())):
            path, stale = f"/objects/{flat}{ending}", {"If-Match": '"0"'}
            answer = await api.ask(method, path, token, headers=stale, status=404)
            answers.add(answer.words.replace(flat, ""))
        assert len(answers) == 1


async def test_a_tenants_sync_changes_nothing_of_another(world, api):
    rival, its_project = uuid4(), uuid4()
    theirs = row("2", rival, its_project, ProjectName="Их ЖК")
    await api.add(row("1", ProjectName="Общий"), row("9", rival), theirs)
    stored = "select * from objects, projects where project_id = projects.id order by objects.id"
    before, token = await world.sql(stored), await api.token("inventory", crm.TENANT)

    claimed = theirs | {"TenantId": str(crm.TENANT), "ProjectId": str(crm.PROJECT)}
    for wrong, status in (
        (theirs | {"Status": "Sold"}, 403),
        (row(tenant=rival), 403),
        (claimed | {"Status": "Sold"}, 404),
        (row(project=its_project), 404),
        (row(ProjectName="Только наш"), 403),
    ):
        answer = await api.ask("PUT", "/objects", token, json=[row(), wrong], status=status)
        assert str(rival) not in answer.words
    assert await world.sql(stored) == before
    own = [row("9", ProjectName="Общий"), row(project=uuid4(), ProjectName="Новый")]
    result = (await api.ask("PUT", "/objects", token, json=own)).data
    assert (result["Created"], result["Warnings"]) == (2, [])


async def test_a_flats_past_stays_with_the_tenant_that_it_left(world, api, chessboard):
    (flat,), buyer, deal = await api.add(row()), uuid4(), uuid4()
    await apply(world.shard(), crm.created(flat, deal, 0), crm.cancelled(flat, deal, 1))
    moved = await chessboard("objects", "move", flat, "--to-tenant", buyer, "--reason", "a merger")
    assert moved.code == 0
    await apply(world.shard(), crm.created(flat, old := uuid4(), 50), crm.cancelled(flat, old, 51))

    token = await api.token("developer", buyer)
    await api.ask("POST", f"/objects/{flat}/hide", token)
    steps = await api.every(f"/objects/{flat}/history", token)
    assert [step["EventType"] for step in steps] == ["Hide"]
    await api.get(f"/objects/{flat}", await api.token("read", crm.TENANT), status=404)
    assert len(await api.every(f"/objects/{flat}/history", await api.token("read"))) == 6
