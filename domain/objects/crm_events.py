"""The six CRM contracts that move a flat, and the group that reads them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeAlias
from uuid import UUID

import msgspec
from msgspec import Raw

from domain.outcomes import Caution
from domain.wire.contracts import Consumer, Event, Payload
from domain.wire.envelope import MAX_NOTE_CHARS, NULL, Instant, InvalidEventError, Wire, text_of
from domain.wire.spelling import AnyCaseDecoder

_UNREADABLE = (Caution.UNREADABLE_FIELD,)
_QUOTED_GUID_LENGTHS = (34, 38)
_QUOTED_GUID = re.compile(rb'"([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})"')
# A code or a GUID. Anything with other digits could be the amount, put in the wrong member.
_CURRENCY = re.compile(r"[A-Za-z]{3}|\d{3}|[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}")


class ObjectPayload(Payload):
    property_object_id: UUID


class BookingCreated(ObjectPayload):
    topic = "pin.crm.booking-created.v1"
    event_type = "BookingCreatedEvent"

    reserve_expires_at: Instant
    booking_id: Raw = NULL

    def cautions(self) -> tuple[Caution, ...]:
        text = bytes(self.booking_id)
        return () if len(text) in _QUOTED_GUID_LENGTHS and text[:1] == b'"' else _UNREADABLE

    def log_fields(self) -> dict[str, object]:
        return {"BookingId": _note(self.booking_id), "ReserveExpiresAt": self.reserve_expires_at}

    def span_fields(self) -> dict[str, str]:
        if as_we_write_it := _QUOTED_GUID.fullmatch(bytes(self.booking_id)):
            return {"booking_id": as_we_write_it[1].decode()}
        try:
            return {"booking_id": str(msgspec.json.decode(self.booking_id, type=UUID))}
        except (msgspec.DecodeError, UnicodeError):
            return {}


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


class _Money(Wire):
    """Without its amount."""

    currency_id: str | int


_MONEY = AnyCaseDecoder(_Money)


class DealCompleted(ObjectPayload):
    topic = "pin.crm.deal-completed.v1"
    event_type = "DealCompletedEvent"

    completed_at: Instant
    # The amount is never parsed, so it cannot end up in an error or a log.
    price: Raw = NULL

    def cautions(self) -> tuple[Caution, ...]:
        return () if self._has_price() else _UNREADABLE

    def log_fields(self) -> dict[str, object]:
        currency = None
        if has_price := self._has_price():
            with suppress(InvalidEventError):
                currency = _CURRENCY.fullmatch(str(_MONEY.decode(bytes(self.price)).currency_id))
        return {"HasPrice": has_price, "CurrencyId": currency and currency[0]}

    def _has_price(self) -> bool:
        return bytes(self.price).startswith(b"{")


class DealCancelled(ObjectPayload):
    topic = "pin.crm.deal-cancelled.v1"
    event_type = "DealCancelledEvent"

    cancelled_at: Instant


def _note(raw: Raw) -> str | None:
    text = text_of(raw)
    return text and text[:MAX_NOTE_CHARS]


ObjectEvent: TypeAlias = Event[ObjectPayload]

RELEASES = (BookingExpired, BookingCancelled, DealCancelled)


def timer_of(payload: ObjectPayload) -> datetime | None:
    """When the hold that the event starts runs out. No other event has a timer."""
    if type(payload) is BookingCreated:
        return payload.reserve_expires_at
    return payload.booking_expires_at if type(payload) is BookingConfirmed else None


def sent_at(event: ObjectEvent, now: datetime) -> datetime:
    """So that an event is not taken for rightly dated just by being read late."""
    stamp_s = (event.record.timestamp_ms or 0) / 1000
    return datetime.fromtimestamp(stamp_s, UTC) if 0 < stamp_s < now.timestamp() else now


def happened_at(event: ObjectEvent) -> datetime:
    """The `StatusChangedAt` of the change that the event makes."""
    payload = event.payload
    if type(payload) is BookingExpired:
        return payload.expired_at
    return payload.cancelled_at if type(payload) is DealCancelled else event.created_at


CHESSBOARD = Consumer(
    name="chessboard",
    group="pin-chessboard-crm-property-object-status",
    output_topic="pin.chessboard.property-object-status-changed.v1",
    dlq_topic="pin.chessboard.crm-property-object-status-dlq.v1",
    contracts=(BookingCreated, BookingConfirmed, *RELEASES, DealCompleted),
    entity_field="property_object_id",
    merges_by_time=True,
    counts_retries=True,
)
