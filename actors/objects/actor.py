"""The actor of one property object: applies its events one at a time, in any arrival order."""

from datetime import datetime, timedelta
from uuid import UUID

from actors.objects import changes
from actors.objects.early_events import EarlyEvents
from actors.shard.commands import Wake
from actors.shard.entity import EntityActor, time_order
from domain import ordering, rules
from domain.crm_events import RELEASES, ObjectEvent
from domain.outcomes import ErrorCode, Outcome
from domain.property_object import PropertyObject
from domain.state import Decision, Source, State, Status
from domain.steps import Origin, Wait
from infra.settings import Settings


class ObjectActor(EntityActor):
    __slots__ = ("_early_events", "flat")

    not_found = ErrorCode.NOT_FOUND
    noun = "object"

    def __init__(self, object_id: UUID, flat: PropertyObject | None, settings: Settings) -> None:
        super().__init__(object_id, settings)
        self.flat = flat
        self._early_events: EarlyEvents | None = None

    @property
    def is_stored(self) -> bool:
        return self.flat is not None

    @property
    def weight(self) -> int:
        ended_holds = self.flat.past.ended_holds if self.flat else ()
        return super().weight + len(self._early_events or ()) + len(ended_holds) // 4

    @property
    def early_events(self) -> EarlyEvents:
        """Made on first use: most objects never have any."""
        if self._early_events is None:
            self._early_events = EarlyEvents()
        return self._early_events

    def is_ready_for(self, event: ObjectEvent) -> bool:
        return self.flat is not None

    def restore(self, wait: Wait) -> None:
        if wait.code is self.not_found:
            super().restore(wait)
        else:
            self.early_events.add_wait(wait)

    def begin(self, now: datetime) -> None:
        super().begin(now)
        if self.flat and self._early_events:
            self._retry_early_events(self.flat)
        else:
            self._early_events = None

    def handle(self, event: ObjectEvent, origin: Origin, note: str) -> None:
        flat = self.flat
        assert flat is not None
        if origin is Origin.LETTER:
            self.early_events.letters.discard(event)
        decision = self._decide(flat, event, may_wait=origin is not Origin.LETTER)
        self._carry_out(flat, event, origin, decision, note)
        if self._early_events:
            self._retry_early_events(
                flat, event.payload.deal_id, with_letters=_frees(event, decision)
            )

    def wake(self, wake: Wake) -> None:
        super().wake(wake)
        if self.flat and wake.expired_timer and wake.expired_timer == self.flat.state.held_until:
            self._expire_hold(self.flat, wake.expired_timer)
        if self.flat and wake.cleared and self._early_events:
            self._end_waits(self.flat, wake.cleared)

    def _decide(self, flat: PropertyObject, event: ObjectEvent, *, may_wait: bool) -> Decision:
        if event.payload.tenant_id != flat.tenant_id:
            return rules.WRONG_TENANT
        if self.settings.ordering == "arrival":
            return rules.decide(flat.state, event)
        return ordering.decide(flat.state, flat.past, event, may_wait=may_wait)

    def _carry_out(
        self,
        flat: PropertyObject,
        event: ObjectEvent,
        origin: Origin,
        decision: Decision,
        note: str,
    ) -> None:
        step = self.add_step(event, origin, decision.outcome, decision.reason, note)
        step.code, step.from_status = decision.code, flat.state.status
        step.cautions += decision.cautions
        if decision.state:
            changes.move(flat, decision.state, step, self.now)
        if self.settings.ordering == "arrival":
            return
        if decision.outcome is Outcome.WAITING:
            step.due_at = self.now + timedelta(seconds=self.settings.ordering_wait_s)
            self.early_events.add_wait(Wait(event, decision.code, decision.reason, step.due_at, 0))
        elif decision.outcome is not Outcome.DEAD_LETTERED:
            flat.past.remember(event, self.now)
        elif decision.code is ErrorCode.HOLD_MISMATCH:
            self.early_events.letters.add(event)

    def _retry_early_events(
        self, flat: PropertyObject, last_deal: UUID | None = None, *, with_letters: bool = False
    ) -> None:
        """Settle what can be settled, oldest first. Letters join in once a CRM release frees it."""
        while self._early_events and (found := self._next_to_settle(flat, last_deal, with_letters)):
            event, decision = found
            if event.key in self.early_events.waits:
                self._end_wait(flat, event, decision)
            else:
                self.early_events.letters.discard(event)
                note = "its dead letter was closed by a later release"
                self._carry_out(flat, event, Origin.LETTER, decision, note)
            with_letters = with_letters or _frees(event, decision)

    def _next_to_settle(
        self, flat: PropertyObject, last_deal: UUID | None, with_letters: bool
    ) -> tuple[ObjectEvent, Decision] | None:
        for event in self.early_events.worth_trying(flat, last_deal, with_letters=with_letters):
            decision = self._decide(flat, event, may_wait=True)
            refused_again = decision.code and event.key not in self.early_events.waits
            if decision.outcome is not Outcome.WAITING and not refused_again:
                return event, decision
        return None

    def _end_waits(self, flat: PropertyObject, cleared: datetime) -> None:
        due = [wait.event for wait in self.early_events.waits.values() if wait.due_at <= cleared]
        for event in sorted(due, key=time_order):
            if event.key in self.early_events.waits:
                self._end_wait(flat, event, self._decide(flat, event, may_wait=False))
                self._retry_early_events(flat)

    def _end_wait(self, flat: PropertyObject, event: ObjectEvent, decision: Decision) -> None:
        awaited = self.early_events.end_wait(event).reason.removeprefix(ordering.WAITING_FOR)
        self._carry_out(flat, event, Origin.WAIT, decision, f"waited for {awaited}")

    def _expire_hold(self, flat: PropertyObject, timer: datetime) -> None:
        free = State(Status.FREE, self.now, Source.HOLD_EXPIRY)
        reason = f"the hold ran out at {timer.isoformat()}, and no release came"
        self.steps.append(
            changes.edit(flat, free, self.now, name="HoldExpiry", author=None, reason=reason)
        )
        self._retry_early_events(flat)


def _frees(event: ObjectEvent, decision: Decision) -> bool:
    return decision.state is not None and isinstance(event.payload, RELEASES)
