from datetime import UTC, datetime, timedelta

from tests.support.world import eventually

CREATE = "tokens", "create", "--scope", "operator", "--json", "--name"


async def test_a_token_is_listed_as_it_nears_its_expiry_and_fails_from_then_on(
    world, api, chessboard
):
    lasting = (await chessboard(*CREATE, "lasting", "--expires", "90d")).json
    soon = (datetime.now(UTC) + timedelta(days=3)).isoformat()
    brief = (await chessboard(*CREATE, "night shift", "--expires", soon)).json
    assert (datetime.fromisoformat(lasting["ExpiresAt"]) - datetime.now(UTC)).days == 89
    for wrong in ("2020-01-01", "0d", "soon"):
        assert (await chessboard(*CREATE, "wrong", "--expires", wrong)).code == 2

    async def notices():
        items = (await api.get("/attention", lasting["Token"]))["Items"]
        return [each for each in items if each["Kind"] == "token-expiring"]

    (notice,) = await notices()
    assert "night shift expires" in notice["Text"]
    assert notice in (await chessboard("status", "--json")).json["Attention"]
    await api.get("/objects", brief["Token"])

    await world.sql("update api_tokens set expires_at = now() where name = 'night shift'")
    assert "has expired" in (await api.get("/objects", brief["Token"], status=401))["detail"]
    (notice,) = await notices()
    assert notice["Command"] == "chessboard tokens revoke 'night shift'"
    await chessboard("tokens", "revoke", "night shift")
    assert await notices() == []


async def test_the_list_of_tokens_shows_each_ones_last_use(world, api, chessboard):
    used, _ = await api.token("read", name="used"), await api.token("read", name="idle")
    await world.sql(
        "update api_tokens set last_used_at = now() - interval '1 h' where name = 'used'"
    )
    began = datetime.now(UTC)

    await api.get("/objects", used)

    await eventually(lambda: world.sql("select from api_tokens where last_used_at > $1", began))
    idle, busy = (await chessboard("tokens", "list", "--json")).json
    assert (idle["LastUsedAt"], idle["ExpiresAt"]) == (None, None)
    assert datetime.fromisoformat(busy["LastUsedAt"]) > began
