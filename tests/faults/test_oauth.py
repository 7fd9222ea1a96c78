from base64 import b64decode
from urllib.parse import unquote_plus

from aiohttp import web
from aiohttp.test_utils import TestServer

from infra.oauth import token_provider
from infra.settings import Settings


async def test_a_clients_id_and_secret_reach_the_token_endpoint_encoded_once():
    client, heard = ["board:prod 1", "ab+c/d==%41ё"], []

    async def issue(request):
        basic = b64decode(request.headers["Authorization"].removeprefix("Basic ")).decode()
        heard.extend(map(unquote_plus, basic.split(":")))
        return web.json_response({"access_token": "granted"})

    app = web.Application()
    app.router.add_post("/token", issue)
    async with TestServer(app) as server:
        settings = Settings(
            kafka_sasl_username=client[0],
            kafka_sasl_password=client[1],
            kafka_oauth_token_url=str(server.make_url("/token")),
        )
        assert await token_provider(settings).token() == "granted"

    assert heard == client
