"""Routing and failover, with shards that do only what the test tells them to."""

import asyncio
import time
from collections import Counter
from uuid import UUID

import msgspec
import pytest

from actors.consumers import REPOSITORIES
from actors.shard import routing
from actors.shard.commands import Batch, Wake
from actors.shard.routing import ShardDownError, ShardPool, owner
from domain.objects.crm_events import CHESSBOARD
from infra.metrics import RETRIES
from infra.telemetry import Telemetry, series
from tests.faults.observe import Logs
from tests.support.world import eventually


class Link:
    def __init__(self):
        self.batches = []
        self.faults = []
        self.pings = 0
        self.is_dead = False
        self.thawed, self.may_finish = asyncio.Event(), asyncio.Event()
        self.thawed.set()
        self.may_finish.set()

    async def handle(self, batch):
        self.batches.append(msgspec.msgpack.decode(batch, type=Batch))
        await self._answer()
        await self.may_finish.wait()
        return self.faults.pop() if self.faults else None

    async def ping(self):
        self.pings += 1
        await self._answer()

    async def _answer(self):
        if self.is_dead:
            raise ShardDownError
        await self.thawed.wait()


class Rig:
    def __init__(self):
        telemetry = Telemetry("ingest", "info")
        self.links = [Link() for _ in range(3)]
        self.pool, self.logs = ShardPool(self.links, telemetry, CHESSBOARD), Logs(telemetry)

    @property
    def received(self):
        return [len(link.batches) for link in self.links]

    def deliver(self, home):
        return asyncio.create_task(self.pool.deliver(home, Batch()))


@pytest.fixture
async def rig(monkeypatch):
    for name in ("_PATIENCE_S", "_TICK_S", "_PROBE_EVERY_S"):
        monkeypatch.setattr(routing, name, 0.005)
    monkeypatch.setattr(routing, "_PING_TIMEOUT_S", 0.05)
    monkeypatch.setattr("infra.loops.FIRST_DELAY_S", 0.005)
    rig = Rig()
    yield rig
    rig.pool.close()


def test_an_objects_owner_is_the_same_in_every_release():
    flat = UUID("0192f0c1-7a3e-7b52-9c1d-5e8f3a6b4d20")
    assert [owner(flat, count) for count in (1, 2, 3, 256)] == [0, 1, 1, 223]


async def test_wakes_go_to_their_owners_in_bounded_batches(rig):
    await rig.pool.wake(Wake(UUID(int=number)) for number in range(2000))

    woken = Counter()
    for home, link in enumerate(rig.links):
        for batch in link.batches:
            assert len(batch.wakes) <= 500
            assert {owner(wake.entity_id, 3) for wake in batch.wakes} == {home}
            woken.update(wake.entity_id.int for wake in batch.wakes)
    assert woken == Counter(range(2000))


async def test_a_dead_shards_work_goes_to_the_next_until_it_is_back(rig):
    rig.links[2].is_dead = True
    await rig.deliver(2)
    await rig.deliver(2)
    assert (rig.received, len(rig.logs.of("shard-down", Shard=2))) == ([2, 0, 1], 1)

    rig.links[2].is_dead = False
    await eventually(lambda: rig.logs.of("shard-back", Shard=2))
    await rig.deliver(2)
    assert rig.received == [2, 0, 2]


async def test_a_frozen_shards_work_goes_to_the_next(rig):
    rig.links[0].thawed.clear()
    await rig.deliver(0)
    assert rig.received == [1, 1, 0]


async def test_a_slow_shard_that_answers_pings_is_waited_for(rig):
    rig.links[0].may_finish.clear()
    delivery = rig.deliver(0)
    await eventually(lambda: rig.links[0].pings > 20)
    rig.links[0].may_finish.set()
    await delivery
    assert (rig.received, rig.logs.of("shard-down")) == ([1, 0, 0], [])


async def test_after_a_slow_batch_a_shard_has_longer_to_answer_but_a_frozen_one_is_replaced(rig):
    async def deliver_while(home, held, for_s):
        held.clear()
        delivery = rig.deliver(home)
        await asyncio.wait([delivery], timeout=for_s)
        held.set()
        await delivery

    await deliver_while(1, rig.links[1].may_finish, 0.3)
    await deliver_while(0, rig.links[0].thawed, 0.2)
    assert (rig.received, rig.logs.of("shard-down")) == ([1, 1, 0], [])

    rig.links[0].thawed.clear()
    await rig.deliver(0)
    assert rig.received == [2, 2, 0]


async def test_the_callers_own_stall_is_not_held_against_a_shard(rig):
    rig.links[0].thawed.clear()
    delivery = rig.deliver(0)
    while not rig.links[0].pings:
        await asyncio.sleep(0)
    time.sleep(0.2)
    for _ in range(8):
        await asyncio.sleep(0)
    rig.links[0].thawed.set()
    await delivery
    assert (rig.received, rig.logs.of("shard-down")) == ([1, 0, 0], [])


async def test_when_all_are_silent_none_is_given_the_batch_twice(rig):
    for link in rig.links:
        link.thawed.clear()
    delivery = rig.deliver(0)
    await eventually(lambda: rig.pool.all_down)
    rig.links[1].thawed.set()
    await delivery
    assert rig.received == [1, 1, 1]


async def test_a_fault_of_postgres_is_retried_on_the_same_shard_with_a_growing_delay(rig):
    rig.links[1].faults = ["Postgres is away"] * 3
    await rig.deliver(1)
    assert (rig.received, rig.pool.faulted) == ([0, 4, 0], 0)
    assert [line["RetryInS"] for line in rig.logs.of("fault")] == [0.005, 0.01, 0.02]


@pytest.mark.parametrize(("name", "counted"), [("chessboard", 1), ("messenger", 0)])
async def test_the_retry_metric_counts_the_chessboard_consumer_alone(rig, name, counted):
    telemetry = Telemetry("ingest", "info")
    rig.links[0].faults = ["Postgres is away"]
    await ShardPool(rig.links, telemetry, REPOSITORIES[name].consumer).deliver(0, Batch())
    assert telemetry.collect().counters[series(RETRIES, {"cause": "infrastructure"})] == counted
