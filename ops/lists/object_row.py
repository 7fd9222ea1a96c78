"""What a list or an export says of one object."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from domain.objects.kind import Kind
from domain.objects.reasons import Reason
from domain.state import HELD, Status


class ObjectRow(NamedTuple):
    """None leaves a stored value as it is. A new object's row needs a status."""

    id: UUID
    tenant_id: UUID
    project_id: UUID
    section: str | None = None
    floor: int | None = None
    number: str | None = None
    status: Status | None = None
    hold_deal_id: UUID | None = None
    reserved_until: datetime | None = None
    booked_until: datetime | None = None
    sold_at: datetime | None = None
    project_name: str | None = None
    building: str | None = None
    rooms: int | None = None
    area: Decimal | None = None
    price: Decimal | None = None
    """Zero removes the stored one."""
    kind: Kind | None = None
    off_sale: tuple[Reason, ...] | None = None
    """The reasons that our own list gives. None if the file has no such column."""

    @property
    def held_until(self) -> datetime | None:
        return self.reserved_until if self.status == Status.RESERVED else self.booked_until

    @property
    def is_whole(self) -> bool:
        """False for a hold that lacks its deal or its timer."""
        return self.status not in HELD or bool(self.hold_deal_id and self.held_until)
