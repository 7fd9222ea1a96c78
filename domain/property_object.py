"""A flat, and the event that tells other services that its status changed."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.changes import Change, ChangeKind
from domain.crm_events import CHESSBOARD, ObjectEvent
from domain.envelope import Envelope, Instant, Wire
from domain.messages import Outgoing
from domain.ordering import NEVER, Memory
from domain.state import Source, State, Status
from domain.steps import Step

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


class PropertyObject(Struct, gc=False):
    id: UUID
    tenant_id: UUID
    project_id: UUID
    version: int
    """The stored row's version when it was last read or written."""
    sequence: int
    """How many changes of status it has published."""
    state: State
    memory: Memory
    archived_at: datetime | None = None
    hide_when_free: bool = False
    is_unfinished: bool = False
    """Whether it has stored events that may settle, and that no batch has tried yet."""

    def is_tenants(self, event: ObjectEvent) -> bool:
        """Whether the event's tenant owned the object when the event happened."""
        tenant_id = event.payload.tenant_id
        if tenant_id.int == self.tenant_id.int:
            return True
        return event.created_at < self.memory.former_tenants.get(tenant_id, NEVER)

    def changed_after(self, moment: datetime) -> bool:
        """By a CRM event, a snapshot, a person or the sweep. Being imported is no change."""
        is_edited = self.sequence > 0 and self.state.source is not Source.CRM
        newest = max(self.memory.newest_event, self.memory.moved_at)
        return newest > moment or (is_edited and self.state.changed_at > moment)

    def move(self, state: State, step: Step, new_id: Callable[[], UUID], now: datetime) -> None:
        """Take the state, and note on the step what changed and what that publishes."""
        from_status, self.state = self.state.status, state
        step.from_status, step.to_status = from_status, state.status
        if state.hold_deal_id:
            step.deal_id, step.held_until = state.hold_deal_id, state.held_until
        if state.status is not from_status:
            self.sequence += 1
            step.published_id = message_id = new_id()
            step.published = (self._announcement(from_status, message_id, step.event, now),)
            step.sequence, step.recounts = self.sequence, (self.project_id,)
            owners = self.id, self.tenant_id, self.project_id
            step.changes = (Change(_STATUS, *owners, from_status, state.status, self.sequence),)
        else:
            self.note(step, ChangeKind.TIMER if state.hold_deal_id else ChangeKind.DETAILS)

    def note(self, step: Step, kind: ChangeKind, **former: Any) -> None:
        """Tell the readers of the log of a change other than of status."""
        step.changes += (Change(kind, self.id, self.tenant_id, self.project_id, **former),)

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
