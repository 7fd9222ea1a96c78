"""CRM events as each .NET bus puts them on Kafka, built without the product's own code."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from tests.support import crm

STYLES = {
    "PascalCase": lambda key: key,
    "camelCase": lambda key: key[0].lower() + key[1:],
    "snake_case": lambda key: re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower(),
}


@dataclass
class Stamped(crm.Message):
    timestamp_ms: int | None = None

    def record(self):
        return msgspec.structs.replace(super().record(), timestamp_ms=self.timestamp_ms)


def spelled(value, style):
    if isinstance(value, list):
        return [spelled(item, style) for item in value]
    if isinstance(value, dict):
        return {STYLES[style](key): spelled(item, style) for key, item in value.items()}
    return value


def sent_by(bus, message, style="PascalCase"):
    ours = json.loads(message.encoded)
    key, at, flow = ours["MessageId"], ours["CreatedAt"], ours.get("CorrelationId")
    time = datetime.fromisoformat(at).astimezone(UTC)
    body = spelled(ours["Payload"], style)
    metadata = {"MessageId": key, "CreatedAt": at, "CorrelationId": flow}
    wolverine_time = f"{time:%Y-%m-%d %H:%M:%S:%f} Z"
    value, headers = {
        "pin": (spelled(ours, style), {}),
        "flat": (body | spelled(metadata, style), {}),
        "masstransit": (body, {"MessageId": key, "CorrelationId": flow}),
        "masstransit-envelope": (
            {"messageId": key, "correlationId": flow, "message": body, "sentTime": at, "host": {}},
            {},
        ),
        "wolverine": (body, {"id": key, "sent-at": wolverine_time, "correlation-id": flow}),
        "cap": (body, {"cap-msg-id": str(int(key[-12:], 16) + 10**18), "cap-corr-id": flow}),
        "cloudevents": (
            {"specversion": "1.0", "id": key, "time": at, "correlationid": flow, "data": body},
            {},
        ),
        "cloudevents-binary": (body, {"ce_id": key, "ce_time": at, "ce_correlationid": flow}),
        "debezium": (json.dumps(body), {"id": key}),
    }[bus]
    headers = [(name, text.encode()) for name, text in headers.items() if text]
    timestamp_ms = int(time.timestamp() * 1000)
    return Stamped(message.topic, json.dumps(value).encode(), headers, message.key, timestamp_ms)
