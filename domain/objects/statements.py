"""What each party can say about an object, apart from the CRM's events.

A statement only records itself in the object's memory. The rule derives the state from that.
"""

from datetime import datetime
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from domain.changes import ChangeKind
from domain.edits import Action
from domain.errors import RefusedError
from domain.objects.memory import UNKNOWN_DEAL, Release, Sale, Wish
from domain.objects.property_object import InventoryWord, PropertyObject
from domain.outcomes import Caution
from domain.state import FREE, HIDDEN, SOLD, Source, State, Status
from domain.steps import Step


class Statement(Struct, frozen=True, kw_only=True):
    """By itself it says nothing new, and only has the state derived again."""

    action: Action = Action.RECHECK
    source: Source = Source.CRM
    reason: str = ""
    as_of: datetime | None = None
    """When it was so, if not now."""

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        """True if the history is to have `step` even if the state stays. A refusal comes first."""
        return False


class Hide(Statement, frozen=True, kw_only=True):
    """The developer: keep it off sale, now or once it is free."""

    action: Action = Action.HIDE
    source: Source = Source.DEVELOPER
    when_free: bool = False

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        is_held = self.when_free and flat.state.hold_deal_id
        if is_held and flat.memory.wish:
            raise RefusedError("the object is already to be hidden when its hold ends")
        if not (is_held or flat.is_hidden_by_inventory):
            _require(flat, FREE, "hidden")
        flat.memory.wish = Wish(self.source, self.when_free, step.author, step.login)
        if is_held:
            step.edit = Action.HIDE_WHEN_FREE
            flat.note(step, ChangeKind.DETAILS)
        return True


class Unhide(Statement, frozen=True, kw_only=True):
    """The developer: it may be on sale. With no wish to call off, this overrules the inventory."""

    action: Action = Action.UNHIDE
    source: Source = Source.DEVELOPER

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        _refuse_if_archived(flat)
        memory = flat.memory
        if flat.hide_when_free:
            flat.note(step, ChangeKind.DETAILS)
        else:
            _require(flat, HIDDEN, "unhidden")
        if not memory.wish:
            memory.inventory = replace(memory.inventory, is_off_sale=False)
        elif memory.inventory.is_off_sale:
            _explain(step, "the inventory still has it off sale")
        memory.wish = None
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
        # The CRM's clock may be ahead of ours, and its events must not outlive the release.
        flat.memory.end_hold(holder, Release(max(now, flat.memory.newest_start)))
        return True


class Relist(Statement, frozen=True, kw_only=True):
    """An operator: that sale is over. A later one by another deal is not."""

    action: Action = Action.RELIST
    source: Source = Source.OPERATOR

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        _refuse_if_archived(flat)
        _require(flat, SOLD, "relisted")
        memory = flat.memory
        if memory.sale and (not memory.inventory.sold_at or memory.is_terminated(memory.sale)):
            memory.end_sale(now)
        memory.inventory = replace(memory.inventory, sold_at=None, relisted_at=now)
        step.ends_sale = True
        if sale := memory.sale:
            _explain(step, "another deal has bought it since, so it stays Sold")
            step.deal_id = None if sale.deal_id == UNKNOWN_DEAL else sale.deal_id
            step.cautions = (Caution.SALE_TERMINATED,) if memory.is_terminated(sale) else ()
            flat.note(step, ChangeKind.DETAILS)
        return True


class Sweep(Statement, frozen=True, kw_only=True):
    """The sweep: the hold with this timer has probably ended."""

    action: Action = Action.HOLD_EXPIRY
    source: Source = Source.HOLD_EXPIRY
    timer: datetime

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        if self.timer == flat.state.held_until:
            flat.memory.swept, flat.memory.swept_at = self.timer, now
            step.reason = f"the hold ran out at {self.timer.isoformat()}, and no release came"
        return False


class Listing(Statement, frozen=True, kw_only=True):
    """The inventory: a row of its list has this status. It is heard when its word changes."""

    action: Action = Action.IMPORT
    source: Source = Source.TALENT
    status: Status | None
    """None if a complete list has no row for it."""
    sold_at: datetime | None = None

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        word, at, was = InventoryWord.of(self.status), self.as_of or now, flat.memory.inventory
        is_our_hold = flat.state.hold_deal_id and self.status in (Status.RESERVED, Status.BOOKED)
        if word is flat.inventory_word or is_our_hold or at < was.heard_at or flat.archived_at:
            return False
        is_gone = was.is_off_sale or was.sold_at or flat.state.status is SOLD
        if self.status is None and is_gone and flat.inventory_word is not InventoryWord.ON_SALE:
            return False
        sold_at = None
        if flat.state.status is SOLD:
            sold_at = was.sold_at  # Only a relisting ends a sale.
        elif word is InventoryWord.SOLD and at >= was.relisted_at:
            sold_at = self.sold_at or at
        flat.inventory_word = word
        is_off_sale = word in (InventoryWord.OFF_SALE, InventoryWord.UNLISTED)
        flat.memory.inventory = replace(was, is_off_sale=is_off_sale, sold_at=sold_at, heard_at=at)
        step.reason = _SAID[word]
        return True


class Snapshot(Statement, frozen=True, kw_only=True):
    """The CRM: at `state.changed_at` it was so. Every newer fact stands on top of that."""

    action: Action = Action.IMPORT
    source: Source = Source.TALENT
    state: State
    may_relist: bool = False

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        stated, memory, as_of = self.state, flat.memory, self.state.changed_at
        # A list that has it Hidden too does not tell what the CRM has.
        says_nothing = stated.status is HIDDEN and flat.state.status is HIDDEN
        if says_nothing or flat.archived_at or max(memory.snapshot_at, memory.moved_at) > as_of:
            return False
        was = memory.crm_state()
        is_taken = self._sell(flat, step) if stated.sold_at else self._unsell(flat, step, now)
        memory.restart_at(as_of, stated)
        if is_taken:  # Otherwise older events are still needed, to say why the sale is over.
            memory.snapshot_at = as_of
        is_on_sale = not (memory.crm_state() or memory.inventory.sold_at or flat.is_withdrawn)
        if stated.status is HIDDEN and is_on_sale and not flat.changed_after(as_of):
            memory.wish = Wish(self.source)
        told = memory.crm_state()
        is_unseen = flat.state.status in (HIDDEN, SOLD) and told and not (was and _alike(was, told))
        if step.ends_sale:
            flat.note(step, ChangeKind.DETAILS)
        return bool(is_unseen or step.cautions or step.ends_sale)

    def _sell(self, flat: PropertyObject, step: Step) -> bool:
        """False if a newer hold keeps the sale from being taken."""
        memory, as_of = flat.memory, self.state.changed_at
        sale = Sale(UNKNOWN_DEAL, as_of, self.state.sold_at or as_of)
        if known := memory.sale:
            last = memory.resale or known
            is_later = max(last.at, last.sold_at) < sale.sold_at < as_of
            if is_later or last.at <= memory.cancelled_at(last.deal_id) <= as_of:
                memory.resale = sale  # Someone has bought it since.
            return True
        ended_at = memory.cancelled_at(memory.relisted_deal)
        was_relisted = memory.relisted_at and memory.relisted_at > as_of
        is_newer = memory.sales_floor <= ended_at <= as_of or (
            memory.sales_floor < sale.sold_at < as_of
        )
        is_that_sale = was_relisted and not is_newer
        if is_that_sale:
            return True
        if memory.newest_start > as_of and not memory.is_ahead:
            return False
        memory.sale = sale
        if flat.state.status not in (SOLD, HIDDEN):  # The inventory had spoken of this sale.
            memory.inventory = replace(memory.inventory, sold_at=None)
        if any(at > as_of for at in (memory.cancelled or {}).values()):
            step.cautions = (Caution.SALE_TERMINATED,)
        return True

    def _unsell(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        """False if a sale that is older than the snapshot stays."""
        memory, is_sold = flat.memory, flat.state.status is SOLD
        while memory.sale and memory.sale.at <= self.state.changed_at:
            if is_sold and not self.may_relist:
                return False
            memory.end_sale(now)
            step.ends_sale = True
        return True


class Move(Statement, frozen=True, kw_only=True):
    """An operator: it belongs to another project or tenant. The project must exist."""

    action: Action = Action.MOVE
    source: Source = Source.OPERATOR
    project_id: UUID | None = None
    tenant_id: UUID | None = None

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        memory, was = flat.memory, (flat.project_id, flat.tenant_id)
        to = self.project_id or flat.project_id, self.tenant_id or flat.tenant_id
        if to == was:
            raise RefusedError("the object is already there")
        for noun, old, new in zip(("project", "tenant"), was, to, strict=True):
            if old != new:
                _explain(step, f"from {noun} {old} to {new}")
        if to[1] != was[1]:
            step.edit = Action.MOVE_TENANT
            memory.former_tenants = (memory.former_tenants or {}) | {was[1]: now}
            buyers = (sale.deal_id for sale in (memory.sale, memory.resale) if sale)
            memory.carry(memory.holder, *buyers)
        (flat.project_id, flat.tenant_id), memory.moved_at = to, now
        step.recounts = tuple({was[0], to[0]})
        flat.note(step, ChangeKind.MOVED, former_project_id=was[0], former_tenant_id=was[1])
        return True


class Archive(Statement, frozen=True, kw_only=True):
    """An operator: take it off every board for good."""

    action: Action = Action.ARCHIVE
    source: Source = Source.OPERATOR

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        _refuse_if_archived(flat)
        if flat.state.hold_deal_id:
            raise RefusedError(f"deal {flat.state.hold_deal_id} holds the object")
        flat.archived_at = now
        flat.note(step, ChangeKind.ARCHIVED)
        return True


class Renumber(Statement, frozen=True, kw_only=True):
    """The inventory: it has another place. The import itself stores and logs the labels."""

    action: Action = Action.RENUMBER
    source: Source = Source.TALENT

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        flat.is_changed = True
        return True


_SAID = {
    InventoryWord.ON_SALE: "the inventory has it on sale",
    InventoryWord.OFF_SALE: "the inventory has it off sale",
    InventoryWord.UNLISTED: "the inventory's complete list lacks it",
    InventoryWord.SOLD: "sold outside the CRM",
}


def _alike(one: State, other: State) -> bool:
    return replace(one, changed_at=other.changed_at) == other


def _explain(step: Step, text: str) -> None:
    step.reason = f"{step.reason}; {text}" if step.reason else text


def _require(flat: PropertyObject, status: Status, verb: str) -> None:
    if (found := flat.state.status) is not status:
        raise RefusedError(f"the object is {found}; only a {status} object can be {verb}")


def _refuse_if_archived(flat: PropertyObject) -> None:
    if flat.archived_at:
        raise RefusedError("the object is archived")
