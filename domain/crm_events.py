"""The six CRM contracts that move a flat, and the group that reads them."""

from typing import TypeAlias
from uuid import UUID

from msgspec import Raw

from domain.contracts import Consumer, Event, Payload
from domain.envelope import MAX_NOTE_CHARS, NULL, Instant, text_of
from domain.outcomes import Caution

_UNREADABLE = (Caution.UNREADABLE_FIELD,)
_GUID_LENGTHS = (32, 36)


class ObjectPayload(Payload):
    property_object_id: UUID


class BookingCreated(ObjectPayload):
    topic = "pin.crm.booking-created.v1"
    event_type = "BookingCreatedEvent"

    reserve_expires_at: Instant
    booking_id: Raw = NULL

    def cautions(self) -> tuple[Caution, ...]:
        return () if len(text_of(self.booking_id) or "") in _GUID_LENGTHS else _UNREADABLE

    def log_fields(self) -> dict[str, object]:
        return {"BookingId": _note(self.booking_id), "ReserveExpiresAt": self.reserve_expires_at}


class BookingConfirmed(ObjectPayload):
    topic = "pin.crm.booking-confirmed.v1"
    event_type = "BookingConfirmedEvent"

    booking_expires_at: Instant

    def log_fields(self) -> dict[str, object]:
        return {"BookingExpiresAt": self.booking_expires_at}


class BookingExpired(ObjectPayload):
    topic = "pin.crm.booking-expired.v1"
    event_type = "BookingExpiredEvent"

    expired_at: Instant
    phase: Raw = NULL

    def cautions(self) -> tuple[Caution, ...]:
        return () if text_of(self.phase) in ("Reserve", "Booking") else _UNREADABLE

    def log_fields(self) -> dict[str, object]:
        return {"Phase": _note(self.phase)}


class BookingCancelled(ObjectPayload):
    topic = "pin.crm.booking-cancelled.v1"
    event_type = "BookingCancelledEvent"

    cancel_reason: Raw = NULL

    def log_fields(self) -> dict[str, object]:
        return {"CancelReason": _note(self.cancel_reason)}


class DealCompleted(ObjectPayload):
    topic = "pin.crm.deal-completed.v1"
    event_type = "DealCompletedEvent"

    completed_at: Instant
    # Never parsed, so the amount cannot end up in an error or a log.
    price: Raw = NULL

    def cautions(self) -> tuple[Caution, ...]:
        return () if bytes(self.price).startswith(b"{") else _UNREADABLE


class DealCancelled(ObjectPayload):
    topic = "pin.crm.deal-cancelled.v1"
    event_type = "DealCancelledEvent"

    cancelled_at: Instant


def _note(raw: Raw) -> str | None:
    text = text_of(raw)
    return text and text[:MAX_NOTE_CHARS]


ObjectEvent: TypeAlias = Event[ObjectPayload]

RELEASES = (BookingExpired, BookingCancelled, DealCancelled)

CHESSBOARD = Consumer(
    name="chessboard",
    group="pin-chessboard-crm-property-object-status",
    output_topic="pin.chessboard.property-object-status-changed.v1",
    dlq_topic="pin.chessboard.crm-property-object-status-dlq.v1",
    contracts=(BookingCreated, BookingConfirmed, *RELEASES, DealCompleted),
    entity_field="property_object_id",
)
