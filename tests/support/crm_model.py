"""A model of the CRM for one flat, written without the product's rules.

It has one active booking at a time, and stamps its events with one clock.
"""

from itertools import combinations, pairwise
from typing import NamedTuple
from uuid import UUID

from tests.support import crm


class Crm(NamedTuple):
    status: str = "Free"
    holder: int | None = None
    since: int | None = None
    """The time of the event that set the timer, or of the sale."""
    deals: int = 0
    dropped: frozenset = frozenset()
    """Deals that were cancelled, and so never book again."""
    tail: int | None = None
    """A deal whose booking has just ended with it: the booking's own cancellation may follow."""
    buyer: int | None = None
    terminates: bool = False
    """Whether a sale can be terminated. The flat is then on sale again in the CRM."""

    def moves(self, t):
        """Each event that can come next, as (event, deal, the CRM after it)."""
        now = self._replace(tail=None)
        free = now._replace(status="Free", holder=None, since=None)
        others = [d for d in range(self.deals) if d not in (*self.dropped, self.holder, self.buyer)]
        for deal in others:
            yield crm.deal_cancelled, deal, now._replace(dropped=self.dropped | {deal})
        if self.tail is not None:
            yield crm.cancelled, self.tail, now
        if self.status == "Free":
            for deal in (*others, self.deals):
                known = now._replace(deals=max(self.deals, deal + 1), since=t)
                yield crm.created, deal, known._replace(status="Reserved", holder=deal)
                yield crm.completed, deal, known._replace(status="Sold", tail=deal, buyer=deal)
        elif self.holder is not None:
            deal = self.holder
            # After the confirmation, a created event is only a repeat.
            yield crm.created, deal, now._replace(since=t) if self.status == "Reserved" else now
            yield crm.confirmed, deal, now._replace(status="Booked", since=t)
            yield crm.expired, deal, free
            yield crm.cancelled, deal, free
            yield crm.deal_cancelled, deal, free._replace(dropped=self.dropped | {deal}, tail=deal)
            yield crm.completed, deal, free._replace(status="Sold", since=t, tail=deal, buyer=deal)
        elif self.terminates:
            gone = free._replace(dropped=self.dropped | {self.buyer}, buyer=None)
            yield crm.deal_cancelled, self.buyer, gone
        elif self.buyer not in self.dropped:
            yield crm.deal_cancelled, self.buyer, now._replace(dropped=self.dropped | {self.buyer})

    def expected(self):
        """Status, holder, ReservedUntil, BookedUntil and SoldAt."""
        return (
            self.status,
            None if self.holder is None else deal_id(self.holder),
            crm.at(self.since + 86_400) if self.status == "Reserved" else None,
            crm.at(self.since + 7 * 86_400) if self.status == "Booked" else None,
            crm.at(self.since) if self.status == "Sold" else None,
        )


def deal_id(number):
    return UUID(int=number + 1)


def all_histories(flat, max_events, state=Crm(), history=()):  # noqa: B008
    """Every valid history of one to `max_events` events, with the CRM's state after it."""
    for event, deal, after in state.moves(len(history)):
        longer = (*history, event(flat, deal_id(deal), len(history)))
        yield longer, after
        if len(longer) < max_events:
            yield from all_histories(flat, max_events, after, longer)


def one_history(flat, events, choose, state=Crm()):  # noqa: B008
    """A valid history of at most `events` events; `choose` picks each from a list."""
    history = []
    while len(history) < events and (moves := list(state.moves(len(history)))):
        if len(history) < events - 2 and not state.terminates:  # A sale would end the story.
            moves = [move for move in moves if move[0] is not crm.completed]
        event, deal, state = choose(moves)
        history.append(event(flat, deal_id(deal), len(history)))
    return history, state


def with_equal_times(history):
    """The history with each choice of neighbours that one CRM transaction can raise together.

    Those are the stages of one booking, or a release and the start of the next booking. Two
    bookings never begin at one instant.
    """
    bookings, active, count = [], {}, 0
    for message in history:
        deal = _deal(message)
        if _stage(message) == 0 and deal not in active:
            active[deal] = count = count + 1
        earlier = [b for m, b in zip(history, bookings, strict=False) if _deal(m) == deal]
        bookings.append(active.get(deal) or (earlier[-1] if earlier else 0))
        if _stage(message) == _RELEASE:
            active.pop(deal, None)
    pairs = [
        n
        for n, (first, then) in enumerate(pairwise(history))
        if (bookings[n] == bookings[n + 1] != 0 and _stage(first) < _stage(then))
        or (_stage(first) == _RELEASE and _stage(then) == 0 and bookings[n] != bookings[n + 1])
    ]
    for size in range(1, len(pairs) + 1):
        for tied in combinations(pairs, size):
            messages = []
            for n, message in enumerate(history):
                at = messages[-1].value["CreatedAt"] if n - 1 in tied else crm.at(n)
                key = b"%d" % bookings[n] if "booking" in message.topic else message.key
                messages.append(
                    crm.Message(message.topic, message.value | {"CreatedAt": at}, [], key)
                )
            pairs_of = zip(messages, bookings, strict=True)
            starts = {(m.value["CreatedAt"], b) for m, b in pairs_of if _stage(m) == 0}
            if len(starts) == len(dict(starts)):
                yield messages


_RELEASE = 3


def _deal(message):
    return message.value["Payload"]["DealId"]


def _stage(message):
    stages = {"booking-created": 0, "booking-confirmed": 1, "deal-completed": 2}
    return stages.get(message.topic.split(".")[2], _RELEASE)
