"""The repair of one flat after a restore or a failover. It never leaves a flat Free.

`recall` comes before the CRM's events are read again, and `settle` after. Both go by the flat's
last word alone, so a compacted status topic serves as well as a whole one.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Self, TypeAlias
from uuid import UUID

from msgspec import Struct

from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects.doubt import Stage
from domain.objects.facts import TICK, Hiding
from domain.objects.inventory import WORDS
from domain.objects.listings import Listing
from domain.objects.property_object import PropertyObject, StatusChanged
from domain.objects.reasons import Reason
from domain.objects.snapshots import Snapshot, cast_doubt
from domain.objects.statements import EndHold, Statement, Unhide
from domain.outcomes import APPLIED
from domain.state import (
    BOOKED,
    CRM,
    FREE,
    HIDDEN,
    RESERVED,
    SOLD,
    Source,
    State,
    passes_through_free,
)
from domain.steps import EDIT, Step

Say: TypeAlias = Callable[[Statement], None]

_STAGES = {RESERVED: Stage.RESERVATION, BOOKED: Stage.BOOKING, SOLD: Stage.SALE}
_REMEMBERED = "the database had gone back in time, and the status topic remembered this"


class LastWord(Struct, frozen=True, omit_defaults=True):
    """A flat's last lost status event or, if it has none, its restored status."""

    state: State
    sequence: int = 0
    """The highest among its lost events."""
    at_that_sequence: tuple[State, ...] = ()
    """Several rollbacks may each have undone an event with that number."""

    @classmethod
    def of(cls, lost: StatusChanged) -> Self:
        state = State(
            lost.to_status,
            lost.status_changed_at,
            lost.status_source,
            lost.hold_deal_id,
            lost.reserved_until,
            lost.booked_until,
            lost.sold_at,
        )
        return cls(state, lost.sequence, (state,))

    def then(self, lost: StatusChanged) -> "LastWord":
        """Give it the lost events in the topic's order."""
        new = self.of(lost)
        if new.sequence > self.sequence:
            return new
        rivals = new.at_that_sequence if new.sequence == self.sequence else ()
        return LastWord(new.state, self.sequence, self.at_that_sequence + rivals)

    @property
    def needs_recall(self) -> bool:
        """Whether it took the flat off sale, and no event of the CRM's will do that again."""
        status = self.state.status
        return status is HIDDEN or (status is not FREE and self.state.source is not CRM)


class _Recall(Statement, frozen=True, kw_only=True):
    """The status topic: readers have seen this Sequence, and perhaps a person's hide."""

    action: Action = Action.ROLLBACK
    reason: str = _REMEMBERED
    sequence: int
    hides: bool = False

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        if self.hides and Reason.HIDE not in flat.memory.hidings:
            flat.memory.hide(Reason.HIDE, Hiding(self.source))
        if self.sequence > flat.sequence:
            flat.sequence = self.sequence
            flat.note(step, ChangeKind.DETAILS)
        step.sequence = flat.sequence
        return True


class _Doubt(Statement, frozen=True, kw_only=True):
    """The repair: what it was before the rollback may still be true."""

    action: Action = Action.DOUBT
    stage: Stage
    deal_id: UUID | None = None
    since: datetime
    why: str

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        # No event that has been read again may answer it: one of them may be false.
        at = max(self.since, flat.memory.newest_event + TICK)
        return cast_doubt(flat, step, self.stage, at, self.deal_id, self.why)


def recall(flat: PropertyObject, word: LastWord, say: Say, now: datetime) -> None:
    """Make a lost hide, an outside sale or a snapshot's hold again."""
    if not word.needs_recall or flat.archived_at:
        return
    was = word.state
    if word.sequence:
        is_a_persons = was.status is HIDDEN and was.source not in (CRM, Source.TALENT)
        say(_Recall(source=was.source, sequence=word.sequence, hides=is_a_persons))
        if was.source is Source.TALENT and not was.hold_deal_id:
            at = max(was.changed_at, flat.last_said.word_at, flat.memory.inventory.relisted_at)
            say(Listing(word=WORDS[was.status], sold_at=was.sold_at, as_of=at))
        elif was.status is not HIDDEN:
            say(Snapshot(state=was, as_of=was.changed_at, source=was.source, reason=_REMEMBERED))
    if was.status is HIDDEN and Reason.HIDE not in flat.memory.hidings:
        # Such a hide changes no status, so no event tells of it. No release may answer it.
        why = "it was Hidden before the rollback, and a person's hide of it may have been lost"
        say(_Doubt(stage=Stage.SALE, since=now, why=why))


def settle(
    flat: PropertyObject,
    word: LastWord,
    say: Say,
    new_id: Callable[[], UUID],
    now: datetime,
    *,
    is_outdated: bool = False,
) -> list[Step]:
    """Doubt a hold or a sale that has not come back. Gives the steps that set readers right.

    The word `is_outdated` if a person, or an event that the lost database had never read, has moved
    the flat on since the rollback.
    """
    was = word.state
    if word.sequence > flat.sequence:
        say(_Recall(sequence=word.sequence))
    if was.status in _STAGES and not is_outdated and not flat.archived_at:
        if not _bears_out(flat, was):
            _lift_what_had_ended(flat, was, say)
        if not _bears_out(flat, was):
            why = f"it was {was.status} before the rollback, and no event has brought that back"
            stage, deal_id = _STAGES[was.status], was.hold_deal_id
            say(_Doubt(stage=stage, deal_id=deal_id, since=was.changed_at, why=why))
    return _set_readers_right(flat, word, new_id, now) if flat.sequence == word.sequence else []


def disagrees(flat: PropertyObject, word: LastWord) -> bool:
    """Whether, once settled, it has another status than its last word, and not for a doubt."""
    was, state = word.state, flat.state
    is_to_be_swept_again = was.source is Source.HOLD_EXPIRY and state.hold_deal_id is not None
    is_explained = is_to_be_swept_again or flat.is_hidden_by_doubt_alone
    return not (_look_alike(state, was) or is_explained or flat.archived_at)


def _bears_out(flat: PropertyObject, was: State) -> bool:
    """Whether it has that hold or sale, or has gone further."""
    state = flat.state
    if state.status is SOLD or flat.memory.inventory.sold_at:
        return True
    is_that_hold = state.hold_deal_id is not None and state.hold_deal_id == was.hold_deal_id
    return is_that_hold and _STAGES[state.status] >= _STAGES[was.status]


def _lift_what_had_ended(flat: PropertyObject, was: State, say: Say) -> None:
    """It could not have been taken while an older hide, or another deal's hold, stood."""
    state, memory = flat.state, flat.memory
    if state.changed_at > was.changed_at:
        return
    if state.status is HIDDEN and flat.is_hidden_by_a_person:
        # A hide that only waits for a hold's end gives way when that hold turns out to go on.
        may_be_that_hold = memory.holder is not None and was.hold_deal_id in (None, memory.holder)
        if flat.is_firmly_hidden or not may_be_that_hold:
            say(Unhide(reason=_REMEMBERED))
    holder = flat.state.hold_deal_id
    is_anothers = holder is not None and was.hold_deal_id not in (None, holder)
    if holder and is_anothers and flat.state.changed_at <= was.changed_at:
        say(EndHold(deal_id=holder, reason=_REMEMBERED))


def _set_readers_right(
    flat: PropertyObject, word: LastWord, new_id: Callable[[], UUID], now: datetime
) -> list[Step]:
    """A reader believes the last event, or the one with the highest Sequence."""
    true, believed = flat.state, (word.state, *word.at_that_sequence)
    seen = next((each for each in believed if not _look_alike(each, true)), None)
    if seen is None or not word.sequence:
        return []
    by_way_of = [State(FREE, true.changed_at, true.source)] * passes_through_free(seen, true)
    flat.state, steps = seen, []
    for state in (*by_way_of, true):
        step = Step(entity_id=flat.id, origin=EDIT, outcome=APPLIED, edit=Action.ROLLBACK)
        step.reason = "the topic had named another status"
        flat.move(state, step, new_id, now)
        steps.append(step)
    return steps


def _look_alike(one: State, other: State) -> bool:
    return (one.status, one.hold_deal_id) == (other.status, other.hold_deal_id)
