"""The two state machines, move by move."""

from datetime import timedelta
from decimal import Decimal
from itertools import pairwise, product
from uuid import UUID, uuid4

import pytest
from msgspec.structs import replace

from domain.deals import deal as deals
from domain.deals import document as documents
from domain.deals.deal import NO_TERMS, PipelineStep, Terms
from domain.deals.endings import Money
from domain.deals.enums import DocumentStatus, DocumentType, StepGroup
from domain.errors import RefusedError
from tests.deals.events import AGENT, INVESTOR, MANAGER
from tests.support.crm import START, TENANT

GATE = {"intent_confirmed": True, "fixation_approved": True, "terms": Terms("Cash")}
PRICE = Money(Decimal(9_500_000), "RUB")
DRAFT = deals.create(
    uuid4(),
    START,
    tenant_id=TENANT,
    object_id=uuid4(),
    investor_id=INVESTOR,
    agent_id=AGENT,
    terms=Terms(contract_type="DDU"),
).after
REQUESTED = documents.request(DRAFT, uuid4(), DocumentType.OTHER, START, MANAGER).after


def drag(group):
    price = PRICE if group is StepGroup.COMPLETED else None
    return lambda deal: deals.move(deal, START, MANAGER, PipelineStep.of(group, "x"), None, price)


MOVES = {
    "engage": lambda deal: deals.engage(deal, START, AGENT, sell_manager_id=MANAGER, **GATE),
    "book": lambda deal: deals.book(deal, START, None),
    "start": lambda deal: deals.start_sale(deal, START, None, NO_TERMS),
    "complete": lambda deal: deals.complete(deal, START, MANAGER, PRICE),
    "return": lambda deal: deals.return_to_application(deal, START, None),
    "cancel": lambda deal: deals.cancel(deal, START, None, "why"),
} | {str(group): drag(group) for group in StepGroup}
TO_SALE = dict.fromkeys(["Contract", "Payment", "Registration"], "Sale")
EARLY = {"Application": "Application", "Booking": "Booking", "cancel": "Cancelled"}


def after(path):
    deal = DRAFT
    for name in path.split():
        deal = MOVES[name](deal).after
    return deal


@pytest.mark.parametrize(
    ("path", "legal"),
    [
        ("", {"engage": "Application", "cancel": "Cancelled"}),
        ("engage", EARLY | TO_SALE | {"book": "Booking"}),
        ("engage book", EARLY | TO_SALE | {"return": "Application", "start": "Sale"}),
        (
            "engage book start",
            EARLY | TO_SALE | dict.fromkeys(["complete", "Completed"], "Completed"),
        ),
        ("engage book start complete", {"cancel": "Cancelled"}),
        ("cancel", {}),
    ],
)
def test_a_deal_makes_these_moves_and_no_others(path, legal):
    made = {}
    for name, move in MOVES.items():
        try:
            made[name] = move(after(path)).after.status
        except RefusedError:
            continue
    assert made == legal


@pytest.mark.parametrize(
    ("unmet", "cause"),
    [
        ({"intent_confirmed": False}, "confirmed intent"),
        ({"fixation_approved": False}, "approved fixation"),
        ({"terms": NO_TERMS}, "payment method"),
    ],
)
def test_the_gate_names_what_is_missing(unmet, cause):
    with pytest.raises(RefusedError, match=cause):
        deals.engage(DRAFT, START, AGENT, sell_manager_id=MANAGER, **GATE | unmet)


def test_dragging_does_not_bypass_the_guard_or_publish_a_move_that_is_none():
    booked = replace(after("engage book"), terms=Terms("Cash"))
    with pytest.raises(RefusedError, match="contract type"):
        MOVES["Payment"](booked)
    with pytest.raises(RefusedError, match="already on"):
        deals.move(booked, START, None, booked.step)


def test_only_the_sell_manager_completes():
    with pytest.raises(RefusedError, match="sell manager"):
        deals.complete(after("engage book start"), START, AGENT, PRICE)


def test_a_developer_sees_neither_a_cancelled_draft_nor_another_tenants_deal():
    assert not after("cancel").is_visible_to(TENANT)
    assert not after("engage").is_visible_to(uuid4())


def test_times_rise_though_the_clock_stands_still_or_runs_back():
    times = [after(path).updated_at for path in ("", "engage", "engage book")]
    assert all(earlier < later for earlier, later in pairwise(times))
    slow = START - timedelta(hours=1)
    change = documents.advance(REQUESTED, DocumentStatus.UPLOADED, slow, INVESTOR)
    assert change.events[0].changed_at > REQUESTED.updated_at


@pytest.mark.parametrize("amount", ["0", "-777", "NaN", "sNaN", "Infinity", "777e99", "777.00001"])
def test_an_impossible_price_is_refused_without_being_repeated(amount):
    with pytest.raises(RefusedError) as refusal:
        Money(Decimal(amount), "RUB")
    assert "777" not in str(refusal.value)


def test_a_document_makes_these_moves_and_no_others():
    made = set()
    for source, target in product(DocumentStatus, list(DocumentStatus)[1:]):
        try:
            documents.advance(replace(REQUESTED, status=source), target, START, MANAGER, "why")
        except RefusedError:
            continue
        made.add(f"{source}>{target}")
    legal = "Requested>Uploaded Uploaded>UnderReview UnderReview>Accepted UnderReview>Rejected"
    assert made == set(legal.split())


def test_a_rejection_needs_a_reason_of_at_most_1000_characters():
    def reject(reason):
        reviewed = replace(REQUESTED, status=DocumentStatus.UNDER_REVIEW)
        return documents.advance(reviewed, DocumentStatus.REJECTED, START, MANAGER, reason)

    assert reject("я" * 1000).events[0].reject_reason == "я" * 1000
    for reason in (None, " \n", "я" * 1001, "я\0", "я\udc80"):
        with pytest.raises(RefusedError, match=r"^a reason[^я]+$"):
            reject(reason)


def test_an_ended_deal_takes_no_new_document():
    with pytest.raises(RefusedError, match="final"):
        documents.upload_new(after("cancel"), uuid4(), DocumentType.OTHER, START, INVESTOR)


def test_an_id_that_readers_would_refuse_is_never_published():
    with pytest.raises(RefusedError, match="all zeros"):
        documents.advance(REQUESTED, DocumentStatus.UPLOADED, START, UUID(int=0))
