"""What another service has written into an object's row, without the rule."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from uuid import UUID

from msgspec import Struct

from domain.changes import Change, ChangeKind
from domain.edits import Action
from domain.objects import rule
from domain.objects.details import Details
from domain.objects.facts import NEVER, UNKNOWN_DEAL, Hiding, Sale
from domain.objects.kind import Kind
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import OF_PEOPLE, Reason
from domain.outcomes import APPLIED
from domain.state import FREE, HIDDEN, SOLD, Source, Status, same_hold
from domain.steps import EDIT, Step


class Written(Struct, frozen=True, array_like=True):
    """An object's row, as the trigger copies it."""

    tenant_id: UUID
    project_id: UUID
    status: Status
    hold_deal_id: UUID | None
    held_until: datetime | None
    sequence: int
    is_archived: bool
    user_id: UUID
    source: str
    details: tuple[
        str | None,
        str | None,
        int | None,
        str | None,
        int | None,
        Decimal | None,
        Kind | None,
        Decimal | None,
    ]


def adopt(flat: PropertyObject, updates: Sequence[tuple[Written, Written]]) -> bool:
    """Bring the memory into line with the row's written state. True if that is a relisting.

    `updates` has the row before and after each write. It is empty if no such copy was kept.
    """
    state, memory, relisted_at = flat.state, flat.memory, flat.memory.inventory.relisted_at
    is_doubted = state.status is HIDDEN and Reason.DOUBT in flat.off_sale
    if not (is_doubted or rule.is_settled(flat)):
        _record_written_state(flat, {was.status for was, _ in updates} or _seemingly_left(flat))
    elif state.status is HIDDEN and state.source not in (Source.CRM, Source.TALENT):
        is_the_writers = any(was.source != now.source for was, now in updates)
        if is_the_writers and Reason.HIDE not in memory.hidings:
            memory.hide(Reason.HIDE, Hiding(state.source))  # It outlasts the other reasons.
    flat.is_written_outside = False
    # The writer has raised the version already.
    flat.off_sale = tuple(each for each in Reason if each in (*flat.reasons, *_doubt(flat)))
    return memory.inventory.relisted_at is not relisted_at


def step_of(object_id: UUID, was: Written | None, now: Written | None) -> Step:
    """What the history and the log of changes get for one insert, update or delete."""
    step = Step(entity_id=None, origin=EDIT, outcome=APPLIED, edit=Action.OUTSIDE_WRITE)
    step.changes = tuple(_changes(object_id, was, now))
    step.recounts = tuple({each.project_id for each in (was, now) if each})
    if was and now:
        step.entity_id, step.author = object_id, str(now.user_id)
        step.changed = Details(*now.details).changes_from(Details(*was.details)) or None
        step.from_status, step.deal_id = was.status, now.hold_deal_id or was.hold_deal_id
        if _state(was) != _state(now):
            step.to_status, step.held_until, step.source = now.status, now.held_until, now.source
            step.sequence = now.sequence if was.status is not now.status else None
    return step


def _changes(object_id: UUID, was: Written | None, now: Written | None) -> Iterator[Change]:
    row = now or was
    assert row is not None
    owners = object_id, row.tenant_id, row.project_id
    if not (was and now):
        yield Change(ChangeKind.ARCHIVED if was else ChangeKind.CREATED, *owners)
        return
    if is_moved := (was.tenant_id, was.project_id) != (now.tenant_id, now.project_id):
        yield Change(
            ChangeKind.MOVED, *owners, was.status, None, None, was.tenant_id, was.project_id
        )
    if was.status is not now.status:
        yield Change(ChangeKind.STATUS, *owners, was.status, now.status, now.sequence)
    elif was.held_until != now.held_until:
        yield Change(ChangeKind.TIMER, *owners, was.status)
    is_told = is_moved or (was.status, was.held_until) != (now.status, now.held_until)
    if was.details != now.details or not (is_told or was.is_archived != now.is_archived):
        yield Change(ChangeKind.DETAILS, *owners, was.status)
    if was.is_archived != now.is_archived:
        yield Change(ChangeKind.ARCHIVED if now.is_archived else ChangeKind.CREATED, *owners)


def _state(row: Written) -> tuple[object, ...]:
    return row.status, row.hold_deal_id, row.held_until


def _doubt(flat: PropertyObject) -> tuple[Reason, ...]:
    """The letters have yet to be read."""
    return (Reason.DOUBT,) if Reason.DOUBT in flat.off_sale else ()


def _seemingly_left(flat: PropertyObject) -> set[Status]:
    return {HIDDEN} if flat.is_firmly_hidden or not flat.memory.crm_state() else set()


def _record_written_state(flat: PropertyObject, left: set[Status]) -> None:
    """`left` has the statuses that the writer found."""
    state, memory = flat.state, flat.memory
    if is_unhidden := flat.is_withdrawn and HIDDEN in left:
        # The writer has unhidden it, and knows nothing of what was said meanwhile.
        memory.unhide(*OF_PEOPLE)
        memory.amend_inventory(reason=None)
        if state.status is FREE:
            return
    is_the_inventorys = state.source is Source.TALENT
    if state.sold_at:
        if is_the_inventorys and not memory.sale:
            memory.amend_inventory(sold_at=state.sold_at)
        elif not memory.inventory.sold_at:
            known = memory.sale or Sale(UNKNOWN_DEAL, state.changed_at, state.sold_at)
            memory.state_sales(Sale(known.deal_id, known.at, state.sold_at), memory.resale)
        return
    if SOLD in left or not is_unhidden:
        _end_sales(flat, was_sold=SOLD in left)
    if left == {SOLD} and state.status is FREE:
        return  # The writer has not seen what followed that sale.
    if not same_hold(memory.hold(), state):
        memory.drop_hold(said_at=NEVER if state.hold_deal_id else state.changed_at)
        if state.hold_deal_id and state.held_until:
            hold = state.hold_deal_id, state.changed_at, state.held_until
            memory.take_hold(*hold, is_booked=state.booked_until is not None, is_stated=True)
    if state.status is HIDDEN and is_the_inventorys:
        memory.amend_inventory(reason=Reason.WITHDRAWN)
    elif state.status is HIDDEN:
        memory.hide(Reason.HIDE, Hiding(state.source))


def _end_sales(flat: PropertyObject, *, was_sold: bool) -> None:
    memory, at = flat.memory, flat.state.changed_at
    # Under a hold, the inventory's sale had yet to take effect.
    if was_sold or not memory.hold():
        memory.amend_inventory(sold_at=None, is_recanted=False)
    if was_sold:
        memory.amend_inventory(relisted_at=at, is_disputed=False)
    if memory.sale:
        memory.end_sale(at, flat.max_lag)
