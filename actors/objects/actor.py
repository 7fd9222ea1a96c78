"""The actor of one property object: hears events and statements, and settles what is pending."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from msgspec.structs import replace

from actors.shard.commands import Wake
from actors.shard.entity import EntityActor
from domain.edits import Author
from domain.objects import ordering, outside, rule
from domain.objects.crm_events import RELEASES, ObjectEvent, sent_at
from domain.objects.pending import RETRIED, Letter, Pending, crm_order
from domain.objects.property_object import PropertyObject, publish
from domain.objects.snapshots import Snapshot
from domain.objects.statements import Statement, Sweep
from domain.objects.table import Verdict
from domain.outcomes import WAITING, ErrorCode
from domain.state import FREE, HIDDEN, SOLD, State
from domain.steps import KAFKA, LETTER, WAIT, Origin, Wait
from infra.clock import new_id
from infra.settings import Settings
from persistence.objects.rechecks import Recheck

_QUEUED = "waiting for the object's earlier events"
_TABLES_OWN = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION


class ObjectActor(EntityActor):
    __slots__ = ("_is_new", "_pending", "flat", "rechecks")

    not_found = ErrorCode.NOT_FOUND
    noun = "object"
    order = staticmethod(crm_order)

    def __init__(self, object_id: UUID, flat: PropertyObject | None, settings: Settings) -> None:
        super().__init__(object_id, settings)
        self.flat = flat
        self.rechecks: Sequence[Recheck] = ()
        """The stored requests to look at it again, which its next save answers."""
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
        if self.settings.history_retention_days < self.settings.inbox_retention_days:
            return False
        return self.flat is not None and self.flat.memory.note_message(event.message_id)

    def may_have_seen(self, event: ObjectEvent) -> bool:
        return self.flat is not None and self.flat.memory.may_have_seen(event.message_id)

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
        """Once loaded: its row and its letters may have changed since its state was derived."""
        if not self._is_new:
            return
        self._is_new, flat = False, self.flat
        written = [each for each in self.rechecks if each.was or each.became]
        self.steps += [outside.step_of(self.id, each.was, each.became) for each in written]
        if flat and (written or flat.is_written_outside):
            updates = [(each.was, each.became) for each in written if each.was and each.became]
            if outside.adopt(flat, updates):
                self.steps[-1].ends_sale = True
        if flat and (self.rechecks or flat.unjudged or flat.off_sale):
            self.steps += rule.hear(flat, rule.RECHECK, None, self.now, new_id)
        if self._pending:
            self._settle_all(rule.cause_of(rule.RECHECK), by_statement=False)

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
        verdict = rule.judge(flat, event, self.now, may_wait=not is_letter)
        self._carry_out(event, origin, verdict, note)
        if self._pending:
            cause = "a later release" if isinstance(event.payload, RELEASES) else "a later event"
            self._settle(cause, before, event.payload.deal_id, by_statement=False)

    def hear(self, statement: Statement, author: Author | None = None) -> None:
        """It may raise `RefusedError`, and has then changed nothing."""
        if self._pending and isinstance(statement, Snapshot):
            newest_refused = self._pending.newest_refused_by(statement.as_of)
            statement = replace(statement, newest_refused=newest_refused)
        self.steps += rule.hear(self._flat, statement, author, self.now, new_id)
        if self._pending:
            self._settle_all(rule.cause_of(statement), by_statement=True)

    def wake(self, wake: Wake) -> None:
        super().wake(wake)
        if self.flat and wake.expired_timer:
            self.hear(Sweep(timer=wake.expired_timer))
        if wake.cleared and self._pending:
            self._end_waits(self._pending, wake.cleared)

    def finish(self) -> None:
        """Call it last in a transaction."""
        publish(self.steps)

    @property
    def _flat(self) -> PropertyObject:
        assert self.flat is not None
        return self.flat

    def _settle_all(self, cause: str, *, by_statement: bool) -> None:
        """Take the pending events as if they arrived now, oldest first, until none settles."""
        has_settled = True
        while has_settled and (entries := self._pending):
            self._pending, has_settled = None, False
            for entry in sorted(entries, key=self._latest_possible):
                before, deal = self._flat.state, entry.event.payload.deal_id
                self.keep(entry)
                if self._try(entry, cause, by_statement=by_statement):
                    self._settle(cause, before, deal, by_statement=by_statement)
                    has_settled = True

    def _latest_possible(self, entry: Wait | Letter) -> datetime:
        """An event happened before it was sent, even if it is dated later."""
        skew = timedelta(seconds=self.settings.clock_skew_s)
        return min(entry.event.created_at, sent_at(entry.event, self.now) + skew)

    def _settle(self, cause: str, before: State, deal: UUID, *, by_statement: bool) -> None:
        """Try the pending events again, oldest first, until none settles."""
        flat = self._flat
        while pending := self._pending:
            state = flat.state
            is_free = state.status is FREE or flat.is_hidden_by_doubt_alone
            was_closed = before.status in (SOLD, HIDDEN)
            is_open = is_free or (state is not before and (was_closed or not state.hold_deal_id))
            for entry in pending if is_open else pending.worth_trying(flat, deal):
                if self._try(entry, cause, by_statement=by_statement):
                    break
            else:
                return

    def _try(self, entry: Wait | Letter, cause: str, *, by_statement: bool) -> bool:
        """True if the event has settled, or is pending for another cause now."""
        event, is_waiting = entry.event, isinstance(entry, Wait)
        if not (is_waiting or self._flat.clocks or by_statement) and entry.code in _TABLES_OWN:
            return False
        verdict = rule.judge(self._flat, event, self.now, may_wait=is_waiting)
        is_same = verdict.code is entry.code and (verdict.outcome is WAITING) is is_waiting
        if verdict.code and is_same:
            return False
        assert self._pending is not None
        self._pending.discard(event)
        if isinstance(entry, Wait):
            self._carry_out(event, WAIT, verdict, _waited_for(entry))
        else:
            note = "tried again after" if verdict.code else "its dead letter was closed by"
            self._carry_out(event, LETTER, verdict, f"{note} {cause}")
        return True

    def _end_waits(self, pending: Pending, cleared: datetime) -> None:
        flat = self._flat
        for wait in [each for each in pending if isinstance(each, Wait) and each.due_at <= cleared]:
            event, before = wait.event, flat.state
            if pending.discard(event):
                verdict = rule.judge(flat, event, self.now, may_wait=False)
                self._carry_out(event, WAIT, verdict, _waited_for(wait))
                if not verdict.code:
                    self._settle("a later event", before, event.payload.deal_id, by_statement=False)

    def _carry_out(self, event: ObjectEvent, origin: Origin, verdict: Verdict, note: str) -> None:
        flat = self._flat
        step = self.add_step(event, origin, verdict.outcome, verdict.reason, note)
        step.code, step.from_status = verdict.code, flat.state.status
        step.cautions += verdict.cautions
        self.steps[-1:] = rule.follow(flat, step, verdict, self.now, new_id)
        if verdict.outcome is WAITING:
            step.due_at = self.now + timedelta(seconds=self.settings.ordering_wait_s)
            self.keep(Wait(event, verdict.code, verdict.reason, step.due_at, 0))
        elif verdict.code and verdict.code in RETRIED:
            self.keep(Letter(event, verdict.code, self.now))


def _waited_for(wait: Wait) -> str:
    if wait.code is ErrorCode.HOLD_MISMATCH:
        return f"waited for {wait.reason.removeprefix(ordering.WAITING_FOR)}"
    return "waited for the object to be known" if wait.code else "waited for its turn"
