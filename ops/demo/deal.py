"""The second story: one deal from draft to sale, as its investor and its chat see it."""

from decimal import Decimal
from functools import partial
from uuid import UUID

from domain.deals.deal import Terms
from domain.deals.deliveries import Card, Notification
from domain.deals.endings import Money
from domain.deals.enums import DealStatus, DocumentType
from domain.deals.events import DEAL_BOOKINGS, MESSENGER, NOTIFICATIONS
from domain.state import Status
from domain.wire.envelope import Envelope
from infra.clock import new_id, utc_now
from infra.telemetry import Telemetry
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.lookup import load_deal
from ops.deals.producer import Producer
from ops.demo.day import day_ending
from ops.demo.stage import Stage, Story, expect, heading, narrate
from ops.files.events import send_events
from ops.terminal.output import print_table, stdout
from persistence.database import Connection
from persistence.deals import deliveries
from persistence.deals.deliveries import D
from persistence.views import object_views

# As in booking.jsonl and building.csv.
DEAL = UUID("d3a10c57-84be-4e62-b9f0-2c6a71e4d908")
FLAT, NUMBER = UUID("a170b338-3926-4059-b28c-105d1fb17c23"), "6"

INVESTOR, AGENT, MANAGER = new_id(), new_id(), new_id()
REASON = "Не видна страница с пропиской"
STAGES = ["Application", "Booking", "Sale", "Completed"]
REVIEWS = [
    "Requested",
    "Uploaded",
    "UnderReview",
    "Rejected",
    "Uploaded",
    "UnderReview",
    "Accepted",
]


async def tell(stage: Stage) -> None:
    heading(f"Flat {NUMBER}: a deal from draft to sale")
    narrate(
        "An agent opens a deal and engages the developer. The events of booking.jsonl book the "
        "flat and move the deal. The investor's passport is requested and rejected, its "
        "replacement is accepted, and the developer's manager completes the deal."
    )
    producer = Producer(stage.database, Telemetry("demo", "error"))
    deals = Deals(producer)
    await _engage_and_book(stage, deals)
    await _review_passport(stage, Documents(producer))
    await deals.start_sale(DEAL, Terms(contract_type="DDU"), MANAGER)
    await deals.complete(DEAL, Money(Decimal(12_480_000), "RUB"), MANAGER)
    await _show_flat(stage, Status.SOLD, "After deal-completed")
    await _show_notifications(stage)
    await _show_cards(stage)


STORY = Story(tell, (DEAL_BOOKINGS.name, NOTIFICATIONS.name, MESSENGER.name))


async def _engage_and_book(stage: Stage, deals: Deals) -> None:
    await deals.create(deal_id=DEAL, object_id=FLAT, investor_id=INVESTOR, agent_id=AGENT)
    await deals.engage(
        DEAL,
        sell_manager_id=MANAGER,
        intent_confirmed=True,
        fixation_approved=True,
        terms=Terms(payment_method="Mortgage"),
        by=AGENT,
    )
    await send_events(stage.settings, day_ending(utc_now(), "booking.jsonl", stage.settings.home))
    await _show_flat(stage, Status.BOOKED, "After the booking events")

    async def is_booked(connection: Connection) -> bool:
        return (await load_deal(connection, DEAL))[0].status is DealStatus.BOOKING

    await stage.until("the booking to move the deal", is_booked)
    stdout.print("The booking has moved the deal from Application to Booking by itself.")


async def _review_passport(stage: Stage, documents: Documents) -> None:
    first = (await documents.request(DEAL, DocumentType.CLIENT_PASSPORT, MANAGER)).document_id

    async def is_announced(connection: Connection) -> bool:
        told = await deliveries.find(connection, Notification, DEAL)
        return any(each.payload.document_id == first for each in told)

    await stage.until("the investor to hear of the request", is_announced)
    await documents.upload(first, INVESTOR)
    await documents.review(first, MANAGER)
    await documents.reject(first, REASON, MANAGER)
    second = (await documents.upload(first, INVESTOR)).document_id
    await documents.review(second, MANAGER)
    await documents.accept(second, MANAGER)


async def _show_flat(stage: Stage, status: Status, when: str) -> None:
    async def has_status(connection: Connection) -> bool:
        flat = await object_views.one(connection, FLAT)
        return flat is not None and flat.status == status

    await stage.until(f"flat {NUMBER} to be {status}", has_status)
    stdout.print(f"{when}, flat {NUMBER} is {status}.")


async def _show_notifications(stage: Stage) -> None:
    heading("The investor's notifications")
    found = await _delivered(stage, Notification, 3 * len(STAGES) + len(REVIEWS))
    # Stages and documents come on two topics, which have no mutual order.
    found.sort(key=lambda each: each.changed_at)
    print_table(["Text"], ([each.text] for each in found if each.recipient_user_id == INVESTOR))
    told = [
        [each.to_status for each in found if each.recipient_user_id == user_id]
        for user_id in (INVESTOR, AGENT, MANAGER)
    ]
    expect("what each member was told", told, [STAGES[:2] + REVIEWS + STAGES[2:], STAGES, STAGES])
    expect("texts with the reason", sum(REASON in each.text for each in found), 1)


async def _show_cards(stage: Stage) -> None:
    heading("The cards in the deal's chat")
    cards = await _delivered(stage, Card, len(STAGES))
    print_table(["Sequence", "Text"], ([card.sequence, card.text] for card in cards))
    expect("the cards", [(c.sequence, c.to_status) for c in cards], list(enumerate(STAGES, 1)))


async def _delivered(stage: Stage, kind: type[D], count: int) -> list[D]:
    """What is stored, once there are `count` of them and their topic has as many."""
    find = partial(deliveries.find, kind=kind, deal_id=DEAL)

    async def are_stored(connection: Connection) -> bool:
        return len(await find(connection)) >= count

    await stage.until(f"{count} messages for {kind.topic}", are_stored)
    stored: list[Envelope[D]] = await stage.query(find)
    published = {record.value for record in await stage.published(kind.topic)}
    expect(f"the messages on {kind.topic}", len(published), len(stored))
    return [each.payload for each in stored]
