"""Changes of status that no CRM event causes: by developers, the Talent sync and operators."""

from datetime import datetime
from typing import Protocol
from uuid import UUID

from domain.errors import RefusedError
from domain.state import Source, State, Status


class Author(Protocol):
    """The person behind an edit: as named, as a user id, and as the machine knows them."""

    @property
    def name(self) -> str: ...
    @property
    def user_id(self) -> UUID: ...
    @property
    def login(self) -> str | None: ...


def hide(state: State, now: datetime) -> State:
    _require(state, Status.FREE, "hidden")
    return State(Status.HIDDEN, now, Source.DEVELOPER)


def unhide(state: State, now: datetime) -> State:
    _require(state, Status.HIDDEN, "unhidden")
    return State(Status.FREE, now, Source.DEVELOPER)


def sell_elsewhere(state: State, now: datetime) -> State:
    _require(state, Status.FREE, "marked sold by an import")
    return State(Status.SOLD, now, Source.TALENT, sold_at=now)


def relist(state: State, now: datetime) -> State:
    _require(state, Status.SOLD, "relisted")
    return State(Status.FREE, now, Source.OPERATOR)


def release(state: State, now: datetime, deal_id: UUID) -> State:
    if state.hold_deal_id is None:
        raise RefusedError(f"the object is {state.status}: there is no hold to release")
    if state.hold_deal_id != deal_id:
        raise RefusedError(f"deal {state.hold_deal_id} holds the object, not deal {deal_id}")
    return State(Status.FREE, now, Source.OPERATOR)


def _require(state: State, status: Status, verb: str) -> None:
    if state.status is not status:
        raise RefusedError(f"the object is {state.status}; only a {status} object can be {verb}")
