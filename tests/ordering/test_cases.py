"""The ordering layer's edges, one by one."""

from itertools import permutations
from uuid import uuid4

import pytest
from msgspec.structs import replace

from domain.objects import ordering
from domain.objects.crm_events import CHESSBOARD
from domain.objects.statements import EndHold, Move, Relist
from domain.state import Source, State, Status
from tests.ordering.census import play_with
from tests.support import crm
from tests.support.in_memory import (
    FLAT,
    FREE,
    NOW,
    dead_letters,
    end_waits,
    final_state,
    new_actor,
    open_letters,
    play,
    published,
    read,
    say,
    snapshot,
    statuses,
    sweep,
)

A, B, C = uuid4(), uuid4(), uuid4()


def holder(actor):
    return actor.flat.state.hold_deal_id


def run(*messages):
    return play(map(read, messages))


def test_history_says_why_an_event_was_stale():
    actor = run(crm.confirmed(FLAT, A, 5), crm.created(FLAT, A, 1))
    assert actor.steps[-1].reason == f"stale: older than the event of {crm.at(5).isoformat()}"


def test_history_says_whose_release_an_event_waited_for():
    actor = run(crm.created(FLAT, A, 1), crm.created(FLAT, B, 3), crm.expired(FLAT, A, 2))

    assert [step.outcome for step in actor.steps] == ["applied", "waiting", "applied", "applied"]
    assert actor.steps[-1].reason == f"waited for deal {A}'s release"


def test_a_booking_stamped_just_before_the_release_by_a_skewed_clock_holds_the_flat():
    history = crm.created(FLAT, A, 1), crm.cancelled(FLAT, A, 5), crm.created(FLAT, B, 4.99)
    assert {holder(run(*order)) for order in permutations(history)} == {B}


@pytest.mark.parametrize("release", [crm.cancelled, crm.deal_cancelled])
def test_an_event_dated_next_year_makes_nothing_stale(release):
    next_year = 365 * 86_400
    actor = run(
        crm.created(FLAT, A, next_year),
        release(FLAT, A, next_year + 1),
        crm.created(FLAT, A, 1),
    )
    assert holder(actor) == A


def test_a_late_release_heals_the_letters_of_the_buyers_who_overtook_it():
    actor = run(
        crm.created(FLAT, A, 1),
        crm.created(FLAT, C, 5),
        crm.cancelled(FLAT, B, 4),
        crm.created(FLAT, B, 3),
    )
    assert len(dead_letters(actor)) == 3

    actor.receive(read(crm.expired(FLAT, A, 2)))

    assert holder(actor) == C
    assert [step.origin.name for step in actor.steps[-3:]] == ["LETTER"] * 3


def test_a_confirmation_that_comes_after_a_newer_created_event_still_books():
    actor = run(crm.created(FLAT, A, 0), crm.created(FLAT, A, 11), crm.confirmed(FLAT, A, 10))
    assert final_state(actor) == ("Booked", A, None, crm.at(10 + 7 * 86_400), None)


def test_a_late_cancellation_between_two_bookings_of_one_deal_is_published_through_free():
    actor = run(crm.confirmed(FLAT, A, 1), crm.created(FLAT, A, 3))

    actor.receive(read(crm.cancelled(FLAT, A, 2)))

    assert final_state(actor) == ("Reserved", A, crm.at(3 + 86_400), None, None)
    assert statuses(actor) == ["Booked", "Free", "Reserved"]
    assert [step.outcome for step in actor.steps[-2:]] == ["implied", "applied"]


def test_a_newer_hold_closes_the_letters_of_a_buyer_who_came_and_went():
    actor = run(crm.created(FLAT, A, 0), crm.created(FLAT, B, 2), crm.expired(FLAT, B, 3))
    assert len(open_letters(actor)) == 2

    actor.receive(read(crm.created(FLAT, A, 4)))
    actor.receive(read(crm.cancelled(FLAT, A, 1)))

    assert (holder(actor), open_letters(actor)) == (A, [])


def test_a_confirmation_dated_before_an_operators_release_does_not_book_again():
    actor = run(crm.created(FLAT, A, 1))
    say(actor, EndHold(deal_id=A))

    actor.receive(read(crm.confirmed(FLAT, A, 2)))
    actor.receive(read(crm.created(FLAT, B, 3)))

    assert statuses(actor) == ["Reserved", "Free", "Reserved"]


def test_an_operators_release_gives_the_flat_to_the_deal_whose_reservation_is_a_letter():
    actor = run(crm.created(FLAT, A, 1), crm.created(FLAT, B, 3))
    say(actor, EndHold(deal_id=A))
    assert (holder(actor), open_letters(actor)) == (B, [])


@pytest.mark.parametrize(
    ("event", "t", "status"),
    [(crm.created, 4, "Free"), (crm.created, 6, "Reserved"), (crm.confirmed, 6, "Booked")],
)
def test_only_a_newer_extension_or_a_confirmation_undoes_the_sweep(event, t, status):
    actor = run(crm.created(FLAT, A, 5, ReserveExpiresAt=crm.at(60)))
    sweep(actor)

    actor.receive(read(event(FLAT, A, t)))

    assert actor.flat.state.status == status


def test_the_sweep_frees_a_booked_flat_and_an_older_reservation_does_not_come_back():
    actor = run(crm.created(FLAT, A, 1), crm.confirmed(FLAT, A, 2, BookingExpiresAt=crm.at(60)))
    sweep(actor)
    actor.receive(read(crm.created(FLAT, A, 1.5)))

    assert statuses(actor) == ["Reserved", "Booked", "Free"]
    assert published(actor)[-1]["StatusSource"] == "HoldExpiry"


def test_a_booking_and_its_sale_with_one_time_end_sold_with_no_letter():
    history = crm.created(FLAT, A, 1), crm.confirmed(FLAT, A, 1), crm.completed(FLAT, A, 1)
    for actor in (run(*order) for order in permutations(history)):
        assert (actor.flat.state.status, dead_letters(actor)) == ("Sold", [])


def test_a_clock_that_is_90_s_ahead_is_still_put_in_order():
    actor = run(crm.cancelled(FLAT, A, 3692), crm.created(FLAT, A, 3691))
    assert actor.flat.state.status == "Free"


MOSCOW = 3600 + 3 * 3600


def test_a_clock_that_is_hours_ahead_is_warned_of_and_still_put_in_order():
    actor = run(crm.cancelled(FLAT, A, MOSCOW + 2), crm.created(FLAT, A, MOSCOW + 1))
    assert actor.flat.state.status == "Free"
    assert all("clock-ahead" in step.cautions for step in actor.steps)


def test_the_dates_of_a_clock_that_has_been_put_right_make_nothing_stale():
    actor = run(
        crm.created(FLAT, A, MOSCOW),
        crm.created(FLAT, B, 12),
        crm.cancelled(FLAT, A, 11),
    )
    assert (statuses(actor), holder(actor)) == (["Reserved", "Free", "Reserved"], B)


def test_an_event_that_was_ahead_when_it_was_sent_is_not_taken_for_right_by_being_read_late():
    actor = run(crm.cancelled(FLAT, A, MOSCOW))
    record = crm.created(FLAT, A, 5).record()
    sent_ms = int(crm.at(5 - 3 * 3600).timestamp() * 1000)

    actor.receive(CHESSBOARD.read(replace(record, timestamp_ms=sent_ms)))

    assert actor.flat.state.status == "Free"


def test_a_release_stamped_just_after_the_next_booking_leaves_no_letter_in_any_order():
    history = crm.created(FLAT, A, 1), crm.created(FLAT, B, 50), crm.cancelled(FLAT, A, 53)
    for order in permutations(map(read, history)):
        for places in ((), (0, 1, 2)):
            actor = play_with(order, end_waits, places)
            assert (holder(actor), open_letters(actor)) == (B, [])


@pytest.mark.parametrize(("deal", "t"), [(C, 51), (A, 70)])
def test_a_release_by_a_stranger_or_long_after_the_next_booking_is_a_letter(deal, t):
    actor = run(crm.created(FLAT, B, 50), crm.created(FLAT, A, 1), crm.cancelled(FLAT, deal, t))
    assert (holder(actor), len(open_letters(actor))) == (B, 1)


def test_a_sale_older_than_the_relisted_one_is_stale_and_another_deals_newer_one_is_not():
    actor = run(crm.completed(FLAT, A, 10))
    say(actor, Relist())

    actor.receive(read(crm.completed(FLAT, C, 9)))
    actor.receive(read(crm.completed(FLAT, B, 11)))

    assert [step.outcome for step in actor.steps[-2:]] == ["skipped-stale", "applied"]


def test_a_terminated_sale_and_a_second_sale_are_warned_of():
    actor = run(
        crm.completed(FLAT, A, 1),
        crm.deal_cancelled(FLAT, C, 2),
        crm.deal_cancelled(FLAT, A, 3),
        crm.completed(FLAT, B, 4),
    )
    assert [step.cautions for step in actor.steps[1:]] == [
        ("late-on-sold",),
        ("late-on-sold", "sale-terminated"),
        ("second-sale",),
    ]


def test_events_up_to_a_snapshot_change_nothing_and_later_ones_apply():
    actor = run(crm.created(FLAT, A, 1), crm.created(FLAT, C, 2))
    booked = State(Status.BOOKED, NOW, Source.OPERATOR, B, booked_until=crm.at(9000))

    snapshot(actor, booked, 1000)
    late = crm.completed(FLAT, C, 700), crm.expired(FLAT, B, 999), crm.expired(FLAT, B, 1001)
    for message in late:
        actor.receive(read(message))

    assert (statuses(actor), open_letters(actor)) == (["Reserved", "Free", "Booked", "Free"], [])


def test_a_snapshot_leaves_a_flat_with_a_newer_event_alone():
    actor = run(crm.created(FLAT, A, 11))
    snapshot(actor, FREE, 10)
    assert holder(actor) == A


def test_a_refused_event_makes_no_older_one_stale():
    actor = run(crm.created(FLAT, A, 1), crm.created(FLAT, B, 9))
    actor.receive(read(crm.confirmed(FLAT, A, 2)))
    assert actor.flat.state.status == "Booked"


@pytest.mark.parametrize("backwards", [False, True])
def test_the_work_per_event_does_not_grow_with_the_events_that_wait(monkeypatch, backwards):
    deals = [uuid4() for _ in range(1000)]
    bookings = [crm.created(FLAT, deal, 2 * n) for n, deal in enumerate(deals)]
    releases = [crm.cancelled(FLAT, deal, 2 * n + 1) for n, deal in enumerate(deals[:-1])]
    decisions, decide = [], ordering.judge
    monkeypatch.setattr(
        ordering, "judge", lambda *args, **kwargs: decisions.append(1) or decide(*args, **kwargs)
    )
    actor = new_actor()

    for message in bookings + (releases[::-1] if backwards else releases):
        actor.receive(read(message))
    end_waits(actor)

    assert (holder(actor), dead_letters(actor)) == (deals[-1], [])
    assert len(decisions) < 5 * (len(bookings) + len(releases))


def test_relisting_never_frees_a_resold_flat_though_the_two_sales_came_in_reverse():
    actor = run(
        crm.completed(FLAT, B, 5), crm.completed(FLAT, A, 1), crm.deal_cancelled(FLAT, A, 2)
    )
    say(actor, Relist())
    assert (statuses(actor), actor.flat.state.sold_at) == (["Sold"], crm.at(5))


def test_a_snapshot_that_says_sold_after_a_termination_outlasts_the_relisting():
    actor = run(crm.completed(FLAT, A, 1), crm.deal_cancelled(FLAT, A, 2))
    snapshot(actor, actor.flat.state, 10)
    say(actor, Relist())
    assert statuses(actor) == ["Sold"]


def test_a_snapshot_can_be_repeated():
    actor = run(crm.created(FLAT, A, 1))
    for _ in range(2):
        snapshot(actor, actor.flat.state, 10)
    actor.receive(read(crm.confirmed(FLAT, A, 11)))
    assert statuses(actor) == ["Reserved", "Booked"]


def test_a_snapshot_leaves_a_flat_that_was_moved_since_alone():
    actor = run(crm.created(FLAT, A, 1))
    say(actor, Move(project_id=uuid4()))
    snapshot(actor, FREE, 10)
    assert holder(actor) == A


def test_the_release_that_a_repair_implies_has_the_repairs_author_and_reason():
    actor = run(crm.created(FLAT, A, 1))
    other = State(Status.RESERVED, NOW, Source.OPERATOR, B, crm.at(9000))
    snapshot(actor, other, 1000, reason="nightly")
    assert [(step.author, step.reason) for step in actor.steps[1:]] == [("operator", "nightly")] * 2
