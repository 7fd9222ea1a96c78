"""What the inventory, a developer's list, has said of an object."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from domain.objects.facts import NEVER
from domain.objects.reasons import Reason
from domain.state import Status


class InventoryWord(StrEnum):
    """It has one at a time, and knows nothing of the CRM's deals."""

    ON_SALE = "OnSale"
    WITHDRAWN = "Withdrawn"
    SELLERS_HOLD = "SellersHold"
    SOLD = "Sold"
    UNLISTED = "Unlisted"

    @property
    def reason(self) -> Reason | None:
        return _REASONS.get(self)


WORDS = {
    Status.FREE: InventoryWord.ON_SALE,
    Status.RESERVED: InventoryWord.SELLERS_HOLD,
    Status.BOOKED: InventoryWord.SELLERS_HOLD,
    Status.SOLD: InventoryWord.SOLD,
    Status.HIDDEN: InventoryWord.WITHDRAWN,
}
"""What a list says by a row's status."""

_REASONS = {
    InventoryWord.WITHDRAWN: Reason.WITHDRAWN,
    InventoryWord.SELLERS_HOLD: Reason.SELLERS_HOLD,
    InventoryWord.UNLISTED: Reason.UNLISTED,
}


class LastSaid(Struct, frozen=True, gc=False):
    """What its lists said last, whether or not that still stands, each with the newest list's date.

    It is kept apart from the memory, so that a list which only repeats itself locks no object.
    """

    word: InventoryWord = InventoryWord.ON_SALE
    word_at: datetime = NEVER
    price: Decimal | None = None
    """Zero for no price, and None if no list has had the column."""
    price_at: datetime = NEVER
    labels_at: datetime = NEVER


class Inventory(Struct, frozen=True, omit_defaults=True, gc=False):
    """What still stands of its word."""

    reason: Reason | None = None
    sold_at: datetime | None = None
    heard_at: datetime = NEVER
    """When its word last changed."""
    relisted_at: datetime = NEVER
    is_recanted: bool = False
    """It has since said Free of the object that it sold."""
    is_disputed: bool = False
    """A concern has been raised about it."""

    @property
    def is_relisted(self) -> bool:
        """Whether a person has ended a sale since its word last changed."""
        return self.relisted_at > self.heard_at


NO_WORD = Inventory()
