"""An object's place, size and list price."""

from decimal import Decimal
from typing import NamedTuple

from domain.objects.kind import Kind
from domain.steps import Changed

PLACE = "building", "section", "floor", "number"


class Details(NamedTuple):
    building: str | None = None
    section: str | None = None
    floor: int | None = None
    number: str | None = None
    rooms: int | None = None
    area: Decimal | None = None
    kind: Kind | None = None
    """None shows as a flat. Unlike `Flat`, it may yet turn out to be a parking space."""
    price: Decimal | None = None

    @property
    def labels(self) -> tuple[object, ...]:
        """All but the price."""
        return self[:-1]

    @property
    def has_labels(self) -> bool:
        return self[:-1] != _NO_LABELS

    def over(self, other: "Details") -> "Details":
        """These, with the other's values where these have none."""
        if other is NO_DETAILS:
            return self
        return Details._make([b if a is None else a for a, b in zip(self, other, strict=True)])

    def changes_from(self, old: "Details") -> Changed:
        """Those that readers can see."""
        found: Changed = {}
        first = -1 if self.labels == old.labels else 0
        for name, was, now in zip(_NAMES[first:], old[first:], self[first:], strict=True):
            if was is now:
                continue
            if name == "Kind":
                was, now = was or Kind.FLAT, now or Kind.FLAT
            # Comparing a Decimal with None is slow.
            if was is None or now is None or was != now:
                found[name] = {"From": _plain(was), "To": _plain(now)}
        return found


NO_DETAILS = Details()
_NO_LABELS = NO_DETAILS.labels
_NAMES = tuple(name.title() for name in Details._fields)


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return whole if (whole := int(value)) == (exact := float(value)) else exact
    return value
