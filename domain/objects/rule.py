"""The one rule for every writer: record what is said, and derive the state from all of it.

`judge` and `follow` take a CRM event, `create` a new object's first statements, and `hear` any
other statement. Only `derive` makes a state.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from msgspec.structs import replace

from domain.changes import ChangeKind
from domain.edits import Action, Author
from domain.letters import fingerprint
from domain.objects import doubt, ordering, table
from domain.objects.crm_events import RELEASES, ObjectEvent, happened_at
from domain.objects.details import NO_DETAILS
from domain.objects.doubt import Stage
from domain.objects.facts import NEVER
from domain.objects.inventory import NO_WORD
from domain.objects.memory import Memory
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import Reason
from domain.objects.snapshots import Snapshot
from domain.objects.statements import Statement
from domain.objects.table import Verdict
from domain.outcomes import APPLIED, Caution, Outcome
from domain.state import CRM, FREE, HIDDEN, SOLD, Source, State, passes_through_free
from domain.steps import EDIT, LETTER, Step

NewId: TypeAlias = Callable[[], UUID]

RECHECK = Statement(reason="it follows from what had been said before")
UNSTATED = State(FREE, NEVER, Source.TALENT)
"""An object about which nothing has been said."""

_MOVING = APPLIED, Outcome.TIMER_EXTENDED
_CAUSES = {
    Action.HOLD_EXPIRY: "the sweep",
    Action.RELIST: "the relisting",
    Action.RECONCILE: "the snapshot",
    Action.UNHIDE: "the return to sale",
    Action.RECHECK: "a change of the object",
}


def derive(flat: PropertyObject, at: datetime, source: Source, is_direct: bool = False) -> State:
    """The next state on the way to the one that follows from all that has been said.

    It is the present state once that is right. Free is what is left when no hold, no sale and no
    reason stands. `at` and `source` are the speaker's, and `is_direct` that of an event's verdict.
    """
    state, memory = flat.state, flat.memory
    told, sold_elsewhere_at = memory.crm_state(), memory.inventory.sold_at
    if state.status is SOLD and sold_elsewhere_at:
        return state
    if state.status is HIDDEN and not (told and is_direct):
        is_in_doubt = flat.is_doubted and not (told or sold_elsewhere_at)
        if flat.is_withdrawn or is_in_doubt:
            return state
    if told and not passes_through_free(state, told):
        if told.status is state.status and told.sold_at == state.sold_at:
            timers = {"reserved_until": told.reserved_until, "booked_until": told.booked_until}
            return state if told.held_until == state.held_until else replace(state, **timers)
        is_the_speakers = is_direct or told.changed_at == at
        if is_the_speakers and (told.changed_at != at or source is not CRM):
            return replace(told, changed_at=at, source=source)
        return told
    if state.status is not FREE:
        return State(FREE, at, source)
    if flat.is_withdrawn:
        return State(HIDDEN, at, _withdrawn_by(flat))
    if sold_elsewhere_at:
        return State(SOLD, at, Source.TALENT, sold_at=sold_elsewhere_at)
    return State(HIDDEN, at, CRM) if flat.is_doubted else state


def is_settled(flat: PropertyObject) -> bool:
    return derive(flat, flat.state.changed_at, flat.state.source) is flat.state


def judge(flat: PropertyObject, event: ObjectEvent, now: datetime, *, may_wait: bool) -> Verdict:
    """What becomes of a CRM event. Unless it waits or is refused, the memory takes it in."""
    state, memory, payload = flat.state, flat.memory, event.payload
    if payload.tenant_id.int != flat.tenant_id.int:
        if not _is_former_tenants(memory, event):
            return table.WRONG_TENANT
        memory.carry(payload.deal_id)
    if event.created_at <= memory.stale_until:
        return ordering.stale(f"the snapshot of {memory.snapshot_at.isoformat()}")
    if state.status is HIDDEN and (flat.is_hidden_by_doubt_alone or _hidden_too_soon(flat, event)):
        state = UNSTATED
    if flat.clocks is None:
        return ordering.judge_by_table(state, memory, event, now)
    return ordering.judge(state, memory, event, now, flat.clocks, may_wait=may_wait)


def follow(
    flat: PropertyObject, step: Step, verdict: Verdict, now: datetime, new_id: NewId
) -> list[Step]:
    """Move to the state that follows from a judged event. Gives its step, among any others."""
    event, steps = step.event, [step]
    assert event is not None
    closed = _review_letters(flat, "a later event", event) if flat.unjudged else ()
    if verdict.outcome in _MOVING:
        at = happened_at(event) if verdict.is_direct else event.created_at
        state = derive(flat, at, CRM, verdict.is_direct)
        if state.status is FREE and (told := flat.memory.crm_state()):
            steps.insert(0, implied := _implied_step(flat, event, told))
            flat.move(state, implied, new_id, now)
            state = derive(flat, at, CRM, verdict.is_direct)
        flat.move(state, step, new_id, now)
    memory = flat.memory
    if closed or flat.off_sale or flat.doubts or memory.inventory is not NO_WORD:
        steps += *closed, *hear(flat, RECHECK, None, now, new_id)
    return steps


def hear(
    flat: PropertyObject, statement: Statement, author: Author | None, now: datetime, new_id: NewId
) -> list[Step]:
    """Record the statement, and move to the state that follows. A refusal changes nothing."""

    def own_step() -> Step:
        step = _edit_step(flat, statement.action, statement.reason)
        step.author, step.login = (author.name, author.login) if author else (None, None)
        return step

    first, at, was_hidden = own_step(), statement.as_of or now, flat.state.status is HIDDEN
    steps = [first] if statement.record(flat, first, now) else []
    if first.ends_sale:
        _warn_if_terminated(flat.memory, first)
    closed = _review_letters(flat, cause_of(statement)) if flat.unjudged else []
    while (state := derive(flat, at, statement.source)) is not flat.state:
        step = _standing_step(flat, state, statement.source)
        step = step or (own_step() if first.to_status or first.code else first)
        if isinstance(statement, Snapshot) and state.status is FREE and flat.memory.crm_state():
            step.outcome = Outcome.IMPLIED
        _date_sale(flat, state, step, at)
        if state.status is SOLD and (was_hidden or statement is RECHECK):
            _warn_if_terminated(flat.memory, step)
        if not (steps and steps[0] is step):
            steps.append(step)
        flat.move(state, step, new_id, now)
    last = steps[-1] if steps else first
    has_new_reasons, has_new_dispute = _tell_reasons(flat, last, steps), _tell_dispute(flat, last)
    if (has_new_reasons or has_new_dispute) and not steps:
        steps.append(last)
    return steps + closed


def create(
    flat: PropertyObject, statements: Sequence[Statement], author: Author, now: datetime
) -> Step:
    """Give a new object the state that its first statements imply. That publishes no event."""
    unheard = _edit_step(flat, Action.IMPORT, "")
    for statement in statements:
        statement.record(flat, unheard, now)
    at, source = statements[-1].as_of or now, statements[-1].source
    flat.state = replace(flat.state, changed_at=at, source=source)
    flat.state = state = derive(flat, at, source)
    step = _edit_step(flat, Action.IMPORT, f"it was imported as {state.status}")
    step.author, step.login, step.source = author.name, author.login, state.source
    step.from_status, step.to_status, step.held_until = None, state.status, state.held_until
    step.recounts, flat.off_sale = (flat.project_id,), flat.reasons
    step.off_sale = flat.off_sale or None
    if flat.details.price:
        step.changed = NO_DETAILS._replace(price=flat.details.price).changes_from(NO_DETAILS)
    elif state.status is FREE:
        step.entity_id = None  # The history has nothing to tell.
    _date_sale(flat, state, step, at)
    flat.note(step, ChangeKind.CREATED)
    return step


def cause_of(statement: Statement) -> str:
    """What a letter is said to be closed by."""
    return _CAUSES.get(statement.action) or f"the {statement.action.lower()}"


def _review_letters(
    flat: PropertyObject, cause: str, event: ObjectEvent | None = None
) -> list[Step]:
    """Derive the doubts again, and close the unjudged letters that have been answered."""
    memory, still_open, doubts, steps = flat.memory, [], [], []
    replayed = event and fingerprint(event)
    sent_again = event and (event.message_id, doubt.STAGES.get(type(event.payload), Stage.RELEASE))
    for letter in flat.unjudged:
        if letter.key == replayed:
            continue  # It has been judged now, and the event's own step says how.
        is_corrected = (letter.message_id, letter.stage) == sent_again
        is_replaced = letter.is_own and any(
            each.is_own and each is not letter and doubt.says_as_much(each, letter)
            for each in flat.unjudged
        )
        casts_doubt = doubt.casts_doubt(memory, flat.tenant_id, letter)
        is_answered = letter in flat.doubts and not casts_doubt
        if is_corrected or is_replaced or is_answered or doubt.is_overtaken(memory, letter):
            by = "its correction" if is_corrected else cause
            step = _edit_step(flat, Action.CLOSE_LETTER, f"its dead letter was closed by {by}")
            step.origin, step.outcome, step.letter_key = LETTER, Outcome.SKIPPED_STALE, letter.key
            step.deal_id = letter.deal_id
            steps.append(step)
        else:
            still_open.append(letter)
            doubts += [letter] * casts_doubt
    flat.unjudged, flat.doubts = tuple(still_open), tuple(doubts)
    return steps


def _tell_reasons(flat: PropertyObject, step: Step, steps: Sequence[Step]) -> bool:
    """True if they have changed. Readers can see that, even where the status stays."""
    if (reasons := flat.reasons) == flat.off_sale:
        return False
    if step.edit is Action.RECHECK and not step.to_status and Reason.DOUBT in reasons:
        step.edit, step.reason = Action.DOUBT, "a dead letter casts doubt on it"
    flat.off_sale = step.off_sale = reasons
    if not any(each.changes for each in steps):
        flat.note(step, ChangeKind.DETAILS)
    return True


def _tell_dispute(flat: PropertyObject, step: Step) -> bool:
    """True if a list has just come to disagree with the CRM or with itself, or has ceased to."""
    memory, inventory = flat.memory, flat.memory.inventory
    may_be_an_echo = inventory.reason is Reason.SELLERS_HOLD or inventory.sold_at is not None
    if not (may_be_an_echo or inventory.is_disputed):
        return False
    sales = [each for each in (memory.sale, memory.resale) if each]
    is_sold_in_crm = bool(sales) and not any(map(memory.cancelled_buyer, sales))
    if sales:  # A terminated one that shows has a concern of its own.
        is_taken = is_sold_in_crm or flat.state.status is not HIDDEN
    else:  # The CRM would not hold a flat that the list has rightly sold.
        is_taken = memory.hold() is not None and flat.state.status is not SOLD
    crm_has_let_go = (memory.knows_a_deal or inventory.is_disputed) and not is_taken
    is_recanted = inventory.is_recanted and not is_sold_in_crm
    is_disputed = may_be_an_echo and (crm_has_let_go or is_recanted)
    if is_disputed == inventory.is_disputed:
        return False
    memory.amend_inventory(is_disputed=is_disputed)
    step.cautions += (Caution.LIST_DISAGREES,) * is_disputed
    step.ends_dispute |= not is_disputed
    return True


def _withdrawn_by(flat: PropertyObject) -> Source:
    if flat.archived_at:
        return Source.OPERATOR
    return next((each.source for each in flat.memory.hidings.values()), Source.TALENT)


def _date_sale(flat: PropertyObject, state: State, step: Step, at: datetime) -> None:
    """A sale that came with no date of its own is dated when it was heard."""
    if state.sold_at not in (None, at, flat.memory.inventory.heard_at):
        step.happened_at = state.sold_at


def _warn_if_terminated(memory: Memory, step: Step) -> None:
    """A sale is asked about once it shows: nobody could relist it under a hide or another sale."""
    if memory.sale and (deal_id := memory.cancelled_buyer(memory.sale)):
        step.deal_id, step.cautions = deal_id, tuple({*step.cautions, Caution.SALE_TERMINATED})


def _edit_step(flat: PropertyObject, action: Action, reason: str) -> Step:
    step = Step(entity_id=flat.id, origin=EDIT, outcome=APPLIED, edit=action, reason=reason)
    step.deal_id, step.from_status = flat.state.hold_deal_id, flat.state.status
    return step


def _implied_step(flat: PropertyObject, event: ObjectEvent, told: State) -> Step:
    reason = f"no move leads from {flat.state.status} to this {told.status} state"
    step = Step(entity_id=flat.id, origin=EDIT, outcome=Outcome.IMPLIED, reason=reason)
    step.event, step.deal_id = event, flat.state.hold_deal_id
    return step


def _standing_step(flat: PropertyObject, state: State, speaker: Source) -> Step | None:
    """For a word that was said earlier, and takes effect now that the object is Free."""
    if state.status is HIDDEN and not flat.is_withdrawn:
        return _edit_step(flat, Action.DOUBT, "a dead letter casts doubt on it")
    if state.source is speaker or flat.archived_at:
        return None
    if state.status is SOLD and state.source is Source.TALENT:
        return _edit_step(flat, Action.IMPORT, "the inventory had said that it is sold")
    if state.status is not HIDDEN:
        return None
    if not (hiding := next(iter(flat.memory.hidings.values()), None)):
        return _edit_step(flat, Action.IMPORT, "the inventory had taken it off sale")
    step = _edit_step(flat, Action.HIDE, "it was to be hidden when its hold ended")
    step.author, step.login = hiding.author, hiding.login
    return step


def _is_former_tenants(memory: Memory, event: ObjectEvent) -> bool:
    """Whether it happened before the move, or belongs to a hold or a sale that did."""
    moved_at = (memory.former_tenants or {}).get(event.payload.tenant_id)
    if moved_at is None or event.created_at < moved_at:
        return moved_at is not None
    deal_id = event.payload.deal_id
    if isinstance(event.payload, RELEASES):
        return deal_id in memory.carried or deal_id != memory.holder
    is_past = event.created_at <= max(memory.newest_claim, memory.holds_stated_at)
    return deal_id in memory.carried and (is_past or memory.continues_hold(event))


def _hidden_too_soon(flat: PropertyObject, event: ObjectEvent) -> bool:
    """Whether the event shows that the hold, whose end let the object be hidden, was still on."""
    if flat.is_firmly_hidden or isinstance(event.payload, RELEASES):
        return False
    return flat.memory.continues_hold(event) and not flat.memory.crm_state()
