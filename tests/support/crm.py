"""CRM events as they are on the wire, built without the product's own types."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import UUID, uuid4

from domain.wire.messages import Record

TENANT = UUID("7e000000-0000-4000-8000-000000000001")
PROJECT = UUID("9a000000-0000-4000-8000-000000000001")
START = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
"""Event times are seconds after this."""

_offsets = count()


def at(seconds):
    return START + timedelta(seconds=seconds)


def now(ahead_s=0):
    """The present, as the seconds that events take."""
    return (datetime.now(UTC) - START).total_seconds() + ahead_s


@dataclass
class Message:
    topic: str
    value: dict | bytes | None
    headers: list = field(default_factory=list)
    key: bytes | None = None

    @property
    def encoded(self):
        if isinstance(self.value, dict):
            return json.dumps(self.value, default=_text).encode()
        return self.value

    def record(self):
        return Record(self.topic, 0, next(_offsets), self.key, self.encoded, self.headers)


def _text(value):
    return value.isoformat() if isinstance(value, datetime) else str(value)


def message(name, t, payload):
    value = {
        "MessageId": uuid4(),
        "CreatedAt": at(t),
        "Version": 1,
        "AggregateId": payload["DealId"],
        "AggregateType": name.partition("-")[0].title(),
        "Payload": payload,
    }
    return Message(f"pin.crm.{name}.v1", value, key=str(payload["DealId"]).encode())


def _about(name, flat, deal, t, fields):
    return message(name, t, {"PropertyObjectId": flat, "DealId": deal, "TenantId": TENANT} | fields)


def created(flat, deal, t, **fields):
    defaults = {"BookingId": uuid4(), "ReserveExpiresAt": at(t + 86_400)}
    return _about("booking-created", flat, deal, t, defaults | fields)


def confirmed(flat, deal, t, **fields):
    defaults = {"BookingExpiresAt": at(t + 7 * 86_400)}
    return _about("booking-confirmed", flat, deal, t, defaults | fields)


def expired(flat, deal, t, **fields):
    defaults = {"Phase": "Reserve", "ExpiredAt": at(t)}
    return _about("booking-expired", flat, deal, t, defaults | fields)


def cancelled(flat, deal, t, **fields):
    return _about("booking-cancelled", flat, deal, t, fields)


def completed(flat, deal, t, **fields):
    defaults = {"CompletedAt": at(t), "Price": {"Amount": 9_500_000, "CurrencyId": "RUB"}}
    return _about("deal-completed", flat, deal, t, defaults | fields)


def deal_cancelled(flat, deal, t, **fields):
    return _about("deal-cancelled", flat, deal, t, {"CancelledAt": at(t)} | fields)
