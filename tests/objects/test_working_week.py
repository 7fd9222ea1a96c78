"""What a marketplace's team does in a week, through the commands, while the CRM's events flow."""

import asyncio
import csv
import io
import json
import os
import pwd
from collections import Counter
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from domain.objects.property_object import STATUS_TOPIC
from infra import kafka, metrics
from infra.clock import utc_now
from infra.telemetry import series
from ops.monitoring.totals import Totals
from tests.support import crm
from tests.support.world import eventually

A, B = uuid4(), uuid4()
LOGIN = pwd.getpwuid(os.getuid()).pw_name
TRAFFIC_PROJECT = uuid4()


class Week:
    """The running service, as an operator sees it."""

    def __init__(self, world, command, telemetry, folder):
        self.world, self.run = world, command
        self._telemetry, self._folder = telemetry, folder
        self._totals, self._logs = Totals(), []

    async def json(self, *words, code=0, **environment):
        ran = await self.run(*words, "--json", **environment)
        assert ran.code == code, ran.err
        return ran.json

    async def flats(self, count, section="1", building="A", project=crm.PROJECT):
        ids = [uuid4() for _ in range(count)]
        rows = [
            f"{flat},{crm.TENANT},{project},{building},{section},{number},Free"
            for number, flat in enumerate(ids, 1)
        ]
        header = "PropertyObjectId,TenantId,ProjectId,Building,Section,Number,Status"
        await self.json("objects", "import", self.file(header, *rows))
        return ids

    def file(self, *lines):
        (path := self._folder / f"{uuid4()}.csv").write_text("\n".join(lines), encoding="utf-8")
        return path

    async def send(self, *messages):
        """Returns when the service has handled them."""
        await self.world.send(*messages)
        ids = [each.value["MessageId"] for each in messages]

        async def handled():
            return await self.world.taken() >= set(ids)

        await eventually(handled)

    async def statuses(self, flats):
        rows = await self.world.sql("select status from objects where id = any($1)", flats)
        return Counter(row["status"] for row in rows)

    async def free_counts(self):
        found = await self.json("projects", "list")
        return {each["ProjectId"]: each["PropertyObjectsFreeCount"] for each in found}

    async def concerns(self):
        """What `status` says, less that no copy of the service has announced itself."""
        found = (await self.json("status"))["Concerns"]
        return [line for line in found if not line.startswith("The service is not running")]

    def metric(self, metric, **labels):
        self._collect()
        values = self._totals.gauges if metric.kind == "gauge" else self._totals.counters
        return values.get(series(metric, labels))

    def logged_edits(self, action):
        self._collect()
        return [each for each in self._logs if each.get("Action") == action]

    def _collect(self):
        report = self._telemetry.collect()
        self._totals.add(report)
        self._logs += map(json.loads, report.logs.splitlines())


@pytest.fixture
async def week(world, chessboard, tmp_path):
    """Afterwards the other flats' traffic must have been applied, and `verify` must pass."""
    world.configure(sweep_interval_s=0.1, sweep_silence_s=0)
    await world.create_topics()
    async with world.running() as running:
        week = Week(world, chessboard, running.telemetry, tmp_path)
        others = await week.flats(100, project=TRAFFIC_PROJECT)
        stop = asyncio.Event()
        traffic = asyncio.create_task(book_one_by_one(world.settings, others, stop))
        yield week
        stop.set()
        booked = await traffic
        await world.settled()
        assert await week.statuses(booked) == {"Reserved": len(booked)}
        assert (await week.json("verify"))["Ok"]


async def book_one_by_one(settings, flats, stop):
    async with kafka.producer(settings) as producer:
        for count in range(3000):
            event = crm.created(flats[count % len(flats)], A, count)
            await producer.send_and_wait(settings.kafka_prefix + event.topic, event.encoded)
            if stop.is_set():
                break
            await asyncio.sleep(0.05)
    return flats[: count + 1]


async def test_a_moved_flat_takes_its_count_and_its_new_tenants_bookings_along(week):
    flat, changing_hands, sold_before = await week.flats(3)
    project, tenant = uuid4(), uuid4()
    await week.send(crm.created(changing_hands, B, 5, TenantId=tenant))
    assert len(await week.json("dlq", "list")) == 1

    moved = await week.run("objects", "move", flat, "--to-project", project, "--reason", "phase 2")
    assert (moved.code, f"no project {project} yet" in moved.err) == (0, True)
    counts = await week.free_counts()
    assert (counts[str(crm.PROJECT)], counts[str(project)]) == (2, 1)

    move = "objects", "move", "--project", crm.PROJECT, "--to-tenant", tenant, "--reason", "merger"
    done = await week.json(*move)
    assert (done["Changed"], done["LettersClosed"]) == (2, 1)
    assert (await week.world.flat(changing_hands))["hold_deal_id"] == B
    assert (await week.json(*move))["Unchanged"] == 2

    await week.send(crm.completed(sold_before, A, 6))
    assert await week.statuses([sold_before]) == {"Sold": 1}
    assert await week.json("dlq", "list") == []
    (step,) = await week.json("objects", "history", flat)
    assert (step["EventType"], step["Reason"][:7]) == ("Move", "phase 2")


async def test_an_archived_flat_leaves_the_lists_and_counts_and_keeps_its_history(week):
    mistake, held, kept = await week.flats(3)
    await week.send(crm.created(mistake, A, 0), crm.created(held, A, 0))
    await week.send(crm.cancelled(mistake, A, 1))

    done = await week.json("objects", "archive", mistake, held, "--reason", "merged", code=1)

    assert [each["Outcome"] for each in done["Objects"]] == ["changed", "refused"]
    assert done["Objects"][1]["Reason"] == f"deal {A} holds the object"
    listed = await week.json("objects", "list", "--project", crm.PROJECT)
    assert {each["PropertyObjectId"] for each in listed} == {str(held), str(kept)}
    assert (await week.free_counts())[str(crm.PROJECT)] == 1
    assert (await week.json("status"))["Objects"]["Hidden"] == 0
    history = await week.json("objects", "history", mistake)
    assert [each["ToStatus"] for each in history] == ["Reserved", "Free", "Hidden"]
    assert (await week.json("objects", "unhide", "--project", crm.PROJECT))["Changed"] == 0
    assert "archived" in (await week.run("objects", "unhide", mistake)).err


async def test_a_section_is_withdrawn_and_returned_with_one_command_each_way(week):
    flats = await week.flats(200, section="2")
    neighbours = await week.flats(1) + await week.flats(1, section="2", building="B")
    released, still_held, sold = flats[:3]
    await week.send(
        crm.created(released, A, 0), crm.confirmed(still_held, A, 0), crm.completed(sold, A, 0)
    )
    section = "--project", crm.PROJECT, "--building", "A", "--section", "2"

    async def counts(*words, code=0):
        done = await week.json("objects", *words, *section, code=code)
        return done["Changed"], done["Unchanged"], done["Refused"]

    preview = await week.run("objects", "hide", *section, "--dry-run")
    assert (preview.code, len(preview.out.splitlines())) == (0, 51)
    assert preview.out.splitlines()[1].split()[:4] == [str(released), "2", "1", "refused"]
    for text in ("149 more rows", "197 changed, 1 unchanged, 2 refused", "--when-free"):
        assert text in preview.err
    assert (await week.statuses(flats))["Free"] == 197

    assert await counts("hide", code=1) == (197, 1, 2)
    assert await counts("hide", "--when-free") == (3, 197, 0)
    assert await counts("hide", "--when-free") == (0, 200, 0)
    await week.send(crm.cancelled(released, A, 1))
    assert await week.statuses(flats) == {"Hidden": 198, "Booked": 1, "Sold": 1}
    assert await week.statuses(neighbours) == {"Free": 2}

    assert await counts("unhide") == (200, 0, 0)
    assert await counts("unhide") == (0, 200, 0)
    await week.send(crm.cancelled(still_held, A, 1))
    assert await week.statuses(flats) == {"Free": 199, "Sold": 1}

    await eventually(lambda: week.metric(metrics.EDITS, action="Unhide") == 200)
    published = [each["Payload"] for each in await week.world.read_json(STATUS_TOPIC)]
    own = [each["ToStatus"] for each in published if each["PropertyObjectId"] == str(released)]
    assert own[:3] == ["Reserved", "Free", "Hidden"]


async def test_wrong_events_are_listed_by_their_window_and_put_right_by_reconciling(week):
    rightly_held, *wronged = flats = await week.flats(501)
    await week.send(crm.created(rightly_held, A, 0))
    since = utc_now().isoformat()
    await week.send(*(crm.created(flat, B, 1) for flat in wronged))
    window = "changes", "--since", since, "--until", utc_now().isoformat(), "--project", crm.PROJECT

    found = await week.json(*window)
    assert {each["PropertyObjectId"] for each in found} == set(map(str, wronged))
    moves = {(each["FromStatus"], each["ToStatus"], each["Source"]) for each in found}
    assert moves == {("Free", "Reserved", "Crm")}
    table = await week.run(*window)
    assert (len(table.out.splitlines()), table.err[:13]) == (51, "450 more rows")

    export = week.file("PropertyObjectId,Status", *(f"{flat},Free" for flat in wronged))
    repair = "--apply", "--reason", "the CRM's bug", "--max-changes", 500
    await week.json("objects", "reconcile", export, "--as-of", utc_now().isoformat(), *repair)
    assert await week.statuses(flats) == {"Free": 500, "Reserved": 1}
    assert len(await week.json(*window)) == 500
    assert len(await week.json("changes", "--source", "Operator")) == 500


async def test_a_paused_sweep_frees_nothing_and_its_releases_are_counted_apart(week):
    ran_out, cancelled = flats = await week.flats(2)
    await week.json("sweep", "pause", "--reason", "the CRM is down", "--by", "on-call")
    assert (await week.json("sweep", "pause", "--reason", "again"))["Author"] == "on-call"
    await week.send(*(crm.confirmed(flat, A, 1, BookingExpiresAt=crm.at(60)) for flat in flats))
    await week.send(crm.cancelled(cancelled, A, 2))

    # Two more readings of the gauges take longer than several passes of the sweep.
    for _ in range(2):
        silence_s = await eventually(lambda: week.metric(metrics.CRM_SILENCE))
        await eventually(lambda last=silence_s: week.metric(metrics.CRM_SILENCE) != last)
    assert week.metric(metrics.CRM_SILENCE) < 60
    assert week.metric(metrics.SWEEP_PAUSED) == 1
    (concern,) = await week.concerns()
    assert "by on-call (the CRM is down)" in concern
    assert await week.statuses([ran_out]) == {"Booked": 1}

    await week.json("sweep", "resume")
    assert await eventually(lambda: week.metric(metrics.SWEEP_RELEASES, status="Booked")) == 1
    (change,) = await week.json("changes", "--source", "HoldExpiry")
    assert (change["PropertyObjectId"], await week.concerns()) == (str(ran_out), [])
    await eventually(lambda: week.logged_edits("ResumeSweep"))
    assert [each["Reason"] for each in week.logged_edits("PauseSweep")] == ["the CRM is down"]


async def test_a_terminated_sale_a_second_sale_and_a_gap_show_until_they_are_dealt_with(week):
    terminated, sold_twice = flats = await week.flats(2)
    await week.send(*(crm.completed(flat, A, 0) for flat in flats))
    await week.send(crm.deal_cancelled(terminated, A, 1), crm.completed(sold_twice, B, 1))
    await week.world.sql(
        "insert into gaps (consumer, topic, partition, cause, from_offset, resumed_at) "
        "values ('chessboard', 'a-topic', 0, 'records-deleted', 5, 9)"
    )
    kinds = "sale-terminated", "second-sale", "gap"

    def gauges():
        return [week.metric(metrics.CONCERNS, kind=kind) for kind in kinds]

    await eventually(lambda: gauges() == [1, 1, 1])
    assert len(await week.concerns()) == 3
    found = {each["Kind"]: each for each in await week.json("concerns", "list")}
    second, gap = found["second-sale"], found["gap"]
    assert (second["PropertyObjectId"], second["DealId"]) == (str(sold_twice), str(B))

    await week.json("objects", "relist", terminated, "--reason", "the contract was annulled")
    typo = await week.run("concerns", "ack", second["Id"], "77", "--reason", "seen")
    assert (typo.code, len(await week.concerns())) == (1, 2)
    await week.json("concerns", "ack", second["Id"], gap["Id"], "--reason", "a resale")

    await eventually(lambda: gauges() == [0, 0, 0])
    assert (await week.concerns(), await week.json("concerns", "list")) == ([], [])
    last = (await week.json("objects", "history", sold_twice))[-1]
    assert (last["EventType"], last["Reason"]) == ("Acknowledge", "second-sale: a resale")


async def test_sales_are_counted_by_the_day_of_a_named_time_zone_in_a_spreadsheet(week):
    flats = await week.flats(3)
    day = utc_now().date() - timedelta(days=3)
    midnight = datetime(day.year, day.month, day.day, tzinfo=UTC)
    hours = 10, 20, 22
    seconds = [(midnight + timedelta(hours=each) - crm.START).total_seconds() for each in hours]
    await week.send(*map(crm.completed, flats, [A] * 3, seconds))

    async def sales(*words):
        ran = await week.run("changes", "--by-day", "--project", crm.PROJECT, "--csv", *words)
        rows = csv.DictReader(io.StringIO(ran.out.removeprefix("\ufeff")), delimiter=";")
        return {row["Day"]: row["Sold"] for row in rows}

    next_day, moscow = str(day + timedelta(days=1)), ("--timezone", "Europe/Moscow")
    assert await sales() == {str(day): "3"}
    assert await sales(*moscow) == {str(day): "2", next_day: "1"}
    assert await sales(*moscow, "--since", next_day) == {next_day: "1"}
    assert (await week.run("changes", "--timezone", "Moscow")).code == 2


async def test_an_auditor_sees_who_released_replayed_and_discarded_with_the_real_login(week):
    held, hidden = await week.flats(2)
    await week.json("objects", "hide", hidden)
    await week.send(crm.created(held, A, 0), crm.created(hidden, B, 0))
    await week.send(crm.created(held, B, 1, TenantId=uuid4()))
    posing = {"LOGNAME": "boss", "USER": "boss"}

    await week.json("objects", "release", held, "--deal", A, "--reason", "lost", **posing)
    await week.json("dlq", "replay", "--object", hidden, "--by", "anna", code=1)
    await week.json("dlq", "discard", "--object", held, "--by", "anna", "--reason", "not ours")

    (change,) = await week.json("changes", "--source", "Operator")
    assert (change["Author"], change["Login"], change["Reason"]) == ("boss", LOGIN, "lost")
    for action, flat in (("Replay", hidden), ("Discard", held)):
        assert (await week.json("objects", "history", flat))[-1]["Author"] == "anna"
        (line,) = await eventually(lambda action=action: week.logged_edits(action))
        assert (line["PropertyObjectId"], line["Login"]) == (str(flat), LOGIN)
        assert week.metric(metrics.EDITS, action=action) == 1
