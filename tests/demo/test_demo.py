import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from domain.objects.crm_events import CHESSBOARD
from domain.wire.messages import Record
from infra.errors import UserError
from ops.demo import flats
from ops.demo.day import day_ending
from ops.demo.stage import Stage
from ops.servers.topics import PARTITIONS
from persistence.database import Database


@pytest.mark.parametrize("years", [0, 5])
def test_the_day_has_no_future_event_and_no_timer_that_has_run_out(tmp_path, years):
    now = datetime.now(UTC).replace(microsecond=0) + timedelta(days=365 * years)
    events = [
        CHESSBOARD.read(Record(each.topic, 0, 0, each.key, each.value, []))
        for each in day_ending(now, "day.jsonl", tmp_path)
    ]
    timers = [
        getattr(event.payload, name)
        for event in events
        for name in ("reserve_expires_at", "booking_expires_at")
        if hasattr(event.payload, name)
    ]
    assert max(event.created_at for event in events) == now == min(timers)
    assert not any(event.cautions for event in events)


async def test_the_demo_fails_when_the_service_decides_otherwise(world):
    world.configure(ordering="arrival")
    await world.create_topics(partitions=PARTITIONS)
    database = Database(world.settings, "test")
    try:
        async with world.running():
            with pytest.raises(UserError, match="The demo failed: Another deal claims"):
                await flats.tell(Stage(world.settings, database))
    finally:
        database.close()


def test_the_demo_tells_its_story_stays_up_and_leaves_nothing_after_ctrl_c(tmp_path):
    demo = subprocess.Popen(
        [sys.executable, "-m", "ops.cli", "demo", "--keep"],
        cwd=tmp_path,
        env=os.environ | {"CHESSBOARD_ORDERING": "arrival", "CHESSBOARD_KAFKA_PREFIX": "mine."},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with demo:
        try:
            lines = []
            while (line := demo.stdout.readline()) and not line.startswith("Press Ctrl-C"):
                lines.append(line.rstrip("\n"))
            story, _, addresses = "\n".join(lines).partition("All as expected")
            assert addresses, story
            told = dict(line.split(": ", 1) for line in addresses.splitlines() if ": " in line)
            with build_opener(ProxyHandler({})).open(told["Console"] + "/readyz") as response:
                assert response.status == 200
            with build_opener(ProxyHandler({})).open(told["API"]) as response:
                assert json.load(response)["Name"] == "Северный парк"
            home = Path(told["The service's log"]).parent
            started = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(120) == 0

    for fact in ("19 Booked", "waiting, then applied", "waited for deal", "HOLD_MISMATCH"):
        assert fact in story
    for fact in (
        "has moved the deal",
        "запрошен",
        "flat 6 is Sold",
        "отклонён. Причина: ",
        "Сделка завершена",
    ):
        assert fact in story
    assert max(map(len, story.splitlines())) <= 100
    assert "12480000" not in story
    assert told["Ray dashboard"].startswith("http://127.0.0.1:")
    assert "export CHESSBOARD_POSTGRES_DSN=" in addresses
    assert not home.exists()
    _, alive = psutil.wait_procs(started, timeout=10)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
