"""What took flats off sale after a backup comes back from the status topic."""

import json
import shlex
from uuid import uuid4

import pytest
from aiokafka import ConsumerRecord

from actors.relay.lookout import changes_in
from domain.objects.property_object import STATUS_TOPIC
from domain.wire.packing import Packer
from infra import kafka
from infra.layouts import presets
from persistence.events import change_log
from persistence.rollbacks.lineage import MARK_HEADER
from tests.compatibility.events import now
from tests.deploy.test_restore import back_up, has_status, restore
from tests.support import crm
from tests.support.world import apply, eventually

A, B = uuid4(), uuid4()


async def edit(chessboard, *words):
    ran = await chessboard("objects", *words)
    assert ran.code == 0, ran.err


async def sync(world, chessboard, flat, status):
    row = {"PropertyObjectId": flat, "TenantId": crm.TENANT, "ProjectId": crm.PROJECT}
    file = world.settings.home / "sync.json"
    file.write_text(json.dumps([row | {"Status": status}], default=str))
    await edit(chessboard, "import", file)


async def readers_agree(world, expected):
    """The board, a reader that keeps the last event, and one that keeps the highest Sequence."""
    events = [each["Payload"] for each in await world.read_json(STATUS_TOPIC)]
    newest_first = events[::-1]
    by_sequence = sorted(newest_first, key=lambda each: each["Sequence"])
    last = {each["PropertyObjectId"]: each["ToStatus"] for each in events}
    highest = {each["PropertyObjectId"]: each["ToStatus"] for each in by_sequence}
    seen = {each["PropertyObjectId"]: each["Sequence"] for each in by_sequence}
    rows = {str(row["id"]): row for row in await world.sql("select * from objects")}
    board = {key: row["status"] for key, row in rows.items()}
    return board == last == highest == {str(k): v for k, v in expected.items()} and all(
        row["sequence"] >= seen[key] for key, row in rows.items()
    )


async def rollbacks(chessboard):
    found = (await chessboard("concerns", "list", "--json")).json
    return [each for each in found if each["Kind"] == "rollback"]


async def is_checked(world):
    end = len(await world.read(STATUS_TOPIC))
    query = "select from positions where consumer = 'lookout' and next_offset = $1"
    return await world.sql(query, end)


async def test_a_restore_frees_no_flat_and_status_gives_the_commands_that_do(world, chessboard):
    await world.create_topics()
    hidden, sold, unhidden, released, relisted, busy, replayed = flats = [uuid4() for _ in range(7)]
    await world.add_flats(flats)
    new = uuid4()
    await edit(chessboard, "hide", unhidden)
    async with world.running():
        await world.send(now(crm.created, released, A), now(crm.completed, relisted, A))
        await world.settled()
        await eventually(lambda: is_checked(world))
        await back_up(world)
        connection = await world.connect()
        old_cursor = await change_log.head(connection)
        await connection.close()

        await edit(chessboard, "hide", hidden)
        await sync(world, chessboard, sold, "Sold")
        await edit(chessboard, "unhide", unhidden)
        await edit(chessboard, "release", released, "--deal", A, "--reason", "lost")
        await edit(chessboard, "relist", relisted, "--reason", "terminated")
        await sync(world, chessboard, new, "Free")
        await edit(chessboard, "hide", new)
        await edit(chessboard, "hide", busy)
        await edit(chessboard, "unhide", busy)
        await world.send(now(crm.created, busy, A), now(crm.completed, replayed, A))
        await world.settled()
        await edit(chessboard, "release", busy, "--deal", A, "--reason", "lost")
        await world.send(now(crm.created, busy, B))
        await world.settled()
    assert await rollbacks(chessboard) == []

    await restore(world)
    assert [(await world.flat(each))["status"] for each in (hidden, sold)] == ["Free", "Free"]
    expected = {hidden: "Hidden", sold: "Sold", busy: "Reserved", replayed: "Sold", new: "Hidden"}
    still_off_sale = {unhidden: "Hidden", released: "Reserved", relisted: "Sold"}
    async with world.running():
        await has_status(world, sold, "Sold")
        await sync(world, chessboard, new, "Free")
        await eventually(lambda: readers_agree(world, expected | still_off_sale))
        await eventually(lambda: world.sql("select from repair where done_at is not null"))

        items = (await chessboard("status", "--json")).json["Attention"]
        commands = [each["Command"] for each in items if each["Kind"] == "rollback-disagrees"]
        assert len(commands) == 3
        for command in commands:
            await edit(chessboard, *shlex.split(command)[2:])
        expected |= dict.fromkeys(still_off_sale, "Free")
        await eventually(lambda: readers_agree(world, expected))
        only_the_rollbacks = "select from concerns where closed_at is null having count(*) = 1"
        await eventually(lambda: world.sql(only_the_rollbacks))
        await world.settled()

    assert (await world.flat(busy))["hold_deal_id"] == B
    assert await world.open_letters() == []
    assert (verified := await chessboard("verify")).code == 0, verified.out
    connection = await world.connect()
    with pytest.raises(change_log.CursorGoneError):
        await change_log.read(connection, old_cursor, 1)
    await connection.close()

    (concern,) = await rollbacks(chessboard)
    assert "tokens" in concern["Detail"]
    attention = (await chessboard("status", "--json")).json["Attention"]
    assert "rollback" in [item["Kind"] for item in attention]
    assert (await chessboard("concerns", "ack", concern["Id"], "--reason", "read")).code == 0
    await edit(chessboard, "unhide", hidden)
    async with world.running():
        await world.settled()
        await eventually(lambda: is_checked(world))
    assert await rollbacks(chessboard) == []
    assert (await world.flat(hidden))["status"] == "Free"


async def test_under_a_running_service_a_hold_that_stays_lost_is_doubted(world, chessboard):
    await world.create_topics()
    hidden, forgotten = await world.add_flat(), await world.add_flat()
    await back_up(world)
    async with world.running():
        await edit(chessboard, "hide", hidden)
        await apply(world.shard(), crm.created(forgotten, A, 0))  # Kafka does not have this one.
        await world.settled()
        await restore(world)
        await eventually(lambda: readers_agree(world, {hidden: "Hidden", forgotten: "Hidden"}))
    assert len(await rollbacks(chessboard)) == 1
    assert (verified := await chessboard("verify")).code == 0, verified.out


def status_event(flat, from_status, to_status, sequence):
    payload = {"PropertyObjectId": flat, "TenantId": crm.TENANT, "ProjectId": crm.PROJECT}
    payload |= {"FromStatus": from_status, "ToStatus": to_status, "StatusSource": "Developer"}
    payload |= {"StatusChangedAt": crm.at(0), "Sequence": sequence}
    payload |= dict.fromkeys(("ReservedUntil", "BookedUntil", "HoldDealId", "SoldAt"))
    return {"MessageId": uuid4(), "CreatedAt": crm.at(0), "Payload": payload}


@pytest.mark.parametrize("name", presets())
def test_the_status_topic_is_read_back_in_every_layout(name):
    layout, event = presets()[name], status_event(A, "Free", "Hidden", 1)
    marked = [(MARK_HEADER, b"ours")]
    value, headers, _ = Packer(layout, STATUS_TOPIC).pack(crm.Message("", event).encoded, marked)
    record = ConsumerRecord(STATUS_TOPIC, 0, 0, 0, 0, None, value, None, 0, 0, headers)

    ((message_id, change),) = changes_in([record], layout, b"ours").items()
    assert (message_id, change.property_object_id) == (event["MessageId"], A)


async def test_a_restore_that_lost_no_status_event_is_reported_too(world, chessboard):
    await world.create_topics()
    await chessboard("tokens", "create", "--name", "leaked", "--scope", "read")
    await back_up(world)
    await chessboard("tokens", "revoke", "leaked")
    await restore(world)

    async with world.running():
        assert len(await eventually(lambda: rollbacks(chessboard))) == 1


async def test_readers_converge_when_two_undone_pasts_used_one_sequence(world):
    await world.create_topics()
    flat = await world.add_flat()
    await back_up(world)
    async with world.running():
        await apply(world.shard(), crm.created(flat, A, 0))
        await world.settled()
    (first,) = await world.read(STATUS_TOPIC)
    second = json.loads(first.value) | {"MessageId": str(uuid4())}
    second["Payload"] |= {"ToStatus": "Booked"}
    async with kafka.producer(world.settings) as producer:
        value = json.dumps(second).encode()
        await producer.send_and_wait(first.topic, value, first.key, headers=[*first.headers])
    await restore(world)
    await apply(world.shard(), crm.confirmed(flat, A, 1))

    async with world.running():
        await eventually(lambda: readers_agree(world, {flat: "Booked"}), 20)
