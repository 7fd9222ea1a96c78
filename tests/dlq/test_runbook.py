"""The runbooks' commands beside a running consumer, on real Kafka."""

import json
import re
import shlex
from pathlib import Path

from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC
from tests.dlq.support import A, B, column
from tests.support import crm
from tests.support.world import eventually

RUNBOOKS = (Path(__file__).parents[2] / "docs/runbooks.md").read_text()
TRACE = b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def commands_under(heading):
    section = RUNBOOKS.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"^\s*chessboard (.+)$", section, re.MULTILINE)


async def test_the_stuck_hold_runbook_gives_the_flat_to_the_next_buyer(world, chessboard):
    flat = await world.add_flat()
    booking = crm.created(flat, B, 10)
    booking.headers, booking.value["CorrelationId"] = [("traceparent", TRACE)], "order-17"
    await world.create_topics()
    async with world.running():
        await world.send(crm.created(flat, A, 0), booking)
        (letter,) = await eventually(world.open_letters)

        printed = {}
        for line in commands_under("A flat is stuck on hold"):
            typed = line.replace("FLAT", str(flat)).replace("HOLDER", str(A))
            ran = await chessboard(*shlex.split(typed.replace("LETTER", str(letter["id"]))))
            assert ran.code == 0, (line, ran.err)
            printed[line] = ran.out
            assert (await world.flat(flat))["status"] == "Reserved"
        await world.settled()

    assert f"objects release {flat} --deal {A}" in printed["dlq show LETTER"]
    assert (await world.flat(flat))["hold_deal_id"] == B
    assert (await chessboard("dlq", "list", "--json")).json == []
    *_, last = records = await world.read(STATUS_TOPIC)
    holders = [json.loads(each.value)["Payload"]["HoldDealId"] for each in records]
    assert holders == [str(A), None, str(B)]
    assert json.loads(last.value)["CorrelationId"] == "order-17"
    assert dict(last.headers)["traceparent"][:36] == TRACE[:36]


async def test_big_invalid_bytes_replayed_three_times_stay_one_letter(world, chessboard):
    garbage = crm.Message(CHESSBOARD.topics[0], b"\xff" * 900_000)
    await world.create_topics()
    async with world.running():
        await world.send(garbage)
        (before,) = await eventually(world.open_letters)
        for _ in range(3):
            ran = await chessboard("dlq", "replay", "--all", "--json")
            assert (ran.code, column(ran, "Outcome")) == (1, ["dead-lettered"])
        await world.settled()

    assert await world.sql("select * from dead_letters") == [before | {"replays": 3}]
    assert [each.value for each in await world.read(CHESSBOARD.dlq_topic)] == [garbage.value]
    assert (await chessboard("dlq", "show", before["id"], "--json")).json["SizeBytes"] == 900_000


def test_every_alert_links_to_a_runbook():
    alerts = (Path(__file__).parents[2] / "ops/monitoring/alerts.yml").read_text()
    headings = re.findall(r"^## (.+)$", RUNBOOKS, re.MULTILINE)
    linked = set(re.findall(r"runbooks\.md#([\w-]+)", alerts))
    linked |= {"a-webhook-is-paused", "the-database-is-a-copy"}  # Only `status` names these.
    assert linked == {each.lower().replace(" ", "-") for each in headings}
