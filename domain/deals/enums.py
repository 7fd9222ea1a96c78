"""The enums of the two contracts. The CRM may add values to any of them at any time."""

from enum import StrEnum
from functools import cache
from typing import Annotated, TypeAlias

from msgspec import Meta

from domain.wire.contracts import EnumNumbers
from domain.wire.envelope import MAX_NOTE_CHARS
from domain.wire.spelling import folded

EnumValue: TypeAlias = str | int
"""An enum as it came: perhaps a newer value, or the number that .NET writes by default."""


class StepGroup(StrEnum):
    APPLICATION = "Application"
    BOOKING = "Booking"
    CONTRACT = "Contract"
    PAYMENT = "Payment"
    REGISTRATION = "Registration"
    COMPLETED = "Completed"
    CANCELLED = "Cancelled"


class DealStatus(StrEnum):
    DRAFT = "Draft"
    APPLICATION = "Application"
    BOOKING = "Booking"
    SALE = "Sale"
    COMPLETED = "Completed"
    CANCELLED = "Cancelled"


class Role(StrEnum):
    INVESTOR = "Investor"
    AGENT = "Agent"
    SELL_MANAGER = "SellManager"


class DocumentStatus(StrEnum):
    REQUESTED = "Requested"
    UPLOADED = "Uploaded"
    UNDER_REVIEW = "UnderReview"
    ACCEPTED = "Accepted"
    REJECTED = "Rejected"


class DocumentType(StrEnum):
    CLIENT_PASSPORT = "ClientPassport"
    BOOKING_CONTRACT = "BookingContract"
    SIGNED_BOOKING_CONTRACT = "SignedBookingContract"
    BOOKING_PAYMENT_PROOF = "BookingPaymentProof"
    CONTRACT_DRAFT = "ContractDraftDocument"
    SALE_CONTRACT = "SaleContract"
    SIGNED_SALE_CONTRACT = "SignedSaleContract"
    PAYMENT_PROOF = "PaymentProof"
    ROSREESTR = "RosreestrDocument"
    OTHER = "Other"


ENUMS: tuple[type[StrEnum], ...] = (Role, StepGroup, DealStatus, DocumentStatus, DocumentType)
FINAL_STATUSES = (DealStatus.COMPLETED, DealStatus.CANCELLED)


def _today(enum: type[StrEnum]) -> Meta:
    return Meta(examples=[each.value for each in enum])


# For fields, so that their JSON Schemas list the known values without refusing others.
AnyStepGroup: TypeAlias = Annotated[EnumValue, _today(StepGroup)]
AnyDealStatus: TypeAlias = Annotated[EnumValue, _today(DealStatus)]
AnyRole: TypeAlias = Annotated[EnumValue, _today(Role)]
AnyDocumentStatus: TypeAlias = Annotated[EnumValue, _today(DocumentStatus)]
AnyDocumentType: TypeAlias = Annotated[EnumValue, _today(DocumentType)]


def is_known(value: EnumValue, enum: type[StrEnum]) -> bool:
    return value in enum.__members__.values()


def named(value: EnumValue, enum: type[StrEnum], numbers: EnumNumbers) -> EnumValue:
    """A number is never guessed: taking an agent for the investor would show them private words."""
    if isinstance(value, str) and not value.isdecimal():
        return _by_spelling(enum).get(folded(value), value)
    given = numbers.get(enum.__name__, {})
    return next((name for name, number in given.items() if str(number) == str(value)), value)


@cache
def _by_spelling(enum: type[StrEnum]) -> dict[str, str]:
    return {folded(each.value): each.value for each in enum}


def brief(value: EnumValue) -> str:
    """For logs and history: of bounded length, and without the NUL that Postgres text refuses."""
    return str(value)[:MAX_NOTE_CHARS].replace("\0", "\\0")
