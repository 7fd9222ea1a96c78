"""docs/going-live.md, step by step, while a CRM that uses Wolverine goes on working."""

import asyncio
import csv
import json
import random
from collections import defaultdict
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import cycle, islice
from uuid import UUID, uuid4

from domain.objects.crm_events import CHESSBOARD
from infra import kafka
from tests.support import crm
from tests.support.buses import sent_by
from tests.support.crm_model import Crm, deal_id
from tests.support.world import eventually

LAYOUTS = {"CHESSBOARD_LAYOUT": "wolverine", "CHESSBOARD_OUTPUT_LAYOUT": "cloudevents"}
MAX_EVENTS = 10_000
# The actors outlive a killed `run` by a moment.
NO_SERVICE_SESSIONS = """
    select from pg_stat_activity
    where datname = current_database() and application_name like 'chessboard %' having count(*) = 0
"""


class Marketplace:
    """A CRM, and every change of status that it makes."""

    def __init__(self, world):
        self.flats = {uuid4(): Crm() for _ in range(60)}
        self.changes = []
        self.is_open = True
        self._world = world
        self._random = random.Random(13)

    async def work(self):
        prefix = self._world.settings.kafka_prefix
        async with kafka.producer(self._world.settings) as producer:
            for flat in islice(cycle(self.flats), MAX_EVENTS):
                if not self.is_open:
                    return
                if event := self._next_event(flat):
                    sent = sent_by("wolverine", event, "camelCase")
                    await producer.send_and_wait(
                        prefix + sent.topic, sent.encoded, sent.key, headers=sent.headers
                    )
                await asyncio.sleep(0.02)

    def _next_event(self, flat):
        before, t = self.flats[flat], (datetime.now(UTC) - crm.START).total_seconds()
        may_sell = self._random.random() < 0.02
        moves = [
            (event, deal, after)
            for event, deal, after in before.moves(t)
            if after.status != before.status and (may_sell or after.status != "Sold")
        ]
        if not moves:
            return None
        event, deal, self.flats[flat] = self._random.choice(moves)
        self.changes.append((flat, self.flats[flat].status))
        return event(flat, deal_id(deal), t)

    async def more_changes(self, count):
        wanted = len(self.changes) + count
        await eventually(lambda: len(self.changes) >= wanted)

    def export(self, path):
        """Gives the words that name the file and its time."""
        with path.open("w", newline="") as file:
            states = ["Status", "HoldDealId", "ReservedUntil", "BookedUntil", "SoldAt"]
            csv.writer(file).writerows(
                [
                    ["PropertyObjectId", "TenantId", "ProjectId", *states],
                    *(
                        [flat, crm.TENANT, crm.PROJECT, *state.expected()]
                        for flat, state in self.flats.items()
                    ),
                ]
            )
        return path, "--as-of", datetime.now(UTC).isoformat()


@asynccontextmanager
async def service(world, *arguments):
    process = world.service(*arguments, **LAYOUTS, CHESSBOARD_SHARDS="1")
    try:
        await asyncio.to_thread(process.wait_until_ready)
        yield process
    finally:
        await asyncio.to_thread(process.stop)


async def stop_the_old_consumer(world):
    """It has read everything, in the group whose name the service is about to use."""
    prefix = world.settings.kafka_prefix
    async with (
        kafka.admin(world.settings) as admin,
        kafka.consumer(world.settings, group_id=prefix + CHESSBOARD.group) as old,
    ):
        assert not await admin.list_consumer_group_offsets(prefix + CHESSBOARD.group)
        partitions = await kafka.partitions_of(admin, [prefix + t for t in CHESSBOARD.topics])
        old.assign(partitions)
        await old.commit(await old.end_offsets(partitions))


def by_flat(changes):
    statuses = defaultdict(list)
    for flat, status in changes:
        statuses[flat].append(status)
    return statuses


async def test_going_live_loses_readers_no_change(world, chessboard, tmp_path):
    async def command(*words):
        done = await chessboard(*words, "--json", **LAYOUTS)
        assert done.code == 0, done
        return done.json

    async def reconcile():
        export = market.export(tmp_path / "export.csv")
        found = await command("objects", "reconcile", *export, "--patience", 60)
        assert (found["Compared"], found["Differences"]) == (len(market.flats), [])

    await world.create_topics()
    market = Marketplace(world)
    traffic = asyncio.create_task(market.work())
    try:
        await market.more_changes(80)
        assert (await chessboard("events", "inspect", "--json")).json["Suggested"] == "wolverine"
        await command("events", "inspect")
        await command("objects", "import", *market.export(tmp_path / "export.csv"))
        spare = await world.add_flat()

        async with service(world, "--shadow") as shadow:
            await reconcile()
            await command("objects", "hide", spare, "--reason", "while shadowing")
            await asyncio.to_thread(shadow.kill)
        await eventually(lambda: world.sql(NO_SERVICE_SESSIONS))
        shadow_stopped = len(market.changes)
        await command("objects", "unhide", spare, "--reason", "after the shadow's crash")
        assert await world.read(CHESSBOARD.output_topic) == []
        await market.more_changes(20)
        await stop_the_old_consumer(world)

        async with service(world):
            await market.more_changes(60)
            market.is_open = False
            await traffic
            await reconcile()
            await world.settled()
    finally:
        traffic.cancel()
        await asyncio.gather(traffic, return_exceptions=True)

    assert await world.count("dead_letters") == 0
    events = [json.loads(each.value) for each in await world.read(CHESSBOARD.output_topic)]
    payloads = {event["id"]: event["data"] for event in events}.values()
    published = by_flat((UUID(each["PropertyObjectId"]), each["ToStatus"]) for each in payloads)
    made, owed = by_flat(market.changes), by_flat(market.changes[shadow_stopped:])
    assert spare not in published
    for flat in market.flats:
        assert len(published[flat]) >= len(owed[flat])
        assert published[flat] == made[flat][len(made[flat]) - len(published[flat]) :]
