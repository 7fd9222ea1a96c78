"""What the repair after a rollback does to one flat, given its last word."""

from functools import reduce
from uuid import uuid4

import pytest

from domain.objects import rollback
from domain.objects.property_object import StatusChanged
from domain.objects.rollback import LastWord
from domain.objects.statements import Hide
from domain.state import Source, Status
from infra.clock import new_id
from tests.support import crm
from tests.support.in_memory import FLAT, NOW, end_waits, new_actor, published, read, say

A, B = uuid4(), uuid4()
UNTIL = crm.at(86_400)


def lost(status, source="Crm", deal=None, t=50, sequence=5):
    timers = [UNTIL if status == each else None for each in ("Reserved", "Booked")]
    sold_at = crm.at(t) if status == "Sold" else None
    move = Status.FREE, Status(status), Source(source), crm.at(t)
    return StatusChanged(FLAT, crm.TENANT, crm.PROJECT, *move, *timers, deal, sold_at, sequence)


def repaired(actor, changes, read_again=(), **options):
    word = reduce(LastWord.then, changes, LastWord(actor.flat.state))
    rollback.recall(actor.flat, word, lambda each: say(actor, each), NOW)
    for message in read_again:
        actor.receive(read(message))
    end_waits(actor)
    steps = rollback.settle(actor.flat, word, lambda each: say(actor, each), new_id, NOW, **options)
    actor.steps += steps
    return actor.flat.state.status, list(actor.flat.reasons), rollback.disagrees(actor.flat, word)


def reserved(deal=A, t=0):
    return crm.created(FLAT, deal, t)


CASES = {
    "a person's hide": (lost("Hidden", "Developer"), [], ("Hidden", ["Hide"], False)),
    "a list's hide": (lost("Hidden", "Talent"), [], ("Hidden", ["Withdrawn", "Doubt"], False)),
    "a doubt": (lost("Hidden"), [], ("Hidden", ["Doubt"], False)),
    "a list's sale": (lost("Sold", "Talent"), [], ("Sold", [], False)),
    "a snapshot's sale": (lost("Sold", "Operator"), [], ("Sold", [], False)),
    "a snapshot's hold": (lost("Booked", "Operator", B), [reserved()], ("Booked", [], False)),
    "a hold that comes again": (lost("Reserved", deal=A), [reserved()], ("Reserved", [], False)),
    "a sale that does not": (lost("Sold"), [reserved()], ("Reserved", ["Doubt"], True)),
    "a booking that does not": (
        lost("Booked", deal=A),
        [reserved()],
        ("Reserved", ["Doubt"], True),
    ),
    "a hold after a lost release": (
        lost("Reserved", deal=B),
        [reserved(), reserved(B, 50)],
        ("Reserved", [], False),
    ),
    "a hold before a false one": (
        lost("Reserved", deal=A, t=0),
        [reserved(), crm.cancelled(FLAT, A, 10), reserved(B, 20)],
        ("Reserved", ["Doubt"], True),
    ),
    "an operator's release": (lost("Free", "Operator"), [reserved()], ("Reserved", [], True)),
    "the sweep": (lost("Free", "HoldExpiry"), [reserved()], ("Reserved", [], False)),
}


@pytest.mark.parametrize(("change", "read_again", "result"), CASES.values(), ids=CASES)
def test_a_last_word_is_made_again_or_doubted_or_reported(change, read_again, result):
    assert repaired(new_actor(), [change], read_again) == result


def test_a_word_that_a_newer_event_has_outdated_casts_no_doubt():
    events = reserved(), crm.cancelled(FLAT, A, 60)
    result = repaired(new_actor(), [lost("Reserved", deal=A)], events, is_outdated=True)
    assert result[:2] == ("Free", [])


def test_a_hide_that_gave_way_to_its_hold_is_not_taken_for_lifted():
    actor = new_actor()
    actor.receive(read(reserved()))
    say(actor, Hide(when_free=True))
    actor.receive(read(crm.cancelled(FLAT, A, 10)))
    assert repaired(actor, [lost("Booked", deal=A, t=4000)])[:2] == ("Hidden", ["Hide", "Doubt"])


def test_readers_are_set_right_by_moves_that_the_specification_allows():
    actor = new_actor()
    repaired(actor, [lost("Sold"), lost("Reserved", deal=A, sequence=1)], [reserved()])
    moves = [
        (e["FromStatus"], e["ToStatus"], e["Sequence"], e["Implied"]) for e in published(actor)
    ]
    assert moves[1:] == [("Sold", "Free", 6, True), ("Free", "Reserved", 7, False)]
