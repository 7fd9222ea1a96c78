"""Reading what can be read of a record that is no valid event. Each part stands or falls alone."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple, TypeVar
from uuid import UUID

import msgspec
from msgspec import Raw

from domain.wire.envelope import InvalidEventError, real_id, real_time
from domain.wire.layout import Layout
from domain.wire.messages import Record
from domain.wire.unpacking import Unpacker

T = TypeVar("T")


class Gleaned(NamedTuple):
    message_id: UUID | None
    created_at: datetime | None
    deal_id: UUID | None
    tenant_id: UUID | None


class Gleaner:
    def __init__(self, layout: Layout) -> None:
        self._zone = layout.zone
        self._with_id = Unpacker(layout, ["message_id"], Raw)
        self._with_time = Unpacker(layout, ["created_at"], Raw)
        self._with_deal = Unpacker(layout, [], id_under("deal_id"))
        self._with_tenant = Unpacker(layout, [], id_under("tenant_id"))

    def glean(self, record: Record) -> Gleaned:
        value, with_id, with_time = record.value, self._with_id, self._with_time

        def created_at() -> datetime:
            found = with_time.created_at(with_time.open(value)[0], record)
            return real_time(found, "", self._zone)

        return Gleaned(
            _if_readable(lambda: with_id.message_id(with_id.open(value)[0], record)),
            _if_readable(created_at),
            _if_readable(lambda: real_id(self._with_deal.open(value)[1].id, "")),
            _if_readable(lambda: real_id(self._with_tenant.open(value)[1].id, "")),
        )


def id_under(field: str) -> type:
    """The shape of a payload of which only one id is read."""
    return msgspec.defstruct("OneId", [("id", UUID)], rename={"id": field}, gc=False)


def _if_readable(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except InvalidEventError:
        return None
