"""The one rule for every writer: record what is said, and derive the state from all of it.

`decide` takes a CRM event, and `hear` any other statement. Nothing else changes a status.
"""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from msgspec.structs import replace

from domain.edits import Action, Author
from domain.objects import ordering, table
from domain.objects.crm_events import RELEASES, ObjectEvent
from domain.objects.memory import UNKNOWN_DEAL, Memory, Sale, Wish
from domain.objects.property_object import PropertyObject
from domain.objects.statements import Snapshot, Statement
from domain.outcomes import APPLIED, Outcome
from domain.state import CRM, FREE, HIDDEN, SOLD, Decision, Source, State
from domain.steps import EDIT, Step

_STANDING_SOURCES = Source.DEVELOPER, Source.TALENT


def derive(flat: PropertyObject, at: datetime, source: Source) -> State:
    """The next state on the way to the one that follows from all that has been said.

    It is the present state once that is right. A move to Free gets the given time and source.
    """
    state, memory = flat.state, flat.memory
    sold_elsewhere_at = memory.inventory.sold_at
    if (state.status is SOLD and sold_elsewhere_at) or (
        state.status is HIDDEN and flat.is_withdrawn
    ):
        return state
    told = memory.crm_state()
    if told and not ordering.passes_through_free(state, told):
        if told.status is not state.status or told.sold_at != state.sold_at:
            return told
        if told.held_until == state.held_until:
            return state
        return replace(state, reserved_until=told.reserved_until, booked_until=told.booked_until)
    if state.status is not FREE:
        return State(FREE, at, source)
    if flat.archived_at:
        return State(HIDDEN, at, Source.OPERATOR)
    if flat.is_withdrawn:
        return State(HIDDEN, at, memory.wish.source if memory.wish else Source.TALENT)
    if sold_elsewhere_at:
        return State(SOLD, at, Source.TALENT, sold_at=sold_elsewhere_at)
    return state


def hear(
    flat: PropertyObject,
    statement: Statement,
    author: Author | None,
    now: datetime,
    new_id: Callable[[], UUID],
) -> list[Step]:
    """Record the statement, and move to the state that follows. A refusal changes nothing."""

    def own_step() -> Step:
        step = _edit_step(flat, statement.action, statement.reason)
        step.author, step.login = (author.name, author.login) if author else (None, None)
        return step

    first, at = own_step(), statement.as_of or now
    steps = [first] if statement.record(flat, first, now) else []
    while (state := derive(flat, at, statement.source)) is not flat.state:
        is_snapshot = isinstance(statement, Snapshot)
        if state.source is not statement.source and state.source in _STANDING_SOURCES:
            step = _standing_step(flat, state)
        else:
            step = own_step() if first.to_status else first
        if is_snapshot and state.source is CRM and state.changed_at == at:
            state = replace(state, source=statement.source)
        if is_snapshot and state.status is FREE and flat.memory.crm_state():
            step.outcome = Outcome.IMPLIED
        if state.sold_at not in (at, flat.memory.inventory.heard_at):
            step.happened_at = state.sold_at
        if not (steps and steps[0] is step):
            steps.append(step)
        flat.move(state, step, new_id, now)
    return steps


def decide(
    flat: PropertyObject,
    event: ObjectEvent,
    now: datetime,
    clocks: ordering.Clocks | None,
    *,
    may_wait: bool,
) -> Decision:
    """What a CRM event does. Without `clocks`, events are taken in the order they arrive."""
    state, memory, payload = flat.state, flat.memory, event.payload
    if payload.tenant_id.int != flat.tenant_id.int:
        if not _is_former_tenants(memory, event):
            return table.WRONG_TENANT
        memory.carry(payload.deal_id)
    if event.created_at <= memory.snapshot_at:
        return ordering.stale(f"the snapshot of {memory.snapshot_at.isoformat()}")
    if state.status is HIDDEN and _was_hidden_too_soon(flat, event):
        state = State(FREE, state.changed_at, state.source)
    if clocks is None:
        return ordering.decide_by_table(state, memory, event, now)
    return ordering.decide(state, memory, event, now, clocks, may_wait=may_wait)


def adopt(flat: PropertyObject) -> None:
    """Record a state that was written without the rule: by an outside writer, or as a new row."""
    if not _is_settled(flat):
        _record_written_state(flat)
        flat.is_unfinished |= not _is_settled(flat)


def _is_settled(flat: PropertyObject) -> bool:
    return derive(flat, flat.state.changed_at, flat.state.source) is flat.state


def _record_written_state(flat: PropertyObject) -> None:
    state, memory = flat.state, flat.memory
    if flat.is_withdrawn and (flat.is_firmly_hidden or not memory.crm_state()):
        # The writer has unhidden it, and knows nothing of what was said meanwhile.
        memory.wish, memory.inventory = None, replace(memory.inventory, is_off_sale=False)
        if state.status is FREE:
            return
    is_the_inventorys = state.source is Source.TALENT and state.changed_at > memory.snapshot_at
    if state.sold_at:
        if is_the_inventorys and not memory.sale:
            memory.inventory = replace(memory.inventory, sold_at=state.sold_at)
            memory.sale, memory.resale = memory.resale, None
        elif not memory.inventory.sold_at:
            sale = memory.sale or Sale(UNKNOWN_DEAL, state.changed_at, state.sold_at)
            memory.sale = replace(sale, sold_at=state.sold_at)
        return
    if not memory.hold():  # Under a hold, the inventory's sale had yet to take effect.
        memory.inventory = replace(memory.inventory, sold_at=None)
    memory.sale = memory.resale = None
    memory.take_hold(state)
    if state.status is HIDDEN and is_the_inventorys:
        memory.inventory = replace(memory.inventory, is_off_sale=True)
    elif state.status is HIDDEN:
        memory.wish = Wish(state.source)


def _edit_step(flat: PropertyObject, action: Action, reason: str) -> Step:
    deal_id = flat.state.hold_deal_id
    return Step(
        entity_id=flat.id, origin=EDIT, outcome=APPLIED, edit=action, reason=reason, deal_id=deal_id
    )


def _standing_step(flat: PropertyObject, state: State) -> Step:
    """For a word that was said earlier, and takes effect now that the object is Free."""
    if state.status is SOLD:
        return _edit_step(flat, Action.IMPORT, "the inventory had said that it is sold")
    if not (wish := flat.memory.wish):
        return _edit_step(flat, Action.IMPORT, "the inventory had taken it off sale")
    step = _edit_step(flat, Action.HIDE, "it was to be hidden when its hold ended")
    step.author, step.login = wish.author, wish.login
    return step


def _is_former_tenants(memory: Memory, event: ObjectEvent) -> bool:
    """Whether it happened before the move, or belongs to a hold or a sale that did."""
    moved_at = (memory.former_tenants or {}).get(event.payload.tenant_id)
    if moved_at is None or event.created_at < moved_at:
        return moved_at is not None
    deal_id = event.payload.deal_id
    if isinstance(event.payload, RELEASES):
        return deal_id in memory.carried or deal_id != memory.holder
    is_past = event.created_at <= memory.newest_claim
    return deal_id in memory.carried and (is_past or memory.continues_hold(event))


def _was_hidden_too_soon(flat: PropertyObject, event: ObjectEvent) -> bool:
    """Whether the event shows that the hold, whose end let the object be hidden, was still on."""
    if flat.is_firmly_hidden or isinstance(event.payload, RELEASES):
        return False
    return flat.memory.continues_hold(event) and not flat.memory.crm_state()
