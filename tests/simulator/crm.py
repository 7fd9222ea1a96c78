"""What really happens to one flat in the CRM, and the events and exports that tell of it."""

from datetime import timedelta
from uuid import UUID

from tests.simulator.words import Episode, Fact
from tests.support.crm import TENANT

_RELEASES = "expired", "cancelled", "deal_cancelled"


class Crm:
    """`pick` chooses one of a sequence. Each `Fact` that it gives has really happened."""

    def __init__(self, clock, pick):
        self._clock, self._pick = clock, pick
        self.lead = timedelta(0)
        """How far its own clock is ahead."""
        self.tenant = TENANT
        self.running = None
        """The hold or the sale that the flat is under now."""
        self.has_acted = False
        self._idle, self._tail, self._deals, self._bookings = [], None, 0, 0

    @property
    def card(self):
        """Status, holder and timer, as a board should show them."""
        if not (running := self.running):
            return "Free", None, None
        return running.status, running.until and running.deal, running.until

    def act(self):
        """The events of its next transaction."""
        running, tail, self._tail, self.has_acted = self.running, self._tail, None, True
        if not running:
            moves = "reserve", "reserve", "reserve", "reserve", "sell"
        elif running.sold_at:
            moves = ("deal_cancelled",)
        else:
            extend = "created" if running.status == "Reserved" else "confirmed"
            moves = extend, "confirmed", "confirmed", "sell", "sell", "rebook", *_RELEASES
        move = self._pick(moves + ("tail",) * bool(tail) + ("drop",) * bool(self._idle))
        now = self._clock.now()
        if move in _RELEASES:
            return [self._release(move, now)]
        if move in ("created", "confirmed"):
            return [self._hold(move, now)]
        if move == "tail":  # A booking that ended with its deal is then told of by itself.
            return [self._event(self._pick(_RELEASES[:2]), now, tail)]
        if move == "drop":
            deal, tenant = self._idle.pop()
            return [Fact("deal_cancelled", now, now + self.lead, None, deal, tenant)]
        return getattr(self, f"_{move}")(now)

    def lie(self):
        """An event of something that has not happened."""
        now = self._clock.now()
        if self.running and self.running.until and self._pick((True, False)):
            fact = self._event("cancelled", now, self.running)
        elif hold := self.running and self.running.until and self.running:
            never = Episode(hold.deal, hold.tenant, b"false", "Sold", now, ended=now)
            fact = self._event("completed", now, never, status="Sold", sold_at=now + self.lead)
        else:
            never = Episode(self._new_deal(), self.tenant, b"false", "Reserved", now, ended=now)
            until = now + self.lead + self._clock.hold
            fact = self._event("created", now, never, status="Reserved", until=until)
        fact.is_false = True
        return fact

    def export(self, shape):
        now, running = self._clock.now(), self.running
        fact = Fact("export", now, now, running, tenant=self.tenant, shape=shape)
        if not running:
            fact.status = "Free" if shape in ("whole", "two columns") else None
        elif running.until or shape != "holds only":
            fact.status = running.status
            if shape != "two columns":
                fact.deal = running.until and running.deal
                fact.until, fact.sold_at = running.until, running.sold_at
        return fact

    def move(self):
        """Deals stay with the tenant that they began under."""
        self.tenant = UUID(int=self.tenant.int + 1)

    def _reserve(self, now):
        self._begin(self._buyer(), "Reserved", now)
        return [self._hold("created", now)]

    def _rebook(self, now):
        """Two of its machines differ a little, so the release is dated after the next booking."""
        release = self._release("cancelled", now)
        release.at += self._pick(self._clock.skews)
        return [release, *self._reserve(now + timedelta(microseconds=1))]

    def _sell(self, now):
        if hold := self.running:
            hold.ended, self._tail = now, hold
        sale = self._begin((hold.deal, hold.tenant) if hold else self._buyer(), "Sold", now)
        sale.sold_at = now + self.lead
        return [self._event("completed", now, sale, status="Sold", sold_at=sale.sold_at)]

    def _hold(self, name, now):
        hold = self.running
        hold.status = "Reserved" if name == "created" else "Booked"
        hold.until = now + self.lead + self._clock.hold
        return self._event(name, now, hold, status=hold.status, until=hold.until)

    def _release(self, name, now):
        ended, self.running = self.running, None
        ended.ended = now
        if name != "deal_cancelled":
            self._idle.append((ended.deal, ended.tenant))
        elif ended.until:
            self._tail = ended
        return self._event(name, now, ended)

    def _buyer(self):
        """A new deal, or the last one again."""
        if self._idle and self._idle[-1][1] == self.tenant and self._pick((True, False)):
            return self._idle.pop()
        return self._new_deal(), self.tenant

    def _new_deal(self):
        self._deals += 1
        return UUID(int=self._deals)

    def _begin(self, buyer, status, now):
        self._bookings += 1
        self.running = Episode(*buyer, b"%d" % self._bookings, status, now)
        return self.running

    def _event(self, name, now, episode, **said):
        return Fact(name, now, now + self.lead, episode, episode.deal, episode.tenant, **said)
