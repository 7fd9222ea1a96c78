"""Judges every answer of the service. It shares no code with it, and never sees its memory."""

from copy import copy
from datetime import UTC, datetime

from tests.simulator.claims import Claims
from tests.simulator.words import HELD, WrongError

MOVES = {
    *(("Free", to) for to in ("Reserved", "Booked", "Sold", "Hidden")),
    *(("Reserved", to) for to in ("Free", "Booked", "Sold")),
    *(("Booked", to) for to in ("Free", "Sold")),
    ("Hidden", "Free"),
}
_RELISTINGS = "relist", "reconcile", "write_status"
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Lists:
    """What the newest of the delivered lists says. One with no date is as new as its delivery."""

    def __init__(self):
        self._word, self._word_at, self._binds = "Free", _LONG_AGO, False
        self._overruled_at = self._relisted_at = _LONG_AGO

    def take(self, listing, at, board):
        word = listing.word
        if word == "blank" or at < self._word_at:
            return
        self._word_at, word = at, "held" if word in HELD else word
        if word == self._word:
            is_sold_again = listing.sold_at and listing.sold_at > self._relisted_at
            self._binds |= bool(is_sold_again) and board.status != "Sold"
        elif self._is_excused_as_an_echo(word, board):
            self._word = "Free" if word == "held" and not self._binds else self._word
        else:
            looked_at = self._relisted_at if word == "Sold" else self._overruled_at
            self._word, self._binds = word, word != "Free" and at > looked_at

    def overrule(self, now):
        """The same word again changes nothing, or no person could overrule a nightly sync."""
        self._overruled_at = now
        self._binds &= self._word == "Sold"

    def relist(self, now):
        self._relisted_at = now
        self._binds &= self._word != "Sold"

    def against_sale(self):
        return f"the newest list has it {self._word}" if self._binds else None

    def _is_excused_as_an_echo(self, word, board):
        """Lists repeat the CRM's holds, and drop the flats that they have already given up."""
        if word == "held":
            return board.holder is not None
        is_given_up = self._binds or (board.status == "Sold" and self._word != "Free")
        return word == "missing" and is_given_up


class Floor:
    """A label is what the newest list says. An older list only fills a gap."""

    def __init__(self):
        self.value, self._listed_at = None, _LONG_AGO

    def list(self, value, at):
        if value is not None and (at >= self._listed_at or self.value is None):
            self.value, self._listed_at = value, max(at, self._listed_at)


class Price:
    """The inventory is heard when its word changes, and an older word loses to a newer one."""

    def __init__(self):
        self.value = self._listed = None
        self._listed_at = self._set_at = _LONG_AGO

    def list(self, value, at):
        if value is not None and at >= self._listed_at:
            if value != self._listed and at >= self._set_at:
                self.value = value
            self._listed, self._listed_at = value, at

    def set(self, value, now):
        if value != self.value:
            self.value, self._set_at = value, now


class Oracle:
    def __init__(self):
        self.claims, self.lists = Claims(), Lists()
        self.price, self.floor = Price(), Floor()
        self.hides = set()
        """Of "flat", "project" and "archived"."""
        self.may_doubt = False
        """Whether anything has gone wrong that a doubt could come from."""
        self._sequence = 0

    def backup(self):
        """What a restore takes back with it: only the operator's repeating brings the rest."""
        return copy(self.lists), copy(self.price), copy(self.floor)

    def restore(self, backup):
        self.lists, self.price, self.floor = map(copy, backup)
        self.claims.restore()

    def against_sale(self, now):
        if self.hides:
            return f"it is hidden as {min(self.hides)}"
        return self.lists.against_sale() or self.claims.against_sale(now)

    def check(self, verb, before, board, now):
        """The board after a request, of which it has been told."""
        if board.status == "Free" and (word := self.against_sale(now)):
            raise WrongError("it is on sale, though", word)
        if board.off_sale:
            _check_reasons(board, self.may_doubt)
        elif board.status == "Hidden":
            raise WrongError("it is Hidden, and nothing says why")
        if (board.price, board.floor) != (self.price.value, self.floor.value):
            wanted = self.price.value, self.floor.value
            raise WrongError("its price and floor are", board.price, board.floor, "not", *wanted)
        if verb == "restore":
            self._check_repair(before, board)
        elif before.status:
            _check_history(before, board)
            self._follow_topic(verb, before, board)
        elif board.published:
            self._sequence = board.published[-1][2]

    def _follow_topic(self, verb, before, board):
        status = before.status
        for source, target, sequence, *_ in board.published:
            if (source, sequence) != (status, self._sequence + 1):
                raise WrongError(f"{source} → {target} does not follow {status}")
            is_relisting = (source, target) == ("Sold", "Free") and verb in _RELISTINGS
            if (source, target) not in MOVES and not is_relisting:
                raise WrongError(f"the specification has no move {source} → {target}")
            status, self._sequence = target, sequence
        if status != board.status:
            raise WrongError(f"readers have {status}, and the board {board.status}")
        ours = board.published_by_the_service
        if any(to == "Free" and not implied for _, to, _, _, implied in ours[:-1]):
            raise WrongError("readers were told that it is on sale, though it never was")

    def _check_repair(self, before, board):
        """Readers go by the topic's last record, or by its highest Sequence."""
        sent = [(self._sequence, before.status), *((each[2], each[1]) for each in board.published)]
        self._sequence, highest = max(reversed(sent), key=lambda each: each[0])
        if not sent[-1][1] == highest == board.status:
            raise WrongError("readers do not end at", board.status)
        if before.status != "Free" and board.status == "Free":
            raise WrongError("the repair has put it on sale, though it was", before.status)


def _check_reasons(board, may_doubt):
    if board.status == "Free":
        raise WrongError("it is on sale, though it shows", *board.off_sale)
    if "Doubt" in board.off_sale and not may_doubt:
        raise WrongError("it is doubted, though the CRM is healthy")
    if "Doubt" in board.off_sale and not board.letters:
        raise WrongError("it is doubted, and no letter says so")


def _check_history(before, board):
    values = {"Price": before.price, "Floor": before.floor}
    for field, old, new in board.changed:
        if values[field] != old:
            raise WrongError(f"the history has the {field} changing from {old}")
        values[field] = new
    if values != {"Price": board.price, "Floor": board.floor}:
        raise WrongError("the history lacks a change of its details")
    if board.card != before.card and board.version <= before.version:
        raise WrongError("it has changed, and its Version has not risen")
