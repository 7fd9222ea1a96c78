"""The actor of one property object: hears events and statements, and settles what is pending."""

from datetime import datetime, timedelta
from uuid import UUID

from actors.shard.commands import Wake
from actors.shard.entity import EntityActor
from domain.edits import Action, Author
from domain.objects import ordering, rule
from domain.objects.crm_events import RELEASES, ObjectEvent
from domain.objects.pending import RETRIED, Letter, Pending, crm_order
from domain.objects.property_object import PropertyObject, mark_implied
from domain.objects.statements import Statement, Sweep
from domain.outcomes import WAITING, ErrorCode, Outcome
from domain.state import FREE, Decision, State
from domain.steps import EDIT, KAFKA, LETTER, WAIT, Origin, Wait
from infra.clock import new_id
from infra.settings import Settings

_MAX_HASHES, _HASH_BYTES = 32, 3
_HASH_PRIME = 16_777_213
_QUEUED = "waiting for the object's earlier events"
_RECHECK = Statement(reason="it follows from what had been said before")
_CAUSES = {
    Action.HOLD_EXPIRY: "the sweep",
    Action.RELIST: "the relisting",
    Action.RECONCILE: "the snapshot",
    Action.UNHIDE: "the return to sale",
}
_TABLES_OWN = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION


class ObjectActor(EntityActor):
    __slots__ = ("_clocks", "_is_new", "_pending", "flat")

    not_found = ErrorCode.NOT_FOUND
    noun = "object"
    order = staticmethod(crm_order)

    def __init__(
        self,
        object_id: UUID,
        flat: PropertyObject | None,
        settings: Settings,
        clocks: ordering.Clocks | None,
    ) -> None:
        """Without `clocks`, events are taken in the order they arrive."""
        super().__init__(object_id, settings)
        self.flat = flat
        self._clocks = clocks
        self._pending: Pending | None = None
        self._is_new = True

    @property
    def is_stored(self) -> bool:
        return self.flat is not None

    @property
    def settles_in_time_order(self) -> bool:
        return self.flat is not None

    @property
    def status(self) -> str | None:
        return self.flat.state.status if self.flat else None

    @property
    def weight(self) -> int:
        releases = len(self.flat.memory.ended) // 4 if self.flat else 0
        return 1 + len(self._pending or ()) + releases

    def is_ready_for(self, event: ObjectEvent) -> bool:
        return self.flat is not None

    def remember(self, event: ObjectEvent) -> bool:
        flat, settings = self.flat, self.settings
        if not flat or len(flat.memory.messages) >= _MAX_HASHES * _HASH_BYTES:
            return False
        if settings.history_retention_days < settings.inbox_retention_days:
            return False
        flat.memory.messages += _hash(event)
        return True

    def may_have_seen(self, event: ObjectEvent) -> bool:
        if not (flat := self.flat):
            return False
        is_early = flat.unhashed_until is not None and event.created_at <= flat.unhashed_until
        return is_early or _hash(event) in flat.memory.messages

    def restore(self, wait: Wait) -> None:
        if self.flat:
            self.keep(wait)
        else:
            super().restore(wait)

    def keep(self, entry: Wait | Letter) -> None:
        if self._pending is None:  # Most objects never have any.
            self._pending = Pending()
        self._pending.add(entry)

    def resume(self) -> None:
        """Once loaded: anyone may have changed the row since its pending events were tried."""
        if self._is_new and (flat := self.flat):
            self._is_new = False
            if flat.is_unfinished:
                self.steps += rule.hear(flat, _RECHECK, None, self.now, new_id)
            if self._pending:
                self._settle_all("a change of the object", by_statement=False)

    def receive(self, event: ObjectEvent) -> None:
        if self.horizon and event.created_at > self.horizon:
            step = self.add_step(event, KAFKA, WAITING, _QUEUED)
            step.due_at = self.now
        elif flat := self.flat:
            flat.last_event_at = max(flat.last_event_at, min(event.created_at, self.now))
            self.handle(event, KAFKA, "")
        else:
            super().receive(event)

    def handle(self, event: ObjectEvent, origin: Origin, note: str) -> None:
        flat, is_letter = self._flat, origin is LETTER
        if is_letter and self._pending:
            self._pending.discard(event)
        before = flat.state
        decision = rule.decide(flat, event, self.now, self._clocks, may_wait=not is_letter)
        self._carry_out(event, origin, decision, note)
        if self._pending:
            cause = "a later release" if isinstance(event.payload, RELEASES) else "a later event"
            self._settle(cause, before, event.payload.deal_id, by_statement=False)

    def hear(self, statement: Statement, author: Author | None = None) -> None:
        """It may raise `RefusedError`, and has then changed nothing."""
        self.steps += rule.hear(self._flat, statement, author, self.now, new_id)
        if self._pending:
            cause = _CAUSES.get(statement.action, f"the {statement.action.lower()}")
            self._settle_all(cause, by_statement=True)

    def wake(self, wake: Wake) -> None:
        super().wake(wake)
        if self.flat and wake.expired_timer:
            self.hear(Sweep(timer=wake.expired_timer))
        if wake.cleared and self._pending:
            self._end_waits(self._pending, wake.cleared)

    def finish(self) -> None:
        """Call it last in a transaction."""
        self._flat.is_unfinished = self.is_partial and self.has_settled
        if len(self.steps) > 1:
            mark_implied(self.steps)

    @property
    def _flat(self) -> PropertyObject:
        assert self.flat is not None
        return self.flat

    def _settle_all(self, cause: str, *, by_statement: bool) -> None:
        """Take the pending events as if they arrived now, oldest first."""
        entries, self._pending = self._pending or (), None
        for entry in entries:
            before = self._flat.state
            self.keep(entry)
            if self._try(entry, cause, by_statement=by_statement):
                self._settle(cause, before, entry.event.payload.deal_id, by_statement=by_statement)

    def _settle(self, cause: str, before: State, deal: UUID, *, by_statement: bool) -> None:
        """Try the pending events again, oldest first, until none settles."""
        flat = self._flat
        while pending := self._pending:
            state = flat.state
            is_open = state.status is FREE or (state is not before and not state.hold_deal_id)
            for entry in pending if is_open else pending.worth_trying(flat, deal):
                if self._try(entry, cause, by_statement=by_statement):
                    break
            else:
                return

    def _try(self, entry: Wait | Letter, cause: str, *, by_statement: bool) -> bool:
        """True if the event has settled, or is pending for another cause now."""
        event, is_waiting = entry.event, isinstance(entry, Wait)
        if not (is_waiting or self._clocks or by_statement) and entry.code in _TABLES_OWN:
            return False
        decision = rule.decide(self._flat, event, self.now, self._clocks, may_wait=is_waiting)
        is_same = decision.code is entry.code and (decision.outcome is WAITING) is is_waiting
        if decision.code and is_same:
            return False
        assert self._pending is not None
        self._pending.discard(event)
        if isinstance(entry, Wait):
            self._carry_out(event, WAIT, decision, _waited_for(entry))
        else:
            note = "tried again after" if decision.code else "its dead letter was closed by"
            self._carry_out(event, LETTER, decision, f"{note} {cause}")
        return True

    def _end_waits(self, pending: Pending, cleared: datetime) -> None:
        flat = self._flat
        for wait in [each for each in pending if isinstance(each, Wait) and each.due_at <= cleared]:
            event, before = wait.event, flat.state
            if pending.discard(event):
                decision = rule.decide(flat, event, self.now, self._clocks, may_wait=False)
                self._carry_out(event, WAIT, decision, _waited_for(wait))
                if not decision.code:
                    self._settle("a later event", before, event.payload.deal_id, by_statement=False)

    def _carry_out(self, event: ObjectEvent, origin: Origin, decision: Decision, note: str) -> None:
        flat, state = self._flat, decision.state
        if state and ordering.passes_through_free(flat.state, state):
            reason = f"no move leads from {flat.state.status} to this {state.status} state"
            implied = self.add_step(event, EDIT, Outcome.IMPLIED, reason)
            implied.deal_id = flat.state.hold_deal_id
            flat.move(State(FREE, state.changed_at, state.source), implied, new_id, self.now)
        step = self.add_step(event, origin, decision.outcome, decision.reason, note)
        step.code, step.from_status = decision.code, flat.state.status
        step.cautions += decision.cautions
        if state:
            flat.move(state, step, new_id, self.now)
            if state.status is FREE and flat.has_unheeded_word:
                self.steps += rule.hear(flat, _RECHECK, None, self.now, new_id)
        elif decision.outcome is WAITING:
            step.due_at = self.now + timedelta(seconds=self.settings.ordering_wait_s)
            self.keep(Wait(event, decision.code, decision.reason, step.due_at, 0))
        elif decision.code and decision.code in RETRIED:
            self.keep(Letter(event, decision.code))


def _hash(event: ObjectEvent) -> bytes:
    return (event.message_id.int % _HASH_PRIME).to_bytes(_HASH_BYTES)


def _waited_for(wait: Wait) -> str:
    if wait.code is ErrorCode.HOLD_MISMATCH:
        return f"waited for {wait.reason.removeprefix(ordering.WAITING_FOR)}"
    return "waited for the object to be known" if wait.code else "waited for its turn"
