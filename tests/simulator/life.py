"""One flat's life: the CRM, a developer, an inventory, an operator, exports and the sweep, in turn.

A plan is a list of (party, number). The number chooses among what that party can do just then, so
any part of a plan is a plan too. A life yields requests, and is sent the board after each.
"""

from datetime import timedelta
from random import Random
from uuid import UUID

from tests.simulator.oracle import HELD, Board, Fact, Reader, Word, WrongError
from tests.support import crm
from tests.support.crm_model import Crm, deal_id

PARTIES = {
    "crm": 9,
    "kafka": 8,
    "repeat": 1,
    "barrier": 2,
    "developer": 3,
    "inventory": 3,
    "operator": 3,
    "sweep": 2,
    "export": 2,
    "move": 1,
    "backup": 1,
}
"""With how often each acts."""

_LEADS = *[timedelta(0)] * 5, timedelta(seconds=3), timedelta(seconds=280), timedelta(hours=3)
_LISTED = "Free", "Free", "Sold", "Sold", "Hidden", "Booked", None
_HOLD = timedelta(days=1)


def plan_of(seed):
    """Its first item sets the CRM's clock. Some parties stay away, so that the rest meet often."""
    chance = Random(seed)
    weights = [
        n * (name in ("crm", "kafka") or chance.random() < 0.7) for name, n in PARTIES.items()
    ]
    parties = ["clock", *chance.choices(list(PARTIES), weights, k=chance.randint(4, 32))]
    return [(party, chance.getrandbits(10)) for party in parties]


class Life:
    def __init__(self, now):
        self._now = now
        self._lead = timedelta(0)
        self._crm = Crm(terminates=True)
        self._truth = Board()
        self._sales = set()
        self._reserved_until = None
        self._tenant, self._tenants = crm.TENANT, {}
        self._unsent, self._sent, self._export = [], [], None
        self._board, self._word, self._reader = Board(), Word(), Reader()
        self._backed_up_at = None
        self.story = []
        self.restored = None
        """How many requests there had been at a backup and at its restore, and if Free is wrong."""

    def live(self, plan):
        for party, number in plan:
            yield from getattr(self, f"_{party}_acts")(number) or ()
        yield from self._end()

    def _ask(self, *request):
        self.story.append(request)
        was, self._board = self._board, (yield request)
        board, word = self._board, self._word
        self._reader.take(board, may_relist=request[0] in ("relist", "snapshot"))
        if board.sold_at in self._sales and board.sold_at != was.sold_at:
            word.is_sold_elsewhere = False  # The inventory had spoken of the CRM's sale.
        if board.status == "Free" and (claim := word.against_sale()):
            raise WrongError("it is on sale, though", claim)

    def _clock_acts(self, number):
        self._lead = _LEADS[number % len(_LEADS)]

    def _crm_acts(self, number):
        state, at = self._crm, self._now() + self._lead
        running = state.holder, state.buyer, state.tail
        moves = [
            (event, deal, after)
            for event, deal, after in state.moves(at)
            if deal in running or self._tenants.get(deal, self._tenant) == self._tenant
        ]
        likely = [m for m in moves if m[0] in (crm.created, crm.confirmed)]
        event, deal, self._crm = (moves := moves + likely)[number % len(moves)]
        after, until, sold_at = self._crm, None, None
        if event is crm.created:
            # One that follows the confirmation is a repeat, with the timer that it had.
            until = self._reserved_until = at + _HOLD if after.since == at else self._reserved_until
        elif event is crm.confirmed:
            until = at + _HOLD
        elif event is crm.completed:
            self._sales.add(sold_at := at)
        tenant = self._tenants.setdefault(deal, self._tenant)
        self._unsent.append(Fact(event.__name__, at, deal_id(deal), tenant, until, sold_at))
        if after.status in HELD:
            self._truth = Board(after.status, deal_id(after.holder), after.since + _HOLD)
        else:
            self._truth = Board(after.status, sold_at=after.since)

    def _kafka_acts(self, number):
        """What it never picks is lost until the end."""
        if self._unsent:
            self._sent.append(fact := self._unsent.pop(number % len(self._unsent)))
            self._word.crm(fact)
            yield from self._ask("deliver", fact)

    def _repeat_acts(self, number):
        if self._sent:
            yield from self._ask("deliver", self._sent[number % len(self._sent)])

    def _barrier_acts(self, _):
        if self._board.pending:
            yield from self._ask("end_waits")

    def _developer_acts(self, number):
        board, word = self._board, self._word
        if word.is_wished_hidden or (board.status == "Hidden" and number % 2):
            word.unhide()
            yield from self._ask("unhide")
        elif board.status != "Sold":
            word.is_wished_hidden = True
            yield from self._ask("hide", board.status in HELD or number % 4 == 0)

    def _inventory_acts(self, number):
        """It may say anything, which includes all that a lagging sync would."""
        yield from self._list(_LISTED[number % len(_LISTED)])

    def _list(self, status):
        self._word.listing(status, self._board)
        yield from self._ask("sync", status)

    def _operator_acts(self, _):
        """As the runbooks say: only after looking the flat up in the CRM."""
        board, word, truth = self._board, self._word, self._truth
        if board.holder and board.holder != truth.holder:
            word.release(board.holder, self._now() + self._lead)
            yield from self._ask("release", board.holder)
        elif board.sold_at and board.sold_at != truth.sold_at:
            word.is_sold_elsewhere = False
            word.ended_sales |= self._sales - {truth.sold_at}
            yield from self._ask("relist")

    def _sweep_acts(self, _):
        if holder := self._board.holder:
            self._word.swept[holder] = self._board.until
            yield from self._ask("sweep", self._board.until)

    def _export_acts(self, number):
        """It is taken at one turn and read at another. Its time needs a right clock."""
        if fact := self._export:
            self._export = None
            self._word.crm(fact[0])
            yield from self._ask("snapshot", *fact, number % 3 == 0)
        elif not self._lead:
            status, holder, until, sold_at, *_ = self._truth
            self._export = Fact("export", self._now(), holder, self._tenant, until, sold_at), status

    def _move_acts(self, _):
        if not self._lead:
            self._word.moves[self._tenant] = self._now()
            self._tenant, self._export = UUID(int=self._tenant.int + 1), None
            self._backed_up_at = None  # No topic can bring a move back.
            yield from self._ask("move", self._tenant)

    def _backup_acts(self, _):
        """The life goes on as if there had been no restore, which is played apart."""
        if self._backed_up_at is None:
            self._backed_up_at = len(self.story)
        else:
            board, truth, word = self._board, self._truth, self._word
            is_held = board.holder and board.holder == truth.holder
            is_held = is_held and not word.is_swept(board.holder, board.until)
            is_sold = board.sold_at and (word.is_sold_elsewhere or board.sold_at == truth.sold_at)
            is_rightly_off = is_held or is_sold or board.status == "Hidden"
            self.restored = self._backed_up_at, len(self.story), is_rightly_off

    def _end(self):
        """What was lost comes after all. Then everyone takes back what keeps the flat off sale."""
        while self._unsent:
            yield from self._kafka_acts(-1 if len(self._sent) % 2 else 0)
        yield from self._barrier_acts(0)
        word = self._word
        yield from self._relist_what_is_over()
        if word.is_withdrawn and self._board.status == "Free":
            raise WrongError("a wish to hide it was forgotten")
        if word.inventory != "Free":
            yield from self._list("Free")
        if word.is_wished_hidden:
            yield from self._developer_acts(0)
        yield from self._relist_what_is_over()
        yield from self._barrier_acts(0)
        truth = self._truth
        is_swept = truth.holder and word.is_swept(truth.holder, truth.until)
        if self._board[:4] != truth[:4] and not (is_swept and self._board.status == "Free"):
            raise WrongError("it ends as", self._board[:4], "and the CRM has", truth[:4])
        if self._board.pending:
            raise WrongError("a false dead letter stays open")

    def _relist_what_is_over(self):
        for _ in range(len(self._sales) + 2):
            if self._board.sold_at not in (None, self._truth.sold_at):
                yield from self._operator_acts(0)
