"""The ordering guarantee, against an independent model of the CRM."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ordering.census import (
    TRIALS,
    census,
    the_table_alone,
    waits_run_out_at_once,
    waits_run_out_at_the_end,
)
from tests.support import crm
from tests.support.crm_model import all_histories, one_history
from tests.support.in_memory import (
    FLAT,
    dead_letters,
    final_state,
    play,
    read,
)

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("trial", TRIALS, ids=lambda trial: trial.__name__)
def test_every_order_of_every_short_history_ends_in_the_crms_state(trial):
    tally = census(trial, 4)
    assert tally.orders > 1000
    assert tally.first_wrong is None


@pytest.mark.parametrize("trial", [waits_run_out_at_the_end, waits_run_out_at_once])
@pytest.mark.servers
def test_every_order_of_every_history_of_up_to_five_events_ends_in_the_crms_state(trial):
    assert census(trial, 5).first_wrong is None


def test_the_table_alone_fails_the_same_check():
    assert census(the_table_alone, 3).first_wrong is not None


def test_the_table_alone_is_right_when_events_come_in_order():
    for history, end in all_histories(FLAT, 5):
        assert final_state(play(map(read, history), "arrival")) == end.expected()


@st.composite
def shuffled_histories(draw):
    history, end = one_history(FLAT, draw(st.integers(6, 24)), lambda m: draw(st.sampled_from(m)))
    # The inbox drops a redelivery; these are the CRM's own repeats, under a new MessageId.
    repeats = [
        crm.Message(each.topic, each.value | {"MessageId": draw(st.uuids(version=4))})
        for each in draw(st.lists(st.sampled_from(history), max_size=5))
    ]
    return draw(st.permutations(history + repeats)), end


@seeded
@given(shuffled_histories())
def test_a_long_history_with_repeats_ends_in_the_crms_state(case):
    messages, end = case

    actor = play(map(read, messages))

    assert final_state(actor) == end.expected()
    assert dead_letters(actor) == []


@seeded
@given(shuffled_histories(), st.integers(2, 30))
def test_with_equal_times_the_invariants_still_hold(case, tick_s):
    messages, _ = case
    for message in messages:
        seconds = (message.value["CreatedAt"] - crm.START).total_seconds()
        message.value["CreatedAt"] = crm.at(seconds // tick_s * tick_s)
    events = [read(message) for message in messages]

    actor = play(events)

    status, holder, reserved_until, booked_until, sold_at = final_state(actor)
    assert (holder is not None) == (status in ("Reserved", "Booked"))
    assert (reserved_until is not None) == (status == "Reserved")
    assert (booked_until is not None) == (status == "Booked")
    assert (sold_at is not None) == (status == "Sold")
    last_outcomes = {step.event.key: step.outcome for step in actor.steps}
    assert last_outcomes.keys() == {event.key for event in events}
    assert "waiting" not in last_outcomes.values()
    out = [json.loads(each.value)["Payload"] for step in actor.steps for each in step.published]
    assert [each["Sequence"] for each in out] == list(range(1, len(out) + 1))
    assert all(first["ToStatus"] == then["FromStatus"] != "Sold" for first, then in pairwise(out))
