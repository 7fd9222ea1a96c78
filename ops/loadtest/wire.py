"""A workload's events as Kafka messages. Templates keep the generator cheap beside the service."""

import json
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from ops.loadtest.crm import Kind
from ops.loadtest.ids import Ids
from ops.loadtest.workload import Workload

RESERVE_S = 86_400
BOOKING_S = 7 * 86_400

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TIME = "%b.%06dZ"
_PRICE = {"Amount": 9_500_000, "CurrencyId": "RUB"}

# The topic, the payload's time and how far ahead it lies, and the payload's other fields.
_CONTRACTS: dict[Kind, tuple[str, str, int, dict[str, object]]] = {
    Kind.RESERVED: ("booking-created", "ReserveExpiresAt", RESERVE_S, {}),
    Kind.CONFIRMED: ("booking-confirmed", "BookingExpiresAt", BOOKING_S, {}),
    Kind.RESERVE_EXPIRED: ("booking-expired", "ExpiredAt", 0, {"Phase": "Reserve"}),
    Kind.BOOKING_EXPIRED: ("booking-expired", "ExpiredAt", 0, {"Phase": "Booking"}),
    Kind.BOOKING_CANCELLED: ("booking-cancelled", "CancelledAt", 0, {"CancelReason": "Manual"}),
    Kind.DEAL_COMPLETED: ("deal-completed", "CompletedAt", 0, {"Price": _PRICE}),
    Kind.DEAL_CANCELLED: ("deal-cancelled", "CancelledAt", 0, {}),
}
_TOPIC_OF_KIND = [f"pin.crm.{_CONTRACTS[kind][0]}.v1" for kind in Kind]
TOPICS = sorted(set(_TOPIC_OF_KIND))


class Script:
    """A workload with its ids and its place on the clock. `starts_at` is in epoch seconds."""

    def __init__(self, workload: Workload, ids: Ids, starts_at: float) -> None:
        self.workload = workload
        self.ids = ids
        self.starts_at = starts_at
        self._crm = workload.crm
        self._first_us = int(starts_at * 1e6)
        self._step_us = int(workload.plan.duration_s * 1e6 / workload.events)
        self._templates = [_template(kind, ids) for kind in Kind]
        self._deal_key = ids.deals.template.encode()
        self._booking_key = ids.bookings.template.encode()

    def created_at(self, event: int) -> datetime:
        return _EPOCH + timedelta(microseconds=self._first_us + event * self._step_us)

    def message(self, event: int) -> tuple[str, bytes, bytes]:
        """Its topic, key and value. The CorrelationId repeats the MessageId."""
        crm = self._crm
        kind, deal = crm.kinds[event], crm.deals[event]
        template, ahead_s, is_booking = self._templates[kind]
        second, micro = divmod(self._first_us + event * self._step_us, 1_000_000)
        key = self._booking_key % crm.bookings[event] if is_booking else self._deal_key % deal
        envelope = event, _second(second), micro, key, event
        payload = crm.objects[event], deal, _second(second + ahead_s), micro
        fields = envelope + payload + ((key,) if is_booking else ())
        return _TOPIC_OF_KIND[kind], key, template % fields


def _template(kind: Kind, ids: Ids) -> tuple[bytes, int, bool]:
    topic, time_field, ahead_s, others = _CONTRACTS[kind]
    is_booking = topic.startswith("booking")
    envelope = {
        "MessageId": ids.messages.template,
        "CreatedAt": _TIME,
        "Version": 1,
        "AggregateId": "%b",
        "AggregateType": "Booking" if is_booking else "Deal",
        "CorrelationId": ids.messages.template,
        "Payload": {
            "PropertyObjectId": ids.objects.template,
            "DealId": ids.deals.template,
            "TenantId": str(ids.tenant),
            time_field: _TIME,
            **others,
            **({"BookingId": "%b"} if is_booking else {}),
        },
    }
    return json.dumps(envelope, separators=(",", ":")).encode(), ahead_s, is_booking


@lru_cache(maxsize=64)
def _second(epoch_s: int) -> bytes:
    return f"{datetime.fromtimestamp(epoch_s, UTC):%Y-%m-%dT%H:%M:%S}".encode()
