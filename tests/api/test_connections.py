"""Callers that go silent, do not read, send too much, or offer an upgrade."""

import asyncio
import gzip
import json
import socket
from contextlib import asynccontextmanager, suppress

import pytest
from yarl import URL

from ops.api import calls, connections, live
from tests.api.support import PUBLIC_BOARD, row
from tests.support import crm
from tests.support.world import eventually


@asynccontextmanager
async def raw(api, sent):
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    link.connect(("127.0.0.1", URL(api.url).port))
    reader, writer = await asyncio.open_connection(sock=link)
    writer.write(sent.encode())
    try:
        async with asyncio.timeout(30):
            yield reader, writer
    finally:
        writer.transport.abort()


async def test_a_connection_that_never_finishes_a_request_is_closed(api, monkeypatch):
    monkeypatch.setattr(connections, "_HEAD_S", 0.2)
    whole = "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
    for sent in ("", "GET /healthz HTTP/1.1\r\nHo"):
        async with raw(api, sent) as (reader, _):
            assert await reader.read() == b""
    async with raw(api, whole) as (reader, writer):
        await reader.readuntil(b"ok\n")
        writer.write(b"GET /hea")
        assert await reader.read() == b""


async def test_endless_headers_are_cut_off(api, monkeypatch):
    monkeypatch.setattr(connections, "_HEAD_S", 60)
    async with raw(api, "GET /healthz HTTP/1.1\r\nX: " + "x" * 2**20) as (reader, _):
        with suppress(ConnectionError):
            assert b" 200 " not in await reader.read()


@pytest.fixture
def hasty(monkeypatch):
    """It must come before `api`."""
    monkeypatch.setattr(connections, "_UNREAD_S", 1)


async def test_a_caller_that_does_not_read_is_dropped(hasty, api, monkeypatch):
    await api.add(*(row(str(n)) for n in range(500)))
    dropped, lost = asyncio.Event(), connections._Connection.connection_lost
    monkeypatch.setattr(
        connections._Connection, "connection_lost", lambda *given: (dropped.set(), lost(*given))
    )
    async with raw(api, f"GET /api/v1{PUBLIC_BOARD} HTTP/1.1\r\nHost: x\r\n\r\n" * 200):
        await dropped.wait()


async def test_a_stream_that_is_never_read_gives_up_its_place(hasty, api, monkeypatch):
    monkeypatch.setattr(live, "MAX_WATCHERS", 1)
    await api.add(row())
    path = f"/api/v1{PUBLIC_BOARD}/events"

    async def has_room():
        async with api.client.get(api.url + path) as response:
            return response.status == 200

    async with raw(api, f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n") as (reader, writer):
        await reader.readuntil(b"retry:")
        writer.transport.pause_reading()
        assert not await has_room()
        await api.add(*(row(str(n)) for n in range(200)))
        await eventually(has_room, timeout_s=20)


@pytest.mark.parametrize("framing", ["length", "chunks", "after a 100"])
async def test_an_offer_to_upgrade_is_declined_and_the_body_is_read(api, framing):
    body = json.dumps([row(Status="Free")])
    head = (
        "PUT /api/v1/objects HTTP/1.1\r\nHost: x\r\nConnection: Upgrade, HTTP2-Settings\r\n"
        "HTTP2-Settings: AAEAAEAAAAIAAAAB\r\nUpgrade: h2c\r\n"
        f"Authorization: Bearer {await api.token('inventory')}\r\n"
    )
    length = f"Content-Length: {len(body)}\r\n\r\n"
    request = (
        head
        + {
            "length": length + body,
            "chunks": f"Transfer-Encoding: chunked\r\n\r\n{len(body):x}\r\n{body}\r\n0\r\n\r\n",
            "after a 100": f"Expect: 100-continue\r\n{length}",
        }[framing]
    )
    async with raw(api, "") as (reader, writer):
        for count in (b'"Created":1', b'"Unchanged":1'):
            writer.write(request.encode())
            if framing == "after a 100":
                await reader.readuntil(b"100 Continue\r\n\r\n")
                writer.write(body.encode())
            assert b" 200 " in await reader.readuntil(b"\r\n\r\n")
            assert count in await reader.readuntil(b"}")


async def test_a_stalled_upload_gets_408(api, monkeypatch):
    monkeypatch.setattr(calls, "_BODY_SILENCE_S", 0.2)
    head = f"Host: x\r\nAuthorization: Bearer {await api.token('inventory')}\r\nContent-Length: 9"
    async with raw(api, f"PUT /api/v1/objects HTTP/1.1\r\n{head}\r\n\r\n[") as (reader, _):
        assert (await reader.read()).startswith(b"HTTP/1.1 408")


async def test_a_body_is_limited_by_what_it_unpacks_to(api):
    token, packed = await api.token("inventory"), {"Content-Encoding": "gzip"}
    for body, status, words in (
        (str([row(Status="Free")]).replace("'", '"').encode(), 200, '"Created":1'),
        (b" " * (calls.MAX_BODY_BYTES + 1), 413, "decompressed"),
        (b"[" + b"{}," * 2_000_000 + b"{}]", 422, "over 1,000,000 values"),
    ):
        sent = gzip.compress(body)
        answer = await api.ask("PUT", "/objects", token, data=sent, headers=packed, status=status)
        assert words in answer.words


async def test_a_page_on_another_origin_may_read_answers_and_errors(api):
    asking = {"Origin": "https://shop.example", "Access-Control-Request-Method": "GET"}
    for path in (PUBLIC_BOARD, f"/projects/{crm.PROJECT}/chessboard"):
        allowed = (await api.ask("OPTIONS", path, headers=asking, status=204)).headers
        assert "Authorization" in allowed["Access-Control-Allow-Headers"]
    for path, status in ((PUBLIC_BOARD, 404), ("/objects", 401), ("/no", 404)):
        refused = await api.ask("GET", path, status=status)
        assert refused.headers["Access-Control-Allow-Origin"] == "*"
    async with api.client.get(f"{api.url}/metrics", headers=asking) as response:
        assert (response.status, response.headers.get("Access-Control-Allow-Origin")) == (200, None)
