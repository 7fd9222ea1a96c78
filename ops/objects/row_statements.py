"""What a row of a list or of an export says to the rule."""

from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

from domain.edits import Action
from domain.objects.details import Details
from domain.objects.listings import Describe, Listing, word_of
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import OF_THE_INVENTORY, Reason
from domain.objects.snapshots import Snapshot
from domain.objects.statements import Hide, Statement
from domain.state import HELD, Source, State, Status
from ops.lists.object_row import ObjectRow
from ops.lists.times import is_same_time

_HUNDREDTH = Decimal("0.01")
_NOT_SAID = Reason.DOUBT, Reason.ARCHIVED


def details_of(row: ObjectRow) -> Details:
    area, price = _as_stored(row.area), _as_stored(row.price)
    return Details(
        row.building, row.section, row.floor, row.number, row.rooms, area, row.kind, price
    )


def of_new(row: ObjectRow, flat: PropertyObject, at: datetime, *, is_crm: bool) -> list[Statement]:
    said: list[Statement] = [Describe(details=details_of(row), as_of=at)]
    if row.status is Status.HIDDEN and row.off_sale:
        word = word_of(row.status, row.off_sale)
        said += [Listing(word=word, as_of=at)] if word else []
        # Our own list. A doubt or an archiving cannot be restated, so a hide stands in for it.
        others = (each for each in row.off_sale if each not in OF_THE_INVENTORY)
        hides = {Reason.HIDE if each in _NOT_SAID else each for each in others}
        return said + [Hide(adds=each, as_of=at) for each in sorted(hides)]
    return said + _of_status(row, flat, at, None, is_crm=is_crm)


def of_stored(
    row: ObjectRow, flat: PropertyObject, at: datetime, *, is_crm: bool
) -> list[Statement]:
    """A snapshot states statuses and holds, and no details."""
    said = _of_status(row, flat, at, flat, is_crm=is_crm)
    if is_crm:
        return said
    details = details_of(row)
    if row.off_sale is not None and details.price == flat.details.price:
        details = details._replace(price=None)  # Our own list only repeats whoever set it.
    return [Describe(details=details, as_of=at), *said]


def snapshot_of(
    row: ObjectRow,
    flat: PropertyObject,
    as_of: datetime,
    action: Action,
    reason: str,
    *,
    relist: bool,
) -> Snapshot:
    """A whole row, as the CRM's word."""
    status, until = Status(row.status or Status.FREE), row.held_until
    if row.hold_deal_id == flat.memory.holder:
        # The row may give a timer less exactly.
        known = filter(None, (flat.state.held_until, flat.memory.swept))
        until = next((each for each in known if is_same_time(each, until)), until)
    sold_at = row.sold_at or as_of
    if (sale := flat.memory.sale) and is_same_time(sale.sold_at, sold_at):
        sold_at = sale.sold_at
    state = State(
        status,
        as_of,
        Source.OPERATOR,
        row.hold_deal_id if status in HELD else None,
        until if status is Status.RESERVED else None,
        until if status is Status.BOOKED else None,
        sold_at if status is Status.SOLD else None,
    )
    return Snapshot(action=action, reason=reason, as_of=as_of, state=state, may_relist=relist)


def _of_status(
    row: ObjectRow,
    flat: PropertyObject,
    at: datetime,
    stored: PropertyObject | None,
    *,
    is_crm: bool,
) -> list[Statement]:
    """A hold that lacks its deal or timer is the seller's own."""
    if row.status and is_crm and row.is_whole:
        reason = f"as of {at.isoformat()}"
        return [snapshot_of(row, flat, at, Action.IMPORT, reason, relist=False)]
    word = word_of(row.status and Status(row.status), row.off_sale, stored)
    return [Listing(word=word, sold_at=row.sold_at, as_of=at)] if word else []


def _as_stored(amount: Decimal | None) -> Decimal | None:
    return None if amount is None else Decimal(amount).quantize(_HUNDREDTH, ROUND_HALF_UP)
