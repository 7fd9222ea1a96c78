"""The backlogs that are drained. Every event in them changes its object's status."""

import re
import time
from array import array
from collections.abc import Callable, Iterator
from enum import StrEnum
from random import Random
from typing import NamedTuple

from ops.loadtest.crm import Crm, Kind, Truth
from ops.loadtest.ids import Ids
from ops.loadtest.wire import Script
from ops.loadtest.workload import Plan, Workload

_HAPPENED_AT_RATE = 1000
_KEY = re.compile(rb'"[A-Z](?=\w*":)')
_ENDS_OF_RESERVE = Kind.RESERVE_EXPIRED, Kind.BOOKING_CANCELLED, Kind.DEAL_CANCELLED
_ENDS_OF_BOOKING = Kind.BOOKING_EXPIRED, Kind.BOOKING_CANCELLED, Kind.DEAL_CANCELLED
_STATUS_AFTER = {Kind.RESERVED: "Reserved", Kind.CONFIRMED: "Booked", Kind.DEAL_COMPLETED: "Sold"}


class Shape(StrEnum):
    IN_ORDER = "in-order"
    HISTORIES = "histories"


class Backlog(NamedTuple):
    script: Script
    messages: list[tuple[str, bytes, bytes]]
    """Each one's topic, key and value, in the CRM's order."""

    def in_camel_case(self) -> "Backlog":
        messages = [
            (topic, key, _KEY.sub(lambda initial: initial[0].lower(), value))
            for topic, key, value in self.messages
        ]
        return Backlog(self.script, messages)


def _one_reserve(_: Random) -> Iterator[Kind]:
    yield Kind.RESERVED


def _buyers_in_turn(random: Random) -> Iterator[Kind]:
    """One to three buyers, and five events on average. Only the last may keep or buy the flat."""
    for to_come in reversed(range(random.randint(1, 3))):
        yield Kind.RESERVED
        if booked := random.random() < 0.65:
            yield Kind.CONFIRMED
        roll = random.random()
        if to_come or roll < 0.3:
            yield random.choice(_ENDS_OF_BOOKING if booked else _ENDS_OF_RESERVE)
        elif booked and roll < 0.9:
            yield Kind.DEAL_COMPLETED


_OBJECTS = {Shape.IN_ORDER: 100_000, Shape.HISTORIES: 20_000}
_HISTORY: dict[Shape, Callable[[Random], Iterator[Kind]]] = {
    Shape.IN_ORDER: _one_reserve,
    Shape.HISTORIES: _buyers_in_turn,
}


def objects_of(shape: Shape, scale: float) -> int:
    return round(_OBJECTS[shape] * scale)


def backlog_of(shape: Shape, objects: int, ids: Ids) -> Backlog:
    """The objects' histories are interleaved at random, and stamped by one clock."""
    random = Random(objects)
    histories = [list(_HISTORY[shape](random)) for _ in range(objects)]
    turns = [flat for flat, history in enumerate(histories) for _ in history]
    if shape is Shape.HISTORIES:
        random.shuffle(turns)
    crm = Crm(objects, random)
    for event, flat in enumerate(turns):
        kind = histories[flat].pop(0)
        deal = event if kind is Kind.RESERVED else crm.truths[flat].booking
        crm.kinds.append(kind)
        crm.objects.append(flat)
        crm.deals.append(deal)
        crm.bookings.append(deal)
        status = _STATUS_AFTER.get(kind)
        crm.truths[flat] = Truth(status, deal, deal, event) if status else Truth()
    plan = Plan(_HAPPENED_AT_RATE, len(turns) / _HAPPENED_AT_RATE, objects, 0, 0, 0)
    workload = Workload(plan, crm, array("i", range(len(turns))))
    script = Script(workload, ids, time.time() - plan.duration_s - 1)
    return Backlog(script, list(map(script.message, workload.order)))
