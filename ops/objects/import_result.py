"""What an import has done, or would do."""

from uuid import UUID

from domain.objects.details import Details
from domain.objects.property_object import PropertyObject
from domain.state import FREE, Status
from domain.wire.envelope import Wire

FIRST_SHOWN = 5


class Kept(Wire):
    property_object_id: UUID
    building: str | None
    section: str | None
    number: str | None
    status: str
    row_status: str


class Affected(Wire):
    """An object before and after. A new one has no `FromStatus`."""

    property_object_id: UUID
    building: str | None
    section: str | None
    number: str | None
    from_status: Status | None
    status: Status
    from_price: float | None
    price: float | None


class ImportResult(Wire):
    rows: int = 0
    created: int = 0
    updated: int = 0
    """Stored objects that got other labels or details."""
    sold: int = 0
    unchanged: int = 0
    status_kept: int = 0
    """Stored objects that are left with a status other than their row's. `Kept` names them."""
    restated: int = 0
    """Stored objects that took their row's status, other than by being sold."""
    replayed: int = 0
    """Events that had come before their object, and are settled."""
    archived: int = 0
    """Rows of archived objects, which change nothing."""
    missing: int = 0
    """Stored objects of a file's projects that the file lacks."""
    withdrawn: int = 0
    """Those of them that a complete file took off sale."""
    on_sale: int = 0
    """Objects that go on sale, new ones included."""
    off_sale: int = 0
    """Objects that were Free, and no longer are."""
    repriced: int = 0
    """Stored objects that got another price."""
    first_on_sale: list[Affected] = []  # noqa: RUF012
    first_off_sale: list[Affected] = []  # noqa: RUF012
    first_repriced: list[Affected] = []  # noqa: RUF012
    kept: list[Kept] = []  # noqa: RUF012

    def count(self, flat: PropertyObject, from_status: Status | None, was: Details) -> None:
        """Note what a buyer will see of the object's change."""
        is_free = flat.state.status is FREE
        if is_free and from_status is not FREE:
            self.on_sale += 1
            _mention(self.first_on_sale, flat, from_status, was)
        elif from_status is FREE and not is_free:
            self.off_sale += 1
            _mention(self.first_off_sale, flat, from_status, was)
        if from_status and flat.details.price != was.price:
            self.repriced += 1
            _mention(self.first_repriced, flat, from_status, was)


def _mention(
    first: list[Affected], flat: PropertyObject, from_status: Status | None, was: Details
) -> None:
    if len(first) < FIRST_SHOWN:
        now = flat.details
        old, new = (None if each.price is None else float(each.price) for each in (was, now))
        place = now.building, now.section, now.number
        first.append(Affected(flat.id, *place, from_status, flat.state.status, old, new))
