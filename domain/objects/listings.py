"""What the inventory can say about an object. It is heard when its word changes.

A list that repeats the word only advances its date, so that an older list loses to it.
"""

from datetime import datetime

from msgspec.structs import replace

from domain.edits import Action
from domain.objects.details import PLACE, Details
from domain.objects.inventory import WORDS, InventoryWord
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import OF_THE_INVENTORY, Reason
from domain.objects.statements import Statement
from domain.state import FREE, HIDDEN, SOLD, Source, Status
from domain.steps import Step

_SAID = {
    InventoryWord.ON_SALE: "the inventory has it on sale",
    InventoryWord.WITHDRAWN: "the inventory has it off sale",
    InventoryWord.SELLERS_HOLD: "the seller holds it outside the CRM",
    InventoryWord.UNLISTED: "the inventory's complete list lacks it",
    InventoryWord.SOLD: "sold outside the CRM",
}


class Listing(Statement, frozen=True, kw_only=True):
    """A row of its list has this status, or a complete list has no row."""

    action: Action = Action.IMPORT
    source: Source = Source.TALENT
    word: InventoryWord
    sold_at: datetime | None = None

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        word, at, last = self.word, self.as_of or now, flat.last_said
        if at < last.word_at or flat.archived_at:
            return False
        was, sold_at = flat.memory.inventory, None
        if word is last.word and not self._is_another_sale(flat):
            flat.last_said = replace(last, word_at=at)
            return False
        if self._adds_nothing(flat):
            # A word that a person has overruled is news again once the list has said another.
            is_overruled = word is InventoryWord.SELLERS_HOLD and not (was.reason or was.sold_at)
            kept = InventoryWord.ON_SALE if is_overruled else last.word
            flat.last_said = replace(last, word=kept, word_at=at)
            return False
        flat.last_said = replace(last, word=word, word_at=at)
        if flat.state.status is SOLD:
            sold_at = was.sold_at  # Only a relisting ends a sale.
        elif word is InventoryWord.SOLD and at >= was.relisted_at:
            sold_at = self.sold_at or at
        is_recanted = sold_at is not None and word is InventoryWord.ON_SALE
        flat.memory.amend_inventory(
            reason=word.reason, sold_at=sold_at, heard_at=at, is_recanted=is_recanted
        )
        if was.is_disputed:  # A person who has acknowledged that word is to hear of this one.
            flat.memory.amend_inventory(is_disputed=False)
            step.ends_dispute = True
        step.reason = _SAID[word]
        return True

    def _is_another_sale(self, flat: PropertyObject) -> bool:
        standing = flat.memory.inventory
        is_later = self.sold_at is not None and self.sold_at > standing.relisted_at
        is_sold = standing.sold_at or flat.state.status is SOLD
        return self.word is InventoryWord.SOLD and standing.is_relisted and is_later and not is_sold

    def _adds_nothing(self, flat: PropertyObject) -> bool:
        if self.word is InventoryWord.SELLERS_HOLD:
            return flat.state.hold_deal_id is not None  # It echoes the CRM's hold.
        standing = flat.memory.inventory
        is_gone = bool(standing.reason or standing.sold_at or flat.state.status is SOLD)
        has_said_so = flat.last_said.word is not InventoryWord.ON_SALE
        return self.word is InventoryWord.UNLISTED and is_gone and has_said_so


class Describe(Statement, frozen=True, kw_only=True):
    """A row of its list has these details. None says nothing, and a price of zero means none."""

    action: Action = Action.DESCRIBE
    source: Source = Source.TALENT
    details: Details

    def record(self, flat: PropertyObject, step: Step, now: datetime) -> bool:
        if flat.archived_at:
            return False
        at, last, said, old = self.as_of or now, flat.last_said, self.details, flat.details
        new, price = old, old.price
        if said.has_labels:
            new = said.over(old) if at >= last.labels_at else old.over(said)
            last = replace(last, labels_at=max(at, last.labels_at))
        if said.price is not None and at >= last.price_at:
            is_news = last.price is None or said.price != last.price
            if is_news and at >= flat.memory.repriced_at:
                price = said.price or None
            last = replace(last, price=said.price, price_at=at)
        flat.last_said = last
        if not flat.describe(new if price is new.price else new._replace(price=price), step):
            return False
        step.source = self.source
        if new.labels == old.labels:
            step.edit = Action.REPRICE
        elif moves := [name for name in PLACE if getattr(old, name) != getattr(new, name)]:
            step.edit = Action.RENUMBER
            step.reason = ", ".join(_moved(name, old, new) for name in moves)
        return True


def word_of(
    status: Status | None, off_sale: tuple[Reason, ...] | None, flat: PropertyObject | None = None
) -> InventoryWord | None:
    """What the inventory says by a row. Our own list, which has `OffSale`, says only its part."""
    if status is None or off_sale is None:
        return WORDS[status] if status else None
    own = next((each for each in off_sale if each in OF_THE_INVENTORY), None)
    if flat and (status, own) == (flat.state.status, flat.memory.inventory.reason):
        return None
    if flat and status is FREE and not off_sale:
        return None  # It was exported before the inventory's word, and does not lift that.
    if status is HIDDEN and off_sale:
        return InventoryWord(own) if own else None
    return WORDS[status]


def _moved(name: str, old: Details, new: Details) -> str:
    was = getattr(old, name)
    return f"{name} {'none' if was is None else was} → {getattr(new, name)}"
