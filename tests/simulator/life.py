"""One flat's life: its parties act in turn, and then the faults stop and all is put right.

A plan is a list of (party, number). The number chooses among what that party can do just then, so
any part of a plan is a plan too. A life yields requests, and is sent the board after each.
"""

from datetime import timedelta
from itertools import takewhile
from random import Random

from tests.simulator.crm import Crm
from tests.simulator.desk import Desk
from tests.simulator.runbooks import Operator
from tests.simulator.words import HELD, Listing, Message, WrongError

PARTIES = {
    "repeat": 1,
    "garbler": 3,
    "bad_night": 1,
    "clock": 1,
    "barrier": 2,
    "sweep": 2,
    "export": 3,
    "seller": 4,
    "developer": 3,
    "project": 2,
    "portal": 1,
    "reimport": 1,
    "outsider": 1,
    "operator": 3,
    "move": 1,
    "archive": 0.2,
    "backup": 2,
}
"""With how often each acts. The CRM and Kafka are in every life."""

_RIGHT, _DAY = timedelta(0), timedelta(days=1)
_FLAWS = "time", "time", "tenant", "date", "deal"
_SHAPES = "whole", "whole", "whole", "two columns", "two columns", "holds only", "holds and sales"
_SELLERS_OWN = None, None, None, "Hidden", "Booked", "Sold", "missing"
_PRICES, _FLOORS = (None, 100, 100, 200), (None, 1, 1, 2)


def plan_of(seed, cast=None):
    """Many parties stay away, so that the rest meet often. `cast` names those who come."""
    chance = Random(seed)
    share = chance.choice((0.15, 0.3, 0.6))
    names = cast or [name for name in PARTIES if chance.random() < share]
    weights = [PARTIES[name] for name in names]
    pace = max(sum(weights), 4) * chance.choice((0.2, 0.5, 1))
    first = ["clock"] * ("clock" in names and chance.random() < 0.6)
    first += ["seller"] * (chance.random() < 0.85)
    parties = chance.choices(
        ["crm", "kafka", *names], [pace, pace, *weights], k=chance.randint(4, 28)
    )
    return [(party, chance.getrandbits(20)) for party in first + parties]


class Life:
    def __init__(self, clock):
        self._clock, self._number = clock, 0
        self._crm, self.desk = Crm(clock, self._pick), Desk(clock)
        self._operator = Operator(self.desk, self._crm)
        self._unsent, self._sent = [], []
        self._export = self._list = self._sold_at = None
        self._listed = []
        """Each delivered list's date and word, and whether that was an echo of the CRM."""

    def live(self, plan):
        for party, self._number in plan:
            if self._crm.lead and party in _GO_BY_OUR_CLOCK:
                self.desk.note_fault()
            if self.desk.board.status or party in _ACT_BEFORE_CREATION:
                yield from getattr(self, f"_{party}_acts")() or ()
        yield from self._end()

    def _pick(self, options):
        self._number, place = divmod(self._number, len(options))
        return options[place]

    def _one_in(self, count):
        return self._pick(range(count)) == count - 1

    # The CRM, and what goes wrong between it and the service

    def _crm_acts(self):
        self._unsent += self._crm.act()

    def _kafka_acts(self, flaw=None):
        """What it never picks comes at the end, if at all."""
        if self._unsent:
            self._unsent.remove(fact := self._pick(self._unsent))
            yield from self._send(fact, flaw)

    def _send(self, fact, flaw=None):
        self._sent.append(message := Message(len(self._sent) + 1, fact, flaw))
        self._operator.messages[message.number] = message
        yield from self.desk.deliver(message)

    def _repeat_acts(self):
        """Under a new MessageId, as it was."""
        if self._sent and (message := self._pick(self._sent)).flaw != "set aside":
            yield from self._send(message.fact, message.flaw)

    def _garbler_acts(self):
        yield from self._kafka_acts(self._pick(_FLAWS))

    def _bad_night_acts(self):
        """A false event, which may get through. All that is unread at the pause is set aside."""
        self.desk.note_fault()
        yield from self._send(self._crm.lie(), None if self._one_in(3) else "set aside")
        while self._unsent:
            yield from self._send(self._unsent.pop(0), "set aside")

    def _clock_acts(self):
        """It goes wrong, or is put right."""
        self._crm.lead = _RIGHT if self._crm.lead else self._pick(self._clock.leads)
        if self._crm.has_acted:
            self.desk.note_fault()

    def _barrier_acts(self):
        yield from self.desk.end_waits()

    def _sweep_acts(self):
        if until := self.desk.board.until:
            self._clock.skip_to(
                until + self._pick((self._clock.grace, self._clock.grace, 2 * _DAY))
            )
            if until < self._clock.now():
                yield from self.desk.sweep(is_true=self.desk.board.holder == self._crm.card[1])

    def _export_acts(self):
        """It may be taken at one turn and read at another."""
        is_late, is_import = self._one_in(2), self._one_in(3)
        if not (fact := self._export):
            self._export = fact = self._crm.export(self._pick(_SHAPES))
            if fact.shape != "whole" and (self._unsent or is_late):
                self.desk.note_fault()
            if is_late:
                return
        self._export = None
        if fact.shape == "whole" and (is_import or not self.desk.board.status):
            yield from self.desk.snapshot(fact, self._pick(_PRICES))
        elif self.desk.board.status:
            yield from self._operator.reconcile(fact)

    # The inventory

    def _seller_acts(self):
        """A list has the seller's own word, or else repeats the CRM. It may come days later."""
        if self._list and self._one_in(2):
            late, self._list = self._list, None
            yield from self._deliver_list(*late)
            return
        operator, is_new = self._operator, not self.desk.board.status
        if self._one_in(2):
            operator.sellers_word, self._sold_at = self._pick(_SELLERS_OWN), self._clock.now()
        echo = None if self._one_in(2) else self._crm.card[0]
        word = operator.sellers_word or ("blank" if self._one_in(6) else echo or "Free")
        if is_new and word in ("blank", "missing"):
            word = "Free"
        details = () if word == "missing" else (self._pick(_PRICES), self._pick(_FLOORS))
        listing = Listing(word, self._clock.now() if self._one_in(2) else None, *details)
        if operator.sellers_word == "Sold" and self._one_in(2):
            listing = listing._replace(sold_at=self._sold_at)
        if is_new or self._list or not self._one_in(3):
            yield from self._deliver_list(listing, not operator.sellers_word)
        else:
            self._list = listing, not operator.sellers_word

    def _deliver_list(self, listing, is_echo):
        self._listed.append((listing.dated or self._clock.now(), listing.word, is_echo))
        yield from self.desk.list(listing)

    def _reimport_acts(self):
        if not self.desk.board.holder:  # A hold comes back only as a snapshot.
            yield from self.desk.reimport()

    # People and other programs

    def _developer_acts(self):
        if "flat" in self.desk.oracle.hides or self._one_in(4):
            yield from self.desk.unhide(overrule=self._one_in(4))
        else:
            yield from self.desk.hide(when_free=self._one_in(2))

    def _project_acts(self):
        if "project" in self.desk.oracle.hides or self._one_in(4):
            yield from self.desk.unhide_project(everything=self._one_in(4))
        else:
            yield from self.desk.hide_project(when_free=self._one_in(2))

    def _portal_acts(self):
        yield from self.desk.price(self._pick((100, 300, 400, None)))

    def _outsider_acts(self):
        """Another service writes to the table, and tells the truth."""
        board, truth = self.desk.board, self._crm.card
        is_just_doubted = any(each[1::2] == ("Hidden", "Crm") for each in board.published[-1:])
        if self._one_in(3):
            yield from self.desk.write_floor(self._pick((1, 3)))
        elif board.status == "Free" and truth[1]:
            yield from self.desk.write_hold(self._crm.export("whole"))
        elif board.status == "Sold" and "Sold" not in (truth[0], self._operator.sellers_word):
            yield from self.desk.write_status("Free")
        elif is_just_doubted and self._one_in(2):
            yield from self.desk.write_status("Hidden")
        elif board.status == "Free":
            is_sold = self._operator.sellers_word == "Sold"
            yield from self.desk.write_status("Sold" if is_sold else "Hidden")
        elif board.status == "Hidden" or (board.holder and board.holder != truth[1]):
            yield from self.desk.write_status("Free")

    def _operator_acts(self):
        yield from self._operator.act(self._pick)

    def _move_acts(self):
        former_tenant = self._crm.tenant
        self._crm.move()
        yield from self.desk.move(former_tenant, self._crm.tenant)

    def _archive_acts(self):
        yield from self.desk.archive()

    def _backup_acts(self):
        if self.desk.has_backup:
            self._export = None
            yield from self._operator.restore(is_compacted=self._one_in(2))
        else:
            yield from self.desk.back_up()

    # The end

    def _end(self):
        """Everyone takes back what keeps the flat off sale, and the operator clears `status`."""
        desk, self._crm.lead = self.desk, _RIGHT
        if not desk.board.status:
            yield from self._deliver_list(Listing("Free"), True)
        if self._unsent and self._one_in(4):
            desk.is_healthy, self._unsent = False, []
        while self._unsent:
            yield from self._send(self._unsent.pop(-1 if len(self._sent) % 2 else 0))
        yield from desk.end_waits()
        yield from self._take_back()
        if desk.board.status == "Sold" and "TENANT_MISMATCH" in dict(desk.board.letters):
            # An earlier sale has kept out the hold that ran during the move.
            desk.is_healthy = False
        yield from self._operator.clear_status()
        # The board may be right to be off sale and yet not say why, until an export does.
        if not desk.is_healthy or (desk.board.status == "Hidden" and self._crm.running):
            self._clock.skip_to(self._clock.now() + _DAY)
            yield from self._operator.run_nightly()
            yield from self._operator.clear_status()

    def _take_back(self):
        """The seller takes back only its own word. An echo is for the service to report."""
        desk, self._operator.sellers_word = self.desk, None
        standing = takewhile(lambda each: each[1] != "Free", sorted(self._listed, reverse=True))
        is_due = any(not (is_echo and desk.is_healthy) for _, _, is_echo in standing)
        if is_due or desk.was_restored:  # Lists that are imported again may change places.
            yield from desk.list(Listing("Free"))
        # A repair makes a lost hide of a project again as a hide of the flat.
        if "project" in desk.oracle.hides or desk.was_restored:
            yield from desk.unhide_project(everything=desk.was_restored)
        if "flat" in desk.oracle.hides:
            yield from desk.unhide(overrule=False)

    def check_end(self):
        """It needs a clock that can skip a day."""
        board, truth = self.desk.board, self._crm.card
        if "archived" in self.desk.oracle.hides:
            return
        if board[:3] != truth:
            raise WrongError("it ends as", *board[:3], *board.off_sale, "and the CRM has", *truth)
        if board.letters or board.concerns or board.waiting:
            raise WrongError("`status` still lists", *board.letters, *board.concerns)
        if truth[0] in HELD and board.off_sale - {"SellersHold"}:
            raise WrongError("it would not come free, for", *board.off_sale)


_GO_BY_OUR_CLOCK = "export", "operator", "outsider", "move"
"""A clock that is steadily wrong harms nothing, until their dates are set beside the CRM's."""
_ACT_BEFORE_CREATION = {
    *("crm", "kafka", "repeat", "garbler", "bad_night", "clock", "barrier", "export", "seller")
}
