"""The forms that answers share."""

from hashlib import blake2b
from typing import Generic, TypeVar

import msgspec

from domain.wire.envelope import Wire

T = TypeVar("T")


class Page(Wire, Generic[T]):
    """`Next` is null on the last page."""

    items: list[T]
    next: str | None


class Encoded(Generic[T]):
    """An answer as JSON, with its entity tag."""

    def __init__(self, answer: T) -> None:
        self.body = msgspec.json.encode(answer)
        self.tag = f'"{blake2b(self.body, digest_size=16).hexdigest()}"'
