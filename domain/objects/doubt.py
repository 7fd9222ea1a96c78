"""Doubt: an open letter may be about a hold or a sale, so the object is kept off sale.

Doubt has no store of its own. It is derived from the object's open letters and its memory, and so
does not depend on the order of arrival.
"""

from contextlib import suppress
from datetime import UTC, datetime
from enum import IntEnum
from uuid import UUID

from msgspec import Struct

from domain.objects.crm_events import BookingConfirmed, BookingCreated, DealCompleted
from domain.objects.facts import ANY_BOOKING, NEVER, booking_of
from domain.objects.memory import Memory
from domain.objects.ordering import LARGEST_ZONE_MISTAKE
from domain.outcomes import ErrorCode
from domain.wire.contracts import Consumer, Payload
from domain.wire.messages import Record

UNJUDGED = ErrorCode.INVALID, ErrorCode.UNPROCESSABLE, ErrorCode.SET_ASIDE, ErrorCode.DOUBTED
"""The codes of the letters that the rule has never judged."""


class Stage(IntEnum):
    """How far a deal had come. All but a release are claims."""

    RELEASE = 0
    RESERVATION = 1
    BOOKING = 2
    SALE = 3


CLAIMS: dict[Stage, type[Payload]] = {
    Stage.RESERVATION: BookingCreated,
    Stage.BOOKING: BookingConfirmed,
    Stage.SALE: DealCompleted,
}
STAGES = {contract: stage for stage, contract in CLAIMS.items()}


class Unjudged(Struct, frozen=True, gc=False):
    """As much as can be read of an open letter that the rule has never judged."""

    key: str
    """The letter's fingerprint."""
    stage: Stage
    at: datetime
    heard_at: datetime
    deal_id: UUID | None = None
    tenant_id: UUID | None = None
    message_id: UUID | None = None
    booking: int = ANY_BOOKING
    is_own: bool = False
    """The service wrote it, and there is no event."""


def stage_of(consumer: Consumer, record: Record) -> Stage:
    return STAGES.get(consumer.contract_of(record.topic), Stage.RELEASE)


def read(consumer: Consumer, key: str, record: Record, heard_at: datetime) -> Unjudged:
    """The record's timestamp stands in for a date that cannot be read, or cannot be true."""
    parts, at = consumer.glean(record), heard_at
    with suppress(ValueError, OverflowError):
        if (record.timestamp_ms or 0) > 0:
            at = min(at, datetime.fromtimestamp((record.timestamp_ms or 0) / 1000, UTC))
    if parts.created_at and parts.created_at - heard_at <= LARGEST_ZONE_MISTAKE:
        at = parts.created_at
    ids = parts.deal_id, parts.tenant_id, parts.message_id
    return Unjudged(key, stage_of(consumer, record), at, heard_at, *ids, booking_of(record.key))


def is_overtaken(memory: Memory, letter: Unjudged) -> bool:
    """Whether a newer export has said all that the letter could."""
    if letter.heard_at <= memory.snapshot_at or letter.at <= memory.stale_until:
        return True
    if letter.is_own and letter.deal_id and letter.at <= memory.sales_stated_at:
        return True
    stated_at = memory.holds_stated_at
    is_older = letter.heard_at <= stated_at or letter.at <= min(memory.floor, stated_at)
    return is_older and letter.stage is not Stage.SALE


def casts_doubt(memory: Memory, tenant_id: UUID, letter: Unjudged) -> bool:
    """A claim does, unless it is another tenant's or something has answered it."""
    owners = None, tenant_id, *(memory.former_tenants or ())
    if letter.stage is Stage.RELEASE or letter.tenant_id not in owners:
        return False
    if is_overtaken(memory, letter):
        return False
    is_answered = _is_sale_answered if letter.stage is Stage.SALE else _is_hold_answered
    follows_a_fast_clock = letter.at <= letter.heard_at and memory.is_misdated_at(letter.at)
    return follows_a_fast_clock or not is_answered(memory, letter)


def says_as_much(one: Unjudged, other: Unjudged) -> bool:
    """Of two letters of the service's own: whether the one stays open as long as the other."""
    return one.stage is Stage.SALE or (other.stage is not Stage.SALE and one.at >= other.at)


def _is_sale_answered(memory: Memory, letter: Unjudged) -> bool:
    """No release answers it: a late `booking-expired` after a sale is normal."""
    for sale in filter(None, (memory.sale, memory.resale)):
        if sale.deal_id == letter.deal_id or (not letter.deal_id and sale.at >= letter.at):
            return True
    return bool(memory.why_sale_is_over(letter.deal_id, letter.at))


def _is_hold_answered(memory: Memory, letter: Unjudged) -> bool:
    deal_id, at = letter.deal_id, letter.at
    if letter.is_own:
        return memory.tells_of_holds_after(at, deal_id)
    if deal_id and memory.release_of(deal_id, at, letter.booking):
        return True
    if deal_id and any(each.said_at >= letter.heard_at for each in memory.ended.get(deal_id, ())):
        return True
    is_another_deals = deal_id is not None and deal_id != memory.holder
    created = memory.created if letter.stage is Stage.RESERVATION or is_another_deals else None
    claims = (each.at for each in (created, memory.confirmed, memory.sale) if each)
    return at < memory.floor or at <= max(claims, default=NEVER)
