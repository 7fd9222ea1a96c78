"""Who has said what about one flat, and what that forbids. It shares no code with the service."""

from datetime import datetime
from typing import NamedTuple
from uuid import UUID

HELD = "Reserved", "Booked"
MOVES = {
    *(("Free", to) for to in ("Reserved", "Booked", "Sold", "Hidden")),
    *(("Reserved", to) for to in ("Free", "Booked", "Sold")),
    *(("Booked", to) for to in ("Free", "Sold")),
    ("Hidden", "Free"),
}


class WrongError(AssertionError):
    pass


class Fact(NamedTuple):
    """An event of the CRM, or a row of its export. `at` is by its own clock."""

    name: str
    at: datetime
    deal: UUID | None
    tenant: UUID
    until: datetime | None = None
    sold_at: datetime | None = None


class Board(NamedTuple):
    """What a reader sees after a step."""

    status: str = "Free"
    holder: UUID | None = None
    until: datetime | None = None
    sold_at: datetime | None = None
    published: tuple = ()
    """What the step has published, as (from, to, sequence, source, implied)."""
    pending: int = 0


class Word:
    """All that the service has been told."""

    def __init__(self):
        self.claims = []
        self.released = {}
        """By deal, the time up to which its holds have ended."""
        self.swept = {}
        """By deal, the last timer that the sweep took for run out."""
        self.exports = []
        self.ended_sales = set()
        self.is_wished_hidden = self.is_off_sale = self.is_sold_elsewhere = False
        self.inventory = "Free"
        self.moves = {}
        """By tenant, when the flat left it."""

    def crm(self, fact):
        if fact.name == "export":
            self.exports.append(fact)
        if fact.until or fact.sold_at:
            self.claims.append(fact)
        elif fact.deal:
            self.release(fact.deal, fact.at)

    def release(self, deal, at):
        self.released[deal] = max(at, self.released.get(deal, at))

    def listing(self, status, board):
        """The inventory is heard when its word changes. It knows nothing of the CRM's holds."""
        word = "Hidden" if status in HELD else status
        if word == self.inventory or (status in HELD and board.holder):
            return
        is_gone = self.is_off_sale or self.is_sold_elsewhere or board.status == "Sold"
        if word is None and is_gone and self.inventory != "Free":
            return
        self.inventory, self.is_off_sale = word, word in ("Hidden", None)
        if board.status != "Sold":
            self.is_sold_elsewhere = word == "Sold"

    def unhide(self):
        self.is_off_sale &= self.is_wished_hidden
        self.is_wished_hidden = False

    @property
    def is_withdrawn(self):
        return self.is_wished_hidden or self.is_off_sale

    def against_sale(self):
        """A word that the flat is not on sale, which nothing newer has answered."""
        if self.is_withdrawn or self.is_sold_elsewhere:
            return "a person or the inventory has taken it off sale"
        return next((claim for claim in self.claims if not self._is_answered(claim)), None)

    def is_swept(self, deal, until):
        return deal in self.swept and until <= self.swept[deal]

    def _is_answered(self, claim):
        is_outdated = any(
            each.at > claim.at and not (claim.sold_at and each.sold_at == claim.sold_at)
            for each in self.exports
        )
        if is_outdated or self._has_wrong_tenant(claim):
            return True
        is_released = self.released.get(claim.deal, claim.at) > claim.at
        newer = [each for each in self.claims if each.at > claim.at]
        is_followed = any(each.deal != claim.deal for each in newer)
        if claim.sold_at:
            return claim.sold_at in self.ended_sales or (
                is_followed and (is_released or not claim.deal)
            )
        is_sold = any(each.sold_at for each in newer)
        return is_released or is_followed or is_sold or self.is_swept(claim.deal, claim.until)

    def _has_wrong_tenant(self, claim):
        """It came under a former tenant, and nothing shows that its hold ran during the move."""
        left_at = self.moves.get(claim.tenant)
        if left_at is None or claim.at < left_at:
            return False
        before = [each for each in self.claims if each.at < left_at]
        newest = max(before, key=lambda each: each.at, default=None)
        is_outdated = newest and any(newest.at < each.at for each in self.exports)
        return (
            not newest
            or newest.deal != claim.deal
            or is_outdated
            or (newest.at < self.released.get(claim.deal, newest.at) < claim.at)
        )


class Reader:
    """Follows the status topic, and demands the sixth invariant of it."""

    def __init__(self):
        self.status, self.sequence = "Free", 0

    def take(self, board, *, may_relist):
        for source, target, sequence, *_ in board.published:
            is_relisting = may_relist and (source, target) == ("Sold", "Free")
            if (source, sequence) != (self.status, self.sequence + 1):
                raise WrongError(f"{source} → {target} does not follow {self.status}")
            if (source, target) not in MOVES and not is_relisting:
                raise WrongError(f"the specification has no move {source} → {target}")
            self.status, self.sequence = target, sequence
        if self.status != board.status:
            raise WrongError(f"readers have {self.status}, and the board {board.status}")
        if any(to == "Free" and not implied for _, to, _, _, implied in board.published[:-1]):
            raise WrongError("readers were told that it is on sale, though it never was")
