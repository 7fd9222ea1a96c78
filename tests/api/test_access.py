import asyncio
from uuid import uuid4

import aiohttp

from domain.access import Scope
from ops.api.app import ROUTES
from ops.api.routes import PREFIX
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


WHO_MAY = """
                                                    nobody read developer inventory crm operator
    GET   /public/projects/{id}/chessboard          yes    yes  yes       yes       yes yes
    GET   /public/projects/{id}/chessboard/events   yes    yes  yes       yes       yes yes
    GET   /projects                                 401    yes  yes       yes       yes yes
    GET   /projects/{id}/chessboard                 401    yes  yes       yes       yes yes
    GET   /objects                                  401    yes  yes       yes       yes yes
    GET   /objects/{id}                             401    yes  yes       yes       yes yes
    GET   /objects/{id}/history                     401    yes  yes       yes       yes yes
    GET   /changes                                  401    yes  yes       yes       yes yes
    POST  /objects/{id}/hide                        401    403  yes       403       403 403
    POST  /objects/{id}/unhide                      401    403  yes       403       403 403
    PATCH /objects/{id}                             401    403  yes       yes       403 403
    PUT   /objects                                  401    403  403       yes       yes 403
    POST  /reconciliations                          401    403  403       403       yes 403
    POST  /objects/{id}/release                     401    403  403       403       403 yes
    POST  /objects/{id}/relist                      401    403  403       403       403 yes
    POST  /objects/{id}/acknowledge                 401    403  403       403       403 yes
    GET   /attention                                401    403  403       403       403 yes
    GET   /letters                                  401    403  403       403       403 yes
    POST  /letters/{id}/replay                      401    403  403       403       403 yes
    POST  /letters/{id}/discard                     401    403  403       403       403 yes
"""
CALLERS, *WHO_MAY_ROWS = map(str.split, WHO_MAY.strip().splitlines())


def test_the_table_of_who_may_has_every_route_and_every_scope():
    routes = {(*each.http_methods, *each.paths) for each in ROUTES}
    assert routes == {(m, PREFIX + p.replace("{id}", "{id:str}")) for m, p, *_ in WHO_MAY_ROWS}
    assert ["nobody", *Scope] == CALLERS


async def test_each_route_admits_the_scopes_that_the_table_says_and_no_other(api):
    tokens = {scope: await api.token(scope, crm.TENANT) for scope in Scope}

    async def answer(method, path, authorization):
        """Whoever is admitted may still be told that the id or the body is wrong."""
        url, headers = api.url + PREFIX + path.format(id=uuid4()), {"Authorization": authorization}
        async with api.client.request(method, url, headers=headers) as response:
            assert response.status < 500
            return str(response.status) if response.status in (401, 403) else "yes"

    for method, path, nobody, *by_scope in WHO_MAY_ROWS:
        found = [await answer(method, path, f"Bearer {tokens[scope]}") for scope in Scope]
        assert found == by_scope, (method, path)
        reader = tokens["read"]
        for header in ("", "Bearer", "Bearer chb_no", f"Basic {reader}", reader, "Bearer é"):
            assert await answer(method, path, header) == nobody, (method, path, header)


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
    result = (await api.ask("PUT", "/objects?blankStatus=Free", token, json=own)).data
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
