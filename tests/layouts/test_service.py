"""Layouts with the real servers: `events inspect`, dead letters, and a change of the setting."""

import json
from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

from domain.objects.crm_events import CHESSBOARD
from ops.health.layouts import layout_checks
from tests.support import crm
from tests.support.buses import sent_by
from tests.support.world import apply, eventually


async def test_inspect_names_the_preset_that_fits_and_shows_no_value(world, chessboard):
    await world.create_topics(partitions=2)
    sale = crm.completed(uuid4(), uuid4(), 0, ByPhone={"79161234567": 1})
    await world.send(*[sent_by("wolverine", sale, "camelCase")] * 3)

    wrong = await chessboard("events", "inspect", "--json")
    assert (wrong.code, wrong.json["Refused"], wrong.json["Suggested"]) == (1, 3, "wolverine")
    (topic,) = [each for each in wrong.json["Topics"] if each["Refused"]]
    assert {"header.sent-at", "value.price.amount", "value.byPhone.*"} <= set(topic["Keys"])
    assert topic["Reasons"] == {"Object missing required field `MessageId`": 3}
    shown = await chessboard("events", "inspect")
    assert "CHESSBOARD_LAYOUT=wolverine" in shown.out
    assert not any(text in wrong.out + shown.out for text in ("9500000", "79161234567", "RUB"))
    assert [each.result for each in await layout_checks(world.settings, ["chessboard"])] == [
        "failed"
    ]

    right = await chessboard("events", "inspect", "--json", CHESSBOARD_LAYOUT="wolverine")
    assert (right.code, right.json["Read"], right.json["Notes"]) == (0, 3, [])
    by_kafkas_time = await chessboard("events", "inspect", CHESSBOARD_LAYOUT="debezium")
    assert "when a record was sent" in by_kafkas_time.out


async def test_a_ping_is_passed_over_and_leaves_no_letter(world, chessboard):
    world.configure(layout="wolverine")
    await world.create_topics(partitions=1)
    flat = await world.add_flat()
    booked = sent_by("wolverine", crm.created(flat, uuid4(), 0))
    ping = crm.Message(booked.topic, b"\1\2\3\4", [("message-type", b"wolverine-ping")])
    await world.send(ping, booked, ping)
    async with world.running():
        await world.settled()
    assert ((await world.flat(flat))["status"], await world.open_letters()) == ("Reserved", [])
    found = await chessboard("events", "inspect", "--json", CHESSBOARD_LAYOUT="wolverine")
    assert (found.json["Read"], found.json["Refused"]) == (1, 0)


async def test_inspect_notices_a_producer_that_writes_local_time(world, chessboard):
    await world.create_topics(partitions=1)
    message = sent_by("cap", crm.created(uuid4(), uuid4(), 0))
    local = datetime.now(ZoneInfo("Europe/Moscow"))
    message.headers.append(("cap-senttime", f"{local:%m/%d/%Y %H:%M:%S}".encode()))
    await world.send(message)
    found = await chessboard("events", "inspect", "--json", CHESSBOARD_LAYOUT="cap")
    (note,) = found.json["Notes"]
    assert (found.json["Suggested"], "set timezone" in note) == ("cap", True)


async def test_letters_made_under_a_wrong_layout_replay_once_it_is_right(world, chessboard):
    flat = await world.add_flat()
    await apply(world.shard(), sent_by("cap", crm.created(flat, uuid4(), 0), "camelCase"))
    (letter,) = await world.open_letters()

    shown = await chessboard("dlq", "show", letter["id"], "--json", CHESSBOARD_LAYOUT="cap")
    assert str(flat) in shown.out
    await chessboard("dlq", "replay", letter["id"], CHESSBOARD_LAYOUT="cap")

    assert (await world.flat(flat))["status"] == "Reserved"
    assert await world.open_letters() == []


async def test_an_event_that_waits_outlives_a_change_of_layout(world):
    flat, first, second = await world.add_flat(), uuid4(), uuid4()
    world.configure(layout="wolverine")
    early = crm.created(flat, first, 0), crm.created(flat, second, 20)
    await apply(world.shard(), *(sent_by("wolverine", each) for each in early))
    assert await world.count("waiting_events") == 1

    world.configure(layout="pin")
    await apply(world.shard(), crm.cancelled(flat, first, 10))
    assert (await world.flat(flat))["hold_deal_id"] == second


async def test_events_leave_in_the_output_layout_and_letters_as_they_came(world):
    world.configure(layout="masstransit", output_layout="cloudevents")
    await world.create_topics()
    flat = await world.add_flat()
    booked = crm.created(flat, uuid4(), 0)
    async with world.running():
        await world.send(sent_by("masstransit", booked), booked)
        (status,) = await eventually(lambda: world.read(CHESSBOARD.output_topic))
        (letter,) = await eventually(lambda: world.read(CHESSBOARD.dlq_topic))
    event = json.loads(status.value)
    assert (event["type"], event["data"]["ToStatus"]) == (CHESSBOARD.output_topic, "Reserved")
    assert (status.key, letter.value) == (str(flat).encode(), booked.encoded)
