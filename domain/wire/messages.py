"""Kafka messages as plain data, in and out."""

from typing import TypeAlias

from msgspec import Struct

Headers: TypeAlias = list[tuple[str, bytes | None]]


class Record(Struct, array_like=True, frozen=True, gc=False):
    """A message as it was read, byte for byte."""

    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: Headers
    timestamp_ms: int | None = None
    """Kafka's own. Records that schema 2 stored have none."""
    layout: bytes | None = None
    """On an event's record, the layout that read it, unless that was `pin`."""

    def __repr__(self) -> str:
        # The value may hold a deal's amount, which must not reach a log or an error.
        return f"Record({self.topic}/{self.partition}@{self.offset})"


class Outgoing(Struct, array_like=True, frozen=True, gc=False):
    """A message to publish once the transaction that stores it has committed."""

    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers
