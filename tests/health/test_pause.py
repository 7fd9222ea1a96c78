"""The brake, beside running consumers on real Kafka."""

import asyncio
import re
import shlex
from contextlib import AsyncExitStack
from pathlib import Path
from uuid import uuid4

from domain.objects.property_object import STATUS_TOPIC
from infra.clock import utc_now
from infra.metrics import PAUSED
from infra.telemetry import series
from tests.support import crm
from tests.support.world import eventually

RUNBOOKS = (Path(__file__).parents[2] / "docs/runbooks.md").read_text()


async def statuses(world, flats):
    return [(await world.flat(flat))["status"] for flat in flats]


async def test_a_night_of_false_cancellations_ends_in_a_clean_reconciliation(
    world, chessboard, tmp_path
):
    """Played from the runbook, with two copies, which are both restarted during the pause."""
    section = RUNBOOKS.partition("## The CRM sent wrong events\n")[2].partition("\n## ")[0]
    steps = iter(re.findall(r"^\s*chessboard (.+)$", section.replace("FLAT FLAT", "FLAT"), re.M))
    given = {"START": "1h", "END": crm.at(100).isoformat(), "FILE": tmp_path / "crm.csv"}

    async def next_step(*more, exits=0):
        ran = await chessboard(*(given.get(word, word) for word in shlex.split(next(steps))), *more)
        assert ran.code == exits, ran
        return ran

    async def two_copies(stack):
        starting = (stack.enter_async_context(world.running(seats=2)) for _ in range(2))
        return await asyncio.gather(*starting)

    await world.create_topics(partitions=2)
    await world.add_flats(flats := [uuid4() for _ in range(11)])
    *booked, sold, later, hidden = flats
    deals = {flat: uuid4() for flat in flats}
    async with AsyncExitStack() as stack:
        await two_copies(stack)
        await world.send(*(crm.confirmed(flat, deals[flat], 0) for flat in booked))
        await world.settled()
        await world.send(crm.cancelled(booked[0], deals[booked[0]], 10))
        await world.settled()
        await next_step()
        false = [crm.cancelled(flat, deals[flat], 20) for flat in booked[1:]]
        await world.send(*false, crm.completed(sold, deals[sold], 30))
        # An edit is published during the pause, which also gives the events time to get through.
        assert (await chessboard("objects", "hide", hidden)).code == 0
        await eventually(lambda: published(world, hidden))
    async with AsyncExitStack() as stack:
        first, _ = await two_copies(stack)
        await world.send(crm.created(later, deals[later], 101))
        await eventually(lambda: first.telemetry.collect().gauges.get(series(PAUSED, {})))
        assert [each["ToStatus"] for each in (await next_step("--json")).json][-1] == "Free"
        unread = (await next_step("--json")).json["Events"]
        assert [each["Unread"] for each in unread] == [7, 1, 1]
        given["FLAT"] = booked[0]
        await next_step()
        assert (await next_step("--json")).json["SetAside"] == 8
        assert await statuses(world, flats) == ["Hidden", *["Booked"] * 7, "Free", "Free", "Hidden"]
        assert await world.open_letters() == []

        await next_step()
        await world.settled()
        letters = await world.open_letters()
        assert [each["error_code"] for each in letters] == ["CHESSBOARD_CRM_EVENT_SET_ASIDE"] * 8
        assert await statuses(world, [*booked[1:], later]) == [*["Booked"] * 7, "Reserved"]

        until = crm.at(7 * 86_400).isoformat()
        *exported, lacking = booked
        rows = [f"{flat},Booked,{deals[flat]},{until}" for flat in exported] + [f"{sold},Sold,,"]
        given["FILE"].write_text(
            "\n".join(["PropertyObjectId,Status,HoldDealId,BookedUntil", *rows])
        )
        given["TIME"] = utc_now().isoformat()
        assert "hidden-here" in (await next_step(exits=1)).out
        await next_step()
        again = "objects", "reconcile", given["FILE"], "--as-of", given["TIME"], "--json"
        assert (await chessboard(*again)).json["Differences"] == []

        (letter,) = await world.open_letters()
        assert str(lacking) in (await next_step("--json")).out
        given["LETTER"] = letter["id"]
        for _ in range(2):
            await next_step()
        await world.settled()
    assert next(steps, None) is None
    assert await statuses(world, flats) == [*["Booked"] * 8, "Sold", "Reserved", "Hidden"]
    attention = (await chessboard("status", "--json")).json["Attention"]
    assert [each["Kind"] for each in attention] == ["service-stopped"]


async def published(world, flat):
    events = await world.read_json(STATUS_TOPIC)
    return str(flat) in [each["Payload"]["PropertyObjectId"] for each in events]


async def test_an_event_that_was_set_aside_applies_only_when_a_person_replays_it(world, chessboard):
    await world.create_topics()
    flat, deal = await world.add_flat(), uuid4()
    await world.send(crm.created(flat, deal, 0), crm.Message("pin.crm.deal-completed.v1", b"{"))
    refused = await chessboard("resume", "--set-aside-until", "0s")
    assert (refused.code, "only while reading is paused" in refused.err) == (1, True)
    assert (await chessboard("pause", "--reason", "x", "--dry-run", "--json")).json[
        "Paused"
    ] is False
    for _ in range(2):  # As after an interruption.
        await chessboard("pause", "--reason", "a fault")
        assert (await chessboard("resume", "--set-aside-until", "0s")).code == 0
    assert len(await world.open_letters()) == 1

    for edit in "hide", "unhide":
        await chessboard("objects", edit, flat)
    assert await statuses(world, [flat]) == ["Hidden"]
    assert (await chessboard("dlq", "replay", "--code", "set-aside")).code == 0
    assert (await statuses(world, [flat]), await world.open_letters()) == (["Reserved"], [])
