from datetime import timedelta
from uuid import uuid4

import pytest

from actors.shard.commands import Wake
from infra.clock import utc_now
from tests.support import crm
from tests.support.world import apply

A, B = uuid4(), uuid4()


def resent(original, message):
    message.value["MessageId"] = original.value["MessageId"]
    return message


async def outcomes(world, flat):
    return [step["outcome"] for step in await world.history(flat)]


@pytest.mark.parametrize("together", [False, True])
async def test_a_refused_event_that_is_corrected_is_judged_afresh_and_only_once(world, together):
    flat, shard = await world.add_flat(), world.shard()
    wrong = crm.created(flat, A, 1, TenantId=str(uuid4()))
    right = resent(wrong, crm.created(flat, A, 1))
    for batch in [[wrong, wrong, right]] if together else [[wrong], [wrong], [right]]:
        await apply(shard, *batch)
    await apply(shard, right, wrong, resent(wrong, crm.created(flat, B, 2)))

    assert (await world.flat(flat))["hold_deal_id"] == A
    repeats = ["skipped-duplicate"] * 4
    assert sorted(await outcomes(world, flat)) == ["applied", "dead-lettered", *repeats]
    (letter,) = await world.sql("select resolution from dead_letters")
    assert "corrected" in letter["resolution"]


async def test_a_correction_that_is_refused_too_takes_the_letters_place(world, chessboard):
    flat, shard = await world.add_flat("Sold"), world.shard()
    wrong = crm.created(flat, A, 1, TenantId=str(uuid4()))
    await apply(shard, wrong)
    assert (await chessboard("dlq", "discard", "--object", flat)).code == 0

    await apply(shard, wrong)
    assert await world.open_letters() == []
    await apply(shard, resent(wrong, crm.created(flat, B, 1)))

    (letter,) = await world.open_letters()
    assert (letter["deal_id"], letter["error_code"][-10:]) == (B, "TRANSITION")


async def test_a_correction_may_name_another_object_which_the_first_then_forgets(world):
    held, meant, shard = await world.add_flat(), await world.add_flat(), world.shard()
    wrong = crm.created(held, B, 2)
    await apply(shard, crm.created(held, A, 1), wrong)
    await apply(shard, wakes=[Wake(held, cleared=utc_now() + timedelta(days=1))])
    assert len(await world.open_letters()) == 1

    await apply(shard, resent(wrong, crm.created(meant, B, 2)))
    await apply(shard, crm.cancelled(held, A, 1.5))

    assert [(await world.flat(each))["hold_deal_id"] for each in (held, meant)] == [None, B]
    assert await world.open_letters() == []


async def test_a_message_is_known_again_however_many_have_followed_it(world):
    flat, deal = await world.add_flat(), uuid4()
    messages = [crm.created(flat, deal, t) for t in range(40)]
    await apply(world.shard(), *messages)
    assert 0 < await world.count("inbox") < 10

    await apply(world.shard(), *messages)

    outcomes = [step["outcome"] for step in await world.history(flat)]
    assert outcomes[40:] == ["skipped-duplicate"] * 40
