"""Moving an object to a new state, in the same way for events, edits and the sweep."""

from datetime import datetime

from domain.outcomes import Outcome
from domain.property_object import PropertyObject
from domain.state import State, Status
from domain.steps import Origin, Step
from infra.clock import new_id


def move(flat: PropertyObject, state: State, step: Step, now: datetime) -> None:
    """Change the object, and note on the step what changed and what that publishes."""
    step.from_status, step.to_status = flat.state.status, state.status
    step.held_until = state.held_until
    if state.status is flat.state.status:
        flat.state = state
        return
    event = step.event
    step.published_id = new_id()
    message = flat.change_status(
        state,
        step.published_id,
        now,
        event.correlation_id if event else None,
        event.trace_headers if event else [],
    )
    step.published, step.sequence, step.recount = (message,), flat.sequence, flat.project_id


def edit(
    flat: PropertyObject, state: State, now: datetime, *, name: str, author: str | None, reason: str
) -> Step:
    """A change that no CRM event asked for."""
    step = Step(
        entity_id=flat.id,
        origin=Origin.EDIT,
        outcome=Outcome.APPLIED,
        reason=reason,
        edit=name,
        author=author,
        deal_id=flat.state.hold_deal_id,
    )
    if flat.state.status is Status.SOLD and state.status is Status.FREE:
        flat.past.relisted_at = now
    move(flat, state, step, now)
    return step
