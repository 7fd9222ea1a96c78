"""A JSON Schema for each topic that we read or write, generated from the types."""

from typing import Annotated, Any, Literal
from uuid import UUID

import msgspec
from msgspec import Meta, Raw

from domain.deals.deliveries import Card, Notification
from domain.deals.endings import DealCancelledWithReason
from domain.deals.enums import DocumentStatus
from domain.deals.events import NOTIFICATIONS, DocumentStatusChanged
from domain.objects.crm_events import CHESSBOARD, DealCancelled
from domain.objects.property_object import STATUS_TOPIC, StatusChanged
from domain.text import MAX_REASON_CHARS
from domain.wire.envelope import Envelope, Wire
from ops.schemas.compatibility import Schema

PAYLOADS: dict[str, type[Wire]] = {
    **{contract.topic: contract for contract in (*CHESSBOARD.contracts, *NOTIFICATIONS.contracts)},
    DealCancelled.topic: DealCancelledWithReason,
    STATUS_TOPIC: StatusChanged,
    Notification.topic: Notification,
    Card.topic: Card,
}


class Money(Wire):
    amount: float
    currency_id: str | int


# What a producer must put in each `Raw` field. No content of theirs makes us refuse an event.
_LENIENT: dict[str, tuple[Any, ...]] = {
    "BookingId": (UUID,),
    "Phase": (Literal["Reserve", "Booking"],),
    "CancelReason": (Annotated[Any, Meta(description="Text.")], None),
    "Price": (Money,),
}
_CONDITIONS: dict[str, Schema] = {
    DocumentStatusChanged.topic: {
        "if": {"properties": {"ToStatus": {"const": DocumentStatus.REJECTED.value}}},
        "then": {
            "required": ["RejectReason"],
            "properties": {
                "RejectReason": {"type": "string", "minLength": 1, "maxLength": MAX_REASON_CHARS}
            },
        },
    }
}


def schema_of(topic: str, payload: type[Wire]) -> Schema:
    generated = msgspec.json.schema(Envelope[_describable(payload)])  # type: ignore[misc]
    schema: Schema = _inlined({"$ref": generated["$ref"]}, generated["$defs"])
    schema["properties"]["Payload"] |= _CONDITIONS.get(topic, {})
    del schema["description"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema | {"title": topic}


def generate() -> dict[str, Schema]:
    """By topic."""
    return {topic: schema_of(topic, payload) for topic, payload in sorted(PAYLOADS.items())}


def _describable(payload: type[Wire]) -> type[msgspec.Struct]:
    """The contract as the specification has it, in place of our lenient reading."""
    lenient: list[Any] = [
        (field.name, *_LENIENT[field.encode_name])
        for field in msgspec.structs.fields(payload)
        if field.type is Raw
    ]
    return msgspec.defstruct(payload.__name__, lenient, bases=(payload,)) if lenient else payload


def _inlined(node: Any, definitions: Schema) -> Any:
    """Without references, the name of a class is no part of a contract."""
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    return {key: _inlined(value, definitions) for key, value in node.items() if key != "$ref"}
