"""One POST of a webhook, against receivers and proxies that answer byte for byte as told."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from email.utils import format_datetime
from uuid import uuid4

import pytest

from actors.relay import posting
from infra.clock import utc_now
from persistence.service.webhooks import Webhook
from tests.api.support import proxies

OK = b"HTTP/1.1 200 OK\r\n"
EMPTY = b"Content-Length: 0\r\n\r\n"


@pytest.fixture(autouse=True)
def no_proxy():
    with proxies():
        yield


@asynccontextmanager
async def answering(answer):
    """Gives the server's address, and the heads of the requests that it gets."""
    heads = []

    async def take(reader, writer):
        try:
            heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
            writer.write(answer)
            await reader.read()
        except ConnectionError:
            pass
        finally:
            writer.close()

    async with await asyncio.start_server(take, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", heads


async def post(url):
    hook = dict.fromkeys(Webhook._fields) | {"url": url, "secret": "whsec_c2VjcmV0"}
    return await posting.post(Webhook(**hook), uuid4(), b"{}")


ODD_SUCCESSES = {
    "an encoding that we lack": OK + b"Content-Encoding: br\r\nContent-Length: 2\r\n\r\nok",
    "a long cookie": OK + b"Set-Cookie: a=" + b"x" * 20_000 + b"\r\n" + EMPTY,
    "many headers": OK + b"X: 1\r\n" * 200 + EMPTY,
    "a 204 with a body": b"HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\nok",
    "a length in characters": OK + "Content-Length: 6\r\n\r\nготово".encode(),
    "a length given twice": OK + b"Content-Length: 2\r\n" * 2 + b"\r\nok",
    "a length and chunks": OK + b"Transfer-Encoding: chunked\r\n" + EMPTY + b"0\r\n\r\n",
    "broken chunks": OK + b"Transfer-Encoding: chunked\r\n\r\nok",
    "a body that never ends": OK + b"Content-Length: 100\r\n\r\nok",
    "early hints": b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK + EMPTY,
}


@pytest.mark.parametrize("oddity", ODD_SUCCESSES)
async def test_a_2xx_is_a_success_whatever_comes_with_it(oddity):
    async with answering(ODD_SUCCESSES[oddity]) as (address, _):
        assert [await post(f"http://{address}") for _ in range(2)] == [None, None]


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("/run?sp=%2Ftriggers%2Frun&sig=a%2Bb%3d", "/run?sp=%2Ftriggers%2Frun&sig=a%2Bb%3d"),
        ("/a%2Fb/%7Ec?x=1+2;y=/:@&z", "/a%2Fb/%7Ec?x=1+2;y=/:@&z"),
        ("/я?ё=%2F#part", "/%D1%8F?%D1%91=%2F"),
    ],
)
async def test_a_signed_url_is_sent_as_it_was_given(given, sent):
    async with answering(OK + EMPTY) as (address, heads):
        assert await post(f"http://me:p%40ss@{address}{given}") is None
    assert heads[0].startswith(f"POST {sent} HTTP/1.1")
    assert "Basic bWU6cEBzcw==" in heads[0]


async def test_the_environments_proxy_is_used_unless_the_host_is_exempt():
    async with (
        answering(OK + EMPTY) as (receiver, direct),
        answering(OK + EMPTY) as (proxy, relayed),
    ):
        url = f"http://{receiver}/run?sp=%2Frun"
        with proxies(HTTP_PROXY=f"http://{proxy}"):
            assert await post(url) is None
        assert (direct, relayed[0].split()[1]) == ([], url)
        with proxies(HTTP_PROXY=f"http://{proxy}", NO_PROXY="shop.example,127.0.0.1"):
            assert await post(url) is None
        assert (len(direct), len(relayed)) == (1, 1)


async def test_a_proxy_that_refuses_or_is_misnamed_is_a_failure_that_shows_no_password():
    async with answering(b"HTTP/1.1 403 No\r\n" + EMPTY) as (proxy, heads):
        for scheme in ("http", "gopher"):
            with proxies(HTTPS_PROXY=f"{scheme}://me:pa55@{proxy}"):
                error = (await post("https://127.0.0.1:1/t0ken")).error
            assert "proxy" in error.lower()
            assert "pa55" not in error
            assert "t0ken" not in error
    assert [head.split()[:2] for head in heads] == [["CONNECT", "127.0.0.1:1"]]


async def test_retry_after_is_seconds_or_a_date_and_at_most_an_hour():
    date = format_datetime(utc_now() + timedelta(minutes=30), usegmt=True)
    waits = {"7": 7, date: pytest.approx(1800, abs=120), "9" * 400: 3600, "soon": 0, "-1": 0}
    for text, wait_s in waits.items():
        answer = f"HTTP/1.1 429 Slow\r\nRetry-After: {text}\r\n".encode() + EMPTY
        async with answering(answer) as (address, _):
            assert await post(f"http://{address}") == ("HTTP 429", 429, wait_s)


async def test_a_receiver_that_is_silent_or_gone_is_a_failure(monkeypatch):
    async with answering(b"") as (address, _):
        with monkeypatch.context() as impatient:
            impatient.setattr(posting, "_ANSWER_S", 0.2)
            assert (await post(f"http://{address}")).error == "No answer in 0.2 s"
    assert (await post(f"http://{address}/t0ken")).error.startswith("No connection: ")
