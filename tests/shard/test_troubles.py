"""Locked rows, slow batches, bugs, and an import that races an event."""

import asyncio
import json
from uuid import uuid4

import msgspec
import pytest

from actors.shard.commands import Batch, Wake
from actors.shard.retries import MAX_FAILING_ENTITIES
from domain.objects import table
from infra.telemetry import Telemetry
from persistence.connection import environment
from persistence.objects import objects
from tests.support import crm
from tests.support.world import apply, eventually

A, B = uuid4(), uuid4()
LATER = crm.at(86_400)
SECRET = "9500000"


def break_rules(monkeypatch, is_hit, error=AttributeError):
    decide = table.look_up

    def broken(state, event):
        if is_hit(event):
            raise error(SECRET)
        return decide(state, event)

    monkeypatch.setattr(table, "look_up", broken)


async def test_a_locked_flats_events_wait_in_order_while_all_others_flow(world):
    locked, other = await world.add_flat(), await world.add_flat()
    world.configure(ordering="arrival")
    await world.create_topics()
    psql = await world.connect()
    await psql.execute(f"begin; select from objects where id = '{locked}' for update")

    async with world.running(shards=1):
        for t, event in enumerate((crm.created, crm.confirmed, crm.completed)):
            await world.send(event(locked, A, t), event(other, A, t))
            await world.settled(waits=False)
        assert (await world.flat(other))["status"] == "Sold"
        assert await world.count("waiting_events") == 3

        await psql.close()
        await world.settled()

    moves = [step["to_status"] for step in await world.history(locked) if step["to_status"]]
    assert moves == ["Reserved", "Booked", "Sold"]
    assert await world.count("dead_letters") == 0


async def test_the_sweep_passes_a_locked_flat_by(world):
    flats, shard = [await world.add_flat(), await world.add_flat()], world.shard()
    await apply(shard, *(crm.created(flat, A, 1, ReserveExpiresAt=crm.at(5)) for flat in flats))
    psql = await world.connect()
    await psql.execute(f"begin; select from objects where id = '{flats[0]}' for update")

    await apply(shard, wakes=[Wake(flat, expired_timer=crm.at(5)) for flat in flats])

    await psql.close()
    assert [(await world.flat(flat))["status"] for flat in flats] == ["Reserved", "Free"]


async def test_a_batch_that_is_too_slow_for_the_timeout_is_stored_in_smaller_ones(
    world, monkeypatch
):
    monkeypatch.setattr("actors.shard.shard._STATEMENT_TIMEOUT_S", 1)
    await world.add_flats(flats := [uuid4() for _ in range(8)])
    await world.sql(
        """
        create function slow() returns trigger language plpgsql as
        $$ begin perform pg_sleep(2) from added having count(*) > 4; return null; end $$
        """
    )
    await world.sql(
        "create trigger slow after insert on history referencing new table as added "
        "execute function slow()"
    )

    await apply(world.shard(), *(crm.created(flat, A, 1) for flat in flats))

    assert await world.count("objects where status = 'Reserved'") == 8


@pytest.mark.parametrize("error", [AttributeError, NameError, RuntimeError])
async def test_an_event_that_hits_a_bug_is_one_letter_and_a_traceback(world, monkeypatch, error):
    bad, good = await world.add_flat(), await world.add_flat()
    break_rules(monkeypatch, lambda event: event.entity_id == bad, error)
    shard = world.shard(telemetry=(telemetry := Telemetry("s", "info")))

    await apply(shard, crm.created(bad, A, 1), crm.created(good, A, 1))

    (letter,) = await world.open_letters()
    assert (letter["entity_id"], error.__name__ in letter["reason"]) == (bad, True)
    assert (await world.flat(good))["status"] == "Reserved"
    logs = telemetry.collect().logs.decode()
    (bug,) = (line for line in map(json.loads, logs.splitlines()) if line["Event"] == "bug")
    assert bug["Traceback"][-1].endswith("in broken")
    assert SECRET not in logs


async def test_when_every_event_fails_the_shard_pauses_and_dead_letters_none(world, monkeypatch):
    await world.add_flats(flats := [uuid4() for _ in range(MAX_FAILING_ENTITIES)])
    batch = msgspec.msgpack.encode(Batch([crm.created(flat, A, 1).record() for flat in flats]))
    shard = world.shard()
    break_rules(monkeypatch, lambda _: True)

    assert "EveryEventFails" in await shard.handle(batch)
    assert await world.count("dead_letters") == await world.count("history") == 0

    monkeypatch.undo()
    assert await shard.handle(batch) is None
    assert await world.count("objects where status = 'Reserved'") == len(flats)


async def test_a_replay_of_letters_that_all_still_hit_their_bug_refuses_each(world, monkeypatch):
    await world.add_flats(flats := [uuid4() for _ in range(MAX_FAILING_ENTITIES + 1)])
    events = [crm.created(flat, A, 1) for flat in flats]
    break_rules(monkeypatch, lambda event: event.entity_id != flats[0])
    await apply(world.shard(), *events)

    steps = await world.shard().replay([event.record() for event in events[1:]])

    assert [step.outcome for step in steps] == ["dead-lettered"] * MAX_FAILING_ENTITIES


async def test_a_bug_that_costs_no_event_is_logged_too(world, monkeypatch):
    flat, shard = await world.add_flat(), world.shard(telemetry=(log := Telemetry("s", "error")))
    await apply(shard, crm.created(flat, A, 1), crm.created(flat, B, 3))
    await apply(shard, wakes=[Wake(flat, cleared=crm.at(10**9))])
    break_rules(monkeypatch, lambda event: event.payload.deal_id == B)

    await apply(shard, crm.cancelled(flat, A, 2))

    assert (await world.flat(flat))["status"] == "Free"
    assert log.collect().logs.count(b'"Event":"bug"') == 1


async def test_a_wait_that_hits_a_bug_ends_alone_as_a_letter(world, monkeypatch):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.created(flat, A, 1), crm.created(flat, B, 3), crm.confirmed(flat, B, 4))
    break_rules(monkeypatch, lambda event: event.created_at == crm.at(3))

    await apply(shard, crm.cancelled(flat, A, 2))

    (letter,) = await world.open_letters()
    assert (letter["event_at"], await world.count("waiting_events")) == (crm.at(3), 0)
    assert (await world.flat(flat))["status"] == "Booked"


async def test_a_wait_that_cannot_be_read_ends_at_its_wake(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.created(flat, A, 1), crm.created(flat, B, 3))
    damaged = crm.Message("pin.crm.booking-created.v1", b"{").record()
    await world.sql("update waiting_events set record = $1", msgspec.msgpack.encode(damaged))

    await apply(shard, wakes=[Wake(flat, cleared=LATER)])

    (letter,) = await world.open_letters()
    assert letter["error_code"].endswith("UNPROCESSABLE")
    assert await world.count("waiting_events") == 0


async def test_an_events_last_retry_during_its_flats_import_is_applied_after_it(world):
    flat = uuid4()
    world.configure(not_found_backoff_s=(0,))
    await apply(shard := world.shard(), crm.created(flat, A, 1))
    importer = await world.connect()
    await importer.execute("begin")
    await environment.lock(importer, objects.IMPORT_LOCK)

    await apply(shard, wakes=[Wake(flat, cleared=LATER)])
    await asyncio.gather(world.add_flats([flat]), importer.close(), world.create_topics())
    async with world.running():
        await eventually(lambda: world.count("objects where status = 'Reserved'"))

    assert await world.count("dead_letters") == 0


async def test_another_event_with_a_known_message_id_is_dropped_with_a_warning(world):
    first, second, shard = await world.add_flat(), await world.add_flat(), world.shard()
    original, other = crm.created(first, A, 1), crm.created(second, B, 1)
    other.value["MessageId"] = original.value["MessageId"]
    await apply(shard, original)

    await apply(shard, original, other)

    assert (await world.history(first))[-1]["warnings"] is None
    (step,) = await world.history(second)
    assert (step["outcome"], step["warnings"]) == ("skipped-duplicate", "reused-message-id")


async def test_a_new_generation_empties_the_cache(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.created(flat, A, 1))
    # After a rollback, another change has brought the row to the same version.
    await world.sql(
        "update objects set status = 'Hidden', hold_deal_id = null, reserved_until = null"
    )

    batch = Batch([crm.confirmed(flat, A, 2).record()], generation=7)
    await shard.handle(msgspec.msgpack.encode(batch))

    assert (await world.flat(flat))["status"] == "Hidden"


async def test_a_few_damaged_objects_do_not_stop_the_shard_for_good(world, monkeypatch):
    await world.add_flats(flats := [uuid4() for _ in range(MAX_FAILING_ENTITIES)])
    await world.sql("update objects set status_source = 'Unheard of'")
    batch = msgspec.msgpack.encode(Batch([crm.created(flat, A, 1).record() for flat in flats]))
    await apply(shard := world.shard(), wakes=[Wake(flat) for flat in flats])
    assert "EveryEventFails" in await shard.handle(batch)

    monkeypatch.setattr("actors.shard.retries._MAX_PAUSE_S", 0)

    assert await shard.handle(batch) is None
    assert await world.count("dead_letters") == len(flats)
