"""A flat, and the event that tells other services that its status changed."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.changes import Change, ChangeKind
from domain.objects.crm_events import CHESSBOARD, ObjectEvent
from domain.objects.details import NO_DETAILS, Details
from domain.objects.doubt import Unjudged
from domain.objects.facts import NEVER, Clocks
from domain.objects.inventory import LastSaid
from domain.objects.memory import Memory
from domain.objects.reasons import OF_PEOPLE, Reason
from domain.state import CRM, HIDDEN, Source, State, Status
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
    """The object left this status again in the same transaction."""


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
    off_sale: tuple[Reason, ...] = ()
    """The reasons as readers were last told them."""
    clocks: Clocks | None = None
    """With none, events are taken in the order they arrive, and nothing casts doubt."""

    details: Details = NO_DETAILS
    last_said: LastSaid = LastSaid()
    """No event needs these two, so they are loaded only for an edit."""

    unjudged: tuple[Unjudged, ...] = ()
    doubts: tuple[Unjudged, ...] = ()
    """Those of its unjudged letters that cast doubt."""
    has_unread_letters: bool = False
    """It has more of them than one transaction reads, and any of the rest may cast doubt."""

    is_written_outside: bool = False
    """Whether another service has written its row since the memory was saved."""
    last_event_at: datetime = NEVER
    """The date of the newest event that has arrived since it was loaded."""
    is_changed: bool = False
    """Whether readers can see a change that is not saved yet."""

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Those that stand now."""
        memory = self.memory
        if not (self.is_withdrawn or self.is_doubted):
            return ()
        standing = (
            *sorted(memory.hidings),
            memory.inventory.reason,
            Reason.DOUBT if self.is_doubted else None,
            Reason.ARCHIVED if self.archived_at else None,
        )
        return tuple(filter(None, standing))

    @property
    def is_doubted(self) -> bool:
        return bool(self.doubts) or self.has_unread_letters

    @property
    def is_withdrawn(self) -> bool:
        """Whether a person or the inventory wants it off sale, now or once it is free."""
        return bool(self.memory.hidings or self.memory.inventory.reason or self.archived_at)

    @property
    def is_hidden_by_a_person(self) -> bool:
        return any(each in self.memory.hidings for each in OF_PEOPLE)

    @property
    def is_firmly_hidden(self) -> bool:
        hidings = self.memory.hidings.values()
        return bool(self.archived_at) or any(not each.when_free for each in hidings)

    @property
    def is_hidden_by_doubt_alone(self) -> bool:
        return self.state.status is HIDDEN and not self.is_withdrawn

    @property
    def max_lag(self) -> timedelta:
        """How slow the CRM's clock may be."""
        return self.clocks.max_lead if self.clocks else timedelta()

    def crm_spoke_after(self, as_of: datetime) -> bool:
        """Whether an event, a snapshot, a release or a move may be newer than that export."""
        memory = self.memory
        may_be_newer = memory.newest_claim > memory.surely_before(as_of, self.max_lag)
        return may_be_newer or max(memory.newest_event, memory.moved_at) > as_of

    def changed_after(self, as_of: datetime) -> bool:
        """By the CRM, a person or a list. Being imported is no change, and nor is a guess."""
        is_edited = self.sequence > 0 and self.state.source not in (CRM, Source.HOLD_EXPIRY)
        return self.crm_spoke_after(as_of) or (is_edited and self.state.changed_at > as_of)

    def move(self, state: State, step: Step, new_id: Callable[[], UUID], now: datetime) -> None:
        """Take the state, and note on the step what changed and what that announces."""
        from_status, self.state, self.is_changed = self.state.status, state, True
        step.from_status, step.to_status, step.source = from_status, state.status, state.source
        if state.hold_deal_id:
            step.deal_id, step.held_until = state.hold_deal_id, state.held_until
        if state.status is not from_status:
            self.sequence += 1
            step.published_id = message_id = new_id()
            step.announcement = self._announcement(from_status, message_id, step.event, now)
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

    def describe(self, details: Details, step: Step) -> bool:
        """Take the details. True if readers can see a change."""
        is_new = self.state.changed_at is NEVER
        changed, self.details = None if is_new else details.changes_from(self.details), details
        if changed:
            step.changed = changed
            self.note(step, ChangeKind.DETAILS)
        return bool(changed)

    def _announcement(
        self, from_status: Status, message_id: UUID, cause: ObjectEvent | None, now: datetime
    ) -> Envelope[StatusChanged]:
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
        return Envelope(
            message_id=message_id,
            created_at=now,
            aggregate_id=self.id,
            aggregate_type="PropertyObject",
            correlation_id=cause.correlation_id if cause else None,
            payload=payload,
        )


def publish(steps: Sequence[Step]) -> None:
    """Given one object's steps in one transaction, encode their status events."""
    is_last = True
    for step in reversed(steps):
        if envelope := step.announcement:
            envelope.payload.implied, is_last = not is_last, False
            key = _encode(envelope.aggregate_id)[1:-1]
            headers = step.event.trace_headers if step.event else []
            step.published = (Outgoing(STATUS_TOPIC, key, _encode(envelope), headers),)
