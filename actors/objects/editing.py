"""Changing objects from outside the shards: under their rows' locks, through the same actors."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager
from datetime import datetime
from uuid import UUID

from msgspec.structs import replace

from actors.objects.actor import ObjectActor
from actors.objects.early_events import crm_order
from actors.objects.repository import ObjectRepository
from actors.shard.unit_of_work import restore_waits
from domain import edits
from domain.changes import ChangeKind
from domain.edits import Author
from domain.errors import RefusedError
from domain.ordering import Sale
from domain.outcomes import Caution, ErrorCode, Outcome
from domain.property_object import PropertyObject
from domain.state import Source, State, Status
from domain.steps import Origin, Step
from infra.clock import utc_now
from infra.settings import Settings
from persistence import history, journal, letters, objects
from persistence.database import Connection


class Edit:
    """What may be done to one locked object. A method that refuses has changed nothing."""

    def __init__(
        self, actor: ObjectActor, open_letters: list[letters.Open], author: Author
    ) -> None:
        assert actor.flat is not None
        self.flat: PropertyObject = actor.flat
        self.steps: list[Step] = actor.steps
        self._actor = actor
        self._letters = open_letters
        self._author = author
        self._has_snapshot = False

    @property
    def is_changed(self) -> bool:
        return bool(self.steps) or self._has_snapshot

    def note(self, name: str, reason: str = "", kind: ChangeKind | None = None) -> Step:
        """Put something on the object's timeline that leaves its status as it is."""
        step = self._sign(self._actor.edit(None, name, reason))
        if kind:
            self.flat.note(step, kind)
        return step

    def change(self, state: State, name: str, reason: str = "") -> Step:
        """Take a state that a rule of `domain.edits` gave."""
        old, memory = self.flat.state, self.flat.memory
        if old.status is Status.SOLD and state.status is Status.FREE:
            return self._relist(state, name, reason)
        if old.hold_deal_id:
            # The CRM's clock may be ahead of ours, and its events must not outlive the release.
            memory.end_hold(old.hold_deal_id, max(self._actor.now, memory.newest_start))
        step = self._sign(self._actor.edit(state, name, reason))
        memory.adopt(self.flat.state)
        self._actor.settle_early_events(None)
        return step

    def hide(self, reason: str = "", *, when_free: bool = False) -> Step:
        if when_free and self.flat.state.hold_deal_id:
            if self.flat.hide_when_free:
                raise RefusedError("the object is already to be hidden when its hold ends")
            self.flat.hide_when_free = True
            return self.note("HideWhenFree", reason, ChangeKind.DETAILS)
        return self.change(edits.hide(self.flat.state, self._actor.now), "Hide", reason)

    def unhide(self, reason: str = "") -> Step:
        """For an object that was to be hidden when free, this calls that off."""
        self._refuse_if_archived()
        if self.flat.hide_when_free:
            self.flat.hide_when_free = False
            return self.note("Unhide", reason, ChangeKind.DETAILS)
        return self.change(edits.unhide(self.flat.state, self._actor.now), "Unhide", reason)

    def release(self, deal_id: UUID, reason: str = "") -> Step:
        free = edits.release(self.flat.state, self._actor.now, deal_id)
        return self.change(free, "Release", reason)

    def relist(self, reason: str = "") -> Step:
        self._refuse_if_archived()
        return self.change(edits.relist(self.flat.state, self._actor.now), "Relist", reason)

    def sell_elsewhere(self) -> Step:
        sold = edits.sell_elsewhere(self.flat.state, self._actor.now)
        return self.change(sold, "Import", "sold outside the CRM")

    def move(self, project_id: UUID | None, tenant_id: UUID | None, reason: str = "") -> Step:
        """The project must exist. Letters that the new tenant's events left are closed."""
        flat = self.flat
        was = flat.project_id, flat.tenant_id
        to = project_id or flat.project_id, tenant_id or flat.tenant_id
        if to == was:
            raise RefusedError("the object is already there")
        pairs = zip(("project", "tenant"), was, to, strict=True)
        moves = [f"from {noun} {old} to {new}" for noun, old, new in pairs if old != new]
        text = "; ".join(filter(None, (reason, *moves)))
        step = self.note("Move" if to[1] == flat.tenant_id else "MoveTenant", text)
        step.recounts = tuple({was[0], to[0]})
        if to[1] != flat.tenant_id:
            flat.memory.former_tenants[flat.tenant_id] = self._actor.now
        flat.project_id, flat.tenant_id = to
        flat.note(step, ChangeKind.MOVED, former_project_id=was[0], former_tenant_id=was[1])
        flat.memory.moved_at = self._actor.now
        self._close_letters("the move", ErrorCode.TENANT_MISMATCH, keep_causes=False)
        return step

    def archive(self, reason: str = "") -> Step:
        """A free object is hidden too, which is how readers learn that it is off sale."""
        self._refuse_if_archived()
        state, now = self.flat.state, self._actor.now
        if state.hold_deal_id:
            raise RefusedError(f"deal {state.hold_deal_id} holds the object")
        self.flat.archived_at = now
        if state.status is not Status.FREE:
            return self.note("Archive", reason, ChangeKind.ARCHIVED)
        step = self.change(State(Status.HIDDEN, now, Source.OPERATOR), "Archive", reason)
        self.flat.note(step, ChangeKind.ARCHIVED)
        return step

    def take_snapshot(self, state: State, as_of: datetime, name: str, reason: str = "") -> None:
        """The CRM had this state at that time. No event up to then can change it again."""
        flat, old = self.flat, self.flat.state
        if flat.changed_after(as_of):
            raise RefusedError(f"the object has changed since {as_of.isoformat()}")
        differs = (old.status, old.hold_deal_id, old.held_until) != (
            state.status,
            state.hold_deal_id,
            state.held_until,
        )
        if differs and (old.status is Status.HIDDEN or flat.archived_at):
            raise RefusedError("a hidden or archived object is not put back on sale by a snapshot")
        if not differs and flat.memory.snapshot_at == as_of:
            return
        self._has_snapshot = True
        if differs:
            if old.status is Status.SOLD:
                flat.memory.relisted_at = self._actor.now
            changed_at = old.changed_at if old.status is state.status else as_of
            self._sign(self._actor.edit(replace(state, changed_at=changed_at), name, reason))
        flat.memory.take_snapshot(flat.state, as_of)
        self._close_letters("the snapshot", *ErrorCode)

    def replay_letters(self, *codes: ErrorCode) -> None:
        """Try the open letters with these causes again, oldest first."""
        for event in sorted((each.event for each in self._with(codes)), key=crm_order):
            if not self._actor.has_closed_letter(event):
                first = len(self.steps)
                self._actor.handle(event, Origin.LETTER, "replayed after the object changed")
                self._sign(next(s for s in self.steps[first:] if s.origin is Origin.LETTER))

    def _relist(self, free: State, name: str, reason: str) -> Step:
        """The object takes whatever came after the sale that is ended."""
        memory, actor = self.flat.memory, self._actor
        if resale := memory.relist(self.flat.state, actor.now):
            bought = "another deal has bought it since, so it stays Sold"
            sold = State(Status.SOLD, resale.at, Source.CRM, sold_at=resale.sold_at)
            step = self._sign(actor.edit(sold, name, "; ".join(filter(None, (reason, bought)))))
            step.deal_id = resale.deal_id if resale.deal_id.int else None
            if memory.is_terminated(resale.deal_id, resale.at):
                step.cautions = (Caution.SALE_TERMINATED,)
        else:
            step = self._sign(actor.edit(free, name, reason))
            if self.flat.state.status is Status.FREE and (hold := memory.hold()):
                self._sign(actor.edit(hold, name, "a deal has taken it since the sale"))
        if actor.settings.ordering == "event-time":
            illegal = ErrorCode.INVALID_STATUS_TRANSITION
            self._close_letters("the relisting", illegal, keep_causes=bool(resale))
        return step

    def _close_letters(self, cause: str, *codes: ErrorCode, keep_causes: bool = True) -> None:
        """Unless `keep_causes`, a letter that is refused again gets its new cause."""
        self._actor.close_letters((each.event for each in self._with(codes)), cause)
        if not keep_causes:
            self.replay_letters(*codes)
        self._actor.settle_early_events(cause)

    def _with(self, codes: Collection[ErrorCode]) -> Iterator[letters.Open]:
        return (letter for letter in self._letters if letter.code in codes)

    def _sign(self, step: Step) -> Step:
        step.author, step.login = self._author.name, self._author.login
        place = next(n for n in reversed(range(len(self.steps))) if self.steps[n] is step)
        if place and (implied := self.steps[place - 1]).outcome is Outcome.IMPLIED:
            implied.author, implied.login, implied.reason = step.author, step.login, step.reason
        return step

    def _refuse_if_archived(self) -> None:
        if self.flat.archived_at:
            raise RefusedError("the object is archived")


@asynccontextmanager
async def editing(
    connection: Connection,
    settings: Settings,
    ids: Collection[UUID],
    author: Author,
    *,
    dry_run: bool = False,
) -> AsyncIterator[list[Edit]]:
    """An `Edit` for each stored object, in id order. Call it inside a transaction.

    When the block ends, the changed ones are saved with their history and outgoing events.
    """
    repository, now = ObjectRepository(settings), utc_now()
    consumer = repository.consumer
    actors = [
        repository.actor(flat) for flat in await objects.load(connection, ids, lock=not dry_run)
    ]
    await _recall_sales(connection, settings, [actor.flat for actor in actors if actor.flat])
    found = await repository.open_letters(connection, actors, None)
    await restore_waits(connection, consumer, actors)
    for actor in actors:
        actor.begin(now)
    changes = [Edit(actor, found.get(actor.id.int, []), author) for actor in actors]
    yield changes
    for actor, edit in zip(actors, changes, strict=True):
        actor.resume()
        edit.flat.is_unfinished |= actor.is_partial
    changed = [edit for edit in changes if edit.is_changed]
    if changed and not dry_run:
        await objects.save_edited(connection, [edit.flat for edit in changed], author.user_id)
        await journal.write(connection, consumer, [s for edit in changed for s in edit.steps])


async def _recall_sales(
    connection: Connection, settings: Settings, flats: list[PropertyObject]
) -> None:
    """A release that knows only schema 2 leaves the sales that it handles in the history alone."""
    sold = {flat.id: flat for flat in flats if flat.state.sold_at}
    sales = await history.sales(connection, list(sold), settings.max_clock_lead_s)
    for object_id, deal_id, at, was_applied in sales:
        memory, sold_at = sold[object_id].memory, sold[object_id].state.sold_at
        if not was_applied:
            memory.note_resale(Sale(deal_id, at, at))
        elif not memory.sale:
            memory.sale = Sale(deal_id, at, sold_at or at)
