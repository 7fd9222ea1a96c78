"""Where the parties make their requests. Each goes to the service, twice, and to the oracle."""

from datetime import timedelta

from tests.simulator.claims import SKEW
from tests.simulator.oracle import Oracle
from tests.simulator.words import Board, WrongError

SAID_ONCE = (
    "deliver",
    "end_waits",
    "sweep",
    "back_up",
    "restore",
    *(f"write_{each}" for each in ("status", "hold", "floor")),
)
"""Not commands. Kafka's own repeats never reach the rule, and the CRM's are a party."""


class Desk:
    def __init__(self, clock):
        self._clock, self._before, self._backup = clock, Board(), None
        self.board, self.oracle, self.story = Board(), Oracle(), []
        self._relisted_at = clock.last - timedelta(minutes=1)
        self.is_healthy = True
        """Whether events alone must bring the flat to the CRM's state."""
        self.was_restored, self.since_backup = False, []
        """What no topic can restore, as calls that repeat it."""

    @property
    def has_backup(self):
        return self._backup is not None

    def note_fault(self):
        self.is_healthy, self.oracle.may_doubt = False, True

    def deliver(self, message):
        if message.flaw:
            self.note_fault()
        yield from self._ask("deliver", message)
        board, before = self.board, self._before
        is_put_off = board.waiting > before.waiting or message.number in dict(
            map(reversed, board.letters)
        )
        self.oracle.claims.event(message, self._clock.last, was_put_off=is_put_off)
        if message.fact.at - message.fact.true_at > SKEW >= message.fact.at - self._clock.last:
            self.is_healthy = False  # It is so late that its clock looks as if put right.
        self._check()

    def end_waits(self):
        if self.board.waiting:
            yield from self._ask("end_waits")
            self._check()

    def sweep(self, *, is_true):
        """`is_true` if the CRM still has that hold."""
        if is_true:
            self.note_fault()
        yield from self._ask("sweep", self.board.until)
        self.oracle.claims.sweep(self._before, self.board, self._clock.last)
        self._check()

    def replay(self, message):
        if (yield from self._ask("replay", message)):
            self.oracle.claims.event(message._replace(flaw=None), self._clock.last)
        self._check()

    def discard(self, letter):
        yield from self._ask("discard", letter)
        self.oracle.claims.discard(letter[1])
        self.is_healthy = False  # If the event was true, only an export will say what it did.
        self._repeat_after_restore(self.discard, letter)
        self._check()

    def snapshot(self, fact, price):
        """The row has the deal's price, which must not become a stored flat's list price."""
        yield from self._ask("snapshot", fact, price)
        if not self._before.status:
            self.oracle.price.list(price, fact.at)
        self.oracle.claims.export(fact, self._before, self.board, self._clock.last)
        self._check()

    def reconcile(self, fact, *, relist):
        is_partial = fact.shape in ("two columns", "holds only")
        if is_partial and self.board.status in ("Hidden", "Sold"):
            self.note_fault()  # The board keeps the CRM's events out, so the two may well differ.
        yield from self._ask("reconcile", fact, relist)
        self.oracle.claims.export(fact, self._before, self.board, self._clock.last)
        self._check()

    def list(self, listing):
        yield from self._ask("list", listing)
        oracle, at = self.oracle, listing.dated or self._clock.last
        if "archived" not in oracle.hides:
            oracle.lists.take(listing, at, self._before)
            oracle.price.list(listing.price, at)
            oracle.floor.list(listing.floor, at)
        self._repeat_after_restore(self.list, listing)
        self._check()

    def reimport(self):
        yield from self._ask("reimport")
        if self.board.card != self._before.card:
            raise WrongError("our own export has changed it")
        self.oracle.floor.list(self.board.floor, self._clock.last)
        self._check()

    def hide(self, *, when_free):
        yield from self._hide("hide", "flat", when_free)

    def hide_project(self, *, when_free):
        yield from self._hide("hide_project", "project", when_free)

    def _hide(self, verb, reason, when_free):
        """It must be obeyed unless the flat is taken. `when_free` is for that case."""
        board = self.board
        is_sold = board.status == "Sold"
        may_refuse = (is_sold and reason == "flat") or ((is_sold or board.holder) and not when_free)
        if (yield from self._ask(verb, when_free)) or not may_refuse:
            self.oracle.hides.add(reason)
        self._check()

    def unhide(self, *, overrule):
        is_obeyed = yield from self._ask("unhide", overrule)
        self.oracle.hides -= {"flat", "project"}
        if overrule and is_obeyed:
            self.oracle.lists.overrule(self._clock.last)
        self._check()

    def unhide_project(self, *, everything):
        yield from self._ask("unhide_project", everything)
        self.oracle.hides -= {"flat", "project"} if everything else {"project"}
        self._check()

    def price(self, amount):
        if (yield from self._ask("price", amount)):
            self.oracle.price.set(amount, self._clock.last)
        self._check()

    def release(self, deal):
        yield from self._ask("release", deal)
        self.oracle.claims.declare_over(self._clock.last, sales=False)
        self._check()

    def relist(self):
        """The operator looks before ending a second sale, and that takes a minute."""
        self._clock.skip_to(self._relisted_at + timedelta(minutes=1))
        if (yield from self._ask("relist")):
            self._relisted_at = now = self._clock.last
            self.oracle.claims.declare_over(now, sales=True)
            self.oracle.lists.relist(now)
        self._check()

    def acknowledge(self, concern):
        yield from self._ask("acknowledge", concern)
        self._check()

    def move(self, former_tenant, tenant):
        yield from self._ask("move", tenant)
        self.oracle.claims.move(former_tenant, self._clock.last)
        self._backup = None  # Between a restore and the repeated move, events have a wrong tenant.
        self._check()

    def archive(self):
        if (yield from self._ask("archive")):
            self.oracle.hides.add("archived")
            self._backup = None
        self._check()

    def write_status(self, status):
        """An outside writer that frees a flat answers for all that the flat showed."""
        yield from self._ask("write_status", status)
        oracle, now = self.oracle, self._clock.last
        self._backup = None  # A restore loses the write, which is its writer's to repeat.
        if status == "Hidden":
            oracle.hides.add("flat")
        elif status == "Sold":
            self.is_healthy = False  # Only an export will tell that this sale is over.
        elif self._before.status == "Sold":
            self._relisted_at = now
            oracle.claims.declare_over(now, sales=True)
            oracle.lists.relist(now)
        elif self._before.holder:
            oracle.claims.declare_over(now, sales=False)
        else:
            oracle.hides -= {"flat", "project"}
            oracle.lists.overrule(now)
        self._check()

    def write_hold(self, fact):
        """An outside writer copies the CRM's hold."""
        yield from self._ask("write_hold", fact)
        self.oracle.claims.note_written_hold(fact)
        self.note_fault()
        self._backup = None
        self._check()

    def write_floor(self, floor):
        yield from self._ask("write_floor", floor)
        self.oracle.floor.value = floor
        self._check()

    def back_up(self):
        yield from self._ask("back_up")
        self._backup, self.since_backup = self.oracle.backup(), []

    def restore(self, *, is_compacted):
        """Ends once the service says that its repair is done."""
        self.note_fault()
        self.was_restored = True
        yield from self._ask("restore", is_compacted)
        self.oracle.restore(self._backup)
        self._backup = None
        self._check()

    def _repeat_after_restore(self, *call):
        if self._backup:
            self.since_backup.append(call)

    def _ask(self, *request):
        """False if it was refused."""
        self.story.append(request)
        self._before, self.board = self.board, (board := (yield request))
        if request[0] not in SAID_ONCE:
            again = yield ("again", *request)
            if again[:11] != board[:11] or again.published or again.changed:
                raise WrongError("said again, it turns", board[:11], "into", again[:11])
        return board.answer != "refused"

    def _check(self):
        self.oracle.check(self.story[-1][0], self._before, self.board, self._clock.last)
