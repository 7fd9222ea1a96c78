"""Every order of every history of the CRM's model.

`python -m tests.ordering.census [EVENTS]` prints the counts. The tests run the shorter histories.
"""

import sys
from dataclasses import dataclass
from itertools import pairwise, permutations, product

from tests.support.crm_model import all_histories, with_equal_times
from tests.support.in_memory import (
    FLAT,
    dead_letters,
    end_waits,
    final_state,
    new_actor,
    open_letters,
    play,
    read,
)

LEGAL = {
    *(("Free", to) for to in ("Reserved", "Booked", "Sold")),
    *(("Reserved", to) for to in ("Free", "Booked", "Sold")),
    *(("Booked", to) for to in ("Free", "Sold")),
}


@dataclass
class Tally:
    histories: int = 0
    orders: int = 0
    wrong: int = 0
    first_wrong: object = None


def census(trial, max_events):
    """A trial gives each order that it tried for a history, and whether that ended right."""
    tally = Tally()
    for history, end in all_histories(FLAT, max_events):
        tally.histories += 1
        for order, is_right in trial(history, end):
            tally.orders += 1
            tally.wrong += not is_right
            if not is_right and tally.first_wrong is None:
                tally.first_wrong = [
                    (e.payload.event_type, e.payload.deal_id.int, f"{e.created_at:%M:%S}")
                    for e in order
                ]
    return tally


def orders(history):
    return permutations([read(message) for message in history])


def is_a_legal_chain(actor):
    steps = [step for step in actor.steps if step.published]
    moves = [(step.from_status, step.to_status) for step in steps]
    chained = all(first.to_status == then.from_status for first, then in pairwise(steps))
    return chained and LEGAL.issuperset(moves)


def ends_in(actor, expected):
    return final_state(actor) == expected and not open_letters(actor) and is_a_legal_chain(actor)


def play_with(order, between, places):
    """Call `between` after the arrivals at the given places."""
    actor = new_actor()
    for place, event in enumerate(order):
        actor.receive(event)
        if place in places:
            between(actor)
    end_waits(actor)
    return actor


def waits_run_out_at_the_end(history, end):
    for order in orders(history):
        actor = play(order)
        yield order, ends_in(actor, end.expected()) and not dead_letters(actor)


def waits_run_out_at_once(history, end):
    for order in orders(history):
        yield order, ends_in(play_with(order, end_waits, range(len(order))), end.expected())


def waits_run_out_anywhere(history, end):
    for order in orders(history):
        for choice in product((False, True), repeat=max(0, len(order) - 2)):
            places = [place for place, chosen in enumerate(choice, 1) if chosen]
            yield order, ends_in(play_with(order, end_waits, places), end.expected())


def equal_times(history, end):
    for tied in with_equal_times(history):
        yield from waits_run_out_at_once(tied, end)


def the_table_alone(history, end):
    for order in orders(history):
        yield order, ends_in(play(order, "arrival"), end.expected())


TRIALS = waits_run_out_at_the_end, waits_run_out_anywhere, equal_times

if __name__ == "__main__":
    for each in (*TRIALS, the_table_alone):
        print(each.__name__, census(each, int(sys.argv[1]) if sys.argv[1:] else 5), flush=True)
