"""The log lines that the specification lists."""

import json
from uuid import uuid4

from actors.shard.commands import Wake
from infra.metrics import LOG_LINES_DROPPED
from infra.telemetry import Telemetry, series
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


async def test_a_large_batch_has_both_lines_of_each_event_in_order(world):
    flats = [uuid4() for _ in range(250)]
    await world.add_flats(flats)
    shard = world.shard(telemetry=(log := Telemetry("s", "info")))

    await apply(shard, *(crm.created(flat, A, 1) for flat in flats))

    lines = map(json.loads, log.collect().logs.splitlines())
    by_flat = sorted(lines, key=lambda line: line["PropertyObjectId"])
    expected = [(str(flat), name) for flat in sorted(flats) for name in ("consumed", "applied")]
    assert [(line["PropertyObjectId"], line["Event"]) for line in by_flat] == expected


def test_lines_that_nobody_collects_are_dropped_and_counted():
    log = Telemetry("s", "info")
    for _ in range(150):
        log.write_logs([{"Event": "consumed"}] * 1000)

    report = log.collect()
    kept, dropped = report.logs.count(b"\n"), report.counters[series(LOG_LINES_DROPPED, {})]
    assert (kept + dropped, dropped > 0) == (150_000, True)
