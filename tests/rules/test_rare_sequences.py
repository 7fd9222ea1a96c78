"""Sequences that a few thousand simulated lives are too few to meet every time."""

from uuid import uuid4

import pytest
from msgspec.structs import replace

from domain.objects.doubt import Stage
from domain.objects.inventory import InventoryWord
from domain.objects.listings import Listing
from domain.objects.snapshots import HeldSomehow
from domain.objects.statements import Hide, Move, Relist, Unhide
from domain.state import Source, State, Status
from tests.support import crm
from tests.support.in_memory import FLAT, FREE, new_actor, read, say, snapshot, sweep

A, B = uuid4(), uuid4()
NOW = 3600
HELD_BY_B = State(Status.RESERVED, crm.at(0), Source.OPERATOR, B, crm.at(200_000))


def receive(actor, *messages):
    for message in messages:
        actor.receive(read(message))


def holder(actor):
    return actor.flat.state.status, actor.flat.state.hold_deal_id


def cautions(actor):
    return [caution for step in actor.steps for caution in step.cautions]


@pytest.mark.parametrize(
    "end", [sweep, lambda actor: receive(actor, crm.cancelled(FLAT, A, NOW - 50))]
)
def test_a_snapshots_hold_comes_back_when_a_hold_that_was_only_late_ends(end):
    actor = new_actor()
    receive(actor, crm.created(FLAT, A, NOW - 60))
    snapshot(actor, HELD_BY_B, NOW - 30)
    assert holder(actor) == ("Reserved", A)

    end(actor)

    assert holder(actor) == ("Reserved", B)


def test_a_snapshot_beats_events_that_had_come_before_it_whatever_their_dates():
    actor = new_actor()
    receive(actor, crm.created(FLAT, A, NOW + 200), crm.cancelled(FLAT, A, NOW + 210))
    actor.begin(crm.at(NOW + 30))

    snapshot(actor, HELD_BY_B, NOW + 20)

    assert holder(actor) == ("Reserved", B)


def test_a_cancelled_deal_does_not_answer_half_a_row_and_a_release_does():
    actor = new_actor()
    say(actor, HeldSomehow(as_of=crm.at(10), stage=Stage.BOOKING, agrees=False))

    receive(actor, crm.deal_cancelled(FLAT, A, 20))
    assert holder(actor) == ("Hidden", None)
    receive(actor, crm.cancelled(FLAT, B, 30))
    assert holder(actor) == ("Free", None)


def test_a_sale_that_was_terminated_while_the_flat_was_hidden_is_asked_about_once_it_shows():
    actor = new_actor()
    say(actor, Hide())
    snapshot(actor, replace(FREE, status=Status.SOLD, sold_at=crm.at(5)), 10)
    receive(actor, crm.deal_cancelled(FLAT, A, 20))

    say(actor, Unhide())

    asked_about = [step.deal_id for step in actor.steps if "sale-terminated" in step.cautions]
    assert (actor.flat.state.status, asked_about) == ("Sold", [A])


def test_a_list_that_takes_back_a_disputed_sale_raises_the_concern_anew():
    actor = new_actor()
    receive(actor, crm.created(FLAT, A, 1), crm.cancelled(FLAT, A, 2))

    say(actor, Listing(word=InventoryWord.SOLD))
    say(actor, Listing(word=InventoryWord.ON_SALE))

    assert cautions(actor) == ["list-disagrees"] * 2


def test_a_hold_that_was_rebooked_within_the_skew_follows_its_flat_to_another_tenant():
    actor = new_actor()
    release, rebooking = crm.cancelled(FLAT, A, 10.005), crm.created(FLAT, A, 10)
    release.key, rebooking.key = b"first", b"second"
    receive(actor, rebooking, release)
    say(actor, Move(tenant_id=uuid4()))
    actor.begin(crm.at(NOW + 20))

    receive(actor, crm.completed(FLAT, A, NOW + 10))

    assert holder(actor) == ("Sold", None)


@pytest.mark.parametrize(("export_began", "status"), [(NOW + 10, "Free"), (NOW - 10, "Sold")])
def test_an_export_answers_a_sale_that_had_been_refused_before_it_began(export_began, status):
    actor = new_actor()
    receive(actor, crm.created(FLAT, B, 0))
    actor.replay(read(crm.completed(FLAT, A, NOW - 20)), "")
    actor.begin(crm.at(NOW + 20))

    snapshot(actor, HELD_BY_B, export_began)
    receive(actor, crm.cancelled(FLAT, B, NOW + 15))

    assert holder(actor) == (status, None)


@pytest.mark.parametrize(
    ("sold_again_at", "cancelled_at", "status"),
    [(NOW - 100, 20, "Sold"), (NOW - 400, 20, "Free"), (NOW - 100, NOW - 50, "Free")],
)
def test_a_sale_that_a_slow_clock_may_have_dated_before_the_relisting_is_taken(
    sold_again_at, cancelled_at, status
):
    actor = new_actor()
    receive(actor, crm.completed(FLAT, A, 10), crm.deal_cancelled(FLAT, A, cancelled_at))
    say(actor, Relist())

    receive(actor, crm.completed(FLAT, A, sold_again_at))

    assert holder(actor) == (status, None)


@pytest.mark.parametrize(("is_cancelled", "status"), [(False, "Sold"), (True, "Reserved")])
def test_a_newer_hold_outdates_an_exports_sale_only_if_a_deal_was_cancelled(is_cancelled, status):
    actor = new_actor()
    receive(actor, *[crm.deal_cancelled(FLAT, A, 20)] * is_cancelled, crm.created(FLAT, B, 30))

    snapshot(actor, replace(FREE, status=Status.SOLD, sold_at=crm.at(5)), 10)

    assert actor.flat.state.status == status
