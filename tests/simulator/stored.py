"""What Postgres keeps of one flat: its row, its waiting events, its letters and its concerns."""

from copy import copy

import msgspec
from msgspec.structs import replace

from actors.objects.actor import ObjectActor
from actors.objects.repository import ObjectRepository
from domain.letters import fingerprint
from domain.objects import doubt
from domain.objects.crm_events import CHESSBOARD
from domain.objects.doubt import Unjudged
from domain.objects.memory import Memory
from domain.objects.pending import Letter
from domain.outcomes import Outcome
from domain.steps import Wait
from infra.settings import Settings
from ops.reconciling.findings import ANSWERED
from persistence.objects.objects import stored_memory

_REPOSITORY = ObjectRepository(Settings())
_MEMORY = msgspec.json.Decoder(Memory)
_CONCERNS = "sale-terminated", "second-sale", "list-disagrees"


class Stored:
    def __init__(self, flat_id):
        self.id, self.flat = flat_id, None
        self.pending, self.letters, self.concerns = {}, {}, frozenset()
        """By fingerprint, what an actor is given, and each letter as `dlq list` has it."""

    def copy(self):
        twin = copy(self)
        twin.pending, twin.letters = dict(self.pending), dict(self.letters)
        twin.flat = replace(self.flat, memory=self._memory())
        return twin

    def load(self, now):
        """An actor that has begun its transaction, and has yet to resume."""
        if flat := self.flat:
            flat.memory, flat.unjudged, flat.doubts = self._memory(), (), ()
        actor = (
            _REPOSITORY.actor(flat) if flat else ObjectActor(self.id, None, _REPOSITORY.settings)
        )
        for entry in self.pending.values():
            if isinstance(entry, Wait):
                actor.restore(entry)
            elif flat and isinstance(entry, Letter):
                actor.keep(entry)
            elif flat:
                flat.unjudged = (entry, *flat.unjudged)
        actor.begin(now)
        return actor

    def save(self, actor):
        if flat := self.flat:
            actor.finish()
            flat.version += flat.is_changed
            flat.revision, flat.is_changed = flat.revision + 1, False
        for step in actor.steps:
            if step.letter_key:
                self._save_unjudged(step)
            elif step.event and step.outcome is not Outcome.IMPLIED:
                self._save_event(step, actor.now)
            if step.ends_sale or step.ends_dispute or step.cautions:
                self._save_concerns(step)

    def add_unjudged(self, key, code, record, number, now):
        self.pending[key] = doubt.read(CHESSBOARD, key, record, now)
        self.letters[key] = code, number

    def has_letter_until(self, as_of):
        """One that an export of that time may answer."""
        return any(
            isinstance(each, Unjudged)
            or (
                isinstance(each, Letter)
                and each.code in ANSWERED
                and each.event.created_at <= as_of
            )
            for each in self.pending.values()
        )

    def close(self, key):
        self.pending.pop(key, None)
        self.letters.pop(key, None)

    def _memory(self):
        return _MEMORY.decode(stored_memory(self.flat.memory))

    def _save_unjudged(self, step):
        if not step.code:
            self.close(step.letter_key)
            return
        key, at, stage = step.letter_key, step.happened_at, doubt.stage_of(CHESSBOARD, step.record)
        self.pending[key] = Unjudged(key, stage, at, at, step.deal_id, is_own=True)
        self.letters[key] = "DOUBTED", None

    def _save_event(self, step, now):
        event = step.event
        if not (step.code or self.pending or step.due_at):
            return
        known = self.pending.get(key := fingerprint(event))
        refused_at = known.refused_at if isinstance(known, Letter) else now
        self.close(key)
        if step.outcome is Outcome.WAITING:
            self.pending[key] = Wait(event, step.code, step.reason, step.due_at, step.retries)
        elif step.code:
            self.pending[key] = Letter(event, step.code, refused_at)
            self.letters[key] = step.code.partition("OBJECT_")[2], event.record.offset

    def _save_concerns(self, step):
        if step.ends_sale:
            self.concerns -= {*_CONCERNS}
        if step.ends_dispute:
            self.concerns -= {"list-disagrees"}
        self.concerns |= {str(each) for each in step.cautions if each in _CONCERNS}
