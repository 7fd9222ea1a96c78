"""The service without its servers: one object's actor, stored and loaded as a shard would."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from uuid import UUID

import msgspec

from actors.objects.repository import ObjectRepository
from actors.shard.commands import Wake
from domain.edits import Action
from domain.objects import crm_events, rollback, statements
from domain.objects.memory import Memory
from domain.objects.pending import RETRIED, Letter
from domain.objects.property_object import PropertyObject, StatusChanged
from domain.state import Source, State, Status
from domain.steps import Wait
from domain.wire.contracts import Event
from domain.wire.messages import Record
from infra.clock import new_id
from infra.settings import Settings
from ops.editor import Editor
from ops.objects.importing import ObjectRow, snapshot_of
from persistence.objects.objects import stored_memory
from tests.simulator.life import Life
from tests.simulator.oracle import Board, WrongError
from tests.support import crm

FLAT = UUID(int=77)

_REPOSITORY, _EDITOR = ObjectRepository(Settings()), Editor("simulator")
_START = datetime(2026, 1, 1, 0, 0, 1, tzinfo=UTC)
_TICK = timedelta(seconds=10)
_MEMORY = msgspec.json.Decoder(Memory)
_PUBLISHED = msgspec.json.Decoder(msgspec.defstruct("Envelope", [("Payload", StatusChanged)]))
_PAYLOADS = {
    "created": lambda ids, fact: crm_events.BookingCreated(*ids, fact.until),
    "confirmed": lambda ids, fact: crm_events.BookingConfirmed(*ids, fact.until),
    "expired": lambda ids, fact: crm_events.BookingExpired(*ids, fact.at),
    "cancelled": lambda ids, fact: crm_events.BookingCancelled(*ids),
    "completed": lambda ids, fact: crm_events.DealCompleted(*ids, fact.at),
    "deal_cancelled": lambda ids, fact: crm_events.DealCancelled(*ids, fact.at),
}


class InMemory:
    def __init__(self):
        free = State(Status.FREE, _START, Source.TALENT)
        self._flat = PropertyObject(FLAT, crm.TENANT, crm.PROJECT, 1, 0, 0, free, Memory())
        self._pending, self._ids = {}, count(1)
        self._actor = None
        self.topic = []

    def serve(self, request, now):
        """One transaction. Only an event that follows an event finds the actor in memory."""
        verb, *arguments = request
        flat = self._flat
        if not (self._actor and verb == "deliver"):
            flat.memory = _MEMORY.decode(stored_memory(flat.memory))
            self._actor = _REPOSITORY.actor(flat)
            for entry in self._pending.values():
                if isinstance(entry, Wait) or entry.code in RETRIED:
                    self._actor.keep(entry)
        actor = self._actor
        actor.begin(now)
        actor.resume()
        if statement := getattr(self, verb)(*arguments):
            actor.hear(statement, _EDITOR)
        actor.finish()
        self._actor = actor if verb == "deliver" else None
        state, published = flat.state, self._store(actor.steps)
        shown = state.status, state.hold_deal_id, state.held_until, state.sold_at
        return Board(*shown, published, len(self._pending))

    def _store(self, steps):
        published = []
        for step in steps:
            if event := step.outcome != "implied" and step.event:
                self._pending.pop(event.key, None)
                if step.outcome == "waiting":
                    self._pending[event.key] = Wait(event, step.code, step.reason, step.due_at, 0)
                elif step.code:
                    self._pending[event.key] = Letter(event, step.code)
            for message in step.published:
                sent = _PUBLISHED.decode(message.value).Payload
                self.topic.append(sent)
                move = sent.from_status, sent.to_status, sent.sequence
                published.append((*move, sent.status_source, sent.implied))
        return tuple(published)

    def deliver(self, fact):
        payload = _PAYLOADS[fact.name]((fact.deal, fact.tenant, FLAT), fact)
        record = Record(payload.topic, 0, 0, None, None, [], int(self._actor.now.timestamp() * 1e3))
        self._actor.receive(
            Event(record, FLAT, UUID(int=next(self._ids)), fact.at, None, payload, ())
        )

    def end_waits(self):
        self._actor.wake(Wake(FLAT, cleared=self._actor.now + timedelta(hours=1)))

    def sweep(self, timer):
        self._actor.wake(Wake(FLAT, expired_timer=timer))

    def recall(self, lost):
        actor = self._actor
        say = partial(actor.hear, author=_EDITOR)
        actor.steps += rollback.repair(self._flat, lost, say, new_id, actor.now)

    def hide(self, when_free):
        return statements.Hide(when_free=when_free)

    def unhide(self):
        return statements.Unhide()

    def release(self, deal):
        return statements.EndHold(deal_id=deal)

    def relist(self):
        return statements.Relist()

    def sync(self, status):
        return statements.Listing(status=status and Status(status))

    def snapshot(self, fact, status, relist):
        owner, timers = (FLAT, fact.tenant, crm.PROJECT), (fact.until, fact.until)
        row = ObjectRow(*owner, None, None, None, Status(status), fact.deal, *timers, fact.sold_at)
        action = Action.RECONCILE if relist else Action.IMPORT
        return snapshot_of(row, self._flat, fact.at, action, "", relist=relist)

    def move(self, tenant):
        return statements.Move(tenant_id=tenant)


def play(plan):
    """What went wrong, with the story that led to it; or None."""
    service, now = InMemory(), _START

    def tick():
        nonlocal now
        return (now := now + _TICK)

    life = Life(tick)
    steps, board, served = life.live(plan), None, []
    try:
        with suppress(StopIteration):
            while True:
                served.append((steps.send(board), tick()))
                board = service.serve(*served[-1])
        if life.restored:
            _restore(served, *life.restored, life.story)
    except WrongError as error:
        return "\n".join([*map(_told, life.story), f"Wrong: {_told(error.args)}"])
    return None


def _restore(served, backed_up_at, restored_at, is_rightly_off, story):
    """Play the life again, with Postgres going back between those two of its requests."""
    whole, restored = InMemory(), InMemory()
    boards = [whole.serve(*each) for each in served[:restored_at]]
    for each in served[:backed_up_at]:
        restored.serve(*each)
    if not (lost := whole.topic[len(restored.topic) :]):
        return
    story[restored_at:] = [("restore to before step", backed_up_at + 1)]
    restored.topic, now = list(whole.topic), served[restored_at - 1][1] + _TICK
    for request, _ in served[backed_up_at:restored_at]:
        if request[0] in ("deliver", "sweep"):
            restored.serve(request, now)
    restored.serve(("end_waits",), now)
    board = restored.serve(("recall", lost), now)
    highest = max(reversed(restored.topic), key=lambda each: each.sequence)
    if not restored.topic[-1].to_status == highest.to_status == board.status:
        raise WrongError("readers do not end at", board.status)
    if board.status == "Free" and is_rightly_off:
        raise WrongError("it is on sale, though it was", boards[-1].status)


def shrunk(plan):
    """A plan that is still wrong, and from which no item or pair of items can be taken."""
    for size in (4, 2, 1):
        for at in range(len(plan)):
            if play(shorter := plan[:at] + plan[at + size :]):
                return shrunk(shorter)
    return plan


def _told(request):
    def word(value):
        if isinstance(value, tuple):
            return " ".join(word(each) for each in value if each is not None)
        if isinstance(value, UUID):
            return f"deal-{value.int}" if value.int < 1000 else f"tenant-{value.int % 1000}"
        return (
            f"{(value - _START).total_seconds():.0f}s" if hasattr(value, "tzinfo") else f"{value}"
        )

    return word(request)
