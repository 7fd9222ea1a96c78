"""The Talent sync: say each row of a list, or of the CRM's snapshot, to the one rule."""

import asyncio
from collections import Counter
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Collection,
    Iterable,
    Sequence,
)
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from uuid import UUID

from actors.objects import repairing
from actors.objects.editing import Edit, Editing
from domain.changes import ChangeKind
from domain.objects.details import NO_DETAILS, Details
from domain.objects.inventory import InventoryWord
from domain.objects.listings import Listing, word_of
from domain.objects.memory import Memory
from domain.objects.property_object import PropertyObject
from domain.objects.rule import UNSTATED
from domain.outcomes import Outcome
from domain.state import HELD, Status
from domain.steps import EDIT
from infra.batches import batched
from infra.clock import utc_now
from infra.errors import UserError
from infra.loops import describe
from ops.editor import Editor
from ops.lists.object_row import ObjectRow as ObjectRow
from ops.lists.times import require_past
from ops.objects import import_warnings, row_statements
from ops.objects.edits import recount
from ops.objects.import_result import ImportResult as ImportResult
from ops.objects.import_result import Kept
from persistence.database import UNREACHABLE, Connection, Database
from persistence.events import change_log
from persistence.objects import last_said, object_edits, object_import
from persistence.objects.last_said import Repeated
from persistence.objects.object_import import Owner, Stored

MAX_HOLDS_ENDED = 100
"""A stale list, given a time, would otherwise put every held flat on sale."""
_ROWS_PER_STATEMENT = 2000
_ROWS_BETWEEN_TURNS = 40
_ANALYZE_FROM_ROWS = 10_000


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
        self._with_news: list[ObjectRow] = []
        self._moved: list[Owner] = []
        self._project_names: dict[UUID, str] = {}
        self._numbered: set[UUID] = set()
        """The projects in which a row has a number."""
        self._unstored: Callable[[], Awaitable[None]] | None = None
        self._events: Counter[Outcome] = Counter()
        self._changed = self._holds_ended = 0

    @asynccontextmanager
    async def transaction(
        self, say: Callable[[str], object], *, dry_run: bool
    ) -> AsyncIterator[Connection]:
        """No other import runs meanwhile."""
        async with self._database.transaction() as connection:
            await object_import.wait_for_others(connection)
            self._at = self._as_of or utc_now()
            self._editing = Editing(connection, self._database.settings, self._editor)
            yield connection
            if dry_run:
                await object_import.roll_back(connection)
        for warning in self._warnings:
            say(warning)
        if not dry_run:
            await self._tidy_up(say)

    async def take(self, connection: Connection, rows: Iterable[ObjectRow]) -> None:
        """The stored objects that change come last, so that they stay locked the least time."""
        result, events, ids = self.result, self._events, set[int]()
        for some in batched(rows, _ROWS_PER_STATEMENT):
            ids.update(row.id.int for row in some)
            await self._sort_out(connection, some)
        await self._store_the_last()
        if self._moved:
            raise MovedObjectsError(self._moved)
        renamed = await object_import.name_projects(
            connection, self._project_names, renames=not self._is_crm
        )
        await change_log.note(connection, ChangeKind.DETAILS, renamed)
        await object_import.begin_locking(connection)
        self._with_news.sort(key=lambda row: row.id.int)
        for some in batched(self._with_news, _ROWS_PER_STATEMENT):
            await self._edit(some)
        await self._store_the_last()

        result.unchanged = result.rows - result.created - self._changed
        result.kept.sort(key=lambda each: each.property_object_id)
        result.status_kept = len(result.kept)
        result.replayed = events.total() - events[Outcome.DEAD_LETTERED] - events[Outcome.WAITING]
        found = await object_import.repeated_numbers(connection, self._numbered)
        repeated = [each for each in found if any(key.int in ids for key in each.object_ids)]
        self._warnings += import_warnings.of(repeated, events, self._holds_ended, result.kept)

    async def withdraw(
        self, connection: Connection, ids: Collection[UUID], max_changes: int
    ) -> None:
        """Take objects off sale until a list has them on sale again."""
        unlisted = Listing(word=InventoryWord.UNLISTED, as_of=self._at)
        for some in batched(sorted(ids), _ROWS_PER_STATEMENT):
            stored = (await object_import.stored(connection, some)).values()
            known = {each.id for each in stored if each.word == unlisted.word}
            await last_said.repeat(
                connection, self._at, [Repeated(k, has_word=True) for k in known]
            )
            edits = await self._editing.load([each for each in some if each not in known])
            for edit in edits:
                flat, was = edit.flat, edit.flat.state.status
                edit.say(unlisted)
                is_heard = flat.last_said.word is unlisted.word
                self.result.withdrawn += was in (Status.FREE, *HELD) and is_heard
                self.result.count(flat, was, flat.details)
            await self._editing.save(edits)
        if self.result.withdrawn > max_changes:
            raise UserError(
                f"Nothing was changed: {self.result.withdrawn:,} objects would go off sale, and "
                f"--max-changes is {max_changes:,}. Check that the list is whole, then raise it."
            )

    async def _sort_out(self, connection: Connection, rows: Sequence[ObjectRow]) -> None:
        """Add the new objects, and keep the rows that bring news of a stored one."""
        found = await object_import.stored(connection, [row.id for row in rows])
        new, repeated = [], []
        self.result.rows += len(rows)
        for row in rows:
            stored = found.get(row.id.int)
            if stored and stored.is_archived:
                self.result.archived += 1
                continue
            self._note_project(row)
            if stored is None:
                new.append(row)
            elif (stored.tenant_id, stored.project_id) != (row.tenant_id, row.project_id):
                self._moved.append(Owner(row.id, stored.tenant_id, stored.project_id))
            elif self._is_crm:
                self._with_news += [row] if row.status else []
            elif parts := _repeated_parts(row, stored):
                repeated.append(parts)
                self._note_if_kept(row, stored.status, stored.details)
            else:
                self._with_news.append(row)
        await last_said.repeat(connection, self._at, repeated)
        if new:
            await self._add(connection, new)

    def _note_project(self, row: ObjectRow) -> None:
        if row.number:
            self._numbered.add(row.project_id)
        if name := row.project_name:
            names = self._project_names
            names[row.project_id] = min(name, names.get(row.project_id, name))

    async def _add(self, connection: Connection, rows: Sequence[ObjectRow]) -> None:
        await object_edits.add_projects(connection, {row.project_id for row in rows})
        edits = await self._editing.begin([_unstated(row) for row in rows])

        async def store() -> None:
            await self._editing.add(edits)
            await repairing.heed_words(connection, self._database.settings, [r.id for r in rows])

        await self._decide(zip(edits, rows, strict=True), self._create, store)
        self._count_events(edits)

    async def _edit(self, rows: Sequence[ObjectRow]) -> None:
        by_id = {row.id.int: row for row in rows}
        edits = await self._editing.load([row.id for row in rows])
        pairs = ((edit, by_id[edit.flat.id.int]) for edit in edits)
        await self._decide(pairs, self._say, partial(self._editing.save, edits))
        self._count_events(edits)

    async def _decide(
        self,
        pairs: Iterable[tuple[Edit, ObjectRow]],
        say: Callable[[Edit, ObjectRow], None],
        store: Callable[[], Awaitable[None]],
    ) -> None:
        """Postgres stores the previous part meanwhile. This one is stored beside the next."""
        storing = asyncio.create_task(self._store_the_last())
        try:
            for number, (edit, row) in enumerate(pairs):
                if not number % _ROWS_BETWEEN_TURNS:
                    await asyncio.sleep(0)
                say(edit, row)
        finally:
            await storing
        self._unstored = store

    async def _store_the_last(self) -> None:
        store, self._unstored = self._unstored, None
        if store:
            await store()

    def _create(self, edit: Edit, row: ObjectRow) -> None:
        if row.status is None:
            raise UserError(f"Object {row.id} is new, so its row needs a status.")
        if row.hold_deal_id and row.status in HELD and not (self._is_crm and row.is_whole):
            raise UserError(
                f"A deal holds object {row.id}, and only the CRM's snapshot can say so. It "
                "needs a timer and an as-of time."
            )
        edit.create(row_statements.of_new(row, edit.flat, self._at, is_crm=self._is_crm))
        self.result.created += 1
        self.result.count(edit.flat, None, NO_DETAILS)

    def _say(self, edit: Edit, row: ObjectRow) -> None:
        flat, result = edit.flat, self.result
        before, was = flat.state, flat.details
        if (flat.tenant_id, flat.project_id) != (row.tenant_id, row.project_id):
            raise MovedObjectsError([Owner(flat.id, flat.tenant_id, flat.project_id)])
        for statement in row_statements.of_stored(row, flat, self._at, is_crm=self._is_crm):
            edit.say(statement)
        if before.hold_deal_id not in (None, flat.state.hold_deal_id):
            self._holds_ended += 1
            if self._holds_ended > MAX_HOLDS_ENDED:
                raise UserError(
                    f"The file would end over {MAX_HOLDS_ENDED} holds, so nothing was changed. "
                    "If it is the CRM's own export, use `chessboard objects reconcile`."
                )
        is_updated, is_restated = any(step.changed for step in edit.steps), flat.state != before
        self._changed += is_updated or is_restated
        result.updated += is_updated
        result.sold += is_restated and flat.state.status is Status.SOLD
        result.restated += is_restated and flat.state.status is not Status.SOLD
        result.count(flat, before.status, was)
        self._note_if_kept(row, flat.state.status, flat.details)

    def _note_if_kept(self, row: ObjectRow, status: str, details: Details) -> None:
        if row.status in (None, status):
            return
        is_sellers_hold = row.status in HELD and not (self._is_crm and row.is_whole)
        if not (is_sellers_hold and status == Status.HIDDEN):
            place = details.building, details.section, details.number
            self.result.kept.append(Kept(row.id, *place, status, str(row.status)))

    def _count_events(self, edits: Sequence[Edit]) -> None:
        steps = (step for edit in edits for step in edit.steps if step.origin is not EDIT)
        self._events.update({s.event.key: s.outcome for s in steps if s.event}.values())

    async def _tidy_up(self, say: Callable[[str], object]) -> None:
        """The import has committed, so nothing here may make it look failed."""
        try:
            if self.result.created >= _ANALYZE_FROM_ROWS:
                async with self._database.connection() as connection:
                    await object_import.analyze(connection)
        except UNREACHABLE as error:
            say(f"The import is done, but Postgres did not analyze the tables ({describe(error)}).")
        await recount(self._database)


def _unstated(row: ObjectRow) -> PropertyObject:
    return PropertyObject(row.id, row.tenant_id, row.project_id, 1, 0, 0, UNSTATED, Memory())


def _repeated_parts(row: ObjectRow, stored: Stored) -> Repeated | None:
    """If the row says only what the inventory said last, which parts of that it has."""
    word, said = word_of(row.status, row.off_sale), row_statements.details_of(row)
    has_word, has_price, has_labels = word is not None, said.price is not None, said.has_labels
    if (has_word and word != stored.word) or (has_price and said.price != stored.last_price):
        return None
    if row.sold_at and stored.status != Status.SOLD:
        return None  # It may have been sold again since a relisting.
    labels = stored.details.labels
    if said.labels != labels and said.over(stored.details).labels != labels:
        return None
    has_dates = stored.word is not None  # An outside writer's object has none.
    if has_labels and not has_dates:
        return None
    is_our_own = row.off_sale is not None  # It repeats the board, and so dates no word.
    return Repeated(row.id, has_word and not is_our_own, has_price and not is_our_own, has_labels)
