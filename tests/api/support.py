"""The API served in the test's own loop, and rows to fill it with."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from unittest.mock import patch
from uuid import uuid4

import aiohttp
from aiohttp import web
from standardwebhooks import Webhook

from actors.relay.webhooks import Webhooks
from infra.telemetry import Telemetry
from ops.api.server import serving_api
from ops.service import http
from persistence.service import tokens
from tests.support import crm
from tests.support.world import World

PUBLIC_BOARD = f"/public/projects/{crm.PROJECT}/chessboard"
BOARD = f"/projects/{crm.PROJECT}/chessboard"


@dataclass
class Api:
    world: World
    url: str
    client: aiohttp.ClientSession
    logs: bytearray

    async def token(self, scope, tenant=None, name=None):
        connection = await self.world.connect()
        try:
            return await tokens.create(connection, name or uuid4().hex, scope, tenant)
        finally:
            await connection.close()

    async def ask(self, method, path, token=None, *, status=200, headers=None, **options):
        """The response, with its JSON as `.data`. An error must be a problem document."""
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        url = f"{self.url}/api/v1{path}"
        async with self.client.request(method, url, headers=headers, **options) as response:
            response.words = await response.text()
        assert response.status == status, response.words
        response.data = json.loads(response.words or "null")
        if status >= 400:
            assert response.content_type == "application/problem+json"
            assert response.data["status"] == status
        return response

    async def get(self, path, token=None, **options):
        return (await self.ask("GET", path, token, **options)).data

    async def pages(self, path, token, **query):
        while True:
            page = await self.get(path, token, params=query)
            yield page["Items"]
            if page["Next"] is None:
                return
            query["cursor"] = page["Next"]

    async def every(self, path, token, **query):
        return [item async for page in self.pages(path, token, **query) for item in page]

    async def add(self, *rows):
        await self.ask("PUT", "/objects?blankStatus=Free", await self.token("inventory"), json=rows)
        return [each["PropertyObjectId"] for each in rows]


@asynccontextmanager
async def serve(world):
    logs = bytearray()
    with http.listen_on("127.0.0.1", 0, "API") as listener:
        url = http.url_of(listener)
        async with (
            serving_api(world.settings, listener, lambda report: logs.extend(report.logs)),
            aiohttp.ClientSession() as client,
        ):
            yield Api(world, url, client, logs)


def row(number="1", tenant=crm.TENANT, project=crm.PROJECT, **columns):
    ids = {"PropertyObjectId": uuid4(), "TenantId": tenant, "ProjectId": project}
    return {name: str(id) for name, id in ids.items()} | {"Number": number} | columns


def flats_on(board):
    return [
        flat
        for section in board["Sections"]
        for floor in section["Floors"]
        for flat in floor["Objects"]
    ]


class Reader:
    """A copy of the objects, kept as docs/storefront.md says."""

    def __init__(self, api, token, **query):
        self.api, self.token, self.query = api, token, query
        self.cursor, self.copy, self.restarts = None, {}, 0

    async def truth(self):
        flats = await self.api.every("/objects", self.token, **self.query)
        return {flat["PropertyObjectId"]: flat for flat in flats}

    async def start(self):
        cursor = (await self.api.get("/changes", self.token))["Next"]
        self.copy, self.cursor = await self.truth(), cursor
        return self

    async def follow(self, **query):
        """Until it has caught up. Gives the items."""
        items = []
        while True:
            query = self.query | query | {"cursor": self.cursor}
            headers = {"Authorization": f"Bearer {self.token}"}
            url = f"{self.api.url}/api/v1/changes"
            async with self.api.client.get(url, params=query, headers=headers) as response:
                page = await response.json()
            if response.status == 410:
                self.restarts += 1
                await self.start()
                continue
            response.raise_for_status()
            store(self.copy, page["Items"])
            items, self.cursor = items + page["Items"], page["Next"]
            if not page["HasMore"]:
                return items


def store(copy, items):
    for item in items:
        copy[item["PropertyObjectId"]] = item["Object"]
        if item["Object"] is None:
            del copy[item["PropertyObjectId"]]


class Receiver:
    """A webhook's other end, as docs/storefront.md says. `answers` are given first, and then 204.

    Like Express, it refuses a body over `max_bytes`.
    """

    def __init__(self):
        self.url = self.secret = None
        self.copy, self.posts, self.taken, self.answers = {}, [], {}, []
        self.max_bytes, self.too_large, self.headers = 100_000, 0, {}

    async def take(self, request):
        if request.content_length > self.max_bytes:
            self.too_large += 1
            return web.Response(status=413)
        message = Webhook(self.secret).verify(await request.read(), dict(request.headers))
        self.posts.append((id := request.headers["webhook-id"], message))
        if self.answers:
            headers = self.headers | {"Location": self.url}
            return web.Response(status=self.answers.pop(0), headers=headers)
        if id not in self.taken:
            self.taken[id] = message
            if message.get("Reset"):
                self.copy.clear()
            store(self.copy, message["Items"])
        return web.Response(status=204)

    @property
    def items(self):
        return [item for message in self.taken.values() for item in message["Items"]]


@contextmanager
def proxies(**variables):
    """Only these, whatever the machine's own environment sets."""
    others = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with patch.dict(os.environ, others | variables, clear=True):
        yield


@asynccontextmanager
async def receiving(chessboard, name, *options):
    receiver, app = Receiver(), web.Application()
    app.router.add_post("/", receiver.take)
    with http.listen_on("127.0.0.1", 0, "HTTP") as listener:
        receiver.url = http.url_of(listener)
        added = await chessboard(
            "webhooks", "add", "--name", name, "--url", receiver.url, "--json", *options
        )
        receiver.secret = added.json["Secret"]
        async with http.serving(app, listener):
            with proxies():
                yield receiver


@asynccontextmanager
async def sending_webhooks(world):
    telemetry = Telemetry("relay", "info")
    task = asyncio.create_task(Webhooks(world.settings, telemetry).run())
    try:
        yield telemetry
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
