"""A step: one thing that happened to one entity. Every stored row and log line derives from it."""

from datetime import datetime
from enum import Enum, auto
from typing import Any, TypeAlias
from uuid import UUID

from msgspec import Struct

from domain.changes import Change
from domain.edits import Action
from domain.outcomes import Caution, ErrorCode, Outcome
from domain.wire.contracts import Event
from domain.wire.envelope import Envelope
from domain.wire.messages import Outgoing, Record


class Origin(Enum):
    """Where the cause of a step was until now."""

    KAFKA = auto()
    WAIT = auto()
    LETTER = auto()
    EDIT = auto()


KAFKA, WAIT, LETTER, EDIT = Origin

Changed: TypeAlias = dict[str, dict[str, Any]]
"""Each field with its old and new value: `{"Price": {"From": 9000000, "To": 9900000}}`."""


class Step(Struct, kw_only=True, gc=False):
    entity_id: UUID | None
    origin: Origin
    outcome: Outcome
    reason: str = ""
    code: ErrorCode | None = None
    cautions: tuple[Caution, ...] = ()

    # The cause: an event, or a record that is not a valid event, or an edit's name and author.
    event: Event[Any] | None = None
    invalid_record: Record | None = None
    edit: Action | None = None
    author: str | None = None
    login: str | None = None
    letter_key: str | None = None
    """The fingerprint of the letter that it opens or closes, where it has no message for one."""

    # The change.
    deal_id: UUID | None = None
    from_status: str | None = None
    to_status: str | None = None
    held_until: datetime | None = None
    source: str | None = None
    happened_at: datetime | None = None
    """When the sale was made, if a list says so; or what time a doubt is about."""
    changed: Changed | None = None
    off_sale: tuple[str, ...] | None = None
    """The reasons that stand after it, if they have changed."""
    ends_sale: bool = False
    ends_dispute: bool = False

    # What goes out. `recounts` are the projects whose free count may have changed.
    announcement: Envelope[Any] | None = None
    published: tuple[Outgoing, ...] = ()
    changes: tuple[Change, ...] = ()
    published_id: UUID | None = None
    sequence: int | None = None
    recounts: tuple[UUID, ...] = ()

    # For an event that waits: until when, and how many retries it has had.
    due_at: datetime | None = None
    retries: int = 0

    @property
    def record(self) -> Record | None:
        return self.event.record if self.event else self.invalid_record

    @property
    def event_type(self) -> str:
        return self.event.payload.event_type if self.event else self.edit or "InvalidEvent"


class Wait(Struct, frozen=True, gc=False):
    """An event that is stored until what it needs has happened, or until `due_at`."""

    event: Event[Any]
    code: ErrorCode | None
    """None for an event that needs nothing but its turn."""
    reason: str
    due_at: datetime
    retries: int


def duplicate(event: Event[Any], status: str | None = None, *, is_same: bool = True) -> Step:
    return Step(
        from_status=status,
        reason="" if is_same else "another event came with this MessageId before",
        cautions=() if is_same else (Caution.REUSED_MESSAGE_ID,),
        entity_id=event.entity_id,
        origin=Origin.KAFKA,
        outcome=Outcome.SKIPPED_DUPLICATE,
        event=event,
        deal_id=event.payload.deal_id,
    )


def refusal(entity_id: UUID | None, origin: Origin, code: ErrorCode, reason: str) -> Step:
    """A dead letter that no actor decided on. The caller adds its event or record."""
    return Step(
        entity_id=entity_id, origin=origin, outcome=Outcome.DEAD_LETTERED, code=code, reason=reason
    )
