"""A model of the CRM for one flat, written without the product's rules.

It has one active booking at a time. Its events carry distinct, rising times.
"""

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

    def moves(self, t):
        """Each event that can come next, as (event, deal, the CRM after it)."""
        now = self._replace(tail=None)
        free = now._replace(status="Free", holder=None, since=None)
        others = [d for d in range(self.deals) if d not in self.dropped and d != self.holder]
        for deal in others:
            yield crm.deal_cancelled, deal, now._replace(dropped=self.dropped | {deal})
        if self.tail is not None:
            yield crm.cancelled, self.tail, now
        if self.status == "Free":
            for deal in (*others, self.deals):
                known = now._replace(deals=max(self.deals, deal + 1), since=t)
                yield crm.created, deal, known._replace(status="Reserved", holder=deal)
                yield crm.completed, deal, known._replace(status="Sold", tail=deal)
        elif self.holder is not None:
            deal = self.holder
            if self.status == "Reserved":
                yield crm.created, deal, now._replace(since=t)
            yield crm.confirmed, deal, now._replace(status="Booked", since=t)
            yield crm.expired, deal, free
            yield crm.cancelled, deal, free
            yield crm.deal_cancelled, deal, free._replace(dropped=self.dropped | {deal}, tail=deal)
            yield crm.completed, deal, free._replace(status="Sold", since=t, tail=deal)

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


def one_history(flat, events, choose):
    """A valid history of at most `events` events; `choose` picks each from a list."""
    state, history = Crm(), []
    while len(history) < events and (moves := list(state.moves(len(history)))):
        if len(history) < events - 2:  # A sale ends the story, so keep it for the end.
            moves = [move for move in moves if move[0] is not crm.completed]
        event, deal, state = choose(moves)
        history.append(event(flat, deal_id(deal), len(history)))
    return history, state
