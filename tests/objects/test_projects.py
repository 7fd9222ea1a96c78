from uuid import uuid4

from tests.api.support import Reader, row, serve
from tests.support import crm
from tests.support.world import apply

CREATE = "projects", "create", "--json", "--name"


async def test_a_new_project_takes_a_list_by_its_name_and_is_its_tenants_alone(
    world, chessboard, tmp_path
):
    made = (await chessboard(*CREATE, " ЖК  Северный", "--tenant", crm.TENANT)).json
    again = (await chessboard(*CREATE, "ЖК Северный", "--tenant", crm.TENANT)).json
    assert (made["IsNew"], again) == (True, made | {"IsNew": False})
    for name, tenant in ((" ", crm.TENANT), ("я" * 101, crm.TENANT), ("ЖК", "0" * 32)):
        assert (await chessboard(*CREATE, name, "--tenant", tenant)).code == 1

    async with serve(world) as api:
        own, rival = await api.token("inventory", crm.TENANT), uuid4()
        theirs, squat = await api.token("inventory", rival), row("1", rival, made["ProjectId"])
        assert [each["Name"] for each in await api.every("/projects", own)] == ["ЖК Северный"]
        assert await api.every("/projects", theirs) == []
        await api.ask("PUT", "/objects", theirs, json=[squat | {"Status": "Free"}], status=404)

    (path := tmp_path / "list.csv").write_text("Номер;Статус\n1;Свободна\n")
    assert (await chessboard("objects", "import", path, "--project", "Северный")).code == 0
    (flat,) = (await chessboard("objects", "list", "--json")).json
    assert (flat["TenantId"], flat["ProjectId"]) == (str(crm.TENANT), made["ProjectId"])


async def test_a_readers_copy_follows_a_projects_new_name(world, chessboard):
    async with serve(world) as api:
        (flat,) = await api.add(row(ProjectName="Северный"))
        reader = await Reader(api, await api.token("read")).start()

        for _ in range(2):
            assert (
                await chessboard("projects", "rename", crm.PROJECT, "--name", "Южный")
            ).code == 0

        assert [item["Kind"] for item in await reader.follow()] == ["Details"]
        assert reader.copy[flat]["ProjectName"] == "Южный"
    assert "no project" in (await chessboard("projects", "rename", uuid4(), "--name", "Южный")).err


async def test_the_table_of_days_names_each_project_that_sold(world, chessboard):
    await apply(world.shard(), crm.completed(await world.add_flat(), uuid4(), 0))
    assert (await chessboard("changes", "--by-day")).out.endswith(f"  {crm.PROJECT}: 1\n")

    await chessboard("projects", "rename", crm.PROJECT, "--name", "Южный")

    assert (await chessboard("changes", "--by-day")).out.endswith("  Южный: 1\n")
    (day,) = (await chessboard("changes", "--by-day", "--json")).json
    assert day["NetSalesByProject"] == {str(crm.PROJECT): 1}
