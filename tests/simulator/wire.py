"""A life's messages as the service gets them."""

from uuid import UUID

from domain.objects import crm_events
from domain.wire.contracts import Event
from domain.wire.messages import Record
from tests.support import crm

_PAYLOADS = {
    "created": lambda ids, fact: crm_events.BookingCreated(*ids, fact.until),
    "confirmed": lambda ids, fact: crm_events.BookingConfirmed(*ids, fact.until),
    "expired": lambda ids, fact: crm_events.BookingExpired(*ids, fact.at),
    "cancelled": lambda ids, fact: crm_events.BookingCancelled(*ids),
    "completed": lambda ids, fact: crm_events.DealCompleted(*ids, fact.at),
    "deal_cancelled": lambda ids, fact: crm_events.DealCancelled(*ids, fact.at),
}
_TIMES = {
    "created": "ReserveExpiresAt",
    "confirmed": "BookingExpiresAt",
    "expired": "ExpiredAt",
    "completed": "CompletedAt",
    "deal_cancelled": "CancelledAt",
}


def message_id(flat, number):
    return UUID(int=flat.int >> 16 << 16 | number)


def written(flat, message):
    """As the CRM writes it, with its flaw."""
    fact, flaw = message.fact, message.flaw
    sent = getattr(crm, fact.name)(flat, fact.deal, 0, TenantId=fact.tenant)
    value, payload = sent.value, sent.value["Payload"]
    value["MessageId"], value["CreatedAt"] = message_id(flat, message.number), fact.at
    if field := _TIMES.get(fact.name):
        payload[field] = fact.until or fact.at
    if flaw == "time" and field:
        payload[field] = payload[field].replace(tzinfo=None)
    elif flaw == "date":
        value["CreatedAt"] = "yesterday"
    elif flaw in ("time", "tenant", "deal"):
        payload["DealId" if flaw == "deal" else "TenantId"] = "?"
    sent.key = _key(fact)
    return sent


def record_of(flat, message, now):
    sent = written(flat, message)
    return Record(sent.topic, 0, message.number, sent.key, sent.encoded, [], _ms(now))


def event_of(flat, message, now):
    """A sound one. It skips the bytes, which would cost more than the rule does."""
    fact = message.fact
    payload = _PAYLOADS[fact.name]((fact.deal, fact.tenant, flat), fact)
    record = Record(payload.topic, 0, message.number, _key(fact), None, [], _ms(now))
    return Event(record, flat, message_id(flat, message.number), fact.at, None, payload, ())


def _key(fact):
    return fact.deal.bytes if fact.name in ("completed", "deal_cancelled") else fact.episode.booking


def _ms(moment):
    return int(moment.timestamp() * 1000)
