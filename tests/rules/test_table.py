"""Every cell of the decision table, spelled out apart from the code."""

from types import SimpleNamespace
from uuid import uuid4

import pytest

from domain.objects import outside
from domain.state import Source, State, Status
from tests.support import crm
from tests.support.in_memory import FLAT, new_actor, read

OWN, OTHER = uuid4(), uuid4()
THEN, TIMER = crm.at(0), crm.at(500)

STATES = {
    "Free": State(Status.FREE, THEN, Source.TALENT),
    "Reserved/own": State(Status.RESERVED, THEN, Source.CRM, OWN, reserved_until=TIMER),
    "Reserved/other": State(Status.RESERVED, THEN, Source.CRM, OTHER, reserved_until=TIMER),
    "Booked/own": State(Status.BOOKED, THEN, Source.CRM, OWN, booked_until=TIMER),
    "Booked/other": State(Status.BOOKED, THEN, Source.CRM, OTHER, booked_until=TIMER),
    "Sold": State(Status.SOLD, THEN, Source.CRM, sold_at=THEN),
    "Hidden": State(Status.HIDDEN, THEN, Source.DEVELOPER),
}
CELLS = """
    created         Free            Reserved
    created         Reserved/own    timer-extended
    created         Reserved/other  HOLD_MISMATCH
    created         Booked/own      skipped-stale out-of-order
    created         Booked/other    HOLD_MISMATCH
    created         Sold            INVALID_STATUS_TRANSITION
    created         Hidden          INVALID_STATUS_TRANSITION
    confirmed       Free            Booked out-of-order
    confirmed       Reserved/own    Booked
    confirmed       Reserved/other  HOLD_MISMATCH
    confirmed       Booked/own      timer-extended
    confirmed       Booked/other    HOLD_MISMATCH
    confirmed       Sold            INVALID_STATUS_TRANSITION
    confirmed       Hidden          INVALID_STATUS_TRANSITION
    expired         Free            skipped-no-hold
    expired         Reserved/own    Free
    expired         Reserved/other  HOLD_MISMATCH
    expired         Booked/own      Free phase-mismatch
    expired         Booked/other    HOLD_MISMATCH
    expired         Sold            skipped-sold late-on-sold
    expired         Hidden          skipped-no-hold release-on-hidden
    cancelled       Free            skipped-no-hold
    cancelled       Reserved/own    Free
    cancelled       Reserved/other  HOLD_MISMATCH
    cancelled       Booked/own      Free
    cancelled       Booked/other    HOLD_MISMATCH
    cancelled       Sold            skipped-sold late-on-sold
    cancelled       Hidden          skipped-no-hold release-on-hidden
    completed       Free            Sold out-of-order
    completed       Reserved/own    Sold out-of-order
    completed       Reserved/other  HOLD_MISMATCH
    completed       Booked/own      Sold
    completed       Booked/other    HOLD_MISMATCH
    completed       Sold            skipped-repeat
    completed       Hidden          INVALID_STATUS_TRANSITION
    deal_cancelled  Free            skipped-no-hold
    deal_cancelled  Reserved/own    Free
    deal_cancelled  Reserved/other  skipped-no-hold
    deal_cancelled  Booked/own      Free
    deal_cancelled  Booked/other    skipped-no-hold
    deal_cancelled  Sold            skipped-sold late-on-sold sale-terminated
    deal_cancelled  Hidden          skipped-no-hold release-on-hidden
"""


def decide(state, event, **fields):
    """The event's step, with the state that it led to if it changed anything."""
    flat = (actor := new_actor("arrival")).flat
    flat.state = STATES[state]
    outside.adopt(flat, [])
    actor.replay(read(message := event(FLAT, OWN, 10, **fields)), "")
    (step,) = actor.steps
    assert step.event.message_id == message.value["MessageId"]
    changed = None if flat.state is STATES[state] else flat.state
    return SimpleNamespace(
        outcome=step.outcome, code=step.code, cautions=step.cautions, state=changed
    )


@pytest.mark.parametrize("cell", [" ".join(line.split()) for line in CELLS.strip().splitlines()])
def test_cell(cell):
    event, state, answer, *warnings = cell.split()

    decision = decide(state, getattr(crm, event))

    if decision.outcome == "applied":
        assert decision.state.status == answer
    elif decision.outcome == "dead-lettered":
        assert (decision.code, decision.state) == (f"CHESSBOARD_PROPERTY_OBJECT_{answer}", None)
    else:
        assert decision.outcome == answer
        assert (decision.state is not None) == (answer == "timer-extended")
    assert list(decision.cautions) == warnings


def test_a_booking_swaps_the_reservations_timer_for_its_own():
    decision = decide("Reserved/own", crm.confirmed, BookingExpiresAt=crm.at(900))
    assert decision.state == State(Status.BOOKED, crm.at(10), Source.CRM, OWN, None, crm.at(900))


def test_a_sale_clears_the_hold_and_keeps_its_own_time():
    decision = decide("Booked/own", crm.completed, CompletedAt=crm.at(7))
    assert decision.state == State(Status.SOLD, crm.at(10), Source.CRM, sold_at=crm.at(7))


@pytest.mark.parametrize(
    ("event", "fields", "changed_at"),
    [
        (crm.expired, {"ExpiredAt": crm.at(7)}, 7),
        (crm.deal_cancelled, {"CancelledAt": crm.at(8)}, 8),
        (crm.cancelled, {}, 10),
    ],
)
def test_a_release_clears_the_hold_at_the_time_its_contract_names(event, fields, changed_at):
    decision = decide("Reserved/own", event, **fields)
    assert decision.state == State(Status.FREE, crm.at(changed_at), Source.CRM)


@pytest.mark.parametrize("timer", [400, 600])
def test_a_new_timer_is_stored_whether_earlier_or_later(timer):
    state = decide("Reserved/own", crm.created, ReserveExpiresAt=crm.at(timer)).state
    assert (state.reserved_until, state.changed_at) == (crm.at(timer), THEN)


def test_the_same_timer_again_is_a_repeat():
    assert decide("Reserved/own", crm.created, ReserveExpiresAt=TIMER).outcome == "skipped-repeat"
    assert decide("Booked/own", crm.confirmed, BookingExpiresAt=TIMER).outcome == "skipped-repeat"
