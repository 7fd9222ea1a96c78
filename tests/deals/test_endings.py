"""Which flat a deal's end is about, and erasing an ended deal."""

import asyncio
from decimal import Decimal
from uuid import uuid4

import pytest

from actors.deals.notifications import NotificationsRepository
from domain.deals.deal import PipelineStep, Terms
from domain.deals.endings import Money
from domain.deals.enums import DocumentType, StepGroup
from domain.errors import RefusedError
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.producer import Producer
from persistence.database import Database
from persistence.schema import tables
from tests.deals import events
from tests.deals.events import INVESTOR, MANAGER, REASON, draft, engage
from tests.support import crm
from tests.support.world import apply

PRICE = Money(Decimal(9_500_000), "RUB")
NAME = "Иванов"


@pytest.fixture
def deals(producer):
    return Deals(producer)


async def in_sale(deals, flat):
    deal = await engage(deals, await draft(deals, flat))
    await deals.book(deal)
    await deals.start_sale(deal, Terms(contract_type="DDU"))
    return deal


async def deliver(world, name):
    topic = f"pin.crm.{name}.v1"
    await apply(world.shard(), *(crm.Message(topic, m.value) for m in await world.unsent(topic)))


async def statuses(world, *flats):
    return [(await world.flat(flat))["status"] for flat in flats]


async def test_a_deal_sells_the_flat_that_it_holds_and_not_the_one_it_was_made_for(world, deals):
    first, held = await world.add_flat(), await world.add_flat()
    deal = await in_sale(deals, first)
    await apply(world.shard(), crm.created(held, deal, 0))

    assert (await deals.complete(deal, PRICE, MANAGER)).property_object_id == held

    await deliver(world, "deal-completed")
    assert await statuses(world, first, held) == ["Free", "Sold"]


async def test_a_cancelled_deal_releases_the_flat_that_it_holds(world, deals):
    deal, held = await in_sale(deals, await world.add_flat()), await world.add_flat()
    await apply(world.shard(), crm.created(held, deal, 0))

    await deals.cancel(deal, "no mortgage")

    await deliver(world, "deal-cancelled")
    assert await statuses(world, held) == ["Free"]


async def test_a_deal_is_not_completed_on_a_flat_that_another_has_or_that_is_in_doubt(world, deals):
    taken, sold = await world.add_flat(), await world.add_flat("Sold")
    torn = await in_sale(deals, await world.add_flat())
    holds = [crm.created(await world.add_flat(), torn, 0) for _ in range(2)]
    await apply(world.shard(), crm.created(taken, uuid4(), 0), *holds)

    for deal, cause in (
        (await in_sale(deals, taken), "is held by deal"),
        (await in_sale(deals, sold), "is Sold already"),
        (torn, "holds objects"),
    ):
        with pytest.raises(RefusedError, match=cause):
            await deals.complete(deal, PRICE, MANAGER)
        with pytest.raises(RefusedError, match=cause):
            await deals.move(deal, PipelineStep.of(StepGroup.COMPLETED), by=MANAGER, price=PRICE)
    assert await world.unsent("pin.crm.deal-completed.v1") == []


async def test_of_two_deals_that_complete_on_one_free_flat_at_once_one_is_refused(
    world, deals, telemetry
):
    flat, other = await world.add_flat(), Database(world.settings)
    sellers = deals, Deals(Producer(other, telemetry))
    sales = [each.complete(await in_sale(deals, flat), PRICE, MANAGER) for each in sellers]

    results = await asyncio.gather(*sales, return_exceptions=True)

    other.close()
    assert sorted(type(each).__name__ for each in results) == ["Deal", "RefusedError"]


async def tables_with(world, text):
    """Bytes show as hex, and JSON may have its letters escaped."""
    forms = text, text.encode().hex(), text.encode("unicode_escape").hex()
    query = "select from {} as t where t::text ~ $1 limit 1"
    return {name for name in tables() if await world.sql(query.format(name), "|".join(forms))}


async def test_erasing_leaves_a_deals_free_text_in_no_table_and_records_who_did_it(
    world, producer, deals, chessboard
):
    documents, notifier = Documents(producer), world.shard(NotificationsRepository)
    deal, bystander = [await engage(deals, await draft(deals)) for _ in range(2)]
    await deals.book(deal)
    await deals.start_sale(deal, Terms(f"за счёт {NAME}а", f"как у {NAME}а"))
    await deals.move(deal, PipelineStep.of(StepGroup.PAYMENT, f"ждём {NAME}а"))
    for each, reason in ((deal, REASON), (bystander, "Петров")):
        document = (await documents.upload_new(each, DocumentType.OTHER, INVESTOR)).document_id
        await documents.review(document, MANAGER)
        await documents.reject(document, reason, MANAGER)
        await apply(notifier, events.opened(each))
        await apply(notifier, events.document(each, document, 1, "Rejected", RejectReason=reason))
    unreadable = events.document(deal, uuid4(), 2, "Rejected", RejectReason=REASON, ChangedAt="?")
    await apply(notifier, unreadable)
    await apply(world.shard(), crm.Message("pin.crm.deal-cancelled.v1", f"{deal} {NAME}".encode()))
    erase = "deals", "erase", deal, "--reason", "request 17", "--by", "anna", "--json"

    assert "has not ended" in (await chessboard(*erase)).err
    await deals.cancel(deal, f"{NAME} передумал")
    assert "dlq discard 1 2" in (await chessboard(*erase)).err
    await chessboard("dlq", "discard", 1, 2)
    stores = {"deals", "documents", "deal_timeline", "deliveries", "dead_letters", "outbox"}
    assert await tables_with(world, NAME) == stores
    erased = (await chessboard(*erase)).json

    assert await tables_with(world, NAME) == set()
    assert await tables_with(world, "Петров") == {"documents", "deliveries", "outbox"}
    assert list(erased.values())[1:] == [1, 1, 1, 1, 2, 3]
    *_, entry = (await chessboard("deals", "timeline", deal, "--json")).json
    assert (entry["Kind"], entry["Author"], entry["Reason"]) == ("DealErased", "anna", "request 17")
    assert (await chessboard("deals", "show", deal, "--json")).json["Status"] == "Cancelled"
    assert (await chessboard("dlq", "show", 1)).code == 0

    await apply(notifier, events.document(deal, uuid4(), 3, "Rejected", RejectReason=REASON))
    assert (await events.notifications(world))[-1]["Text"].endswith("отклонён")
    assert set(list((await chessboard(*erase)).json.values())[1:]) == {0}


async def test_a_deal_that_only_the_notifications_know_is_erased_too(world, chessboard):
    deal, notifier = uuid4(), world.shard(NotificationsRepository)
    erase = "deals", "erase", deal, "--reason", "request 17"
    assert "There is no deal" in (await chessboard(*erase)).err
    await apply(notifier, events.document(deal, uuid4(), 1, "Rejected", RejectReason=REASON))
    assert "is waiting" in (await chessboard(*erase)).err
    await world.sql("delete from waiting_events")
    await apply(notifier, events.opened(deal))
    await apply(notifier, events.document(deal, uuid4(), 1, "Rejected", RejectReason=REASON))
    assert "has not ended" in (await chessboard(*erase)).err
    await apply(notifier, events.stage(deal, 2, ToStatus="Cancelled", ToStepGroup="Cancelled"))

    assert (await chessboard(*erase)).code == 0

    assert await tables_with(world, NAME) == set()
    assert (await world.history(deal))[-1]["event_type"] == "Erase"
