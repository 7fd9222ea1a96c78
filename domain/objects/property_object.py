"""A flat, and the event that tells other services that its status changed."""

from collections.abc import Callable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.changes import Change, ChangeKind
from domain.objects.crm_events import CHESSBOARD, ObjectEvent
from domain.objects.memory import NEVER, Memory
from domain.state import HIDDEN, Source, State, Status
from domain.steps import Step
from domain.wire.envelope import Envelope, Instant, Wire
from domain.wire.messages import Outgoing

STATUS_TOPIC = CHESSBOARD.output_topic

SYSTEM_USER_ID = UUID("00000000-0000-7000-8000-00000000c4b0")
"""Stamped as `UpdatedByUserId` on whatever the consumer itself writes."""

_STATUS = ChangeKind.STATUS
_encode = msgspec.json.Encoder().encode


class StatusChanged(Wire):
    property_object_id: UUID
    tenant_id: UUID
    project_id: UUID
    from_status: Status
    to_status: Status
    status_source: Source
    status_changed_at: Instant
    reserved_until: Instant | None
    booked_until: Instant | None
    hold_deal_id: UUID | None
    sold_at: Instant | None
    sequence: int
    implied: bool = False
    """The object left this status again in the same transaction. `mark_implied` needs it last."""


class InventoryWord(StrEnum):
    """What the inventory's list can say of an object. It knows nothing of the CRM's holds."""

    ON_SALE = "OnSale"
    OFF_SALE = "OffSale"
    SOLD = "Sold"
    UNLISTED = "Unlisted"
    """It was on sale, and a complete list lacks it."""

    @classmethod
    def of(cls, status: Status | None) -> "InventoryWord":
        words = {Status.FREE: cls.ON_SALE, Status.SOLD: cls.SOLD, None: cls.UNLISTED}
        return words.get(status, cls.OFF_SALE)


class PropertyObject(Struct, gc=False):
    id: UUID
    tenant_id: UUID
    project_id: UUID
    version: int
    """The stored row's, when it was last read or written. It rises with what readers can see."""
    revision: int
    """It rises with every save, also of an event that was only skipped or refused."""
    sequence: int
    """How many changes of status it has published."""
    state: State
    memory: Memory
    archived_at: datetime | None = None
    inventory_word: InventoryWord = InventoryWord.ON_SALE
    """What the inventory said last, whether or not that still stands."""
    is_unfinished: bool = False
    """Whether something that is stored may change its state, and no batch has tried that yet."""
    unhashed_until: datetime | None = None
    """Events up to this time may have come before the memory kept hashes of them."""
    last_event_at: datetime = NEVER
    """The date of the newest event that has arrived since it was loaded."""
    is_changed: bool = False
    """Whether readers can see a change that is not saved yet."""

    @property
    def is_withdrawn(self) -> bool:
        """Whether someone wants it off sale, now or once it is free."""
        return bool(self.memory.wish or self.memory.inventory.is_off_sale or self.archived_at)

    @property
    def is_firmly_hidden(self) -> bool:
        wish = self.memory.wish
        return bool(self.archived_at or (wish and not wish.when_free))

    @property
    def is_hidden_by_inventory(self) -> bool:
        return self.state.status is HIDDEN and not (self.memory.wish or self.archived_at)

    @property
    def hide_when_free(self) -> bool:
        return self.memory.wish is not None and self.state.status is not HIDDEN

    @property
    def has_unheeded_word(self) -> bool:
        """Whether the object would not stay Free if its present status ended."""
        state, memory = self.state, self.memory
        if memory.inventory.sold_at and not state.sold_at:
            return True
        return bool(memory.crm_state()) if state.status is HIDDEN else self.is_withdrawn

    def changed_after(self, moment: datetime) -> bool:
        """By a CRM event, a snapshot, a person or the sweep. Being imported is no change."""
        is_edited = self.sequence > 0 and self.state.source is not Source.CRM
        newest = max(self.memory.newest_event, self.memory.moved_at, self.memory.swept_at)
        return newest > moment or (is_edited and self.state.changed_at > moment)

    def move(self, state: State, step: Step, new_id: Callable[[], UUID], now: datetime) -> None:
        """Take the state, and note on the step what changed and what that publishes."""
        from_status, self.state, self.is_changed = self.state.status, state, True
        step.from_status, step.to_status, step.source = from_status, state.status, state.source
        if state.hold_deal_id:
            step.deal_id, step.held_until = state.hold_deal_id, state.held_until
        if state.status is not from_status:
            self.sequence += 1
            step.published_id = message_id = new_id()
            step.published = (self._announcement(from_status, message_id, step.event, now),)
            step.sequence, step.recounts = self.sequence, (self.project_id,)
            owners = self.id, self.tenant_id, self.project_id
            step.changes += (Change(_STATUS, *owners, from_status, state.status, self.sequence),)
        else:
            self.note(step, ChangeKind.TIMER if state.hold_deal_id else ChangeKind.DETAILS)

    def note(self, step: Step, kind: ChangeKind, **former: Any) -> None:
        """Tell the readers of the log of a change other than of status."""
        self.is_changed = True
        owners = self.id, self.tenant_id, self.project_id
        step.changes += (Change(kind, *owners, self.state.status, **former),)

    def _announcement(
        self, from_status: Status, message_id: UUID, cause: ObjectEvent | None, now: datetime
    ) -> Outgoing:
        state = self.state
        payload = StatusChanged(
            self.id,
            self.tenant_id,
            self.project_id,
            from_status,
            state.status,
            state.source,
            state.changed_at,
            state.reserved_until,
            state.booked_until,
            state.hold_deal_id,
            state.sold_at,
            self.sequence,
        )
        envelope = Envelope(
            message_id=message_id,
            created_at=now,
            aggregate_id=self.id,
            aggregate_type="PropertyObject",
            correlation_id=cause.correlation_id if cause else None,
            payload=payload,
        )
        headers = cause.trace_headers if cause else []
        return Outgoing(STATUS_TOPIC, _encode(self.id)[1:-1], _encode(envelope), headers)


def mark_implied(steps: Sequence[Step]) -> None:
    """Given one object's steps in one transaction, mark each status event but the last."""
    for step in [step for step in steps if step.published][:-1]:
        (message,) = step.published
        if message.value and message.value.endswith(b"false}}"):
            step.published = (replace(message, value=message.value[:-7] + b"true}}"),)
