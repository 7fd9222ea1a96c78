"""A shard among other writers."""

import asyncio
from uuid import uuid4

import pytest

from actors.objects.repository import ObjectRepository
from actors.shard.commands import Wake
from domain.objects.property_object import SYSTEM_USER_ID
from ops.servers.backends import open_database
from tests.support import crm
from tests.support.world import apply

A, B = uuid4(), uuid4()


async def edit(world, flat, status, user=None):
    await world.sql(
        """
        update objects set status = $2, hold_deal_id = null, reserved_until = null, sold_at = null,
               version = version + 1, updated_by_user_id = $3 where id = $1
        """,
        *(flat, status, user or uuid4()),
    )


async def outcomes(world, flat):
    steps = [each for each in await world.history(flat) if each["event_type"] != "OutsideWrite"]
    return [step["error_code"] or step["outcome"] for step in steps]


def racing(world, flat, times, user=None):
    """A repository whose first saves are each preceded by a real edit of the row."""
    edits = iter(range(times))

    class Raced(ObjectRepository):
        async def save(self, connection, actors):
            if next(edits, None) is not None:
                await edit(world, flat, "Free", user)
            return await super().save(connection, actors)

    return Raced


async def test_a_cached_actor_does_not_apply_an_event_over_an_edit(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.cancelled(flat, B, 1))
    await edit(world, flat, "Hidden")

    await apply(shard, crm.created(flat, A, 2))

    assert (await world.flat(flat))["status"] == "Hidden"
    assert (await outcomes(world, flat))[-1].endswith("INVALID_STATUS_TRANSITION")


async def test_a_cached_actor_does_not_refuse_an_event_that_an_edit_has_allowed(world):
    flat, shard = await world.add_flat("Hidden"), world.shard()
    await apply(shard, crm.cancelled(flat, B, 1))
    await edit(world, flat, "Free")

    await apply(shard, crm.created(flat, A, 2))

    assert await outcomes(world, flat) == ["skipped-no-hold", "applied"]
    assert await world.count("dead_letters") == 0


async def test_a_cached_actor_does_not_skip_an_event_that_an_edit_has_made_real(world):
    flat, shard = await world.add_flat(), world.shard()
    await apply(shard, crm.completed(flat, A, 1))
    await edit(world, flat, "Free")

    await apply(shard, crm.completed(flat, B, 2))

    assert (await world.flat(flat))["sold_at"] == crm.at(2)


async def test_an_unknown_object_is_looked_up_again_for_the_next_event(world):
    flat, shard = uuid4(), world.shard()
    await apply(shard, crm.created(flat, A, 1))
    await world.add_flats([flat])

    await apply(shard, crm.confirmed(flat, A, 2))

    assert [step["to_status"] for step in await world.history(flat)] == [None, "Reserved", "Booked"]
    assert await world.count("waiting_events") == 0


async def test_an_object_imported_just_before_its_last_retry_commits_is_not_dead_lettered(world):
    flat = uuid4()
    world.configure(not_found_backoff_s=(0,))
    await apply(world.shard(), crm.created(flat, A, 1))

    class Overtaken(ObjectRepository):
        async def save(self, connection, actors):
            if not await world.count("objects"):
                await world.add_flats([flat])
            return await super().save(connection, actors)

    await apply(world.shard(Overtaken), wakes=[Wake(flat, cleared=crm.at(86_400))])

    assert await outcomes(world, flat) == ["CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND", "applied"]
    assert await world.count("dead_letters") == 0


async def test_a_command_that_hangs_in_its_transaction_loses_its_locks(world):
    flat = await world.add_flat()
    async with open_database(world.settings) as database, database.connection() as connection:
        await connection.execute("begin; select from objects for update")

        await asyncio.wait_for(edit(world, flat, "Hidden"), 30)

    assert (await world.flat(flat))["status"] == "Hidden"


async def test_three_conflicts_in_a_row_dead_letter_that_event_alone_until_the_next_attempt(world):
    raced, calm = await world.add_flat(), await world.add_flat()
    shard = world.shard(racing(world, raced, times=3))

    await apply(
        shard, crm.created(raced, A, 1), crm.created(calm, A, 1), crm.confirmed(raced, A, 2)
    )

    assert await outcomes(world, raced) == [
        "CHESSBOARD_PROPERTY_OBJECT_VERSION_CONFLICT",
        "applied",
        "applied",
    ]
    assert await outcomes(world, calm) == ["applied"]
    assert (await world.count("dead_letters"), await world.open_letters()) == (1, [])


@pytest.mark.parametrize(("times", "user"), [(2, None), (5, SYSTEM_USER_ID)])
async def test_two_conflicts_or_losses_to_another_shard_are_only_retried(world, times, user):
    flat = await world.add_flat()

    await apply(world.shard(racing(world, flat, times, user)), crm.created(flat, A, 1))

    assert await outcomes(world, flat) == ["applied"]


async def test_two_shards_given_the_same_batch_apply_each_event_once(world):
    flats = [uuid4() for _ in range(50)]
    await world.add_flats(flats[:40])
    messages = [event(f, A, t) for f in flats for t, event in enumerate((crm.created, crm.expired))]

    await asyncio.gather(*(apply(world.shard(), *messages) for _ in range(3)))

    assert await world.count("history where outcome = 'applied'") == 80
    assert len(await world.unsent()) == 80
    assert await world.count("waiting_events") == 20


async def test_an_actor_on_one_shard_sees_an_event_that_waits_through_another(world):
    flat, first, second = await world.add_flat(), world.shard(), world.shard()
    await apply(first, crm.created(flat, A, 1))
    await apply(second, crm.created(flat, B, 3))

    await apply(first, crm.expired(flat, A, 2))

    assert (await world.flat(flat))["hold_deal_id"] == B
