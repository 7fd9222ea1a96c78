"""The rules of the two consumers, on real Postgres."""

import json
from datetime import timedelta
from uuid import UUID, uuid4

import pytest

from actors.deals.messenger import MessengerRepository
from actors.deals.notifications import NotificationsRepository
from actors.shard.commands import Wake
from infra import metrics
from infra.clock import utc_now
from infra.telemetry import series
from tests.deals.events import (
    AGENT,
    EVERYONE,
    INVESTOR,
    MANAGER,
    REASON,
    cards,
    document,
    members,
    notifications,
    opened,
    stage,
)
from tests.support.crm import TENANT, at
from tests.support.jobs import purge
from tests.support.world import apply

DEAL, PASSPORT = uuid4(), uuid4()


@pytest.fixture
def notifier(world, telemetry):
    return world.shard(NotificationsRepository, telemetry)


@pytest.fixture
def messenger(world, telemetry):
    return world.shard(MessengerRepository, telemetry)


async def told(world):
    return [(UUID(n["RecipientUserId"]), n["ToStatus"]) for n in await notifications(world)]


async def codes(world):
    return [letter["error_code"] for letter in await world.open_letters()]


async def test_a_stage_goes_to_every_member_and_a_document_to_the_investor_alone(world, notifier):
    twice = opened(DEAL, roles=EVERYONE)
    twice.value["Payload"]["Members"].append({"UserId": AGENT, "Role": "SellManager"})
    await apply(notifier, twice, stage(DEAL, 1))
    await apply(notifier, document(DEAL, PASSPORT, 2))
    assert await told(world) == [*((u, "Booking") for u in EVERYONE), (INVESTOR, "Uploaded")]
    assert await world.count("outbox") == 4


async def test_events_that_overtake_their_deal_wait_and_resume_in_time_order(world, notifier):
    await apply(notifier, document(DEAL, PASSPORT, 3, "UnderReview"), stage(DEAL, 2))
    await apply(notifier, document(DEAL, PASSPORT, 1))
    assert await told(world) == []
    await apply(world.shard(NotificationsRepository), opened(DEAL, roles={INVESTOR: "Investor"}))
    assert [status for _, status in await told(world)] == ["Uploaded", "Booking", "UnderReview"]
    assert await world.count("waiting_events") == 0


async def test_a_document_waits_for_an_investor_without_holding_back_stages(world, notifier):
    await apply(notifier, document(DEAL, PASSPORT, 1), stage(DEAL, 2))
    await apply(notifier, opened(DEAL, roles={AGENT: "Agent"}))
    assert await told(world) == [(AGENT, "Booking")]
    await apply(notifier, members(DEAL, 3))
    assert await told(world) == [(AGENT, "Booking"), (INVESTOR, "Uploaded")]


async def test_a_deal_that_never_comes_ends_in_a_dead_letter_that_can_be_replayed(world):
    world.configure(not_found_backoff_s=(1,))
    notifier, early = world.shard(NotificationsRepository), document(DEAL, PASSPORT, 1)
    await apply(notifier, early)
    await apply(notifier, wakes=[Wake(DEAL, utc_now() + timedelta(seconds=5))])
    assert await codes(world) == ["CHESSBOARD_DEAL_NOT_FOUND"]
    await apply(notifier, opened(DEAL))
    for _ in range(2):
        await notifier.replay([early.record()])
    assert (await told(world), await codes(world)) == ([(INVESTOR, "Uploaded")], [])


async def test_the_newest_list_of_members_wins(world, notifier):
    await apply(notifier, members(DEAL, 5, {MANAGER: "SellManager"}), opened(DEAL), stage(DEAL, 6))
    assert await told(world) == [(MANAGER, "Booking")]


async def test_a_new_member_hears_of_what_overtook_the_list_but_not_of_earlier_stages(world):
    batches = [opened(DEAL), stage(DEAL, 1), stage(DEAL, 2, ToStatus="Sale")]
    for each in [*batches, members(DEAL, 2, EVERYONE), members(DEAL, 2, EVERYONE)]:
        await apply(world.shard(NotificationsRepository), each)
    assert (await told(world))[4:] == [(MANAGER, "Sale")]


async def test_another_tenants_events_reach_nobody(world, notifier, messenger):
    other = {"TenantId": uuid4()}
    await apply(notifier, stage(DEAL, 1, **other), opened(DEAL))
    await apply(notifier, document(DEAL, PASSPORT, 2, **other), members(DEAL, 3, EVERYONE, **other))
    await apply(messenger, opened(DEAL), stage(DEAL, 1, **other))
    await apply(messenger, stage(unannounced := uuid4(), 1), stage(unannounced, 2, **other))
    assert await codes(world) == ["CHESSBOARD_DEAL_TENANT_MISMATCH"] * 5
    assert [card["DealId"] for card in await cards(world)] == [str(unannounced)]
    await apply(notifier, stage(DEAL, 4))
    assert await told(world) == [(INVESTOR, "Booking"), (AGENT, "Booking")]


async def test_another_tenants_event_that_comes_first_does_not_take_the_deal(
    world, notifier, messenger
):
    other = {"TenantId": uuid4()}
    await apply(notifier, members(DEAL, 9, {uuid4(): "Investor"}, **other))
    await apply(messenger, stage(DEAL, 9, **other))
    for shard in (notifier, messenger):
        await apply(shard, opened(DEAL), stage(DEAL, 1))
        await apply(shard, opened(DEAL, 2, **other))

    assert await told(world) == [(INVESTOR, "Booking"), (AGENT, "Booking")]
    assert (await cards(world))[-1]["TenantId"] == str(TENANT)
    assert await codes(world) == ["CHESSBOARD_DEAL_TENANT_MISMATCH"] * 2


async def test_the_guard_is_per_document_and_passes_a_new_status_of_the_same_instant(
    world, notifier, telemetry
):
    await apply(notifier, opened(DEAL), document(DEAL, PASSPORT, 2, "UnderReview"))
    await apply(
        world.shard(NotificationsRepository, telemetry),
        document(DEAL, PASSPORT, 1),
        document(DEAL, PASSPORT, 2, "Accepted"),
        document(DEAL, PASSPORT, 2, "UnderReview"),
        document(DEAL, uuid4(), 1),
    )
    assert [status for _, status in await told(world)] == ["UnderReview", "Accepted", "Uploaded"]
    assert telemetry.collect().counters[series(metrics.DOCUMENT_GUARD_HITS, {})] == 2


async def test_two_shards_number_one_deals_cards_without_gaps_or_repeats(world, messenger):
    rival = world.shard(MessengerRepository)
    for t, shard in enumerate([messenger, rival, messenger, messenger, rival]):
        await apply(shard, stage(DEAL, t))
    stored = await cards(world)
    assert [card["Sequence"] for card in stored] == [1, 2, 3, 4, 5]
    assert stored == sorted(stored, key=lambda card: card["ChangedAt"])
    assert await world.count("outbox") == 5


async def test_any_unknown_value_is_kept_as_it_came_and_counted_under_one_label(
    world, notifier, messenger, telemetry
):
    values = ["Escrow", "", "a\0b", 7, "x" * 50_000]
    changes = [stage(DEAL, 1, ToStepGroup=each, ToStatus=each) for each in values]
    await apply(messenger, *changes)
    await apply(notifier, *changes, opened(DEAL, roles={INVESTOR: "Investor", AGENT: "Notary"}))
    assert [card["ToStatus"] for card in await cards(world)] == values
    assert {n["Text"] for n in await notifications(world)} == {"Этап сделки изменён"}
    assert (len(await told(world)), await codes(world)) == (10, [])
    counters = telemetry.collect().counters
    for consumer, unknown in (("messenger", 5), ("notifications", 6)):
        labels = {"consumer": consumer, "to_step_group": "unknown", "to_status": "unknown"}
        assert counters[series(metrics.STAGE_TRANSITIONS, labels)] == 5
        assert counters[series(metrics.UNKNOWN_ENUMS, {"consumer": consumer})] == unknown


async def test_the_reason_reaches_the_investor_and_no_log_history_or_letter(
    world, notifier, telemetry
):
    def rejected(**fields):
        return document(DEAL, uuid4(), 1, "Rejected", **{"RejectReason": REASON} | fields)

    await apply(notifier, rejected(), opened(DEAL), rejected(RejectReason=f"\0{REASON}"))
    await apply(notifier, rejected(TenantId=uuid4()), rejected(ChangedAt=REASON))
    await apply(notifier, rejected(RejectReason=None))
    refusal = "Документ «Паспорт клиента» отклонён"
    texts = [n["Text"] for n in await notifications(world)]
    assert texts == [f"{refusal}. Причина: {REASON}"] * 2 + [refusal]
    reasons = await world.sql("select reason from history union select reason from dead_letters")
    report = telemetry.collect()
    assert "Иванов" not in report.logs.decode() + str(reasons)
    assert "Rejected(reason=***)" in report.logs.decode()
    assert report.counters[series(metrics.DOCUMENT_TRANSITIONS, {"to_status": "Rejected"})] == 3
    delays = report.histograms[series(metrics.DELIVERY_DELAY, {"consumer": "notifications"})]
    assert sum(delays.counts) == 3
    assert delays.total / 3 == pytest.approx((utc_now() - at(1)).total_seconds(), rel=0.05)


async def test_dotnet_spellings_are_read_and_unset_ids_are_not_trusted(world, notifier, messenger):
    camel = opened(DEAL, Members=[{"userId": INVESTOR.hex.upper(), "role": "Investor"}])
    nobody = members(DEAL, 1, {UUID(int=0): "Investor"})
    await apply(notifier, camel, nobody, document(DEAL, PASSPORT, 2, "Rejected", rejectReason="x"))
    assert [n["Text"][-10:] for n in await notifications(world)] == ["Причина: x"]
    assert [each["reason"] for each in await world.open_letters()] == ["`UserId` is all zeros"]
    await apply(
        messenger, stage(DEAL, 1, changedByUserId=AGENT), stage(DEAL, 2, ChangedByUserId="0" * 32)
    )
    assert [card["ChangedByUserId"] for card in await cards(world)] == [str(AGENT), None]


async def test_another_contract_version_warns_and_is_handled(world, messenger, telemetry):
    newer = stage(DEAL, 1)
    newer.value["Version"] = 2
    await apply(messenger, newer)
    assert len(await cards(world)) == 1
    last = json.loads(telemetry.collect().logs.splitlines()[-1])
    assert (last["Level"], last["Warnings"]) == ("warning", ["contract-version"])


async def test_retention_forgets_ended_deals_and_keeps_those_in_progress(world, notifier):
    ended = uuid4()
    await apply(notifier, opened(DEAL), opened(ended), stage(ended, 1, ToStatus="Cancelled"))
    await world.sql("update deal_views set dormant_since = dormant_since - interval '2 years'")
    await world.sql("update deliveries set recorded_at = now() - interval '2 years'")
    await apply(notifier, stage(DEAL, 1))
    await purge(world.settings)
    assert await world.sql("select deal_id from deal_views") == [{"deal_id": DEAL}]
    assert {n["DealId"] for n in await notifications(world)} == {str(DEAL)}


async def test_an_earlier_status_of_the_same_instant_does_not_notify_again(world, notifier):
    statuses = "Accepted", "UnderReview", "Uploaded", "Rejected"
    await apply(notifier, opened(DEAL), *(document(DEAL, PASSPORT, 2, each) for each in statuses))
    assert await told(world) == [(INVESTOR, "Accepted")]


async def test_each_type_of_document_is_named_in_its_own_words(world, notifier):
    names = {
        "ClientPassport": "Паспорт клиента",
        "BookingContract": "Договор бронирования",
        "SignedBookingContract": "Подписанный договор бронирования",
        "BookingPaymentProof": "Подтверждение оплаты брони",
        "ContractDraftDocument": "Документ для подготовки договора",
        "SaleContract": "Договор ДДУ/ДКП",
        "SignedSaleContract": "Подписанный договор ДДУ/ДКП",
        "PaymentProof": "Подтверждение оплаты",
        "RosreestrDocument": "Документ Росреестра",
        "Other": "Прочее",
    }
    await apply(
        notifier, opened(DEAL), *(document(DEAL, uuid4(), 1, DocumentType=t) for t in names)
    )
    texts = [each["Text"] for each in await notifications(world)]
    assert texts == [f"Документ «{name}» загружен" for name in names.values()]


async def test_a_letter_caused_by_a_numeric_role_says_so_and_replays_once_the_layout_names_it(
    world, tmp_path
):
    world.configure(not_found_backoff_s=())
    upload = document(DEAL, PASSPORT, 1)
    await apply(world.shard(NotificationsRepository), opened(DEAL, roles={INVESTOR: 0}), upload)
    assert "[enums.Role]" in (await world.open_letters())[0]["reason"]

    layout = 'payload = "value.Payload"\nmessage_id = "value.MessageId"\n'
    layout += 'created_at = "value.CreatedAt"\n[enums.Role]\nInvestor = 0\n'
    (tmp_path / "crm.toml").write_text(layout)
    world.configure(layout=str(tmp_path / "crm.toml"))
    await world.shard(NotificationsRepository).replay([upload.record()])

    assert await told(world) == [(INVESTOR, "Uploaded")]
