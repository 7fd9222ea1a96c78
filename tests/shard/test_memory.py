"""Actors are loaded on demand and evicted when idle or over the limit."""

from datetime import timedelta
from uuid import uuid4

from infra.telemetry import Telemetry
from tests.support import crm
from tests.support.world import apply

A = uuid4()


async def live_actors(shard, telemetry):
    await shard.evict_idle()
    return telemetry.collect().gauges["chessboard_live_object_actors", (("shard", "s"),)]


async def test_actors_over_the_limit_are_evicted_and_lose_nothing(world):
    flats, telemetry = [uuid4() for _ in range(30)], Telemetry("s", "info")
    await world.add_flats(flats)
    world.configure(max_live_objects=10)
    shard = world.shard(telemetry=telemetry)

    await apply(shard, *(crm.cancelled(flat, A, 2) for flat in flats))
    assert await live_actors(shard, telemetry) == 10

    await apply(shard, *(crm.created(flat, A, 1) for flat in flats))
    assert await world.count("history where outcome = 'skipped-stale'") == 30


async def test_an_idle_actor_is_evicted(world):
    now, telemetry = [crm.at(10)], Telemetry("s", "info")
    shard = world.shard(telemetry=telemetry, clock=lambda: now[0])
    await apply(shard, crm.created(await world.add_flat(), A, 1))
    assert await live_actors(shard, telemetry) == 1

    now[0] += timedelta(seconds=world.settings.idle_eviction_s + 1)

    assert await live_actors(shard, telemetry) == 0
