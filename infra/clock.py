"""The present time, and ids that sort by it."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeAlias
from uuid import UUID

import msgspec
from uuid_utils import uuid7

Clock: TypeAlias = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC)


def new_id() -> UUID:
    # A third of the cost of any of `UUID`'s own constructors.
    return msgspec.convert(uuid7().bytes, UUID)
