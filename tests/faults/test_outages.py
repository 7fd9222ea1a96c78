"""Servers that go away. Each comment names the public report of a system that had the fault."""

import json
import os
import signal
from asyncio import to_thread
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from domain.objects.property_object import STATUS_TOPIC
from infra import kafka
from persistence.events.outbox import UNSENT
from persistence.service import services
from tests.faults.observe import Logs, assert_no_dead_letter, assert_reserved_once
from tests.support import crm
from tests.support.databases import new_world, run_apart
from tests.support.world import apply, eventually


async def test_publishing_and_consuming_resume_unaided_after_the_broker_was_away(
    own_world, secured, monkeypatch
):
    # aio-libs/aiokafka#1017
    monkeypatch.setattr(kafka, "REQUEST_TIMEOUT_S", 2)
    monkeypatch.setattr("infra.loops.MAX_DELAY_S", 1)
    world, broker = own_world, secured.stack.kafka
    await world.create_topics()
    before, during, after = flats = [await world.add_flat() for _ in range(3)]
    async with world.running() as running:
        logs = Logs(running.telemetry)
        await world.send(crm.created(before, uuid4(), 0))
        await world.settled()

        broker.kill()
        await apply(world.shard(), crm.created(during, uuid4(), 0))
        await eventually(lambda: logs.of("fault", Task=f"publishing {STATUS_TOPIC}"))
        await to_thread(broker.start)

        await eventually(lambda: world.sql(f"select from {UNSENT} having count(*) = 0"))
        monkeypatch.undo()
        await world.send(crm.created(after, uuid4(), 0))
        await world.settled()
    await assert_reserved_once(world, *flats)
    await assert_no_dead_letter(world)


async def test_a_log_that_is_cut_back_and_grows_past_our_position_is_a_gap(own_world, secured):
    world, broker = own_world, secured.stack.kafka
    await world.create_topics()
    await world.add_flats(flats := [uuid4() for _ in range(6)])
    kept, *lost = (crm.created(flat, uuid4(), 0) for flat in flats[:3])
    untouched = crm.cancelled(await world.add_flat(), uuid4(), 0)
    await world.send(kept, untouched)
    (segment,) = broker.directory.glob(f"data/{world.settings.kafka_prefix}{kept.topic}-0/*.log")
    size = segment.stat().st_size
    async with world.running():
        await world.send(*lost)
        await world.settled()

    # What a replica that was behind has, when it is made the leader.
    broker.kill()
    os.truncate(segment, size)
    await to_thread(broker.start)
    await world.send(*(crm.created(flat, uuid4(), 0) for flat in flats[3:]), untouched)
    async with world.running():
        await eventually(lambda: world.sql("select from history where entity_id = $1", flats[-1]))
        await world.settled()

    await assert_reserved_once(world, *flats)
    assert await world.sql("select cause, from_offset, resumed_at from gaps") == [
        {"cause": "log-truncated", "from_offset": 3, "resumed_at": 1}
    ]


async def described(world):
    """Each actor by name, once the service says that it is ready."""
    connection = await world.connect()
    try:
        copies = await services.running(connection)
    finally:
        await connection.close()
    return {actor.name: actor for copy in copies if copy.ready for actor in copy.actors}


async def actors(world):
    return {name: actor.pid for name, actor in (await described(world)).items()}


def restarted_and_failing(service, since):
    """Whether a new ingest and a new relay have both found Postgres away."""
    lines = service.log_path.read_text().splitlines()[:-1]
    faults = [json.loads(line) for line in lines if '"Event":"fault"' in line]
    recent = [fault for fault in faults if datetime.fromisoformat(fault["Time"]) > since]
    return {"ingest", "relay"} <= {fault["Actor"].partition("-")[0] for fault in recent}


@pytest.fixture(scope="module")
def served(secured, own_template, tmp_path_factory):
    with new_world(secured.stack, own_template, tmp_path_factory.mktemp("served")) as world:
        run_apart(world.create_topics())
        with world.service() as world.process:
            yield world


async def test_actors_killed_while_postgres_is_down_come_back_and_apply_the_event_once(
    served, secured
):
    # JasperFx/wolverine#1708 and ray-project/ray#46746
    world, service, postgres = served, served.process, secured.stack.postgres
    flat = await world.add_flat()
    killed = await eventually(lambda: actors(world))
    postgres.stop()
    await world.send(crm.created(flat, uuid4(), 0))
    for pid in set(killed.values()):
        os.kill(pid, signal.SIGKILL)
    killed_at = datetime.now(UTC)

    await eventually(lambda: restarted_and_failing(service, since=killed_at))
    assert await world.lag() == 1
    postgres.start()
    await world.settled()

    async def all_replaced():
        now = await actors(world)
        return now.keys() == killed.keys() and not {*now.values()} & {*killed.values()}

    await eventually(all_replaced)
    await assert_reserved_once(world, flat)
    await assert_no_dead_letter(world)


async def test_the_spare_supervises_while_the_supervisor_is_frozen_and_then_hands_back(served):
    world = served
    booked, _free = await world.add_flat(), await world.add_flat()

    async def are(*states):
        found = await described(world)
        return found and (found["supervisor"].state, found["supervisor-1"].state) == states

    await eventually(lambda: are("active", "standby"))
    pid = (await eventually(lambda: actors(world)))["supervisor"]
    os.kill(pid, signal.SIGSTOP)
    try:
        await world.send(crm.created(booked, uuid4(), 0))
        await world.settled()
        await eventually(lambda: world.sql("select from projects where free_count = 1"))
        await eventually(lambda: are("down", "active"))
    finally:
        os.kill(pid, signal.SIGCONT)
    await eventually(lambda: are("active", "standby"))
    await assert_reserved_once(world, booked)
