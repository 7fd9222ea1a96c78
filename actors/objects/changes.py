"""Moving an object to a new state without its actor."""

from datetime import datetime

from domain.outcomes import Outcome
from domain.property_object import PropertyObject
from domain.state import State, Status
from domain.steps import Origin, Step
from infra.clock import new_id


def edit(
    flat: PropertyObject, state: State, now: datetime, *, name: str, author: str | None, reason: str
) -> Step:
    step = Step(entity_id=flat.id, origin=Origin.EDIT, outcome=Outcome.APPLIED, reason=reason)
    step.edit, step.author, step.deal_id = name, author, flat.state.hold_deal_id
    if flat.state.status is Status.SOLD:
        flat.memory.relist(flat.state, now)
    flat.move(state, step, new_id, now)
    flat.memory.adopt(state)
    return step
