"""The Talent sync: add new objects, update labels, and say the rows' statuses to the one rule."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from uuid import UUID

from actors.objects.editing import Edit, editing
from domain.changes import ChangeKind
from domain.edits import Action
from domain.objects.memory import Memory
from domain.objects.property_object import InventoryWord, PropertyObject
from domain.objects.statements import Listing, Renumber, Snapshot
from domain.outcomes import Outcome
from domain.state import HELD, Source, State, Status
from domain.steps import EDIT
from domain.wire.envelope import Wire
from infra.clock import utc_now
from infra.errors import UserError
from infra.loops import describe
from ops.editor import Editor
from ops.lists.object_row import ObjectRow as ObjectRow
from ops.lists.times import is_same_time, require_past
from ops.objects import import_warnings
from ops.objects.edits import recount
from persistence.database import UNREACHABLE, Connection, Database
from persistence.events import change_log
from persistence.objects import object_edits, object_import
from persistence.objects.object_import import Heard, Kept, Owner, Place

MAX_HOLDS_ENDED = 100
"""A stale list, given a time, would otherwise put every held flat on sale."""
_EDITS_PER_STATEMENT = 2000
_ANALYZE_FROM_ROWS = 10_000
_NOTHING = Heard(Status.FREE, None, is_snapshot=False)
_LISTED = {
    status: Heard(Status.HIDDEN if status in HELD else status, InventoryWord.of(status), False)
    for status in Status
}


def snapshot_of(
    row: ObjectRow,
    flat: PropertyObject,
    as_of: datetime,
    action: Action,
    reason: str,
    *,
    relist: bool,
) -> Snapshot:
    """A whole row, as the CRM's word."""
    status, until = Status(row.status or Status.FREE), row.held_until
    if row.hold_deal_id == flat.memory.holder:
        # The row may give a timer less exactly.
        known = filter(None, (flat.state.held_until, flat.memory.swept))
        until = next((each for each in known if is_same_time(each, until)), until)
    sold_at = row.sold_at or as_of
    if (sale := flat.memory.sale) and is_same_time(sale.sold_at, sold_at):
        sold_at = sale.sold_at
    source = Source.OPERATOR if action is Action.RECONCILE else Source.TALENT
    state = State(
        status,
        as_of,
        source,
        row.hold_deal_id if status in HELD else None,
        until if status is Status.RESERVED else None,
        until if status is Status.BOOKED else None,
        sold_at if status is Status.SOLD else None,
    )
    return Snapshot(
        action=action, source=source, reason=reason, as_of=as_of, state=state, may_relist=relist
    )


class ImportResult(Wire):
    rows: int = 0
    created: int = 0
    updated: int = 0
    """Stored objects that got other labels or details."""
    sold: int = 0
    unchanged: int = 0
    status_kept: int = 0
    """Stored objects that are left with a status other than their row's. `Kept` names them."""
    restated: int = 0
    """Stored objects that took their row's status, other than by being sold."""
    replayed: int = 0
    """Events that had come before their object, and are settled."""
    archived: int = 0
    """Rows of archived objects, which change nothing."""
    missing: int = 0
    """Stored objects of a file's projects that the file lacks."""
    withdrawn: int = 0
    """Those of them that a complete file took off sale."""
    kept: list[Kept] = []  # noqa: RUF012


class MovedObjectsError(UserError):
    def __init__(self, owners: Sequence[Owner]) -> None:
        super().__init__(
            f"An import cannot change the tenant or project of object {owners[0].object_id}. "
            "Use `chessboard objects move`."
        )
        self.owners = owners


async def import_objects(
    database: Database,
    rows: Iterable[ObjectRow],
    editor: Editor,
    *,
    as_of: datetime | None = None,
    from_inventory: bool = False,
    dry_run: bool = False,
    say: Callable[[str], object] = lambda _: None,
) -> ImportResult:
    """All or nothing. The rows have distinct ids, and are read once, so a generator will do.

    With `as_of`, a row's status is what the CRM had at that time. Otherwise, or `from_inventory`,
    it is the inventory's word, which `as_of` only dates. `say` gets the warnings.
    """
    job = Import(database, editor, as_of, from_inventory=from_inventory)
    async with job.transaction(say, dry_run=dry_run) as connection:
        await job.take(connection, rows)
    return job.result


class Import:
    def __init__(
        self, database: Database, editor: Editor, as_of: datetime | None, *, from_inventory: bool
    ) -> None:
        if as_of:
            require_past(as_of)
        self.result = ImportResult()
        self._database = database
        self._editor = editor
        self._as_of = as_of
        self._is_crm = bool(as_of) and not from_inventory
        self._warnings: list[str] = []
        self._restated: dict[UUID, Status] = {}
        self._events: Counter[Outcome] = Counter()
        self._holds_ended = 0

    @asynccontextmanager
    async def transaction(
        self, say: Callable[[str], object], *, dry_run: bool
    ) -> AsyncIterator[Connection]:
        """No other import runs meanwhile."""
        async with self._database.transaction() as connection:
            await object_import.wait_for_others(connection)
            yield connection
            if dry_run:
                await object_import.roll_back(connection)
        for warning in self._warnings:
            say(warning)
        if not dry_run:
            await self._tidy_up(say)

    async def take(self, connection: Connection, rows: Iterable[ObjectRow]) -> None:
        result = self.result
        result.rows = await object_import.stage(connection, (r[:-1] + self._heard(r) for r in rows))
        result.archived = await object_import.drop_archived(connection)
        await _refuse_unfit_rows(connection)
        # The long statements come first, so that they keep no stored object locked.
        at = self._as_of or utc_now()
        memory = Memory(floor=at, snapshot_at=at)
        added = await object_import.add_new(connection, self._editor, at, memory)
        await change_log.note(connection, ChangeKind.CREATED, added.ids)
        updated = await object_import.describe(connection)
        renamed = await object_import.name_projects(connection)
        await change_log.note(connection, ChangeKind.DETAILS, (updated | renamed) - set(added.ids))
        repeated = await object_import.repeated_numbers(connection)
        ids = await object_import.ids_to_edit(connection)
        await object_edits.limit_lock_waits(connection)
        for some in _parts(ids):
            await self._edit(connection, some)

        events, kept = self._events, await object_import.with_other_statuses(connection)
        result.created, result.updated = len(added.ids), len(updated)
        result.sold = sum(status is Status.SOLD for status in self._restated.values())
        result.restated = len(self._restated) - result.sold
        result.unchanged = result.rows - result.created - len(updated | self._restated.keys())
        result.status_kept, result.kept = len(kept), kept
        result.replayed = events.total() - events[Outcome.DEAD_LETTERED] - events[Outcome.WAITING]
        self._warnings += import_warnings.of(
            added.without_status, repeated, events, self._holds_ended, kept
        )

    async def withdraw(
        self, connection: Connection, ids: Collection[UUID], max_changes: int
    ) -> None:
        """Take objects off sale until a list has them again."""
        for some in _parts(await object_import.listed_for_sale(connection, ids)):
            async with editing(connection, self._database.settings, some, self._editor) as edits:
                for edit in edits:
                    was_listed = edit.flat.state.status in (Status.FREE, *HELD)
                    edit.say(Listing(status=None))
                    is_heard = edit.flat.inventory_word is InventoryWord.UNLISTED
                    self.result.withdrawn += was_listed and is_heard
        if self.result.withdrawn > max_changes:
            raise UserError(
                f"Nothing was changed: {self.result.withdrawn:,} objects would go off sale, and "
                f"--max-changes is {max_changes:,}. Check that the list is whole, then raise it."
            )

    def _heard(self, row: ObjectRow) -> Heard:
        """A hold that lacks its deal or timer is the seller's own."""
        if row.status is None:
            return _NOTHING
        if self._is_crm and row.is_whole:
            return Heard(row.status, None, is_snapshot=True)
        return _LISTED[row.status]

    async def _edit(self, connection: Connection, ids: Sequence[UUID]) -> None:
        async with editing(connection, self._database.settings, ids, self._editor) as edits:
            stated = await object_import.relabel(connection, ids, ObjectRow._fields[:-1])
            for edit in edits:
                if edit.flat.id in stated:
                    place, values = stated[edit.flat.id]
                    _note_new_place(edit, place, row := ObjectRow(*values))
                    self._take_status(edit, row)
        for edit in edits:
            tried = {s.event.key: s.outcome for s in edit.steps if s.event and s.origin is not EDIT}
            self._events.update(tried.values())

    def _take_status(self, edit: Edit, row: ObjectRow) -> None:
        flat, before, as_of = edit.flat, edit.flat.state, self._as_of
        if as_of and self._heard(row).is_snapshot:
            reason = f"as of {as_of.isoformat()}"
            edit.say(snapshot_of(row, flat, as_of, Action.IMPORT, reason, relist=False))
        elif row.status or flat.inventory_word is InventoryWord.UNLISTED:
            status = Status(row.status or Status.FREE)
            edit.say(Listing(status=status, sold_at=row.sold_at, as_of=as_of))
        if before.hold_deal_id not in (None, flat.state.hold_deal_id):
            self._holds_ended += 1
            if self._holds_ended > MAX_HOLDS_ENDED:
                raise UserError(
                    f"The file would end over {MAX_HOLDS_ENDED} holds, so nothing was changed. "
                    "If it is the CRM's own export, use `chessboard objects reconcile`."
                )
        if flat.state != before:
            self._restated[flat.id] = flat.state.status

    async def _tidy_up(self, say: Callable[[str], object]) -> None:
        """The import has committed, so nothing here may make it look failed."""
        try:
            if self.result.created >= _ANALYZE_FROM_ROWS:
                async with self._database.connection() as connection:
                    await object_import.analyze(connection)
        except UNREACHABLE as error:
            say(f"The import is done, but Postgres did not analyze the tables ({describe(error)}).")
        await recount(self._database)


def _parts(ids: Sequence[UUID]) -> Iterator[Sequence[UUID]]:
    return (ids[at : at + _EDITS_PER_STATEMENT] for at in range(0, len(ids), _EDITS_PER_STATEMENT))


async def _refuse_unfit_rows(connection: Connection) -> None:
    if owners := await object_import.moved(connection):
        raise MovedObjectsError(owners)
    if unfit := await object_import.first_unfit_hold(connection):
        raise UserError(
            f"A deal holds object {unfit}, and only the CRM's snapshot can say so. It needs a "
            "timer and an as-of time."
        )


def _note_new_place(edit: Edit, place: Place, row: ObjectRow) -> None:
    changes = [
        f"{label} {'none' if old is None else old} → {new}"
        for label, old in place._asdict().items()
        if (new := getattr(row, label)) not in (None, old)
    ]
    if changes:
        edit.say(Renumber(reason=", ".join(changes)))
