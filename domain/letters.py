"""Dead letters: what makes two of them the same, and their form on the DLQ topic."""

from hashlib import blake2b
from typing import Any

from domain.steps import Step
from domain.wire.contracts import Event
from domain.wire.messages import Headers, Outgoing, Record


def fingerprint(message: Event[Any] | Record) -> str:
    """Equal for every delivery and replay of one message."""
    if isinstance(message, Event):
        return f"{message.payload.event_type}:{message.message_id}"
    # Offsets alone repeat when a topic is recreated.
    digest = blake2b(message.value or b"", digest_size=16).hexdigest()
    return f"{message.topic}/{message.partition}@{message.offset}:{digest}"


def dlq_message(step: Step, dlq_topic: str) -> Outgoing:
    record = step.record
    assert record is not None
    ours: Headers = [
        ("x-dlq-reason", step.reason.encode()),
        ("x-dlq-error-code", str(step.code).encode()),
        ("x-source-topic", record.topic.encode()),
        ("x-original-partition", str(record.partition).encode()),
        ("x-original-offset", str(record.offset).encode()),
    ]
    # A message that was copied back from the DLQ still carries the old values of these.
    names = {name for name, _ in ours}
    theirs = [header for header in record.headers if header[0] not in names]
    return Outgoing(dlq_topic, record.key, record.value, theirs + ours)
