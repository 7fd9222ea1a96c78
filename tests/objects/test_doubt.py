"""A claim that was never judged keeps its flat off sale until something answers it."""

from uuid import uuid4

import pytest

from actors.shard.commands import Wake
from domain.objects import table
from domain.objects.crm_events import CHESSBOARD
from tests.objects.flat import REPAIR, Flat
from tests.support import crm
from tests.support.crm import now
from tests.support.world import apply

A, B = uuid4(), uuid4()
NO_OFFSET = "2026-01-01T10:00:00"
DOUBTED = "Hidden", "Doubt"


async def set_aside(world, *messages):
    events = [CHESSBOARD.read(each.record()) for each in messages]
    await world.shard().set_aside(events, "a bad night")
    await world.adopt()


async def test_an_unreadable_sale_outlasts_the_timer_and_a_late_expiry(flat):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.completed, A, 2, CompletedAt=NO_OFFSET)
    await flat.sweep()
    assert await flat.off_sale() == ("Reserved", "Doubt")

    await flat.hears(crm.expired, A, 3)
    assert await flat.off_sale() == DOUBTED
    shown = await flat.shown()
    assert (shown["StatusSource"], shown["WhyOffSale"][0]["Reason"]) == ("Crm", "Doubt")

    await flat.hears(crm.completed, A, 2)
    assert await flat.off_sale() == ("Sold",)


async def test_an_unreadable_sale_counts_before_an_expiry_in_its_own_batch(world, flat):
    await flat.hears(crm.created, A, 1)
    sale = crm.completed(flat.id, A, 2, CompletedAt=NO_OFFSET)
    await apply(world.shard(), crm.expired(flat.id, A, 3), sale)
    sent = [each["Payload"] for each in await world.unsent_json()]
    assert [each["ToStatus"] for each in sent if not each["Implied"]] == ["Reserved", "Hidden"]


@pytest.mark.parametrize(
    ("answer", "deal", "ends_as"),
    [
        (crm.confirmed, A, ("Booked",)),
        (crm.created, B, ("Reserved",)),
        (crm.cancelled, A, ("Free",)),
        (crm.cancelled, B, DOUBTED),
    ],
    ids=["a later stage", "another deal", "its release", "another deal's release"],
)
async def test_an_unreadable_reservation_hides_until_answered(world, flat, answer, deal, ends_as):
    await flat.hears(crm.created, A, 1, ReserveExpiresAt="soon")
    assert await flat.off_sale() == DOUBTED

    await flat.hears(answer, deal, 2)

    assert await flat.off_sale() == ends_as
    assert len(await world.open_letters()) == (ends_as == DOUBTED)


async def test_a_flat_that_is_imported_after_its_unreadable_claim_is_never_free(world, chessboard):
    flat = Flat(world, chessboard, uuid4())
    await flat.hears(crm.created, A, 1, ReserveExpiresAt="soon")
    assert (await flat.read("import", Status="Free")).json["OnSale"] == 0
    assert await flat.off_sale() == DOUBTED


async def test_a_stale_claim_and_another_tenants_cast_no_doubt(world, flat):
    await flat.hears(crm.cancelled, A, 2)
    await flat.hears(crm.created, A, 1, ReserveExpiresAt="soon")
    await flat.hears(crm.created, B, 3, ReserveExpiresAt="soon", TenantId=uuid4())
    assert (await flat.off_sale(), len(await world.open_letters())) == (("Free",), 2)

    await flat.hears(crm.created, B, 3, TenantId="unreadable")
    assert await flat.off_sale() == DOUBTED


async def test_a_correction_answers_a_claim_whose_date_was_unreadable(world, flat):
    whole = crm.created(flat.id, A, 1)
    await apply(world.shard(), crm.Message(whole.topic, whole.value | {"CreatedAt": NO_OFFSET}))
    assert await flat.off_sale() == DOUBTED
    await apply(world.shard(), whole)
    assert (await flat.off_sale(), await world.open_letters()) == (("Reserved",), [])


async def test_a_replay_that_can_read_the_claim_answers_it_under_the_persons_name(
    world, chessboard, flat, tmp_path
):
    await flat.hears(crm.completed, A, 1, CompletedAt=NO_OFFSET)
    (layout := tmp_path / "layout.toml").write_text(
        'payload = "value.Payload"\nmessage_id = "value.MessageId"\n'
        'created_at = "value.CreatedAt"\ntimezone = "Europe/Moscow"'
    )

    await chessboard("dlq", "replay", "--all", "--by", "anna", CHESSBOARD_LAYOUT=str(layout))

    (sale,) = [each for each in await world.history(flat.id) if each["to_status"] == "Sold"]
    assert (sale["author"], await flat.off_sale()) == ("anna", ("Sold",))
    assert await world.open_letters() == []


async def test_the_sweep_spares_a_flat_whose_own_actor_failed(world, flat, monkeypatch):
    await flat.hears(crm.created, A, 1)
    await flat.hears(crm.created, B, 0, TenantId=uuid4())
    monkeypatch.setattr(table, "look_up", lambda *_: 1 / 0)

    await apply(world.shard(), crm.completed(flat.id, A, 2))
    await flat.sweep()

    assert await flat.off_sale() == ("Reserved", "Doubt")


async def test_a_claim_on_a_locked_flat_is_heeded_once_the_lock_is_gone(world, flat):
    locker = await world.connect()
    await locker.execute("begin; select from objects for update")
    await apply(world.shard(), crm.created(flat.id, A, 1, ReserveExpiresAt="soon"))
    await locker.close()
    assert await world.count("rechecks") == 1

    await apply(world.shard(), wakes=[Wake(flat.id)])

    assert (await flat.off_sale(), await world.count("rechecks")) == (DOUBTED, 0)


async def test_a_bad_night_with_a_two_column_export_leaves_a_true_booking_off_sale(
    world, chessboard, flat
):
    await flat.hears(crm.created, A, 1)
    await set_aside(world, crm.confirmed(flat.id, A, 2))
    await flat.sweep()
    assert (await flat.reconcile(now(), *REPAIR, Status="Booked")).code == 1
    await chessboard("dlq", "discard", "--code", "set-aside", "--reason", "as the runbook said")
    await flat.sweep()

    assert await flat.off_sale() == ("Reserved", "Doubt")
    attention = (await chessboard("status", "--json")).json["Attention"]
    assert "dead-letters" in [each["Kind"] for each in attention]
    assert len(await world.unsent(CHESSBOARD.dlq_topic)) == 1

    whole = {"HoldDealId": A, "BookedUntil": crm.at(90_000)}
    ran = await flat.reconcile(now(), *REPAIR, "--max-changes", 0, Status="Booked", **whole)
    assert (ran.code, await flat.off_sale(), await world.open_letters()) == (0, ("Booked",), [])


async def test_a_newer_whole_row_closes_what_was_set_aside_and_an_older_one_does_not(world, flat):
    await set_aside(world, crm.completed(flat.id, A, 1000), crm.cancelled(flat.id, B, 1000))
    await flat.reconcile(999, *REPAIR, Status="Free")
    assert await flat.off_sale() == DOUBTED

    ran = await flat.reconcile(now(), *REPAIR, Status="Free")

    assert (ran.code, ran.json["LettersClosed"], await flat.off_sale()) == (0, 2, ("Free",))


async def test_a_discard_says_how_many_go_on_sale_and_is_refused_over_the_limit(world, chessboard):
    await world.add_flats(flats := [uuid4() for _ in range(3)])
    await set_aside(world, *(crm.created(each, A, 1) for each in flats))
    await chessboard("objects", "hide", flats[0])

    refused = await chessboard("dlq", "discard", "--all", "--max-changes", 1)
    assert (refused.code, "put 2 objects on sale" in refused.err) == (1, True)
    assert await world.count("objects where status = 'Free'") == 0

    assert "go on sale: 2" in (await chessboard("dlq", "discard", "--all")).err
    assert await world.count("objects where status = 'Free'") == 2
    assert (await chessboard("verify")).code == 0


async def test_in_the_order_of_arrival_nothing_casts_doubt(world, chessboard):
    world.configure(ordering="arrival")
    flat = Flat(world, chessboard, await world.add_flat())
    await flat.hears(crm.created, A, 1, ReserveExpiresAt="soon")
    assert (await flat.off_sale(), len(await world.open_letters())) == (("Free",), 1)
