import asyncio
import shlex
import socket
from datetime import timedelta
from uuid import uuid4

import pytest

from actors.relay import webhooks
from infra.clock import utc_now
from persistence.service.webhooks import every, pause_all, rotate
from tests.api.support import Reader, receiving, row, sending_webhooks
from tests.support import crm
from tests.support.jobs import impatient, mended, reported  # noqa: F401
from tests.support.world import eventually


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name in ("FIRST_DELAY_S", "MAX_DELAY_S", "_POLL_S", "_UNUSED_POLL_S", "_SURGE_REST_S"):
        monkeypatch.setattr(webhooks, name, 0.02)


async def listed(chessboard):
    return {each["Name"]: each for each in (await chessboard("webhooks", "list", "--json")).json}


async def test_the_service_posts_the_feeds_items_while_another_receiver_hangs(
    world, api, chessboard
):
    (flat,) = await api.add(row())
    await world.create_topics()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://me:pa55@127.0.0.1:{silent.getsockname()[1]}/t0ken?key=k3y"
        await chessboard("webhooks", "add", "--name", "a silent one", "--url", url)
        reader = await Reader(api, await api.token("read", crm.TENANT)).start()
        async with receiving(chessboard, "shop", "--tenant", crm.TENANT) as shop, world.running():
            await api.add(row(tenant=uuid4()), *(row(str(n)) for n in range(150)))
            await world.send(crm.created(flat, uuid4(), 0))
            await eventually(lambda: len(shop.items) == 151)
            assert shop.items == await reader.follow()

            async def has_caught_up():
                return (await listed(chessboard))["shop"]["Lag"] == 0

            await eventually(has_caught_up)
    hooks = await listed(chessboard)
    assert hooks["a silent one"]["Lag"] == 152
    for secret in (shop.secret, "pa55", "t0ken", "k3y"):
        assert secret not in str(hooks)


async def test_a_message_is_retried_whole_under_its_id_even_after_a_restart(world, api, chessboard):
    async with receiving(chessboard, "shop") as shop:
        shop.answers = [307, 404] + [500] * 1000
        first = await api.add(row("1"))
        async with sending_webhooks(world):
            await eventually(lambda: len(shop.posts) >= 3)
        assert (await listed(chessboard))["shop"]["State"] == "failing"
        second, shop.answers = await api.add(row("2")), []
        async with sending_webhooks(world):
            await eventually(lambda: len(shop.items) == 2)
    *retried, last = shop.posts
    assert all(post == retried[0] for post in retried)
    assert last[0] != retried[0][0]
    assert [item["PropertyObjectId"] for item in shop.items] == first + second


@pytest.mark.parametrize("status", [410, 503])
async def test_a_410_or_three_days_of_failures_ask_for_a_person(world, api, chessboard, status):
    async with receiving(chessboard, "the shop") as shop, sending_webhooks(world):
        shop.answers = [status]
        if status != 410:
            await world.sql("update webhooks set failing_since = now() - interval '73 hours'")
        await api.add(row())
        await eventually(lambda: world.sql("select 1 from webhooks where paused_at is not null"))
        hook = (await listed(chessboard))["the shop"]
        assert (hook["State"], hook["LastError"], hook["Lag"]) == ("paused", f"HTTP {status}", 1)
        attention = (await chessboard("status", "--json")).json["Attention"]
        (command,) = [each["Command"] for each in attention if each["Kind"] == "webhook-paused"]
        assert len(shop.posts) == 1
        assert (await chessboard(*shlex.split(command)[1:])).code == 0
        await eventually(lambda: shop.items)


@pytest.mark.usefixtures("impatient")
async def test_a_failing_webhook_is_reported_until_it_works_again(world, api, chessboard):
    async with receiving(chessboard, "shop") as shop, sending_webhooks(world) as telemetry:
        shop.answers = [500] * 1000
        await api.add(row())
        item = await reported(world, telemetry, "webhook shop", "HTTP 500")
        (hook,) = (await chessboard(*shlex.split(item.command)[1:], "--json")).json
        assert (hook["State"], hook["LastError"]) == ("failing", "HTTP 500")
        shop.answers = []
        await mended(world, telemetry, "webhook shop")
        assert shop.items


async def test_a_refill_replaces_all_that_the_receiver_has(world, api, chessboard):
    await api.add(*(row(str(n)) for n in range(120)))
    truth = await Reader(api, await api.token("read")).truth()
    async with receiving(chessboard, "shop") as shop, sending_webhooks(world):
        shop.copy["lost in a restore"] = {}
        await chessboard("webhooks", "resume", "shop", "--refill")
        await eventually(lambda: shop.copy == truth)


async def test_wrong_commands_change_nothing(chessboard):
    add = "webhooks", "add", "--name", "shop", "--url"
    for url in (
        "",
        "shop.example",
        "ftp://127.0.0.1",
        "http://",
        "http://[",
        "http://a b",
        "http://a:x",
    ):
        assert (await chessboard(*add, url)).code == 2
    assert [(await chessboard(*add, "http://127.0.0.1:1")).code for _ in range(2)] == [0, 1]
    assert [(await chessboard("webhooks", "remove", "shop")).code for _ in range(2)] == [0, 1]
    for words in (["resume"], ["rotate"], ["update", "--url", "http://127.0.0.1:1"]):
        assert (await chessboard("webhooks", *words, "shop")).code == 1
    assert (await chessboard("webhooks", "update", "shop", "--url", "shop.example")).code == 2


async def test_webhooks_that_are_all_paused_miss_nothing_once_resumed(world, api, chessboard):
    async with receiving(chessboard, "shop") as shop:
        connection = await world.connect()
        assert [await pause_all(connection, "a clone") for _ in range(2)] == [["shop"], []]
        await connection.close()
        added = await api.add(row())
        async with receiving(chessboard, "other") as other, sending_webhooks(world):
            added += await api.add(row("2"))
            await eventually(lambda: other.items)
            hook = (await listed(chessboard))["shop"]
            assert (hook["State"], hook["LastError"], shop.posts) == ("paused", "a clone", [])
            await chessboard("webhooks", "resume", "shop")
            await eventually(lambda: list(shop.copy) == added)


@pytest.mark.parametrize("max_bytes", [100_000, 10_000])
async def test_messages_are_cut_to_what_the_receiver_takes(world, api, chessboard, max_bytes):
    labels = dict.fromkeys(("ProjectName", "Building", "Section"), "Ж" * 100)
    async with receiving(chessboard, "shop") as shop, sending_webhooks(world):
        shop.max_bytes = max_bytes
        added = await api.add(*(row(str(n), **labels) for n in range(120)))
        await eventually(lambda: len(shop.copy) == 120)
        assert sorted(item["PropertyObjectId"] for item in shop.items) == sorted(added)

        truth, shop.copy["lost in a restore"] = dict(shop.copy), {}
        await chessboard("webhooks", "resume", "shop", "--refill")
        await eventually(lambda: shop.copy == truth)
    assert len(shop.items) == 240
    assert bool(shop.too_large) == (max_bytes < 100_000)


async def test_a_receiver_that_refuses_even_one_item_is_failing(world, api, chessboard):
    async with receiving(chessboard, "shop") as shop, sending_webhooks(world):
        shop.max_bytes = 0
        await api.add(*(row(str(n)) for n in range(8)))
        await eventually(lambda: world.sql("select from webhooks where last_error = 'HTTP 413'"))
        shop.max_bytes = 100_000
        await eventually(lambda: len(shop.items) == 8)
    assert len(shop.posts) <= 2


async def test_a_new_url_gets_what_the_old_one_lacked(world, api, chessboard):
    async with receiving(chessboard, "old") as old, receiving(chessboard, "new") as new:
        await chessboard("webhooks", "remove", "new")
        new.secret = old.secret
        async with sending_webhooks(world):
            await api.add(row("1"))
            await eventually(lambda: old.items)
            old.answers = [404] * 1000
            lacked = await api.add(row("2"))
            await eventually(lambda: len(old.posts) > 1)
            updated = await chessboard("webhooks", "update", "old", "--url", new.url, "--json")
            assert updated.json["State"] == "active"
            await eventually(lambda: new.posts)
    assert (list(new.copy), new.posts) == (lacked, [old.posts[-1]])

    await world.sql("update webhooks set paused_at = now()")
    updated = await chessboard("webhooks", "update", "old", "--url", f"{new.url}/t0ken")
    assert "webhooks resume old" in updated.err
    assert "t0ken" not in updated.out


async def test_after_a_rotation_either_secret_works_for_a_day(world, api, chessboard):
    async with receiving(chessboard, "shop") as shop:
        first, waiting = shop.secret, await api.add(row())
        for _ in range(9):  # The receiver may never have been given those between.
            last = (await chessboard("webhooks", "rotate", "shop", "--json")).json["Secret"]
        async with sending_webhooks(world):
            await eventually(lambda: list(shop.copy) == waiting)
            shop.secret = last
            await api.add(row("2"))
            await eventually(lambda: len(shop.items) == 2)
    connection = await world.connect()
    (hook,) = await every(connection)
    assert first in hook.secrets_at(utc_now() + timedelta(hours=23))
    assert len(hook.secrets_at(utc_now())) == 6
    assert hook.secrets_at(utc_now() + timedelta(hours=24)) == [last]
    await connection.execute("update webhooks set rotated_at = rotated_at - interval '1 day'")
    assert (await rotate(connection, "shop")).former_secrets == [last]
    await connection.close()


async def test_a_receiver_is_left_alone_for_as_long_as_it_asks(world, api, chessboard, monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def skipping_long_waits(seconds):
        waits.append(seconds)
        await sleep(0 if seconds == 120 else seconds)

    monkeypatch.setattr(asyncio, "sleep", skipping_long_waits)
    async with receiving(chessboard, "shop") as shop, sending_webhooks(world):
        shop.answers, shop.headers = [429, 503], {"Retry-After": "120"}
        await api.add(row())
        await eventually(lambda: shop.items)
    assert waits.count(120) == 2
