"""What people and the sweep can say about an object.

A statement only records itself in the object's memory. The rule derives the state from that.
"""

from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

from msgspec import Struct

from domain.changes import ChangeKind
from domain.edits import Action
from domain.errors import RefusedError
from domain.objects.facts import NEVER, UNKNOWN_DEAL, Hiding
from domain.objects.memory import Memory
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import OF_PEOPLE, OF_THE_INVENTORY, Reason
from domain.state import HIDDEN, SOLD, Source
from domain.steps import Step

_REPEAT_WITHIN = timedelta(minutes=1)


class Statement(Struct, frozen=True, kw_only=True):
    """By itself it says nothing new, and only has the state derived again."""

    action: Action = Action.RECHECK
    source: Source = Source.CRM
    reason: str = ""
    as_of: datetime | None = None
    """When it was so, if not now."""

    def is_needed(self, flat: PropertyObject) -> bool:
        """False for an object that is passed over when this is said of its whole project."""
        return True

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        """True if the history is to have `step` even if the state stays. A refusal comes first."""
        return False


class Hide(Statement, frozen=True, kw_only=True):
    """The developer: keep it off sale, now or once it is free."""

    action: Action = Action.HIDE
    source: Source = Source.DEVELOPER
    when_free: bool = False
    adds: Reason = Reason.HIDE

    def is_needed(self, flat: PropertyObject) -> bool:
        waits_already = flat.state.hold_deal_id and flat.is_hidden_by_a_person
        is_done = self.adds in flat.memory.hidings or waits_already
        return not (is_done or self._is_too_late(flat) or flat.archived_at)

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        status, is_held = flat.state.status, flat.state.hold_deal_id is not None
        if self._is_too_late(flat) or (is_held and not self.when_free):
            raise RefusedError(f"the object is {status}; only a Free object can be hidden")
        refuse_if_archived(flat)
        if self.adds in flat.memory.hidings:
            already = "to be hidden when its hold ends" if is_held else "Hidden"
            raise RefusedError(f"the object is already {already}")
        flat.memory.hide(self.adds, Hiding(self.source, self.when_free, step.author, step.login))
        if is_held:
            step.edit = Action.HIDE_WHEN_FREE
        return True

    def _is_too_late(self, flat: PropertyObject) -> bool:
        """A project that is to stay off sale takes its sold objects too: one may be relisted."""
        return flat.state.status is SOLD and not (
            self.when_free and self.adds is Reason.PROJECT_HIDE
        )


class Unhide(Statement, frozen=True, kw_only=True):
    """The developer: these reasons no longer stand. Any other stays."""

    action: Action = Action.UNHIDE
    source: Source = Source.DEVELOPER
    lifts: tuple[Reason, ...] = OF_PEOPLE
    overrules_inventory: bool = False

    def is_needed(self, flat: PropertyObject) -> bool:
        liftable = self.lifts + OF_THE_INVENTORY * self.overrules_inventory
        return not flat.archived_at and any(each in liftable for each in flat.reasons)

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        refuse_if_archived(flat)
        if not self.is_needed(flat):
            raise RefusedError(_why_nothing_is_lifted(flat))
        flat.memory.unhide(*self.lifts)
        if self.overrules_inventory:
            flat.memory.amend_inventory(reason=None)
        if flat.memory.inventory.reason:
            explain(step, "the inventory still has it off sale")
        return True


class EndHold(Statement, frozen=True, kw_only=True):
    """An operator: that hold has ended."""

    action: Action = Action.RELEASE
    source: Source = Source.OPERATOR
    deal_id: UUID

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        holder = flat.state.hold_deal_id
        if holder is None:
            raise RefusedError(f"the object is {flat.state.status}: there is no hold to release")
        if holder != self.deal_id:
            raise RefusedError(f"deal {holder} holds the object, not deal {self.deal_id}")
        # If the CRM's clock is slow, a start that is dated a moment ago may be yet to happen.
        flat.memory.drop_hold(now - flat.max_lag, said_at=now)
        return True


class Relist(Statement, frozen=True, kw_only=True):
    """An operator: that sale is over. A later one by another deal is not."""

    action: Action = Action.RELIST
    source: Source = Source.OPERATOR

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        refuse_if_archived(flat)
        if (status := flat.state.status) is not SOLD:
            raise RefusedError(f"the object is {status}; only a Sold object can be relisted")
        memory = flat.memory
        if _has_just_taken_over(memory, now):
            raise RefusedError(
                "the object has just been relisted, and stays Sold to a later buyer; "
                "if that sale is over too, relist it again in a minute"
            )
        if memory.sale and (not memory.inventory.sold_at or memory.is_terminated(memory.sale)):
            memory.end_sale(now, flat.max_lag)
        memory.amend_inventory(sold_at=None, relisted_at=now, is_recanted=False, is_disputed=False)
        step.ends_sale = True
        if sale := memory.sale:
            explain(step, "another deal has bought it since, so it stays Sold")
            step.deal_id = None if sale.deal_id == UNKNOWN_DEAL else sale.deal_id
            flat.note(step, ChangeKind.DETAILS)
        return True


class Reprice(Statement, frozen=True, kw_only=True):
    """The developer: this is its list price. It stands until the inventory's price changes."""

    action: Action = Action.REPRICE
    source: Source = Source.DEVELOPER
    price: Decimal | None

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        refuse_if_archived(flat)
        if is_news := flat.describe(flat.details._replace(price=self.price), step):
            flat.memory.note_repricing(now)
        return is_news


class Sweep(Statement, frozen=True, kw_only=True):
    """The sweep: the hold with this timer has probably ended, unless anything speaks against it."""

    action: Action = Action.HOLD_EXPIRY
    source: Source = Source.HOLD_EXPIRY
    timer: datetime

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        is_contradicted = flat.is_doubted or now < flat.memory.spared_until
        if self.timer == flat.state.held_until and not is_contradicted:
            flat.memory.guess_ended(self.timer)
            step.reason = f"the hold ran out at {self.timer.isoformat()}, and no release came"
        return False


class Move(Statement, frozen=True, kw_only=True):
    """An operator: it belongs to another project or tenant. The project must exist."""

    action: Action = Action.MOVE
    source: Source = Source.OPERATOR
    project_id: UUID | None = None
    tenant_id: UUID | None = None

    def is_needed(self, flat: PropertyObject) -> bool:
        return self._owners(flat) != (flat.project_id, flat.tenant_id)

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        if not self.is_needed(flat):
            raise RefusedError("the object is already there")
        was, to = (flat.project_id, flat.tenant_id), self._owners(flat)
        for noun, old, new in zip(("project", "tenant"), was, to, strict=True):
            if old != new:
                explain(step, f"from {noun} {old} to {new}")
        if changes_hands := to[1] != was[1]:
            step.edit = Action.MOVE_TENANT
        flat.memory.move(was[1] if changes_hands else None, now)
        flat.project_id, flat.tenant_id = to
        step.recounts = tuple({was[0], to[0]})
        flat.note(step, ChangeKind.MOVED, former_project_id=was[0], former_tenant_id=was[1])
        return True

    def _owners(self, flat: PropertyObject) -> tuple[UUID, UUID]:
        return self.project_id or flat.project_id, self.tenant_id or flat.tenant_id


class Archive(Statement, frozen=True, kw_only=True):
    """An operator: take it off every board for good."""

    action: Action = Action.ARCHIVE
    source: Source = Source.OPERATOR

    def is_needed(self, flat: PropertyObject) -> bool:
        return not flat.archived_at

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        refuse_if_archived(flat)
        if flat.state.hold_deal_id:
            raise RefusedError(f"deal {flat.state.hold_deal_id} holds the object")
        flat.archived_at = now
        flat.note(step, ChangeKind.ARCHIVED)
        return True


def explain(step: Step, text: str) -> None:
    step.reason = f"{step.reason}; {text}" if step.reason else text


def refuse_if_archived(flat: PropertyObject) -> None:
    if flat.archived_at:
        raise RefusedError("the object is archived")


def _has_just_taken_over(memory: Memory, now: datetime) -> bool:
    """Whether a relisting has just uncovered this sale. The same command again must not end it."""
    sale, relisted_at = memory.sale, memory.inventory.relisted_at
    if sale is None or now - relisted_at >= _REPEAT_WITHIN:
        return False
    return (sale.heard_at if sale.heard_at > NEVER else sale.at) <= relisted_at


def _why_nothing_is_lifted(flat: PropertyObject) -> str:
    if flat.memory.inventory.reason:
        return (
            f"no person has hidden the object; the inventory has ({flat.memory.inventory.reason}), "
            "and only its next list or overruling it lifts that"
        )
    if flat.memory.hidings:
        return f"the object is off sale as {min(flat.memory.hidings)}, which this does not lift"
    if flat.state.status is HIDDEN:
        return "no person has hidden the object; a dead letter casts doubt on it until it is closed"
    return f"the object is {flat.state.status}; only a Hidden object can be unhidden"
