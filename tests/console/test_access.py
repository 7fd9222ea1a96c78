from base64 import b64encode

import pytest
from pydantic import SecretStr

from infra.settings import Settings
from ops.console.access import announcement
from tests.console.support import BOARD, serve

TOKEN = "пароль: s3cret"
PAGES = ["/", BOARD, "/objects?id=1", "/objects/1", "/letters", "/letters/chessboard/X", "/other"]


def basic(credentials):
    return {"Authorization": f"Basic {b64encode(credentials.encode()).decode()}"}


async def statuses(site, **options):
    return {(await site.get(path, **options)).status for path in PAGES}


async def test_on_loopback_the_console_opens_only_under_a_loopback_name(site):
    for host in ("localhost:8700", "LOCALHOST", "127.0.0.1:1", "[::1]:8700"):
        assert (await site.get("/", headers={"Host": host})).status == 200
    for host in ("board.example", "localhost.example", "127.0.0.1.example:8700", "[::1"):
        assert await statuses(site, headers={"Host": host}) == {403}
    assert (await site.get("/healthz", headers={"Host": "board.example"})).status == 200


async def test_beyond_loopback_the_console_is_off_without_a_token(world):
    world.configure(http_host="0.0.0.0")
    async with serve(world.settings) as site:
        assert await statuses(site) == {403}
        assert "Set CHESSBOARD_CONSOLE_TOKEN" in await site.text("/", 403)
        assert (await site.get("/readyz")).status == 200


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
async def test_a_token_that_is_set_is_always_required(world, host):
    world.configure(http_host=host, console_token=SecretStr(TOKEN))
    wrong = [{}, basic(f"{TOKEN}:"), basic(f"me:{TOKEN}x")]
    wrong += [{"Authorization": each} for each in ("Bearer", "Bearer no", "Basic é", TOKEN)]
    async with serve(world.settings) as site:
        for headers in wrong:
            assert await statuses(site, headers=headers) == {401}
        assert (await site.get("/")).headers["WWW-Authenticate"].startswith("Basic")
        for headers in (basic(f"me:{TOKEN}"), {"Authorization": f"Bearer {TOKEN}"}):
            assert (await site.get("/", headers=headers | {"Host": "board.example"})).status == 200
        assert (await site.get("/healthz")).status == 200


def test_run_says_when_the_console_is_off_and_never_prints_the_token():
    assert "console is off" in announcement(Settings(http_host="0.0.0.0"), "URL")
    assert "console is off" not in announcement(Settings(http_host="::1"), "URL")
    guarded = announcement(Settings(http_host="0.0.0.0", console_token=TOKEN), "URL")
    assert guarded.startswith("Console")
    assert TOKEN not in guarded


async def test_the_console_only_reads(site):
    async with site.client.post(site.url + "/letters") as response:
        assert response.status == 405
