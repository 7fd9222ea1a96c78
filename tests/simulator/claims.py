"""The oracle for the CRM: which of its holds and sales the service has no right to take for ended.

It goes by what really happened and by what was delivered. A claim binds the service until word
comes that is truly newer than the end of its hold or sale. Each `_is_excused_by_…` is a case in
which the service cannot know better, or in which the design lets it guess. There is no other.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.simulator.words import HELD, Fact, WrongError

SKEW, MAX_LEAD = timedelta(seconds=5), timedelta(seconds=300)
NIGHTLY_RUN_IS_OVERDUE = timedelta(hours=26)


@dataclass(slots=True, eq=False)
class Told:
    """One delivery of a fact."""

    fact: Fact
    heard_at: datetime
    number: int | None = None
    flaw: str | None = None
    was_put_off: bool = False
    """It had to wait or became a letter, so the service has yet to note its clock."""

    @property
    def at(self):
        return self.heard_at if self.flaw == "date" else self.fact.at


class Claims:
    def __init__(self):
        self._claims, self._readable, self._set_aside, self._read_again = [], [], [], []
        self._sweeps, self._left_at, self._vouched, self._written = [], {}, None, None

    def event(self, message, now, *, was_put_off=False):
        told = Told(message.fact, now, message.number, message.flaw, was_put_off)
        if told.fact.is_claim and not told.fact.is_false:
            self._claims.append(told)
        if not told.flaw:
            self._readable.append(told)
        elif told.flaw == "set aside":
            self._set_aside.append(told)

    def restore(self):
        """The events that were set aside are read again as plain ones."""
        self._read_again = list(self._set_aside)

    def note_written_hold(self, fact):
        self._written = fact
        self._readable.append(Told(replace(fact, shape=None), fact.at))

    def export(self, fact, board, after, now):
        """`board` is what the row was compared with."""
        shows_a_newer_write = self._written and self._written.at > fact.at
        if shows_a_newer_write and board.until == self._written.until and after.status == "Free":
            raise WrongError("an older export has ended an outside writer's hold")
        is_thin = fact.status in HELD and not fact.until
        if fact.status in HELD and fact.status == board.status:
            is_same_hold = is_thin or (fact.deal, fact.until) == (board.holder, board.until)
            self._vouched = (board.holder, board.until, fact.at) if is_same_hold else self._vouched
        if is_thin and fact.status == board.status:
            return  # Two columns that agree with the board cannot tell one hold from the next.
        told = Told(fact, now, flaw="no deal" if is_thin else None)
        if fact.is_claim and not fact.status == board.status == "Sold":  # No row names a buyer.
            self._claims.append(told)
        if not is_thin:
            self._readable.append(told)

    def discard(self, number):
        """The operator answers for it."""
        self._claims = [each for each in self._claims if not (each.flaw and each.number == number)]

    def declare_over(self, now, *, sales):
        """A person who has looked the flat up says that its past holds, or sales, have ended."""
        fact = Fact("relist" if sales else "release", now, datetime.min.replace(tzinfo=now.tzinfo))
        self._readable.append(Told(fact, now))

    def sweep(self, before, after, now):
        if after.holder == before.holder and after.until == before.until:
            return
        self._sweeps.append((before.holder, before.until))
        if self._vouched and self._vouched[:2] == (before.holder, before.until):
            stated_at = self._vouched[2]
            if before.until < stated_at and now < stated_at + NIGHTLY_RUN_IS_OVERDUE:
                raise WrongError("it was swept, though an export had stated it after its timer")

    def move(self, former_tenant, now):
        self._left_at[former_tenant] = now

    def against_sale(self, now):
        """A claim that still binds, if there is one."""
        self._claims = [each for each in self._claims if not self._is_answered(each)]
        return next((each.fact for each in self._claims if not self._is_excused(each, now)), None)

    def _is_answered(self, claim):
        episode = claim.fact.episode
        for told in self._readable:
            fact = told.fact
            if fact.episode is episode and fact.is_claim:
                takes_its_place = fact.true_at > claim.fact.true_at or (
                    claim.flaw and fact is claim.fact
                )
                if takes_its_place:
                    return True
            elif episode.had_ended_by(fact.true_at) and _tells_of_the_end(fact, claim):
                return True
        return False

    def _is_excused(self, claim, now):
        return (
            self._is_excused_by_the_sweep(claim, now)
            or self._is_excused_by_a_lie(claim)
            or self._is_excused_by_its_tenant(claim)
            or self._is_excused_by_a_clock(claim)
            or self._is_excused_by_a_delay(claim)
        )

    def _is_excused_by_the_sweep(self, claim, now):
        """The sweep may guess that a timer ran out, unless the claim speaks against that."""
        fact = claim.fact
        if claim.flaw or not fact.until:
            return False
        is_stated_past_its_timer = fact.shape and fact.until < fact.at
        if is_stated_past_its_timer and now < fact.at + NIGHTLY_RUN_IS_OVERDUE:
            return False
        return any(deal == fact.deal and fact.until <= timer for deal, timer in self._sweeps)

    def _is_excused_by_a_lie(self, claim):
        """A false event that got through looks like a true one. It ends no standing sale."""
        fact = claim.fact
        return (fact.status in HELD or fact.episode.ended) and any(
            told.fact.is_false and told.fact.true_at > fact.true_at for told in self._readable
        )

    def _is_excused_by_its_tenant(self, claim):
        """It is dated after a move, and nothing judged shows that its hold ran during the move."""
        fact, left_at = claim.fact, self._left_at.get(claim.fact.tenant)
        if left_at is None or claim.at < left_at:
            return False
        own = [told for told in self._readable if told.fact.deal == fact.episode.deal]
        is_shown = any(
            told.at < left_at and not self._is_excused_by_a_clock(told)
            for told in own
            if told.fact.episode is fact.episode and told.fact.is_claim
        )
        return not is_shown or any(told.fact.is_false for told in own)

    def _is_excused_by_a_clock(self, claim):
        """Order comes from dates, so an older fact with a later date wins, but for three cases."""
        return any(
            told.fact.true_at < claim.fact.true_at
            and told.at >= claim.at
            and not (_is_slow(claim, told) or _is_put_right(claim, told) or _is_skewed(claim, told))
            for told in self._readable + self._read_again
        )

    def _is_excused_by_a_delay(self, claim):
        """The claim was dated ahead, and an older event came late enough to look right."""
        return claim.at - claim.heard_at > SKEW and any(
            told.fact.true_at < claim.fact.true_at
            and told.number
            and told.heard_at > claim.heard_at
            and told.at - told.heard_at <= SKEW
            for told in self._readable
        )


def _tells_of_the_end(fact, claim):
    """`fact` is truly no older than the end of the claim's hold or sale."""
    is_missing_row = fact.shape and fact.status is None
    if claim.fact.status == "Sold":
        # No release answers a sale, and a missing row says only that no hold runs.
        return fact.name == "relist" or fact.status is not None
    if is_missing_row and fact.shape == "holds only":
        return claim.fact.status == "Reserved" or bool(claim.flaw)  # A booking may have been sold.
    if fact.name == "deal_cancelled" and not fact.episode:
        return fact.deal == claim.fact.episode.deal
    return True


def _is_slow(claim, older):
    """The claim was made after the export began, and is dated only a little before it.

    A row that says Sold is taken at its time: that sale would have to be undone within minutes.
    """
    return older.fact.shape and older.fact.status != "Sold" and older.at - claim.at < MAX_LEAD


def _is_put_right(claim, older):
    """The older fact was judged plainly ahead of time, and then a right clock dated the claim."""
    is_dated_right = claim.at == claim.fact.true_at
    came_ahead = older.at - older.heard_at > SKEW and older.heard_at < claim.fact.true_at
    return is_dated_right and came_ahead and not (older.was_put_off or older.flaw)


def _is_skewed(claim, older):
    """A release ends only its own booking, if it is dated within the skew of the next one."""
    is_release = older.fact.name in ("cancelled", "expired")
    is_next = claim.fact.true_at - older.fact.true_at <= SKEW
    return is_release and is_next and older.at - claim.at <= SKEW
