"""The Talent sync: add new objects, update labels, and take the statuses that the rows may give."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from actors.objects.editing import Edit, editing
from domain.changes import ChangeKind
from domain.edits import Action
from domain.envelope import Wire
from domain.memory import Memory
from domain.outcomes import Outcome
from domain.property_object import InventoryWord, PropertyObject
from domain.state import HELD, Status
from domain.statements import Listing, Renumber, Statement
from domain.steps import Origin
from infra.clock import utc_now
from infra.errors import UserError
from infra.loops import describe
from ops.editor import Editor
from ops.files.lines import MAX_WARNINGS
from ops.objects import snapshots
from ops.objects.edits import recount
from persistence import change_log, object_edits, object_import
from persistence.database import UNREACHABLE, Connection, Database
from persistence.object_import import Heard, ObjectRow, Owner, Place, RepeatedNumber, Stated

__all__ = ["ImportResult", "MovedObjectsError", "ObjectRow", "import_objects"]

MAX_HOLDS_ENDED = 100
"""A stale list, given a time, would otherwise put every held flat on sale."""
_EDITS_PER_STATEMENT = 2000
_ANALYZE_FROM_ROWS = 10_000
_IDS_SHOWN = 3
_NOTHING = Heard(Status.FREE, None, is_snapshot=False)
_LISTED = {
    status: Heard(Status.HIDDEN if status in HELD else status, InventoryWord.of(status), False)
    for status in Status
}


class ImportResult(Wire):
    rows: int
    created: int
    updated: int
    """Stored objects that got other labels or details."""
    sold: int
    unchanged: int
    status_kept: int
    """Stored objects whose row asks for a change of status that an import may not make."""
    restated: int = 0
    """Stored objects that took their row's status, other than by being sold."""
    replayed: int = 0
    """Events that had come before their object, and are settled."""
    archived: int = 0
    """Rows of archived objects, which change nothing."""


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
    if as_of:
        snapshots.require_past(as_of)
    speaker = _Speaker(as_of, is_crm=bool(as_of) and not from_inventory)
    async with database.transaction() as connection:
        total = await object_import.stage(connection, ((row, speaker.heard(row)) for row in rows))
        archived = await object_import.drop_archived(connection)
        await _refuse_unfit_rows(connection)
        # The long statements come first, so that they keep no stored object locked.
        at = as_of or utc_now()
        memory = Memory(floor=at, snapshot_at=at)
        added = await object_import.add_new(connection, editor.user_id, at, memory)
        await change_log.note(connection, ChangeKind.CREATED, added.ids)
        updated = await object_import.describe(connection)
        renamed = await object_import.name_projects(connection)
        await change_log.note(connection, ChangeKind.DETAILS, (updated | renamed) - set(added.ids))
        repeated = await object_import.repeated_numbers(connection)
        edited = _Edited(editor, speaker)
        ids = await object_import.ids_to_edit(connection)
        await object_edits.limit_lock_waits(connection)
        for start in range(0, len(ids), _EDITS_PER_STATEMENT):
            await edited.edit(database, connection, ids[start : start + _EDITS_PER_STATEMENT])
        status_kept = len(await object_import.with_other_statuses(connection))
        if dry_run:
            await object_import.roll_back(connection)
    for warning in _warnings(added.without_status, repeated, edited.events):
        say(warning)
    if edited.holds_ended:
        say(f"Stored holds that the file ends or replaces: {edited.holds_ended:,}.")
    if not dry_run:
        await _tidy_up(database, len(added.ids), say)
    return ImportResult(
        rows=total,
        created=len(added.ids),
        updated=len(updated),
        sold=len(edited.sold),
        unchanged=total - len(added.ids) - len(updated | edited.sold | edited.restated),
        status_kept=status_kept,
        restated=len(edited.restated),
        replayed=edited.events.total()
        - edited.events[Outcome.DEAD_LETTERED]
        - edited.events[Outcome.WAITING],
        archived=archived,
    )


async def _refuse_unfit_rows(connection: Connection) -> None:
    if owners := await object_import.moved(connection):
        raise MovedObjectsError(owners)
    if unfit := await object_import.first_unfit_hold(connection):
        raise UserError(
            f"A deal holds object {unfit}, and only the CRM's snapshot can say so. It needs a "
            "timer, an as-of time and, through the API, a token with the scope `crm`."
        )


class _Speaker(NamedTuple):
    """Whose word a row's status is. A hold that lacks its deal or timer is the seller's own."""

    as_of: datetime | None
    is_crm: bool

    def heard(self, row: ObjectRow) -> Heard:
        if row.status is None:
            return _NOTHING
        if self.is_crm and snapshots.is_whole(row):
            return Heard(row.status, None, is_snapshot=True)
        return _LISTED[row.status]

    def statement(self, flat: PropertyObject, row: ObjectRow, status: Status) -> Statement:
        if self.as_of and self.heard(row).is_snapshot:
            reason = f"as of {self.as_of.isoformat()}"
            return snapshots.statement(flat, row, self.as_of, Action.IMPORT, reason)
        return Listing(status=status, sold_at=row.sold_at, as_of=self.as_of)


class _Edited:
    """Does what must be decided object by object, and keeps the tally."""

    def __init__(self, editor: Editor, speaker: _Speaker) -> None:
        self.sold: set[UUID] = set()
        self.restated: set[UUID] = set()
        self.events: Counter[Outcome] = Counter()
        self.holds_ended = 0
        self._editor = editor
        self._speaker = speaker

    async def edit(self, database: Database, connection: Connection, ids: Sequence[UUID]) -> None:
        async with editing(connection, database.settings, ids, self._editor) as edits:
            stored = await object_import.relabel(connection, ids)
            for edit in edits:
                if stated := stored.get(edit.flat.id):
                    _note_new_place(edit, stated)
                    self._take_status(edit, stated.row)
        for edit in edits:
            tried = (step for step in edit.steps if step.origin is not Origin.EDIT and step.event)
            self.events.update(
                {step.event.key: step.outcome for step in tried if step.event}.values()
            )

    def _take_status(self, edit: Edit, row: ObjectRow) -> None:
        flat, before = edit.flat, edit.flat.state
        if row.status:
            edit.say(self._speaker.statement(flat, row, row.status))
        if before.hold_deal_id not in (None, flat.state.hold_deal_id):
            self.holds_ended += 1
            if self.holds_ended > MAX_HOLDS_ENDED:
                raise UserError(
                    f"The file would end over {MAX_HOLDS_ENDED} holds, so nothing was changed. "
                    "If it is the CRM's own export, use `chessboard objects reconcile`."
                )
        if flat.state != before:
            (self.sold if flat.state.status is Status.SOLD else self.restated).add(flat.id)


def _note_new_place(edit: Edit, stated: Stated) -> None:
    changes = [
        f"{label} {'none' if old is None else old} → {new}"
        for label, old in stated.place._asdict().items()
        if (new := getattr(stated.row, label)) not in (None, old)
    ]
    if changes:
        edit.say(Renumber(reason=", ".join(changes)))


def _warnings(
    without_status: int, repeated: Sequence[RepeatedNumber], events: Counter[Outcome]
) -> Iterator[str]:
    if without_status:
        yield f"New objects with no status in their row are Free by default: {without_status:,}."
    for each in repeated[:MAX_WARNINGS]:
        ids = ", ".join(map(str, each.object_ids[:_IDS_SHOWN]))
        yield (
            f"A number is repeated: {len(each.object_ids)} objects of project {each.project_id} "
            f"have {_described(each.place)} ({ids})."
        )
    if len(repeated) > MAX_WARNINGS:
        yield f"{len(repeated) - MAX_WARNINGS:,} more numbers are repeated."
    if events:
        yield f"Replayed, oldest first, the events that had come early: {events.total():,}."
    if refused := events[Outcome.DEAD_LETTERED]:
        yield f"Of these, {refused:,} are refused for another cause. See `chessboard dlq list`."


def _described(place: Place) -> str:
    labels = place._asdict().items()
    return ", ".join(f"{label} {value}" for label, value in labels if value is not None)


async def _tidy_up(database: Database, created: int, say: Callable[[str], object]) -> None:
    """The import has committed, so nothing here may make it look failed."""
    try:
        if created >= _ANALYZE_FROM_ROWS:
            async with database.connection() as connection:
                await object_import.analyze(connection)
    except UNREACHABLE as error:
        say(f"The import is done, but Postgres did not analyze the tables ({describe(error)}).")
    await recount(database)
