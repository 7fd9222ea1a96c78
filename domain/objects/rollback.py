"""Changes of status that were published, and that a restore or a failover has since undone."""

from collections.abc import Callable, Sequence
from datetime import datetime
from uuid import UUID

from msgspec.structs import replace

from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects.facts import UNKNOWN_DEAL, Hiding, Release, Sale
from domain.objects.inventory import WORDS, InventoryWord
from domain.objects.property_object import PropertyObject, StatusChanged
from domain.objects.reasons import Reason
from domain.objects.statements import Statement
from domain.outcomes import APPLIED
from domain.state import FREE, HIDDEN, SOLD, Source, State
from domain.steps import EDIT, Step

REPEATED_SOURCES = Source.CRM, Source.HOLD_EXPIRY
"""Their changes come again by themselves."""


class Recall(Statement, frozen=True, kw_only=True):
    """The status topic: people and the inventory had said this, each at its time."""

    action: Action = Action.ROLLBACK
    reason: str = "the database had gone back in time, and the status topic remembered this"
    lost: Sequence[StatusChanged]
    """In the topic's order."""

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        # If the CRM's events have moved the object on, they have ended what the first change left.
        left = flat.state if flat.sequence < self.lost[0].sequence else None
        has_said = False
        for change in self.lost:
            if change.status_source not in REPEATED_SOURCES:
                _leave(flat, change, left, step)
                _enter(flat, change)
                has_said = True
            left = _state(change)
        highest = max(each.sequence for each in self.lost)
        if is_behind := highest > flat.sequence:
            flat.sequence = highest
            flat.note(step, ChangeKind.DETAILS)
        step.sequence = flat.sequence
        return is_behind or has_said


def repair(
    flat: PropertyObject,
    lost: Sequence[StatusChanged],
    say: Callable[[Statement], None],
    new_id: Callable[[], UUID],
    now: datetime,
) -> list[Step]:
    """Say again what was lost. Gives a step that sets readers right, if they need one."""
    said = [each.status_source for each in lost if each.status_source not in REPEATED_SOURCES]
    say(Recall(lost=lost, source=said[-1] if said else Source.CRM))
    last = lost[-1]
    is_unanswered = flat.memory.newest_event <= last.status_changed_at
    if said and flat.state.status is FREE and last.to_status is not FREE and is_unanswered:
        # No event will bring it back: a lost snapshot had stated it, and a lost edit had shown it.
        say(Recall(lost=[replace(last, status_source=Source.OPERATOR)], source=Source.OPERATOR))
    # Several rollbacks may each have undone an event with the highest Sequence.
    highest = max(each.sequence for each in lost)
    believed = [*(each for each in lost if each.sequence == highest), last]
    seen = next((each for each in believed if each.to_status is not flat.state.status), None)
    if flat.sequence > highest or seen is None:
        return []
    step = Step(entity_id=flat.id, origin=EDIT, outcome=APPLIED, edit=Action.ROLLBACK)
    step.reason, true, flat.state = "the topic had named another status", flat.state, _state(seen)
    flat.move(true, step, new_id, now)
    return [step]


def _leave(flat: PropertyObject, change: StatusChanged, left: State | None, step: Step) -> None:
    """What has been said since the change stands."""
    memory, inventory, at = flat.memory, flat.memory.inventory, change.status_changed_at
    if change.from_status is HIDDEN:
        if inventory.heard_at <= at:
            memory.amend_inventory(reason=None)
            if change.status_source is Source.TALENT:
                flat.last_said = replace(flat.last_said, word=InventoryWord.ON_SALE)
        if flat.state.status is not HIDDEN or flat.state.changed_at <= at:
            memory.unhide(*memory.hidings)
    elif change.from_status is SOLD:
        if left and memory.sale and memory.sale.sold_at == left.sold_at:
            memory.end_sale(at)
            step.ends_sale = True
        if inventory.heard_at <= at:
            memory.amend_inventory(sold_at=None, relisted_at=at)
    elif change.from_status is not FREE and left and left.hold_deal_id:
        memory.end_hold(left.hold_deal_id, Release(at))


def _enter(flat: PropertyObject, change: StatusChanged) -> None:
    memory, state = flat.memory, _state(change)
    at, is_the_inventorys = state.changed_at, state.source is Source.TALENT
    if state.hold_deal_id:
        memory.restart_at(at, at, state)
    elif is_the_inventorys and change.from_status is FREE:
        word = WORDS[state.status]
        flat.last_said = replace(flat.last_said, word=word)
        memory.amend_inventory(
            reason=word.reason,
            sold_at=state.sold_at or memory.inventory.sold_at,
            heard_at=max(at, memory.inventory.heard_at),
        )
    elif state.sold_at:
        memory.state_sales(memory.sale or Sale(UNKNOWN_DEAL, at, state.sold_at), memory.resale)
    elif state.status is HIDDEN and not memory.hidings:
        memory.hide(Reason.HIDE, Hiding(state.source))


def _state(change: StatusChanged) -> State:
    return State(
        change.to_status,
        change.status_changed_at,
        change.status_source,
        change.hold_deal_id,
        change.reserved_until,
        change.booked_until,
        change.sold_at,
    )
