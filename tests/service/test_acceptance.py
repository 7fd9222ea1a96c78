"""The consumer's nine acceptance criteria, through real Kafka, Ray and Postgres, in both modes."""

import asyncio
import json
from uuid import uuid4

import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.objects.property_object import STATUS_TOPIC, SYSTEM_USER_ID
from tests.support import crm
from tests.support.databases import new_world, run_apart
from tests.support.world import eventually

A, B = uuid4(), uuid4()


@pytest.fixture(scope="module", params=["event-time", "arrival"])
def served(request, stack, template, tmp_path_factory):
    with new_world(stack, template, tmp_path_factory.mktemp("acceptance")) as world:
        run_apart(world.create_topics(partitions=3))
        with world.service(
            CHESSBOARD_ORDERING=request.param,
            CHESSBOARD_ORDERING_WAIT_S="0.2",
            CHESSBOARD_NOT_FOUND_BACKOFF_S="0.01,0.01,0.01,0.01,0.01,0.01",
        ) as world.process:
            yield world
        assert world.process.process.returncode == 0


@pytest.fixture
async def live(served):
    with served.keeping_connections():
        yield served
    await asyncio.sleep(0)  # Lets the loop close the sockets.


async def play(world, *messages):
    """One at a time, so that they arrive in this order."""
    for message in messages:
        await world.send(message)
        await world.settled()


async def published(world, flat):
    events = [event["Payload"] for event in await world.read_json(STATUS_TOPIC)]
    return [payload for payload in events if payload["PropertyObjectId"] == str(flat)]


async def moves(world, flat):
    return [(each["FromStatus"], each["ToStatus"]) for each in await published(world, flat)]


async def dlq_codes(world, flat):
    return [
        dict(record.headers)["x-dlq-error-code"].decode()
        for record in await world.read(CHESSBOARD.dlq_topic)
        if json.loads(record.value)["Payload"]["PropertyObjectId"] == str(flat)
    ]


async def last_step(world, flat):
    step = (await world.history(flat))[-1]
    return step["outcome"], step["warnings"]


async def test_a_booking_reserves_a_free_flat_and_publishes_it(live):
    flat = await live.add_flat()
    await play(live, crm.created(flat, A, 1, ReserveExpiresAt=crm.at(90_000)))

    row = await live.flat(flat)
    assert (row["status"], row["hold_deal_id"]) == ("Reserved", A)
    assert (row["reserved_until"], row["status_changed_at"]) == (crm.at(90_000), crm.at(1))
    assert row["updated_by_user_id"] == SYSTEM_USER_ID
    (event,) = await published(live, flat)
    assert (event["FromStatus"], event["ToStatus"], event["Sequence"]) == ("Free", "Reserved", 1)
    assert (event["HoldDealId"], event["StatusSource"]) == (str(A), "Crm")


async def test_a_change_of_status_recounts_the_projects_free_flats(live):
    taken, _ = await live.add_flat(), await live.add_flat()
    await play(live, crm.created(taken, A, 1))

    free = await live.count("objects where status = 'Free'")
    assert await eventually(lambda: live.count(f"projects where free_count = {free}"))


async def test_a_repeat_is_skipped_and_a_later_timer_only_extends(live):
    flat = await live.add_flat()
    first = crm.created(flat, A, 1, ReserveExpiresAt=crm.at(90_000))
    await play(live, first, first, crm.created(flat, A, 2, ReserveExpiresAt=crm.at(90_000)))
    await play(live, crm.created(flat, A, 3, ReserveExpiresAt=crm.at(99_000)))

    outcomes = [step["outcome"] for step in await live.history(flat)]
    assert outcomes == ["applied", "skipped-duplicate", "skipped-repeat", "timer-extended"]
    row = await live.flat(flat)
    assert (row["reserved_until"], row["status_changed_at"]) == (crm.at(99_000), crm.at(1))
    assert await moves(live, flat) == [("Free", "Reserved")]


async def test_a_reservation_after_its_booking_does_not_roll_it_back(live):
    flat = await live.add_flat()
    await play(live, crm.confirmed(flat, A, 1), crm.created(flat, A, 2))

    assert (await live.flat(flat))["status"] == "Booked"
    assert await last_step(live, flat) == ("skipped-stale", "out-of-order")


async def test_another_deal_cannot_confirm_release_or_complete_a_hold(live):
    flat = await live.add_flat()
    await play(live, crm.created(flat, A, 1))
    foreign = (crm.confirmed, crm.expired, crm.cancelled, crm.completed)
    await live.send(*(event(flat, B, 2 + n) for n, event in enumerate(foreign)))
    await live.settled()

    assert await dlq_codes(live, flat) == ["CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH"] * 4
    row = await live.flat(flat)
    assert (row["status"], row["hold_deal_id"]) == ("Reserved", A)


async def test_a_release_of_a_free_flat_is_skipped(live):
    flat = await live.add_flat()
    await play(live, crm.expired(flat, A, 1), crm.cancelled(flat, A, 2))

    assert [step["outcome"] for step in await live.history(flat)] == ["skipped-no-hold"] * 2
    assert await moves(live, flat) == await dlq_codes(live, flat) == []


async def test_a_sale_without_a_booking_is_applied_with_a_warning(live):
    free, reserved = await live.add_flat(), await live.add_flat()
    await play(live, crm.created(reserved, A, 1), crm.completed(reserved, A, 2))
    await play(live, crm.completed(free, B, 2))

    for flat in (free, reserved):
        row = await live.flat(flat)
        assert (row["status"], row["sold_at"], row["hold_deal_id"]) == ("Sold", crm.at(2), None)
        assert await last_step(live, flat) == ("applied", "out-of-order")


async def test_an_unknown_flat_is_retried_six_times_and_then_dead_lettered(live):
    await play(live, crm.created(flat := uuid4(), A, 1))

    outcomes = [step["outcome"] for step in await live.history(flat)]
    assert outcomes == ["waiting"] * 6 + ["dead-lettered"]
    assert await dlq_codes(live, flat) == ["CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND"]


async def test_another_tenants_event_is_dead_lettered(live):
    flat = await live.add_flat()
    await play(live, crm.created(flat, A, 1, TenantId=uuid4()))

    assert await dlq_codes(live, flat) == ["CHESSBOARD_PROPERTY_OBJECT_TENANT_MISMATCH"]
    assert (await live.flat(flat))["status"] == "Free"


async def test_a_late_release_does_not_undo_a_sale(live):
    flat = await live.add_flat()
    await play(live, crm.completed(flat, A, 1))
    await live.send(*(e(flat, A, 2) for e in (crm.expired, crm.cancelled, crm.deal_cancelled)))
    await live.settled()

    late = [(step["outcome"], step["warnings"]) for step in await live.history(flat)][1:]
    warnings = "late-on-sold", "late-on-sold", "late-on-sold,sale-terminated"
    assert sorted(late) == [("skipped-sold", each) for each in warnings]
    assert await moves(live, flat) == [("Free", "Sold")]
