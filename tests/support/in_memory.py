"""Drives an object's actor directly. It does no I/O, so no server is involved."""

import json
from datetime import timedelta
from uuid import uuid4

from msgspec.structs import replace

from actors.objects.repository import ObjectRepository
from actors.shard.commands import Wake
from domain.objects.crm_events import CHESSBOARD
from domain.objects.memory import Memory
from domain.objects.property_object import PropertyObject
from domain.objects.snapshots import Snapshot
from domain.state import Source, State, Status
from infra.settings import Settings
from ops.editor import Editor
from tests.support import crm

FLAT = uuid4()
NOW = crm.at(3600)
FREE = State(Status.FREE, crm.at(-1), Source.TALENT)

_REPOSITORIES = {
    mode: ObjectRepository(Settings(ordering=mode)) for mode in ("event-time", "arrival")
}


def read(message):
    return CHESSBOARD.read(message.record())


def new_actor(ordering="event-time"):
    flat = PropertyObject(FLAT, crm.TENANT, crm.PROJECT, 1, 0, 0, FREE, Memory())
    actor = _REPOSITORIES[ordering].actor(flat)
    actor.begin(NOW)
    return actor


def end_waits(actor):
    actor.wake(Wake(FLAT, cleared=NOW + timedelta(hours=1)))


def play(events, ordering="event-time"):
    actor = new_actor(ordering)
    for event in events:
        actor.receive(event)
    end_waits(actor)
    return actor


def final_state(actor):
    state = actor.flat.state
    return state.status, state.hold_deal_id, state.reserved_until, state.booked_until, state.sold_at


def dead_letters(actor):
    return [step for step in actor.steps if step.outcome == "dead-lettered"]


def open_letters(actor):
    last = {step.event.key: step for step in actor.steps if step.event}
    return [s for s in last.values() if s.outcome == "dead-lettered"]


def say(actor, statement):
    actor.hear(statement, Editor("operator"))


def snapshot(actor, state, t, **options):
    state = replace(state, changed_at=crm.at(t))
    say(actor, Snapshot(state=state, as_of=state.changed_at, **options))


def sweep(actor):
    actor.wake(Wake(FLAT, expired_timer=actor.flat.state.held_until))


def published(actor):
    actor.finish()
    return [json.loads(each.value)["Payload"] for step in actor.steps for each in step.published]


def statuses(actor):
    return [each["ToStatus"] for each in published(actor)]
