"""The ordering layer's edges, one by one."""

from itertools import permutations
from uuid import uuid4

import pytest

from domain import ordering
from tests.support import crm
from tests.support.in_memory import FLAT, dead_letters, end_waits, new_actor, play, read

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


def test_a_rebooking_whose_release_comes_after_the_wait_stays_booked_until_its_next_event():
    actor = run(crm.created(FLAT, A, 1), crm.confirmed(FLAT, A, 2), crm.created(FLAT, A, 4))

    actor.receive(read(crm.cancelled(FLAT, A, 3)))
    assert (actor.flat.state.status, holder(actor)) == ("Booked", A)

    actor.receive(read(crm.expired(FLAT, A, 5)))
    assert actor.flat.state.status == "Free"


def test_a_sale_older_than_a_relisting_is_stale_and_a_newer_one_is_not():
    actor = new_actor()
    actor.flat.past.relisted_at = crm.at(10)

    actor.receive(read(crm.completed(FLAT, A, 9)))
    actor.receive(read(crm.completed(FLAT, B, 11)))

    assert [step.outcome for step in actor.steps] == ["skipped-stale", "applied"]


def test_a_refused_event_does_not_move_the_mark():
    actor = run(crm.created(FLAT, A, 1), crm.created(FLAT, B, 9))
    actor.receive(read(crm.confirmed(FLAT, A, 2)))
    assert actor.flat.state.status == "Booked"


@pytest.mark.parametrize("backwards", [False, True])
def test_the_work_per_event_does_not_grow_with_the_events_that_wait(monkeypatch, backwards):
    deals = [uuid4() for _ in range(1000)]
    bookings = [crm.created(FLAT, deal, 2 * n) for n, deal in enumerate(deals)]
    releases = [crm.cancelled(FLAT, deal, 2 * n + 1) for n, deal in enumerate(deals[:-1])]
    decisions, decide = [], ordering.decide
    monkeypatch.setattr(
        ordering, "decide", lambda *args, **kwargs: decisions.append(1) or decide(*args, **kwargs)
    )
    actor = new_actor()

    for message in bookings + (releases[::-1] if backwards else releases):
        actor.receive(read(message))
    end_waits(actor)

    assert (holder(actor), dead_letters(actor)) == (deals[-1], [])
    assert len(decisions) < 5 * (len(bookings) + len(releases))
