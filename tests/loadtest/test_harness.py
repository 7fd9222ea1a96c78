"""The harness must pass a healthy service and fail one that is slow, forgetful or wrong."""

import asyncio
import json

from msgspec.structs import replace
from typer.testing import CliRunner

from ops.cli.main import app
from ops.loadtest import report
from ops.loadtest.ids import Ids
from ops.loadtest.objects import add_objects
from ops.loadtest.problems import Fault
from ops.loadtest.run import run_load
from ops.loadtest.sender import Sender
from ops.loadtest.workload import Plan, generate
from persistence.events import change_log
from tests.support.world import eventually

PLAN = Plan(rate=1000, duration_s=0.5, objects=40, hot_share=0.3, duplicates=0.1, disorder=0.2)
NEVER_S = 600


async def load(world, plan=PLAN, **options):
    await add_objects(world.settings, ids := Ids(), plan.objects)
    return await run_load(world.settings, generate(plan), ids, **{"sla_s": NEVER_S} | options)


async def test_a_healthy_service_passes_twice_with_the_same_seed(world):
    world.configure(ordering_wait_s=NEVER_S)
    await world.create_topics(partitions=2)
    async with world.running():
        first, second = await load(world), await load(world)

    for result in first, second:
        assert result.problems == {}
        assert result.passed
        assert result.latency.count == result.messages
        assert result.hot_object_latency.count + result.other_objects_latency.count >= 500
    assert first.tenant_id != second.tenant_id
    outcomes = {row["outcome"] for row in await world.sql("select distinct outcome from history")}
    assert outcomes >= {
        "applied",
        "timer-extended",
        "skipped-duplicate",
        "skipped-stale",
        "waiting",
    }
    page = report.html(first)
    assert page.count('src="data:image/svg+xml') == 2
    assert "http" not in page
    assert "<script" not in page


async def test_a_stall_counts_against_every_event_that_was_due_during_it(world):
    await world.create_topics()
    sent = []
    run = asyncio.create_task(load(world, sla_s=1, on_progress=lambda n, _: sent.append(n)))
    await eventually(lambda: sent and sent[-1] >= PLAN.messages)
    await asyncio.sleep(1)  # The stall.
    async with world.running():
        result = await run

    assert result.problems == {}
    assert result.latency.at(10) >= 1
    # The stall made a backlog, which is read in the CRM's order.
    assert result.transitions_published == result.transitions > 300
    assert "(100.00%)" in " ".join(report.remarks(result))
    assert not result.passed
    assert "p99" in report.verdict(result)


async def test_events_lost_before_and_after_the_service_fail_the_run(world, monkeypatch):
    plan = replace(PLAN, duplicates=0, disorder=0)
    last, send = generate(plan).events - 1, Sender._send

    async def lose_the_last(self, producer, events, partitions):
        await send(self, producer, [event for event in events if event != last], partitions)

    monkeypatch.setattr(Sender, "_send", lose_the_last)
    log, lost = change_log.add, []

    async def lose_the_first(connection, changes, messages=()):
        if messages and not lost:
            lost.append(messages.pop(0))
        await log(connection, changes, messages)

    monkeypatch.setattr(change_log, "add", lose_the_first)
    await world.create_topics()
    async with world.running():
        result = await load(world, plan, patience_s=2)

    assert not result.passed
    assert {Fault.NO_RESULT, Fault.NOT_PUBLISHED, Fault.BROKEN_CHAIN} <= set(result.problems)


async def test_the_command_exits_1_when_objects_end_in_the_wrong_state(world, tmp_path):
    await world.sql(
        """
        create function shift() returns trigger language plpgsql
        as $$ begin new.booked_until = new.booked_until + interval '1 s'; return new; end $$
        """
    )
    await world.sql(
        "create trigger shift before update on objects for each row execute function shift()"
    )
    await world.create_topics()
    page = tmp_path / "reports" / "load.html"
    options = "--against-deployment", "--rate=200", "--duration=0.5", "--objects=40", "--json"
    async with world.running():
        done = await asyncio.to_thread(world.cli, "loadtest", *options, f"--report={page}")

    assert done.returncode == 1, done.stderr
    assert list(json.loads(done.stdout)["Problems"]) == [Fault.WRONG_STATE]
    assert Fault.WRONG_STATE in page.read_text()


def test_a_plan_past_the_limits_is_wrong_usage():
    for option in "--rate=0", "--rate=nan", "--duration=inf", "--objects=1", "--hot-share=1.5":
        done = CliRunner().invoke(app, ["loadtest", option])
        assert done.exit_code == 2
        assert "must be from" in done.output
