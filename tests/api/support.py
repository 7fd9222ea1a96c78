"""The API served in the test's own loop, and rows to fill it with."""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass
from uuid import uuid4

import aiohttp

from ops.api.server import serving_api
from ops.service import http
from persistence import tokens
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
        await self.ask("PUT", "/objects", await self.token("inventory"), json=rows)
        return [each["PropertyObjectId"] for each in rows]


@asynccontextmanager
async def serve(world):
    logs = bytearray()
    with http.listen_on("127.0.0.1", 0, "API") as listener:
        url = http.url_of(listener)
        async with (
            serving_api(world.settings, listener, logs.extend),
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
