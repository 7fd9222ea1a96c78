"""The log lines that the specification lists."""

import json
from uuid import uuid4

from actors.shard.commands import Wake
from infra.telemetry import Telemetry
from tests.support import crm
from tests.support.world import apply

A, B = uuid4(), uuid4()
LISTED = (
    "consumed skipped-duplicate skipped-no-hold applied timer-extended hold-mismatch dead-lettered"
)
FIELDS = "EventType PropertyObjectId DealId FromStatus ToStatus ReservedUntil BookedUntil"


async def test_each_listed_line_has_every_listed_field_and_a_sale_only_its_currency(world):
    flat, shard = await world.add_flat(), world.shard(telemetry=(log := Telemetry("s", "info")))
    booking = crm.created(flat, A, 1)
    booking.value["CorrelationId"] = "x" * 200_000
    others = crm.created(flat, A, 2), crm.deal_cancelled(flat, B, 3), crm.confirmed(flat, B, 4)
    await apply(shard, booking, booking, *others)
    await apply(shard, wakes=[Wake(flat, cleared=crm.at(86_400))])
    await apply(shard, crm.completed(flat, A, 5))

    text = log.collect().logs.decode()
    lines = [line for line in map(json.loads, text.splitlines()) if line["Event"] in LISTED.split()]
    assert {line["Event"] for line in lines} == set(LISTED.split())
    assert all(line.keys() >= set(FIELDS.split()) and line["FromStatus"] for line in lines)
    (sale,) = (line for line in lines if line.get("HasPrice"))
    assert (sale["CurrencyId"], "9500000" in text, len(text) < 20_000) == ("RUB", False, True)
