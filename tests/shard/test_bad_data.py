"""Nothing that is wrong with one event or one row stops the others."""

from uuid import uuid4

import asyncpg
import pytest

from infra.metrics import DLQ
from infra.telemetry import Telemetry
from tests.support import crm
from tests.support.world import apply

A = uuid4()


async def test_an_object_that_postgres_refuses_is_dead_lettered_alone(world):
    flats = [uuid4() for _ in range(9)]
    await world.add_flats(flats)
    await world.sql(f"alter table objects add check (id <> '{flats[4]}' or status = 'Free')")

    await apply(world.shard(), *(crm.created(flat, A, 1) for flat in flats))

    (letter,) = await world.open_letters()
    assert letter["entity_id"] == flats[4]
    assert letter["error_code"] == "CHESSBOARD_CRM_EVENT_UNPROCESSABLE"
    assert await world.count("objects where status = 'Reserved'") == 8


async def test_a_row_that_cannot_be_read_stops_only_its_own_events(world):
    broken, sound = await world.add_flat(), await world.add_flat()
    await world.sql("update objects set memory = '[1]' where id = $1", broken)

    await apply(world.shard(), crm.created(broken, A, 1), crm.created(sound, A, 1))

    assert [letter["entity_id"] for letter in await world.open_letters()] == [broken]
    assert (await world.flat(sound))["status"] == "Reserved"


async def test_a_nul_in_free_text_is_carried_through(world):
    flat = await world.add_flat()
    message = crm.created(flat, A, 1, BookingId="\x00")
    message.value["CorrelationId"] = "a\x00b"

    await apply(world.shard(), message)

    (row,) = await world.unsent()
    assert b'"CorrelationId":"a\\u0000b"' in row.value


async def test_a_redelivered_dead_letter_makes_no_second_one(world):
    telemetry = Telemetry("shard", "info")
    flat, shard = await world.add_flat("Sold"), world.shard(telemetry=telemetry)
    invalid = crm.Message("pin.crm.deal-completed.v1", b"{oops")
    invalid.record = lambda same=invalid.record(): same  # noqa: B008
    messages = invalid, crm.created(flat, A, 1)

    await apply(shard, *messages)
    await apply(shard, *messages)

    assert (await world.count("dead_letters"), len(await world.unsent())) == (2, 2)
    assert [n for (name, _), n in telemetry.collect().counters.items() if name == DLQ.name] == [
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("change", "constraint"),
    [
        ("reserved_until = now()", "inv_chs_002"),
        ("status = 'Booked', hold_deal_id = gen_random_uuid()", "inv_chs_002"),
        ("hold_deal_id = gen_random_uuid()", "inv_chs_003"),
        ("status = 'Booked', booked_until = now()", "inv_chs_003"),
    ],
)
async def test_postgres_itself_refuses_a_state_that_breaks_an_invariant(world, change, constraint):
    await world.add_flat()
    with pytest.raises(asyncpg.CheckViolationError, match=constraint):
        await world.sql(f"update objects set {change}")
