"""A short run of the real thing. It crashes Postgres, so it has servers of its own."""

import pytest
from msgspec.structs import replace

from chaos.__main__ import plan_of
from chaos.rig import rig_on
from chaos.schedule import Kind, Strike
from chaos.servers import own_servers
from chaos.trial import run_trial

SCHEDULE = [
    Strike(0.3, Kind.CUT_AFTER_COMMIT),
    Strike(0.5, Kind.RACE_EDITS),
    Strike(0.5, Kind.FREEZE_RELAY),
    Strike(1.0, Kind.FREEZE_SHARD),
    Strike(2.0, Kind.PROMOTE_REPLICA),
    Strike(3.5, Kind.KILL_INGEST),
    Strike(5.5, Kind.KILL_SHARD),
    Strike(6.0, Kind.CRASH_POSTGRES),
]


@pytest.fixture
def servers():
    with own_servers(brokers=1) as running:
        yield running


@pytest.mark.timeout(900)
async def test_overlapping_faults_lose_nothing_and_apply_nothing_twice(servers, tmp_path):
    # The load lasts until the last fault is over, so a high rate would bury a busy machine.
    plan = replace(plan_of(seed=1, duration_s=7), rate=100)
    async with rig_on(servers, tmp_path / "logs") as rig:
        verdict = await run_trial(rig, plan, SCHEDULE)

    assert verdict.problems == {}
    assert sorted(kind for kind, _ in verdict.struck) == sorted(kind for _, kind in SCHEDULE)
    assert verdict.tally["status events"] > 200
    assert verdict.tally["deliveries"] > 50
    assert verdict.tally["races won by the edit"] + verdict.tally["races won by the event"] == 15
