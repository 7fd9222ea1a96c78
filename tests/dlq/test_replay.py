"""Replay and discard, with the service stopped."""

import asyncio
import shlex
import tracemalloc
from contextlib import aclosing
from functools import partial
from uuid import uuid4

import pytest

from actors.consumers import REPOSITORIES
from domain.objects.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from domain.wire import unpacking
from ops.dlq import replay as replaying
from ops.dlq.selection import select
from ops.servers.backends import open_database
from persistence.views.letter_views import Filter
from tests.deals import events as deals
from tests.dlq.support import A, B, C, column, refuse, snapshot, stuck
from tests.support import crm
from tests.support.world import apply


async def follow_advice(chessboard):
    for line in (await chessboard("dlq", "show", 1, "--json")).json["Advice"]["Commands"]:
        assert (await chessboard(*shlex.split(line)[1:])).code == 0, line


async def release(world, chessboard, flat):
    """The letters become those of a bug, which only a replay tries again."""
    await world.sql("update dead_letters set error_code = $1", ErrorCode.UNPROCESSABLE)
    assert (await chessboard("objects", "release", flat, "--deal", A, "--reason", "lost")).code == 0


@pytest.mark.parametrize("batch_letters", [1, 200])
async def test_a_dry_run_foretells_an_oldest_first_replay_and_changes_nothing(
    world, chessboard, monkeypatch, batch_letters
):
    monkeypatch.setattr(replaying, "BATCH_LETTERS", batch_letters)
    shard = world.shard()
    flat = await stuck(world, shard, partial(crm.created, deal=C, t=30))
    await refuse(shard, flat, crm.confirmed(flat, B, 20))
    await refuse(shard, flat, crm.created(flat, B, 10))
    await release(world, chessboard, flat)
    before = await snapshot(world)

    preview = await chessboard("dlq", "replay", "--all", "--dry-run", "--json")
    assert await snapshot(world) == before
    done = await chessboard("dlq", "replay", "--all", "--json")

    assert (preview.code, done.code) == (0, 1)
    assert preview.json == done.json
    assert column(done, "Id") == [3, 2, 1]
    assert column(done, "ToStatus") == ["Reserved", "Booked", None]
    (left,) = await world.open_letters()
    assert (left["id"], left["replays"]) == (1, 1)
    assert f"Booked by deal {B}" in left["reason"]


@pytest.mark.parametrize("chosen", [["--all"], [4]])
async def test_letters_that_a_replayed_release_settles_are_reported(world, chessboard, chosen):
    steps = (crm.created, B, 10), (crm.cancelled, B, 20), (crm.created, C, 30)
    flat = await stuck(world, world.shard(), *(partial(f, deal=d, t=t) for f, d, t in steps))
    await world.shard().set_aside([CHESSBOARD.read(crm.cancelled(flat, A, 5).record())], "a doubt")

    ran = await chessboard(
        "dlq", "replay", *chosen, "--rate", 5 if "--all" in chosen else 99, "--json"
    )

    results = dict(zip(column(ran, "Id"), column(ran, "ToStatus"), strict=True))
    assert (ran.code, results) == (0, {4: "Free", 1: "Reserved", 2: "Free", 3: "Reserved"})
    assert (await world.flat(flat))["hold_deal_id"] == C
    assert await world.open_letters() == []


async def test_an_interrupted_replay_is_finished_by_repeating_it(world, chessboard, monkeypatch):
    shard = world.shard()
    for _ in range(2):
        await release(world, chessboard, await stuck(world, shard))
    monkeypatch.setattr(replaying, "BATCH_LETTERS", 1)
    async with open_database(world.settings) as database:
        stubs = await select(database, Filter())
        async with aclosing(replaying.replay(world.settings, database, stubs)) as batches:
            await anext(batches)

    ran = await chessboard("dlq", "replay", 1, 2, "--json")

    assert (ran.code, sorted(column(ran, "Outcome"))) == (0, ["already-closed", "applied"])
    assert await world.count(f"history where deal_id = '{B}' and to_status = 'Reserved'") == 2


async def test_the_rate_spaces_the_events(world, chessboard, monkeypatch):
    await apply(world.shard(), *(crm.Message(CHESSBOARD.topics[0], b"?") for _ in range(3)))
    waits_s, sleep = [], asyncio.sleep

    async def note(seconds):
        waits_s.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    await chessboard("dlq", "replay", "--all", "--rate", 0.01)
    assert [50 < wait_s <= 100 for wait_s in waits_s] == [False, True, True]


async def test_a_message_that_is_readable_now_is_taken_as_new_once(world, chessboard, monkeypatch):
    flat, shard = await world.add_flat(), world.shard()
    booking = crm.created(flat, A, 0)
    with monkeypatch.context() as older_release:
        older_release.setattr(unpacking, "MAX_EVENT_BYTES", 10)
        await apply(shard, crm.confirmed(flat, A, 5), booking, booking)

    preview = await chessboard("dlq", "replay", "--code", "invalid", "--dry-run", "--json")
    assert len(await world.open_letters()) == 3
    done = await chessboard("dlq", "replay", "--code", "invalid", "--json")

    assert (done.code, column(done, "Id"), done.json) == (0, [2, 3, 1], preview.json)
    assert column(done, "Outcome") == ["applied", "skipped-duplicate", "applied"]
    assert (await world.flat(flat))["status"] == "Booked"
    assert (await world.open_letters(), len(await world.taken())) == ([], 2)


async def test_another_consumers_letter_is_replayed_by_that_consumer(world, chessboard):
    deal, shard = uuid4(), world.shard(REPOSITORIES["notifications"])
    await refuse(shard, deal, deals.stage(deal, 5))
    await apply(shard, deals.opened(deal))
    (row,) = (await chessboard("dlq", "list", "--deal", deal, "--json")).json
    assert (row["Consumer"], row["PropertyObjectId"]) == ("notifications", None)

    assert (await chessboard("dlq", "replay", "--code", "not-found")).code == 0
    assert len(await deals.notifications(world)) == len(deals.DRAFTERS)


async def test_many_big_letters_are_never_in_memory_together(world, chessboard, monkeypatch):
    await apply(
        world.shard(), *(crm.Message(CHESSBOARD.topics[0], bytes(10**6)) for _ in range(12))
    )
    monkeypatch.setattr(replaying, "BATCH_BYTES", 10**6)
    await chessboard("dlq", "replay", 1)  # Imports would count.
    tracemalloc.start()
    try:
        ran = await chessboard("dlq", "replay", "--all", "--json")
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(ran.json) == 12
    assert peak_bytes < 10**7


async def test_a_mistaken_choice_changes_nothing(world, chessboard):
    await release(world, chessboard, await stuck(world, world.shard()))
    before = await snapshot(world)
    mistakes = [], [1, "--all"], ["--code", "nope"], ["--since", "soon"], ["--consumer", "x"]
    for command in ("replay", "discard"):
        for words in (*mistakes, ["--code", ""], [2**63]):
            assert (await chessboard("dlq", command, *words)).code == 2, words
        ran = await chessboard("dlq", command, 1, 99)
        assert (ran.code, "no dead letter 99" in ran.err) == (1, True)
    assert (await chessboard("dlq", "show", 10**30)).code == 1
    assert (await chessboard("dlq", "discard", 1, "--reason", " ")).code == 1
    assert column(await chessboard("dlq", "discard", 1, "--dry-run", "--json"), "Id") == [1]
    assert await snapshot(world) == before


async def test_a_live_actor_does_not_apply_a_discarded_letter(world, chessboard):
    shard = world.shard()
    flat = await stuck(world, shard)

    await chessboard("dlq", "discard", "--object", flat, "--by", "night", "--reason", "a test deal")
    await apply(shard, crm.cancelled(flat, A, 5))

    assert (await world.flat(flat))["status"] == "Free"
    for command in ("discard", "replay"):
        ran = await chessboard("dlq", command, 1, "--json")
        assert (ran.code, column(ran, "Outcome")) == (0, ["already-closed"])
        assert column(ran, "Reason") == ["discarded by night: a test deal"]


async def test_the_advice_never_revives_a_booking_that_was_cancelled(world, chessboard):
    events = partial(crm.created, deal=B, t=10), partial(crm.cancelled, deal=B, t=20)
    flat = await stuck(world, world.shard(), *events)
    await follow_advice(chessboard)
    assert ((await world.flat(flat))["status"], await world.open_letters()) == ("Free", [])


@pytest.mark.parametrize(
    ("status", "event", "ends_as"),
    [
        ("held", partial(crm.completed, deal=B, t=10), ("Sold", None)),
        ("held", partial(crm.cancelled, deal=B, t=10), ("Reserved", A)),
        ("Sold", partial(crm.created, deal=B, t=10), ("Reserved", B)),
        ("Hidden", partial(crm.created, deal=B, t=10), ("Reserved", B)),
    ],
)
async def test_the_advised_commands_close_the_letter(world, chessboard, status, event, ends_as):
    if status == "held":
        flat = await stuck(world, world.shard(), event)
    else:
        flat = await world.add_flat(status)
        await apply(world.shard(), event(flat))

    await follow_advice(chessboard)

    row = await world.flat(flat)
    assert ((row["status"], row["hold_deal_id"]), await world.open_letters()) == (ends_as, [])
