"""What an export of the CRM can say about an object: a whole row, half a row, or no row."""

from datetime import datetime, timedelta
from uuid import UUID

from msgspec.structs import replace

from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects import doubt
from domain.objects.doubt import Stage, Unjudged
from domain.objects.facts import NEVER, TICK, UNKNOWN_DEAL, Hiding, Sale
from domain.objects.inventory import InventoryWord
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import Reason
from domain.objects.statements import Statement, explain
from domain.outcomes import Caution, ErrorCode, Outcome
from domain.state import BOOKED, HIDDEN, SOLD, Source, State, same_hold
from domain.steps import Step
from domain.wire.messages import Record

NEXT_RUN_OVERDUE = timedelta(hours=26)
"""A reconciliation is run every night."""


class OfAnExport(Statement, frozen=True, kw_only=True):
    action: Action = Action.RECONCILE
    source: Source = Source.OPERATOR
    as_of: datetime
    """When the export began."""


class Snapshot(OfAnExport, frozen=True, kw_only=True):
    """A whole row: at that time it was so. Every newer fact stands on top of that."""

    state: State
    may_relist: bool = False
    newest_refused: datetime = NEVER
    """The date of an event that had been refused when the export began, and so is older than it."""

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        stated, memory, as_of = self.state, flat.memory, self.as_of
        if flat.archived_at or memory.snapshot_at > as_of:
            return False
        hiding = Hiding(self.source, False, step.author, step.login)
        if stated.status is HIDDEN and flat.state.status is HIDDEN:
            if flat.is_hidden_by_doubt_alone:
                memory.hide(Reason.HIDE, hiding)
            return False  # Such a row does not tell what the CRM has.
        if as_of < memory.moved_at:
            memory.carry(stated.hold_deal_id)
        was, swept = memory.crm_state(), memory.swept
        is_new_hold = stated.hold_deal_id and not same_hold(was, stated)
        if is_new_hold or (stated.sold_at and not memory.sale):
            memory.rewind_before(as_of)
        surely_before = max(memory.surely_before(as_of, flat.max_lag), self.newest_refused)
        cut = as_of if stated.sold_at else surely_before
        is_taken = self._sell(flat, step) if stated.sold_at else self._unsell(flat, step, cut)
        memory.restart_at(as_of, cut, stated)
        if is_taken:  # Otherwise older events are still needed, to say why the sale is over.
            memory.note_snapshot(as_of, cut)
        if stated.hold_deal_id == memory.holder:
            _spare_if_overdue(flat, stated, as_of, min(swept, now))
        told = memory.crm_state()
        is_on_sale = not (told or memory.inventory.sold_at or flat.is_withdrawn)
        if stated.status is HIDDEN and is_on_sale and not flat.changed_after(as_of):
            memory.hide(Reason.HIDE, hiding)
        is_unseen = flat.state.status in (HIDDEN, SOLD) and told and not (was and _alike(was, told))
        if step.ends_sale:
            flat.note(step, ChangeKind.DETAILS)
        return bool(is_unseen or step.cautions or step.ends_sale)

    def _sell(self, flat: PropertyObject, step: Step) -> bool:
        """False if a cancelled deal and a newer hold show that the sale is over."""
        memory, as_of = flat.memory, self.as_of
        sale = Sale(UNKNOWN_DEAL, as_of, self.state.sold_at or as_of)
        if known := memory.sale:
            last = memory.resale or known
            was_sold_later = max(last.at, last.sold_at) < sale.sold_at < as_of
            was_terminated = last.at <= memory.cancelled_at(last.deal_id) <= as_of
            if was_sold_later or was_terminated:
                memory.state_sales(known, sale)  # Someone has bought it since.
                self._warn_if_cancelled_since(flat, step)
            return True
        if memory.relisted_at and memory.relisted_at > as_of:
            ended_at = memory.cancelled_at(memory.relisted_deal)
            had_been_terminated = memory.sales_floor <= ended_at <= as_of
            was_sold_again = memory.sales_floor < sale.sold_at < as_of
            if not (had_been_terminated or was_sold_again):
                return True  # It is the sale that has since been relisted.
        if memory.newest_start > as_of and not memory.ahead_at and memory.cancelled_buyer(sale):
            return False
        memory.state_sales(sale)
        if flat.state.status not in (SOLD, HIDDEN):
            memory.amend_inventory(sold_at=None)  # It had spoken of this sale.
        self._warn_if_cancelled_since(flat, step)
        return True

    def _warn_if_cancelled_since(self, flat: PropertyObject, step: Step) -> None:
        if deal_id := flat.memory.cancelled_since(self.as_of + TICK):
            step.deal_id, step.cautions = deal_id, (Caution.SALE_TERMINATED,)

    def _unsell(self, flat: PropertyObject, step: Step, cut: datetime) -> bool:
        """False if a sale that is older than the snapshot stays."""
        memory, is_sold = flat.memory, flat.state.status is SOLD
        while memory.sale and memory.sale.at <= cut:
            if is_sold and not self.may_relist:
                return False
            if flat.last_said.word is InventoryWord.SOLD and not memory.inventory.is_relisted:
                # The list's word was taken for an echo of this sale, and no export ends that word.
                memory.amend_inventory(sold_at=memory.sale.sold_at)
            memory.end_sale(cut, timedelta())  # `cut` has allowed for a slow clock.
            memory.amend_inventory(is_disputed=False)  # Its concern closes with the sale's.
            step.ends_sale = True
        return True


class HeldSomehow(OfAnExport, frozen=True, kw_only=True):
    """A row says that it is held, and lacks the deal or the timer."""

    stage: Stage
    deal_id: UUID | None = None
    agrees: bool
    """Whether the board has all that the row does say."""

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        if self.agrees:
            _spare_if_overdue(flat, flat.state, self.as_of)
            return False
        why = "the CRM's export has it held, and lacks the deal or the timer"
        return cast_doubt(flat, step, self.stage, self.as_of, self.deal_id, why)


class Absence(OfAnExport, frozen=True, kw_only=True):
    """A complete export has no row for it, so no hold was running. That silences no sale."""

    lists_sales: bool

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        memory, as_of = flat.memory, self.as_of
        if flat.archived_at or max(memory.holds_stated_at, memory.moved_at) > as_of:
            return False
        if not (told := memory.crm_state()):
            memory.rewind_before(as_of)
        cut = memory.surely_before(as_of, flat.max_lag)
        if told and told.status is BOOKED and memory.newest_start <= cut and not self.lists_sales:
            why = "the CRM's export of holds lacks this booking, which may have become a sale"
            return cast_doubt(flat, step, Stage.SALE, as_of, told.hold_deal_id, why)
        memory.restart_at(as_of, cut, None)
        if self.lists_sales:
            memory.note_no_sale(as_of)
        return False


def cast_doubt(
    flat: PropertyObject, step: Step, stage: Stage, at: datetime, deal_id: UUID | None, why: str
) -> bool:
    """Make `step` a letter of the service's own. False if there is no need of one."""
    key = f"{Action.DOUBT}:{flat.id}:{flat.revision}:{len(flat.unjudged)}"
    letter = Unjudged(key, stage, at, at, deal_id, is_own=True)
    is_known = any(each.is_own and doubt.says_as_much(each, letter) for each in flat.doubts)
    if is_known or flat.archived_at or not flat.clocks:
        return False
    if not doubt.casts_doubt(flat.memory, flat.tenant_id, letter):
        return False
    flat.unjudged += (letter,)
    step.edit, step.outcome, step.code = Action.DOUBT, Outcome.DEAD_LETTERED, ErrorCode.DOUBTED
    step.letter_key, step.happened_at, step.deal_id = key, at, deal_id
    # Like any letter's, its topic tells what kind of claim is in doubt.
    step.invalid_record = Record(doubt.CLAIMS[stage].topic, -1, -1, None, None, [])
    explain(step, why)
    return True


def _spare_if_overdue(
    flat: PropertyObject, hold: State, as_of: datetime, swept: datetime = NEVER
) -> None:
    """The export has seen the hold outlive its timer, or has just undone the sweep."""
    if hold.held_until and hold.held_until <= max(as_of, swept):
        flat.memory.spare(as_of + NEXT_RUN_OVERDUE)


def _alike(one: State, other: State) -> bool:
    return replace(one, changed_at=other.changed_at) == other
