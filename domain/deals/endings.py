"""The deal-completed and deal-cancelled contracts, as their producer fills them in."""

from decimal import Decimal

import msgspec
from msgspec import Raw

from domain.errors import RefusedError
from domain.objects.crm_events import DealCancelled
from domain.text import checked_text
from domain.wire.envelope import FrozenWire

_MAX_AMOUNT = Decimal(10) ** 18
_MAX_DECIMALS = 4
_ENCODER = msgspec.json.Encoder(decimal_format="number")


class Money(FrozenWire, frozen=True):
    amount: Decimal
    currency_id: str

    def __post_init__(self) -> None:
        checked_text(self.currency_id, "a currency", 50)
        amount = self.amount
        if not (amount.is_finite() and 0 < amount < _MAX_AMOUNT):
            raise RefusedError("the price must be above zero and have at most 18 whole digits")
        if amount != round(amount, _MAX_DECIMALS):
            raise RefusedError(f"the price may have at most {_MAX_DECIMALS} decimals")

    def __repr__(self) -> str:
        return f"Money(***, {self.currency_id!r})"

    def sealed(self) -> Raw:
        """As the contract holds it: bytes that nothing parses or prints."""
        return Raw(_ENCODER.encode(self))


class DealCancelledWithReason(DealCancelled):
    """The deal was cancelled. The chessboard does not read the reason."""

    cancel_reason: str | None = None
