"""Checkpoints, the router, where reading resumes, and the barrier. None needs a server."""

import asyncio
from math import inf
from uuid import uuid4

import msgspec
import pytest
from aiokafka.structs import OffsetAndMetadata

from actors.shard.commands import Batch
from actors.shard.routing import ShardPool
from actors.supervisor.barrier import End, Samples
from domain.objects.crm_events import CHESSBOARD
from domain.wire.messages import Record
from infra.telemetry import Telemetry
from ingest.checkpoints import Checkpoints
from ingest.merge import Item, Slice
from ingest.resume import Resume, resume
from ingest.router import ALONE, MAX_BATCH_BYTES, MAX_BATCH_RECORDS, Router
from persistence.events.positions import Position, stamp
from tests.support.world import eventually

TOPIC_ID = uuid4()


def test_a_position_is_safe_only_when_every_earlier_record_is_durable():
    checkpoints = Checkpoints()
    first, second = checkpoints.open({"a": 2}, 2, 20), checkpoints.open({"a": 3, "b": 1}, 2, 20)
    checkpoints.open({"b": 2}, 0, 0)  # A transaction's marker.
    second.pending = 0
    checkpoints.advance()
    assert (checkpoints.safe, checkpoints.records) == ({}, 4)
    first.pending = 0
    checkpoints.advance()
    assert checkpoints.safe == {"a": 3, "b": 2}
    assert (checkpoints.records, checkpoints.size_bytes) == (0, 0)


class GatedShard:
    def __init__(self):
        self.batches = []
        self.gate = asyncio.Event()

    async def handle(self, batch):
        self.batches.append(msgspec.msgpack.decode(batch, type=Batch))
        await self.gate.wait()

    async def ping(self):
        pass


def taken(offsets, shard, size_bytes=1):
    items = [Item(0, size_bytes, shard, Record("t", 0, n, None, None, [])) for n in offsets]
    return Slice(items, {"a": offsets[-1] + 1}, inf)


@pytest.fixture
async def routed():
    shards = [GatedShard(), GatedShard()]
    router = Router(ShardPool(shards, Telemetry("ingest", "info"), CHESSBOARD), ALONE, int, "")
    task = asyncio.create_task(router.run())
    yield router, *shards
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def test_a_stalled_shard_holds_the_position_and_then_the_reading_but_not_the_others(routed):
    router, stalled, working = routed
    working.gate.set()
    router.accept(taken([0], shard=0))
    sent = 1
    while router.has_room():
        router.accept(taken(range(sent, sent := sent + 2000), shard=1))
    await eventually(lambda: sum(len(each.records) for each in working.batches) == sent - 1)
    assert (router.checkpoints.safe, router.has_room()) == ({}, False)

    stalled.gate.set()
    await router.wait_until_empty(60)
    assert (router.checkpoints.safe, router.has_room()) == ({"a": sent}, True)
    assert [r.offset for each in working.batches for r in each.records] == [*range(1, sent)]
    assert max(len(each.records) for each in working.batches) == MAX_BATCH_RECORDS


async def test_large_records_make_small_batches(routed):
    router, shard, _ = routed
    shard.gate.set()
    router.accept(taken(range(5), shard=0, size_bytes=MAX_BATCH_BYTES // 2))
    await router.wait_until_empty(60)
    assert [len(each.records) for each in shard.batches] == [2, 2, 1]


def ours(offset):
    return OffsetAndMetadata(offset, stamp(offset))


def foreign(offset):
    return OffsetAndMetadata(offset, "")


def at(offset, topic_id=TOPIC_ID):
    return Position(topic_id, offset)


RESUMES = {
    "the first start": (None, foreign(-1), Resume(None, None)),
    "an upgrade": (None, foreign(7), Resume(7, 7)),
    "a restart": (at(7), ours(7), Resume(7, 7)),
    "a crash between the two writes": (at(7), ours(5), Resume(7, 7)),
    "expired offsets": (at(7), foreign(-1), Resume(7, 7)),
    "a restore": (at(3), ours(7), Resume(3, 3, postgres_is_behind=True)),
    "a backup with no position": (None, ours(7), Resume(0, 0, postgres_is_behind=True)),
    "a rewind": (at(7), foreign(2), Resume(2, 7)),
    "a rewind that kept the metadata": (at(7), OffsetAndMetadata(2, stamp(7)), Resume(2, 7)),
    "another consumer went on": (at(3), foreign(7), Resume(3, 3)),
    "a topic made again": (at(3, uuid4()), foreign(-1), Resume(None, None, topic_is_new=True)),
    "a broker that had no topic ids": (at(3, None), ours(3), Resume(3, 3)),
}


@pytest.mark.parametrize("case", RESUMES)
def test_where_reading_resumes(case):
    stored, group, expected = RESUMES[case]
    assert resume(stored, group, TOPIC_ID) == expected


def test_the_barrier_follows_under_steady_load_and_shuts_when_postgres_goes_back():
    samples = Samples()

    def cleared(now, end, position):
        samples.add(now, {"a": End(TOPIC_ID, end)}, {"a": position})
        return samples.cleared

    assert cleared(1, 10, at(None)) is None
    assert cleared(2, 20, at(9)) is None
    assert cleared(3, 30, at(10)) == 1
    assert cleared(4, 40, at(29)) == 1
    assert cleared(5, 50, at(30)) == 3
    assert cleared(6, 50, at(50)) == 6
    assert cleared(7, 50, at(40)) is None
    assert cleared(8, 50, at(50)) == 8
    assert cleared(9, 50, at(50, uuid4())) is None


def test_a_new_partition_keeps_the_barrier_shut_until_it_is_read():
    samples = Samples()
    samples.add(1, {"a": End(TOPIC_ID, 5, inherited=5)}, {})
    samples.add(2, {"a": End(TOPIC_ID, 5), "b": End(TOPIC_ID, 1)}, {"a": at(5)})
    assert samples.cleared == 1
