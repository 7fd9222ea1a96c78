"""The merge of partitions by event time, and the alignment of several ingests at a shard."""

import asyncio
import time
from math import inf
from random import Random

import msgspec
import pytest

from actors.shard import alignment
from actors.shard.alignment import Alignment
from actors.shard.commands import Batch, Progress
from actors.shard.routing import ShardPool
from domain.objects.crm_events import CHESSBOARD
from domain.wire.messages import Record
from infra.telemetry import Telemetry
from ingest.merge import MAX_BUFFER_BYTES, PATIENCE_S, Item, Merge
from ingest.router import Router, Seat

NOW = 1_000_000
NEXT_YEAR = NOW + 365 * 86_400


def record(time, offset=0):
    return Record("topic", 0, offset, None, None, [], time)


def items(*times, first=0, size_bytes=1, shards=1):
    return [
        Item(time, size_bytes, hash(time) % shards, record(time, offset))
        for offset, time in enumerate(times, first)
    ]


def times(taken):
    return [item.record.timestamp_ms for item in taken.items]


def test_a_record_waits_only_for_partitions_that_may_hold_an_older_one():
    merge = Merge("abc")
    merge.add("a", items(1, 4, 9), 3, 3, NOW)
    merge.add("b", items(2, 5), 2, 3, NOW)
    assert times(merge.take(NOW)) == []  # Nothing is known of c yet.
    merge.add("c", [], 0, 0, NOW)
    taken = merge.take(NOW)
    assert (times(taken), taken.positions, taken.watermark) == (
        [1, 2, 4, 5],
        {"a": 2, "b": 2, "c": 0},
        5,
    )
    merge.add("b", items(7, first=2), 3, 3, NOW)
    taken = merge.take(NOW)
    assert (times(taken), taken.positions, taken.watermark) == ([7, 9], {"a": 3, "b": 3}, inf)


def test_live_traffic_passes_at_once_whatever_its_date():
    merge = Merge("ab")
    merge.add("b", [], 0, 0, NOW)
    for offset, at in enumerate([NOW, NEXT_YEAR, NOW + 3600, 0, NOW]):
        merge.add("a", items(at, first=offset), offset + 1, offset + 1, NOW)
        assert times(merge.take(NOW)) == [at]


def test_a_position_never_passes_a_record_that_is_still_held():
    merge = Merge("ab")
    merge.add("a", items(1, 8, 2), 3, 3, NOW)
    merge.add("b", items(5), 1, 2, NOW)
    taken = merge.take(NOW)
    assert (times(taken), taken.positions["a"]) == ([1, 2, 5], 1)


def test_a_wild_date_in_a_backlog_keeps_its_place_and_lets_nothing_jump_ahead():
    merge = Merge("ab")
    merge.add("a", items(1, NEXT_YEAR), 2, 3, NOW)
    merge.add("b", items(2, 6), 2, 2, NOW)
    taken = merge.take(NOW)
    assert (times(taken), taken.positions["a"]) == ([1, NEXT_YEAR], 2)


def test_an_unreadable_partition_holds_the_others_once_and_for_a_bounded_time():
    merge = Merge("ab")
    merge.add("a", items(5), 1, 1, NOW)
    merge.add("b", [], 0, 9, NOW)
    assert times(merge.take(NOW)) == times(merge.take(NOW + PATIENCE_S - 0.1)) == []
    later = NOW + PATIENCE_S
    assert times(merge.take(later)) == [5]
    merge.add("a", items(6, first=1), 2, 2, later)
    merge.add("b", [], 0, 9, later)
    assert times(merge.take(later)) == [6]

    merge.add("a", items(7, first=2), 3, 3, later)
    merge.add("b", items(1), 1, 9, later)
    assert times(merge.take(later)) == [1]  # It is back, and is waited for again.


def test_a_partition_that_is_ahead_is_full_until_the_others_catch_up():
    merge = Merge("ab")
    merge.add("a", items(5, size_bytes=MAX_BUFFER_BYTES), 1, 9, NOW)
    merge.add("b", items(1), 1, 2, NOW)
    assert (times(merge.take(NOW)), merge.full()) == ([1], {"a"})
    merge.add("b", [], 2, 2, NOW)  # A transaction's marker.
    assert (times(merge.take(NOW)), merge.full()) == ([5], set())


def test_without_event_time_each_partition_keeps_its_order_and_waits_for_none():
    merge = Merge("ab", by_time=False)
    merge.add("a", items(3, 1, 2), 3, 9, NOW)
    assert times(merge.take(NOW)) == [3, 1, 2]


class AligningShard:
    def __init__(self):
        self.stored = []
        self.fault = None
        self.alignment = Alignment(self._store)

    async def _store(self, records, into):
        await asyncio.sleep(0)
        if into == "before the restore":
            return "restored"
        if not self.fault:
            self.stored += [each.timestamp_ms for each in records]
        return self.fault

    async def handle(self, batch):
        work = msgspec.msgpack.decode(batch, type=Batch)
        return await self.alignment.handle(work.records, work.progress, work.incarnation)

    async def ping(self):
        pass

    def send(self, seat, *times, watermark, into=None):
        progress = Progress(seat, 2, list(times), watermark)
        return asyncio.create_task(self.alignment.handle([*map(record, times)], progress, into))


@pytest.mark.parametrize("seed", range(3))
async def test_three_ingests_bring_a_backlog_to_each_shard_in_order(seed):
    random, shards = Random(seed), [AligningShard(), AligningShard()]
    logs = [[] for _ in range(9)]
    for at in range(12_000):
        logs[min(random.randrange(9), random.randrange(9))].append(at)

    async def ingest(seat):
        fetched = dict.fromkeys(range(seat, 9, 3), 0)
        merge = Merge(fetched)
        router = Router(
            ShardPool(shards, Telemetry("ingest", "info"), CHESSBOARD), Seat(seat, 3), int, ""
        )
        routing = asyncio.create_task(router.run())
        while router.checkpoints.safe != {each: len(logs[each]) for each in fetched}:
            if (each := random.choice(list(fetched))) not in merge.full():
                first = fetched[each]
                chunk = logs[each][first : first + random.randrange(700)]
                fetched[each] += len(chunk)
                new = items(*chunk, first=first, size_bytes=1000, shards=2)
                merge.add(each, new, fetched[each], len(logs[each]), NOW)
            if router.has_room():
                router.accept(merge.take(NOW))
            await asyncio.sleep(0)
        return routing

    for routing in await asyncio.gather(*map(ingest, range(3))):
        routing.cancel()
    assert [shard.stored for shard in shards] == [[*range(home, 12_000, 2)] for home in (0, 1)]


async def test_an_ingest_that_is_silent_holds_the_others_back_once(monkeypatch):
    shard = AligningShard()
    monkeypatch.setattr(alignment, "PATIENCE_S", 0.01)
    assert await shard.send(0, 1, watermark=inf) is None
    monkeypatch.setattr(alignment, "PATIENCE_S", 3600)
    assert await shard.send(0, 2, watermark=inf) is None

    await shard.send(1, watermark=3)
    held = shard.send(0, 5, watermark=inf)
    await asyncio.gather(shard.send(1, 4, watermark=inf), held)
    assert shard.stored == [1, 2, 4, 5]


async def test_fresh_records_do_not_wait_out_an_ingest_that_has_yet_to_join(monkeypatch):
    shard, now = AligningShard(), int(time.time())
    monkeypatch.setattr(alignment, "PATIENCE_S", 3600)
    assert await shard.send(0, now, watermark=inf) is None
    assert shard.stored == [now]


async def test_a_fault_goes_back_to_every_ingest_whose_records_met_it():
    shard = AligningShard()
    shard.fault = "no connection"
    calls = shard.send(0, 1, 9, watermark=10), shard.send(1, 2, watermark=3)
    assert await asyncio.gather(*calls) == ["no connection"] * 2
    shard.fault = None
    await asyncio.gather(shard.send(0, 1, 9, watermark=inf), shard.send(1, 2, watermark=inf))
    assert shard.stored == [1, 2, 9]


async def test_an_ingest_that_has_not_noticed_a_restore_is_refused_and_no_other():
    shard = AligningShard()
    stale = shard.send(0, 2, 4, watermark=inf, into="before the restore")
    assert await asyncio.gather(stale, shard.send(1, 1, 3, watermark=inf)) == ["restored", None]
    assert shard.stored == [1, 3]
