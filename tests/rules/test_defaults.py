"""The specification's numbers, and the fields of what is published."""

from datetime import timedelta
from uuid import uuid4

from actors.objects.repository import ObjectRepository
from actors.shard.commands import Wake
from infra.loops import Backoff
from infra.settings import Settings
from infra.telemetry import Telemetry
from tests.support import crm
from tests.support.in_memory import FLAT, NOW, play, published, read

DEAL = uuid4()


def test_an_unknown_flat_is_retried_after_30_s_and_then_after_1_2_4_8_and_16_minutes():
    repository = ObjectRepository(Settings())
    actor = repository.actor(play([]).flat)
    actor.flat = None
    actor.begin(NOW)

    actor.receive(read(crm.created(FLAT, DEAL, 0)))
    for _ in range(6):
        actor.wake(Wake(FLAT, cleared=NOW + timedelta(hours=1)))

    *waits, letter = actor.steps
    assert [(step.due_at - NOW) / timedelta(minutes=1) for step in waits] == [0.5, 1, 2, 4, 8, 16]
    assert letter.outcome == "dead-lettered"


def test_a_booking_publishes_its_timer_and_a_sale_its_time():
    until, completed_at = crm.at(5000), crm.at(7)
    booking = crm.confirmed(FLAT, DEAL, 1, BookingExpiresAt=until)

    booked, sold = published(
        play(map(read, [booking, crm.completed(FLAT, DEAL, 9, CompletedAt=completed_at)]))
    )

    times = "ReservedUntil", "BookedUntil", "SoldAt"
    assert [booked[name] for name in times] == [None, f"{until:%FT%TZ}", None]
    assert [sold[name] for name in times] == [None, None, f"{completed_at:%FT%TZ}"]


async def test_an_infrastructure_fault_backs_off_from_1_s_to_60_s(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr("infra.loops.asyncio.sleep", sleep)
    backoff = Backoff(Telemetry("test", "error"), "task")
    for _ in range(8):
        await backoff.after("down")
    assert slept == [1, 2, 4, 8, 16, 32, 60, 60]
