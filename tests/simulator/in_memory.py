"""The service without its servers. Each request is a transaction of one flat's actor."""

from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from msgspec.structs import replace

from actors.objects.editing import Edit
from actors.shard.commands import Wake
from domain.errors import RefusedError
from domain.letters import fingerprint
from domain.objects import outside, rollback, rule, statements
from domain.objects.crm_events import CHESSBOARD
from domain.objects.inventory import InventoryWord
from domain.objects.listings import Listing
from domain.objects.memory import Memory
from domain.objects.property_object import PropertyObject
from domain.objects.reasons import Reason
from domain.state import Source, State, Status
from infra.clock import new_id
from ops.editor import Editor
from ops.lists.object_row import ObjectRow
from ops.objects import row_statements
from ops.reconciling.findings import Findings, Remedy, Request
from persistence.objects.rechecks import Recheck
from persistence.objects.reconciliations import Coverage
from tests.simulator import wire
from tests.simulator.stored import Stored
from tests.simulator.words import Board
from tests.support import crm

_EDITOR = Editor("simulator")
_NEIGHBOUR = UUID(int=1)
_LATER = timedelta(hours=1)


class InMemory:
    def __init__(self, flat_id=UUID(int=1 << 100)):  # noqa: B008
        self._id, self._stored = flat_id, Stored(flat_id)
        self._topic, self._read = [], []
        """The status topic, and the messages that have been read."""

    def serve(self, request, now):
        self._now, self._published, self._changed = now, [], []
        self._begin()
        try:
            answer = getattr(self, request[0])(*request[1:])
        except RefusedError:
            answer = "refused"
        self._commit()
        return self._board(answer)

    def _begin(self):
        self._actor = self._stored.load(self._now)
        self._actor.resume()

    def _commit(self):
        self._stored.save(self._actor)
        for step in self._actor.steps:
            if step.announcement:
                self._publish(step.announcement.payload)
            for field, change in step.changed.items() if step.changed else ():
                self._changed.append((field, change["From"], change["To"]))

    def _publish(self, sent):
        self._topic.append(sent)
        move = sent.from_status, sent.to_status, sent.sequence
        self._published.append((*move, sent.status_source, sent.implied))

    def _board(self, answer):
        stored, flat = self._stored, self._flat
        waiting = len(stored.pending) - len(stored.letters)
        lists = tuple(stored.letters.values()), stored.concerns, waiting
        if not flat:
            return Board(None, None, None, None, frozenset(), None, None, *lists)
        state, details = flat.state, flat.details
        return Board(
            *(state.status, state.hold_deal_id, state.held_until, state.sold_at),
            *(frozenset(flat.off_sale), details.price, details.floor, *lists, flat.version),
            *(tuple(self._published), tuple(self._changed), answer),
        )

    @property
    def _flat(self):
        return self._stored.flat

    def _say(self, statement):
        self._actor.hear(statement, _EDITOR)

    # Events and letters

    def deliver(self, message):
        self._read.append((message, self._now))
        self._receive(message, self._now)

    def _receive(self, message, sent_at):
        if not message.flaw:
            self._actor.receive(wire.event_of(self._id, message, sent_at))
            return
        record = wire.record_of(self._id, message, sent_at)
        is_aside = message.flaw == "set aside"
        key = fingerprint(CHESSBOARD.read(record) if is_aside else record)
        code = "SET_ASIDE" if is_aside else "INVALID"
        self._commit()
        self._stored.add_unjudged(key, code, record, message.number, self._now)
        self._begin()

    def replay(self, message):
        if ("SET_ASIDE", message.number) not in self._stored.letters.values():
            raise RefusedError("the letter is closed")
        sent_at = next(at for each, at in self._read if each is message)
        self._actor.replay(wire.event_of(self._id, message, sent_at), "replayed")

    def discard(self, letter):
        self._commit()
        for key in [key for key, each in self._stored.letters.items() if each == letter]:
            self._stored.close(key)
        self._begin()

    def acknowledge(self, concern):
        self._stored.concerns -= {concern}

    def end_waits(self):
        self._actor.wake(Wake(self._id, cleared=self._now + _LATER))

    def sweep(self, timer):
        self._actor.wake(Wake(self._id, expired_timer=timer))

    # People

    def hide(self, when_free):
        self._say(statements.Hide(when_free=when_free))

    def unhide(self, overrule):
        self._say(statements.Unhide(overrules_inventory=overrule))

    def hide_project(self, when_free):
        self._say_to_project(statements.Hide(when_free=when_free, adds=Reason.PROJECT_HIDE))

    def unhide_project(self, everything):
        lifts = (Reason.HIDE,) * everything + (Reason.PROJECT_HIDE,)
        self._say_to_project(statements.Unhide(lifts=lifts))

    def _say_to_project(self, statement):
        if not statement.is_needed(self._flat):
            raise RefusedError("it is passed over")
        self._say(statement)

    def price(self, amount):
        self._say(statements.Reprice(price=amount and Decimal(amount)))

    def release(self, deal):
        self._say(statements.EndHold(deal_id=deal))

    def relist(self):
        self._say(statements.Relist())

    def move(self, tenant):
        self._say(statements.Move(tenant_id=tenant))

    def archive(self):
        self._say(statements.Archive())

    # Lists and exports

    def list(self, listing):
        at = listing.dated or self._now
        if listing.word == "missing":
            self._say(Listing(word=InventoryWord.UNLISTED, as_of=at))
            return
        status = None if listing.word == "blank" else Status(listing.word)
        self._import(
            self._row(
                status=status, price=listing.price, floor=listing.floor, sold_at=listing.sold_at
            ),
            at,
        )

    def reimport(self):
        flat, details = self._flat, self._flat.details
        said = {"sold_at": flat.state.sold_at, "price": details.price, "floor": details.floor}
        self._import(self._row(status=flat.state.status, off_sale=flat.off_sale, **said), self._now)

    def snapshot(self, fact, price):
        self._import(self._exported(fact)._replace(price=price), fact.at, is_crm=True)

    def _import(self, row, at, *, is_crm=False):
        if flat := self._flat:
            for statement in row_statements.of_stored(row, flat, at, is_crm=is_crm):
                self._say(statement)
            return
        owners = self._id, row.tenant_id, row.project_id
        flat = self._stored.flat = PropertyObject(*owners, 0, 0, 0, rule.UNSTATED, Memory())
        said = row_statements.of_new(row, flat, at, is_crm=is_crm)
        self._actor = self._stored.load(self._now)
        self._actor.steps.append(rule.create(flat, said, _EDITOR, self._now))
        self._actor.resume()

    def reconcile(self, fact, relist):
        flat, row = self._flat, self._exported(fact)
        rows = {self._id: row} if fact.status else {}
        if fact.shape == "holds and sales":
            rows[_NEIGHBOUR] = row._replace(id=_NEIGHBOUR, status=Status.SOLD)
        is_complete = fact.shape.startswith("holds")
        found = Findings(rows, Request(fact.at, Coverage(), is_complete, "simulated", relist))
        found.add_absent([row] if flat.state.hold_deal_id else [])
        if self._id in found.rows:
            found.judge(flat)
        if found.to_edit({self._id} if self._stored.has_letter_until(fact.at) else set()):
            found.repair(Edit(self._actor, _EDITOR))
        left = found.differences.get(self._id)
        return left.kind if left and left.result is not Remedy.REPAIRED else None

    def _exported(self, fact):
        until = {f"{fact.status.lower()}_until": fact.until} if fact.until else {}
        status = Status(fact.status or "Free")
        return self._row(status=status, hold_deal_id=fact.deal, sold_at=fact.sold_at, **until)

    def _row(self, **cells):
        tenant = self._flat.tenant_id if self._flat else crm.TENANT
        return ObjectRow(self._id, tenant, crm.PROJECT, **cells)

    # Another service

    def write_status(self, status):
        sold_at = self._now if status == "Sold" else None
        self._write_state(State(Status(status), self._now, Source.DEVELOPER, sold_at=sold_at))

    def write_hold(self, fact):
        row = self._exported(fact)
        hold = fact.deal, row.reserved_until, row.booked_until
        self._write_state(State(row.status, self._now, Source.DEVELOPER, *hold))

    def _write_state(self, state):
        """The writer publishes the change itself."""
        was, sequence = self._flat.state.status, self._flat.sequence
        if state.status is not was:
            self._published.append((was, state.status, sequence := sequence + 1, "Outside", False))
        self._write(state=state, sequence=sequence)

    def write_floor(self, floor):
        self._write(details=self._flat.details._replace(floor=floor))

    def _write(self, **columns):
        self._commit()
        was = _written(self._flat)
        self._stored.flat = replace(self._flat, version=self._flat.version + 1, **columns)
        self._actor = self._stored.load(self._now)
        self._actor.rechecks = (Recheck(1, self._id, was, _written(self._flat)),)
        self._actor.resume()

    # Postgres

    def back_up(self):
        self._backup = self._stored.copy(), len(self._topic), len(self._read)

    def restore(self, is_compacted):
        self._stored, published, read = self._backup
        word = rollback.LastWord(self._flat.state)
        for change in self._topic[published:][-1 if is_compacted else 0 :]:
            word = word.then(change)
        self._begin()
        rollback.recall(self._flat, word, self._say, self._now)
        for message, sent_at in self._read[read:]:
            self._commit()
            self._begin()
            is_aside = message.flaw == "set aside"
            self._receive(message._replace(flaw=None) if is_aside else message, sent_at)
        self.end_waits()
        self._commit()
        self._begin()
        self._actor.steps += rollback.settle(self._flat, word, self._say, new_id, self._now)
        if rollback.disagrees(self._flat, word):
            self._stored.concerns |= {"rollback"}


def _written(flat):
    state = flat.state
    shown = state.status, state.hold_deal_id, state.held_until, flat.sequence
    writer = bool(flat.archived_at), UUID(int=1), state.source
    return outside.Written(flat.tenant_id, flat.project_id, *shown, *writer, flat.details)
