"""A flat, and the event that tells other services that its status changed."""

from datetime import datetime
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.crm_events import CHESSBOARD
from domain.envelope import Envelope, Instant, Wire
from domain.messages import Headers, Outgoing
from domain.ordering import Past
from domain.state import Source, State, Status

STATUS_TOPIC = CHESSBOARD.output_topic

SYSTEM_USER_ID = UUID("00000000-0000-7000-8000-00000000c4b0")
"""Stamped as `UpdatedByUserId` on whatever the consumer itself writes."""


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
    past: Past

    def change_status(
        self,
        state: State,
        message_id: UUID,
        now: datetime,
        correlation_id: str | None,
        headers: Headers,
    ) -> Outgoing:
        """Move to `state`, and give the message that announces it."""
        from_status, self.state = self.state.status, state
        self.sequence += 1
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
            correlation_id=correlation_id,
            payload=payload,
        )
        return Outgoing(STATUS_TOPIC, str(self.id).encode(), msgspec.json.encode(envelope), headers)
