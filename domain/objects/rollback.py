"""Changes of status that were published, and that a restore or a failover has since undone."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from msgspec.structs import replace

from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects.memory import UNKNOWN_DEAL, Sale, Wish
from domain.objects.property_object import InventoryWord, PropertyObject, StatusChanged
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
    changes: list[StatusChanged]
    sequence: int
    """The highest that readers have seen."""

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        for change in self.changes:
            _leave(flat, change, step)
            _enter(flat, change)
        if is_behind := self.sequence > flat.sequence:
            flat.sequence = self.sequence
            flat.note(step, ChangeKind.DETAILS)
        step.sequence = flat.sequence
        return is_behind or bool(self.changes)


def recall(lost: list[StatusChanged]) -> Recall:
    """Given one object's lost changes, in the topic's order."""
    said = [each for each in lost if each.status_source not in REPEATED_SOURCES]
    source = said[-1].status_source if said else Source.CRM
    return Recall(changes=said, source=source, sequence=max(each.sequence for each in lost))


def correction(
    flat: PropertyObject, seen: StatusChanged, new_id: Callable[[], UUID], now: datetime
) -> Step:
    """Announce the state that the object has to the readers who still believe `seen`."""
    reason = "the status topic had named another status"
    step = Step(
        entity_id=flat.id, origin=EDIT, outcome=APPLIED, edit=Action.ROLLBACK, reason=reason
    )
    true, flat.state = flat.state, _state(seen)
    flat.move(true, step, new_id, now)
    return step


def _leave(flat: PropertyObject, change: StatusChanged, step: Step) -> None:
    """What has been said since the change stands."""
    memory, inventory, at = flat.memory, flat.memory.inventory, change.status_changed_at
    if change.from_status is HIDDEN:
        if flat.state.status is not HIDDEN or flat.state.changed_at <= at:
            memory.wish, memory.inventory = None, replace(inventory, is_off_sale=False)
            if change.status_source is Source.TALENT:
                flat.inventory_word = InventoryWord.ON_SALE
    elif change.from_status is SOLD:
        while memory.sale and memory.sale.at <= at:
            memory.end_sale(at)
            step.ends_sale = True
        if inventory.heard_at <= at:
            memory.inventory = replace(inventory, sold_at=None, relisted_at=at)
    elif change.from_status is not FREE:
        memory.restart_at(at, None)


def _enter(flat: PropertyObject, change: StatusChanged) -> None:
    memory, state = flat.memory, _state(change)
    at, is_the_inventorys = state.changed_at, state.source is Source.TALENT
    if state.hold_deal_id:
        memory.restart_at(at, state)
    elif is_the_inventorys and change.from_status is FREE:
        flat.inventory_word = InventoryWord.of(state.status)
        heard_at = max(at, memory.inventory.heard_at)
        memory.inventory = replace(
            memory.inventory,
            is_off_sale=state.status is HIDDEN,
            sold_at=state.sold_at or memory.inventory.sold_at,
            heard_at=heard_at,
        )
    elif state.sold_at:
        memory.sale = memory.sale or Sale(UNKNOWN_DEAL, at, state.sold_at)
    elif state.status is HIDDEN:
        memory.wish = memory.wish or Wish(state.source)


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
