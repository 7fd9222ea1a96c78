"""The actor of one property object: applies its events one at a time, in any arrival order."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from uuid import UUID

from actors.objects.early_events import EarlyEvents, crm_order
from actors.shard.commands import Wake
from actors.shard.entity import EntityActor
from domain import edits, ordering, rules
from domain.crm_events import RELEASES, ObjectEvent
from domain.outcomes import APPLIED, WAITING, ErrorCode, Outcome
from domain.property_object import PropertyObject
from domain.state import FREE, Decision, Source, State
from domain.steps import EDIT, KAFKA, LETTER, WAIT, Origin, Step, Wait
from infra.clock import new_id
from infra.settings import Settings

_QUEUED = "waiting for the object's earlier events"


class ObjectActor(EntityActor):
    __slots__ = ("_clocks", "_early", "flat")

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
        self._early: EarlyEvents | None = None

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
        return 1 + len(self._deferred or ()) + len(self._early or ()) + releases

    @property
    def early(self) -> EarlyEvents:
        """Made on first use: most objects never have any."""
        if self._early is None:
            self._early = EarlyEvents()
        return self._early

    def is_ready_for(self, event: ObjectEvent) -> bool:
        return self.flat is not None

    def restore(self, wait: Wait) -> None:
        if wait.code is ErrorCode.HOLD_MISMATCH:
            self.early.add_wait(wait)
        else:
            super().restore(wait)

    def resume(self) -> None:
        if self.flat and self.flat.hide_when_free:
            self._hide_if_free()  # Another writer may have ended the hold.
        if self._deferred:
            super().resume()
        if self._early and self.flat:
            self.settle_early_events("a later event" if self.flat.is_unfinished else None)
        else:
            self._early = None

    def receive(self, event: ObjectEvent) -> None:
        if self.horizon and event.created_at > self.horizon:
            step = self.add_step(event, KAFKA, WAITING, _QUEUED)
            step.due_at = self.now
        elif self.flat and not self._deferred:
            self.handle(event, KAFKA, "")
        else:
            super().receive(event)

    def handle(self, event: ObjectEvent, origin: Origin, note: str) -> None:
        if origin is LETTER:
            self.early.letters.discard(event)
        decision = self._decide(event, may_wait=origin is not LETTER)
        self._carry_out(event, origin, decision, note)
        if self._early:
            cause = "a later release" if isinstance(event.payload, RELEASES) else "a later event"
            self.settle_early_events(cause, event.payload.deal_id)

    def wake(self, wake: Wake) -> None:
        super().wake(wake)
        if self.flat and wake.expired_timer and wake.expired_timer == self.flat.state.held_until:
            self._expire_hold(wake.expired_timer)
        if self.flat and wake.cleared and self._early:
            self._end_waits(wake.cleared)

    def edit(self, state: State | None, name: str, reason: str = "") -> Step:
        """A change that no CRM event asked for. Without a state, it is only put on record."""
        flat = self._flat
        step = Step(
            entity_id=self.id,
            origin=EDIT,
            outcome=APPLIED,
            reason=reason,
            edit=name,
            deal_id=flat.state.hold_deal_id,
        )
        self.steps.append(step)
        if state:
            self._move(state, step)
        return step

    def close_letters(self, events: Iterable[ObjectEvent], cause: str) -> None:
        """Apply or skip those that are no longer refused. The others stay as they are."""
        for event in sorted(events, key=crm_order):
            if not self.has_closed_letter(event):
                decision = self._decide(event, may_wait=False)
                if not decision.code:
                    self._close_letter(event, decision, cause)
                    self.settle_early_events(cause, event.payload.deal_id)

    def settle_early_events(self, cause: str | None, last_deal: UUID | None = None) -> None:
        """Settle what can be settled, oldest first. Letters join in if there is a `cause`."""
        while self._early:
            for event in self._early.worth_trying(self._flat, last_deal, with_letters=bool(cause)):
                is_waiting = event.key in self._early.waits
                decision = self._decide(event, may_wait=is_waiting)
                if is_waiting and decision.outcome is not WAITING:
                    self._end_wait(event, decision)
                    break
                if cause and not decision.code:
                    self._close_letter(event, decision, cause)
                    break
            else:
                return

    @property
    def _flat(self) -> PropertyObject:
        assert self.flat is not None
        return self.flat

    def _decide(self, event: ObjectEvent, *, may_wait: bool) -> Decision:
        flat = self._flat
        if not flat.is_tenants(event):
            return rules.WRONG_TENANT
        if self._clocks is None:
            return ordering.decide_by_table(flat.state, flat.memory, event, self.now)
        return ordering.decide(
            flat.state, flat.memory, event, self.now, self._clocks, may_wait=may_wait
        )

    def _carry_out(self, event: ObjectEvent, origin: Origin, decision: Decision, note: str) -> None:
        step = self.add_step(event, origin, decision.outcome, decision.reason, note)
        step.code, step.from_status = decision.code, self._flat.state.status
        step.cautions += decision.cautions
        if decision.state:
            self._move(decision.state, step)
        elif decision.outcome is WAITING:
            step.due_at = self.now + timedelta(seconds=self.settings.ordering_wait_s)
            self.early.add_wait(Wait(event, decision.code, decision.reason, step.due_at, 0))
        elif decision.code is ErrorCode.HOLD_MISMATCH and self._clocks:
            self.early.letters.add(event)

    def _move(self, state: State, step: Step) -> None:
        """Take the state by moves that the specification allows. `step` is the latest step."""
        flat = self._flat
        if ordering.passes_through_free(flat.state, state):
            implied = Step(
                entity_id=self.id,
                origin=EDIT,
                outcome=Outcome.IMPLIED,
                reason=f"no move leads from {flat.state.status} to this {state.status} state",
                event=step.event,
                edit=step.edit,
                deal_id=flat.state.hold_deal_id,
            )
            free = State(FREE, state.changed_at, state.source)
            flat.move(free, implied, new_id, self.now)
            self.steps.insert(-1, implied)
        flat.move(state, step, new_id, self.now)
        if flat.hide_when_free:
            self._hide_if_free()

    def _hide_if_free(self) -> None:
        flat = self._flat
        if flat.state.status is FREE:
            flat.hide_when_free, reason = False, "it was to be hidden when its hold ended"
            self.edit(edits.hide(flat.state, self.now), "Hide", reason)

    def _close_letter(self, event: ObjectEvent, decision: Decision, cause: str) -> None:
        self.early.letters.discard(event)
        self._carry_out(event, LETTER, decision, f"its dead letter was closed by {cause}")

    def _end_waits(self, cleared: datetime) -> None:
        due = [wait.event for wait in self.early.waits.values() if wait.due_at <= cleared]
        for event in sorted(due, key=crm_order):
            if event.key in self.early.waits:
                self._end_wait(event, self._decide(event, may_wait=False))
                self.settle_early_events(None)

    def _end_wait(self, event: ObjectEvent, decision: Decision) -> None:
        awaited = self.early.end_wait(event).reason.removeprefix(ordering.WAITING_FOR)
        self._carry_out(event, WAIT, decision, f"waited for {awaited}")

    def _expire_hold(self, timer: datetime) -> None:
        flat = self._flat
        reason = f"the hold ran out at {timer.isoformat()}, and no release came"
        flat.memory.swept = timer
        self.edit(State(FREE, self.now, Source.HOLD_EXPIRY), "HoldExpiry", reason)
        if flat.state.status is FREE and (hold := flat.memory.hold()):
            self.edit(hold, "HoldExpiry", "the deal has reserved the object again since")
        self.settle_early_events("the sweep")
