"""The sixteen acceptance criteria of the two contracts, through real Kafka and Postgres."""

import asyncio
import json
from decimal import Decimal
from uuid import UUID, uuid4

import jsonschema
import msgspec
import pytest
import pytest_asyncio

from domain.deals.changes import Rendering, v1
from domain.deals.deal import PipelineStep, Terms
from domain.deals.deliveries import Card, Notification
from domain.deals.endings import Money
from domain.deals.enums import DocumentType, StepGroup
from domain.deals.events import (
    MESSENGER,
    NOTIFICATIONS,
    DealMembersChanged,
    DealStageChanged,
    DocumentStatusChanged,
)
from domain.errors import RefusedError
from domain.objects.crm_events import CHESSBOARD, DealCancelled, DealCompleted
from domain.objects.property_object import STATUS_TOPIC
from infra.telemetry import Telemetry
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.producer import Producer
from ops.schemas.catalogue import generate
from ops.servers.topics import create_topics
from persistence.database import Database
from persistence.deals.aggregates import DEALS
from tests.deals import events
from tests.deals.events import AGENT, EVERYONE, INVESTOR, MANAGER, REASON, draft, engage
from tests.support import crm
from tests.support.databases import new_world
from tests.support.world import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

CONSUMERS = "chessboard", "notifications", "messenger"
STAGES, STATUSES = DealStageChanged.topic, DocumentStatusChanged.topic
PASSPORT = DocumentType.CLIENT_PASSPORT
SCHEMAS = {topic: jsonschema.Draft202012Validator(each) for topic, each in generate().items()}


class Live:
    def __init__(self, world, running, database):
        self.world, self.telemetry, self.database = world, running.telemetry, database
        producer = Producer(database, Telemetry("crm", "info"))
        self.deals, self.documents = Deals(producer), Documents(producer)

    async def envelopes(self, topic, deal):
        """What Kafka holds about a deal. Each must fit its schema and be keyed as agreed.

        The relay may send a message twice, as after a slow statement. That counts once.
        """

        async def relayed():
            return not await self.world.count("outbox")

        await eventually(relayed)
        found = []
        for record in {each.value: each for each in await self.world.read(topic)}.values():
            if str(deal).encode() in record.value:
                found.append(envelope := json.loads(record.value))
                if topic in SCHEMAS:
                    SCHEMAS[topic].validate(envelope)
                key = envelope["Payload"].get("RecipientUserId", envelope["AggregateId"])
                assert record.key.decode() == key
        return found

    async def published(self, topic, deal):
        return [envelope["Payload"] for envelope in await self.envelopes(topic, deal)]

    async def steps(self, deal, count):
        async def recorded():
            history = await self.world.history(deal)
            return len([step for step in history if step["outcome"] != "waiting"]) >= count

        await eventually(recorded)

    async def flat_becomes(self, flat, status):
        async def has_status():
            return (await self.world.flat(flat))["status"] == status

        await eventually(has_status)

    async def engaged(self, flat=None):
        return await engage(self.deals, await draft(self.deals, flat))

    async def under_review(self):
        deal = await self.engaged()
        document = (await self.documents.upload_new(deal, PASSPORT, INVESTOR)).document_id
        await self.documents.review(document, MANAGER)
        return deal, document

    def warnings(self, deal):
        lines = map(json.loads, self.telemetry.collect().logs.splitlines())
        mine = [line for line in lines if line.get("DealId") == str(deal)]
        return [line["Warnings"] for line in mine if line["Level"] == "warning"]


@pytest.fixture(scope="module")
def shared_world(stack, template, tmp_path_factory):
    with new_world(stack, template, tmp_path_factory.mktemp("deals")) as world:
        yield world


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def live(shared_world):
    world, database = shared_world, Database(shared_world.settings, "test")
    await world.create_topics(*CONSUMERS, partitions=3)
    async with world.running(*CONSUMERS) as running:
        yield Live(world, running, database)
    database.close()
    world.close()
    await asyncio.sleep(0)


def move_of(payload):
    return payload["FromStatus"], payload["ToStatus"]


def v2(event):
    """A breaking change: the two statuses become one object."""
    if not isinstance(event, DealStageChanged | DocumentStatusChanged):
        return None
    payload = msgspec.to_builtins(event)
    payload["Status"] = {"From": payload.pop("FromStatus"), "To": payload.pop("ToStatus")}
    return Rendering(event.topic.replace(".v1", ".v2"), 2, payload)


async def assert_dual_publish_then_sunset(live, topic, deal, moves):
    new_topic = topic.replace(".v1", ".v2")
    await create_topics(live.world.settings, [new_topic], 1)
    before = len(await live.envelopes(topic, deal))
    for versions, move in zip([(v1, v2), (v2,)], moves, strict=True):
        await move(Producer(live.database, Telemetry("crm", "info"), versions))
    (old,) = (await live.envelopes(topic, deal))[before:]
    both, _after_sunset = await live.envelopes(new_topic, deal)
    assert (old["Version"], both["Version"], both["MessageId"]) == (1, 2, old["MessageId"])
    assert tuple(both["Payload"]["Status"].values()) == move_of(old["Payload"])


# pin.crm.deal-stage-changed


async def test_a_move_within_a_group_changes_only_the_step(live):
    deal = await live.engaged()
    await live.deals.move(deal, PipelineStep.of(StepGroup.APPLICATION, "Показ"), by=MANAGER)
    engaged, moved = await live.published(STAGES, deal)
    assert engaged["ToStepId"] == moved["FromStepId"] != moved["ToStepId"]
    assert (moved["FromStepGroup"], moved["ToStepGroup"]) == (None, "Application")
    assert move_of(moved) == ("Application", "Application")
    assert "Показ" not in str(moved)


async def test_engaging_the_developer_adds_its_manager_and_shows_it_the_deal(live):
    async def is_visible():
        async with live.database.connection() as connection:
            return (await DEALS.load(connection, deal))[0].is_visible_to(crm.TENANT)

    deal = await draft(live.deals)
    assert not await is_visible()
    await engage(live.deals, deal)
    assert await is_visible()
    (change,) = await live.published(STAGES, deal)
    assert (*move_of(change), change["ToStepGroup"]) == ("Draft", "Application", "Application")
    assert (change["FromStepId"], change["ChangedByUserId"]) == (None, str(AGENT))
    (joined,) = await live.published(DealMembersChanged.topic, deal)
    assert {UUID(each["UserId"]): each["Role"] for each in joined["Members"]} == EVERYONE
    await live.steps(deal, 5)
    told = await live.published(Notification.topic, deal)
    assert sorted(UUID(each["RecipientUserId"]) for each in told) == sorted(EVERYONE)


async def test_a_move_to_another_group_changes_the_status_and_cancelled_needs_a_reason(live):
    deal = await live.engaged()
    await live.deals.move(deal, PipelineStep.of(StepGroup.BOOKING))
    with pytest.raises(RefusedError, match="reason"):
        await live.deals.move(deal, PipelineStep.of(StepGroup.CANCELLED))
    await live.deals.move(deal, PipelineStep.of(StepGroup.CANCELLED), "передумал")
    changes = (await live.published(STAGES, deal))[1:]
    assert [(c["FromStepGroup"], c["ToStepGroup"], c["ToStatus"]) for c in changes] == [
        ("Application", "Booking", "Booking"),
        ("Booking", "Cancelled", "Cancelled"),
    ]


async def test_a_sale_starts_once_its_terms_are_set_and_completing_it_sells_the_flat(live):
    flat = await live.world.add_flat()
    deal = await live.engaged(flat)
    await live.deals.book(deal)
    with pytest.raises(RefusedError, match="needs a contract type"):
        await live.deals.start_sale(deal)
    await live.deals.start_sale(deal, Terms(contract_type="DDU"))
    await live.deals.complete(deal, Money(Decimal("9500000.50"), "RUB"), MANAGER)
    moves = [move_of(each) for each in await live.published(STAGES, deal)]
    assert moves[2:] == [("Booking", "Sale"), ("Sale", "Completed")]
    (completed,) = await live.published(DealCompleted.topic, deal)
    assert completed["Price"] == {"Amount": 9_500_000.5, "CurrencyId": "RUB"}
    await live.flat_becomes(flat, "Sold")
    assert "unreadable-field" not in str(await live.world.history(flat))
    assert (await live.published(STATUS_TOPIC, flat))[-1]["ToStatus"] == "Sold"


async def test_a_cancellation_also_publishes_deal_cancelled_which_alone_has_the_reason(live):
    flat = await live.world.add_flat()
    deal = await live.engaged(flat)
    await live.world.send(crm.created(flat, deal, 0))
    await live.flat_becomes(flat, "Reserved")
    await live.deals.cancel(deal, "no mortgage")
    change = (await live.published(STAGES, deal))[-1]
    (cancelled,) = await live.published(DealCancelled.topic, deal)
    assert move_of(change) == ("Application", "Cancelled")
    assert cancelled["CancelReason"] == "no mortgage"
    assert "no mortgage" not in str(change)
    await live.flat_becomes(flat, "Free")


async def test_a_redelivered_stage_change_makes_no_second_card_or_notification(live):
    deal = uuid4()
    first, second = events.stage(deal, 1), events.stage(deal, 2, ToStatus="Sale")
    await live.world.send(events.opened(deal), first, first, second, first)
    await live.steps(deal, 10)
    cards = await live.published(Card.topic, deal)
    assert [(card["Sequence"], card["ToStatus"]) for card in cards] == [(1, "Booking"), (2, "Sale")]
    assert len(await live.published(Notification.topic, deal)) == 4


async def test_an_unknown_stage_gets_the_neutral_text_and_a_warning(live):
    deal = uuid4()
    await live.world.send(events.opened(deal), events.stage(deal, 1, ToStepGroup="Escrow"))
    await live.steps(deal, 4)
    results = await live.published(Card.topic, deal) + await live.published(
        Notification.topic, deal
    )
    assert [(r["Text"], r["ToStepGroup"]) for r in results] == [
        ("Этап сделки изменён", "Escrow")
    ] * 3
    assert live.warnings(deal) == [["unknown-enum"]] * 2


async def test_a_breaking_stage_contract_is_published_on_both_topics_until_v1_ends(live):
    deal = await live.engaged()
    moves = lambda p: Deals(p).book(deal), lambda p: Deals(p).return_to_application(deal)
    await assert_dual_publish_then_sunset(live, STAGES, deal, moves)


# pin.crm.document-status-changed


async def test_uploading_a_requested_document_publishes_exactly_one_event(live):
    deal = await live.engaged()
    document = (await live.documents.request(deal, PASSPORT, MANAGER)).document_id
    await live.documents.upload(document, INVESTOR)
    (event,) = await live.envelopes(STATUSES, deal)
    assert move_of(event["Payload"]) == ("Requested", "Uploaded")
    assert event["AggregateId"] == event["Payload"]["DocumentId"] == str(document)


async def test_a_rejection_carries_its_reason_to_the_investor(live):
    deal, document = await live.under_review()
    await live.documents.reject(document, REASON, MANAGER)
    event = (await live.published(STATUSES, deal))[-1]
    assert (*move_of(event), event["RejectReason"]) == ("UnderReview", "Rejected", REASON)
    await live.steps(deal, 8)
    told = await live.published(Notification.topic, deal)
    assert [n["RecipientUserId"] for n in told if REASON in n["Text"]] == [str(INVESTOR)]


async def test_acceptance_is_final(live):
    deal, document = await live.under_review()
    await live.documents.accept(document, MANAGER)
    with pytest.raises(RefusedError, match="the document is Accepted"):
        await live.documents.reject(document, REASON, MANAGER)
    event = (await live.published(STATUSES, deal))[-1]
    assert (*move_of(event), event["RejectReason"]) == ("UnderReview", "Accepted", None)


async def test_an_upload_after_a_rejection_is_a_new_document(live):
    deal, old = await live.under_review()
    await live.documents.reject(old, REASON, MANAGER)
    new = (await live.documents.upload(old, INVESTOR)).document_id
    published = await live.published(STATUSES, deal)
    last_moves = {UUID(each["DocumentId"]): move_of(each) for each in published}
    assert last_moves == {old: ("UnderReview", "Rejected"), new: ("Requested", "Uploaded")}


async def test_a_stale_or_repeated_document_event_makes_no_second_notification(live):
    deal, document = uuid4(), uuid4()
    await live.world.send(events.opened(deal))
    await live.steps(deal, 2)
    accepted, again = (events.document(deal, document, 2, "Accepted") for _ in range(2))
    await live.world.send(accepted, accepted, again, events.document(deal, document, 1))
    await live.steps(deal, 6)
    told = await live.published(Notification.topic, deal)
    assert [each["Text"] for each in told] == ["Документ «Паспорт клиента» принят"]


async def test_a_request_publishes_no_status_event(live):
    deal = await live.engaged()
    await live.documents.request(deal, PASSPORT, MANAGER)
    assert await live.published(STATUSES, deal) == []
    (request,) = await live.published("pin.crm.document-requested.v1", deal)
    assert (request["DocumentType"], request["RequestedByUserId"]) == (PASSPORT, str(MANAGER))


async def test_an_unknown_status_or_type_gets_the_neutral_text_and_a_warning(live):
    deal = uuid4()
    unknown_type = events.document(deal, uuid4(), 2, DocumentType="Visa")
    await live.world.send(
        events.opened(deal), events.document(deal, uuid4(), 1, "Lost"), unknown_type
    )
    await live.steps(deal, 4)
    told = await live.published(Notification.topic, deal)
    assert [(each["DocumentType"], each["ToStatus"], each["Text"]) for each in told] == [
        ("ClientPassport", "Lost", "Статус документа обновлён"),
        ("Visa", "Uploaded", "Статус документа обновлён"),
    ]
    assert live.warnings(deal) == [["unknown-enum"]] * 2


async def test_a_breaking_document_contract_is_published_on_both_topics_until_v1_ends(live):
    deal = await live.engaged()
    document = (await live.documents.upload_new(deal, PASSPORT, INVESTOR)).document_id
    moves = (
        lambda p: Documents(p).review(document, MANAGER),
        lambda p: Documents(p).accept(document, MANAGER),
    )
    await assert_dual_publish_then_sunset(live, STATUSES, deal, moves)


# Beside the chessboard


async def test_a_flood_and_bad_messages_that_block_both_siblings_do_not_stall_the_chessboard(live):
    world, deal, flat = live.world, uuid4(), await live.world.add_flat()
    bad = crm.Message(STAGES, b"\xff not JSON")
    blocker = await world.connect()
    try:
        await blocker.execute("begin; lock table deal_views")
        flood = [events.stage(deal, t) for t in range(1000)]
        await world.send(events.opened(deal, roles={INVESTOR: "Investor"}), bad, *flood)
        await world.send(crm.created(flat, deal, 0))
        await live.flat_becomes(flat, "Reserved")
        assert len(await live.published(STATUS_TOPIC, flat)) == 1
        assert await world.history(deal) == []
    finally:
        await blocker.close()
    for consumer in (MESSENGER, NOTIFICATIONS):
        await world.settled(consumer, waits=False)
        assert [each.value for each in await world.read(consumer.dlq_topic)] == [bad.value]
    assert await world.read(CHESSBOARD.dlq_topic) == []
    cards = [card for card in await events.cards(world) if card["DealId"] == str(deal)]
    assert [card["SourceMessageId"] for card in cards] == [str(e.value["MessageId"]) for e in flood]
