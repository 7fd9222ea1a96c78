"""Comparing the objects with the CRM's export, and repairing those that differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from msgspec import field

from actors.objects.editing import look_at
from domain.wire.envelope import Wire
from infra.batches import batched
from infra.errors import UserError
from ops.editor import Editor
from ops.lists.object_row import ObjectRow
from ops.lists.times import require_past
from ops.objects.edits import Selection, edit_objects
from ops.reconciling import differences
from ops.reconciling.differences import DifferenceKind
from ops.reconciling.findings import ANSWERED, Difference, Findings, Remedy, Request
from persistence.database import Database
from persistence.events import gaps
from persistence.objects import reconciliations
from persistence.objects.reconciliations import Tally

_OBJECTS_PER_STATEMENT = 2000


class Report(Wire):
    as_of: datetime
    compared: int = 0
    out_of_scope: int = 0
    changed_since: int = 0
    """Objects that differ because they changed after `as_of`. They are left alone."""
    repaired: int = 0
    remaining: int = 0
    letters_closed: int = 0
    gaps_closed: int = 0
    is_over_limit: bool = False
    """A repair was asked for, and not made, because too many objects need one."""
    kinds: dict[DifferenceKind, int] = field(default_factory=dict)
    differences: list[Difference] = field(default_factory=list)


async def reconcile(
    database: Database, export: Mapping[UUID, ObjectRow], request: Request, editor: Editor
) -> Report:
    """Call it once the service has read past `request.as_of`."""
    require_past(request.as_of)
    comparison = _Comparison(database, export, request, editor)
    await comparison.compare()
    if request.reason is not None:
        await comparison.repair()
    return await comparison.conclude()


class _Comparison:
    def __init__(
        self, database: Database, export: Mapping[UUID, ObjectRow], request: Request, editor: Editor
    ) -> None:
        self._database = database
        self._request = request
        self._editor = editor
        self._report = Report(request.as_of)
        self._found = Findings(export, request)
        self._projects: dict[UUID, UUID | None] = {}
        """Of the objects that were compared. None for an unknown one."""

    async def compare(self) -> None:
        """Reads in short statements and takes no lock, so events flow meanwhile."""
        scope = self._request.scope
        if not await self._compare(list(self._found.rows)) and any(scope):
            raise UserError(
                "None of the file's objects is stored under that project or tenant. "
                "Nothing was changed. Check that it is the right export."
            )
        if self._request.is_complete:
            async with self._database.connection() as connection:
                held = await reconciliations.held(connection, scope)
            await self._compare(self._found.add_absent(ObjectRow(*each) for each in held))

    async def _compare(self, ids: list[UUID]) -> int:
        """Gives how many of them are stored and in the scope."""
        admits, report, stored = self._request.scope.admits, self._report, 0
        settings, found = self._database.settings, self._found
        for part in batched(ids, _OBJECTS_PER_STATEMENT):
            suspects = []
            async with self._database.connection() as connection:
                board = await reconciliations.shown(connection, part)
                for object_id in part:
                    shown, row = board.get(object_id.int), found.rows[object_id]
                    if not admits((shown or row).tenant_id, (shown or row).project_id):
                        report.out_of_scope += 1
                        continue
                    report.compared += 1
                    stored += shown is not None
                    self._projects[object_id] = shown.project_id if shown else None
                    if shown is None:
                        found.differ(DifferenceKind.UNKNOWN_HERE, None, row)
                    elif not differences.plainly_agrees(shown, row):
                        suspects.append(object_id)
                    else:
                        found.agree(object_id, shown.held_until)
                for edit in await look_at(connection, settings, suspects):
                    found.judge(edit.flat)
        return stored

    async def repair(self) -> None:
        request, report = self._request, self._report
        if len(self._found.changing) > request.max_changes:
            report.is_over_limit = True
            return
        async with self._database.connection() as connection:
            lettered = await reconciliations.with_letters(
                connection, request.scope, ANSWERED, request.as_of
            )
        if ids := self._found.to_edit(lettered):
            selection = Selection(ids=sorted(ids))
            edited = await edit_objects(self._database, selection, self._found.repair, self._editor)
            report.letters_closed = sum(each.letters_closed for each in edited)

    async def conclude(self) -> Report:
        report, request, found = self._report, self._request, self._found
        report.changed_since = len(found.changed_since)
        order = {kind: place for place, kind in enumerate(DifferenceKind)}
        report.differences = sorted(found.differences.values(), key=lambda each: order[each.kind])
        report.kinds = dict(Counter(each.kind for each in report.differences))
        report.repaired = sum(each.result is Remedy.REPAIRED for each in report.differences)
        report.remaining = len(report.differences) - report.repaired
        async with self._database.transaction() as connection:
            if not report.remaining and await gaps.open_gaps(connection):
                left_out = await reconciliations.count_left_out(
                    connection,
                    found.agreeing | found.explained | found.differences.keys(),
                    request.scope if request.is_complete else None,
                    request.as_of,
                )
                if not left_out:
                    report.gaps_closed = await gaps.close_covered(
                        connection, request.as_of, self._editor.name
                    )
            await reconciliations.add(connection, request.as_of, self._editor.name, self._tallies())
        return report

    def _tallies(self) -> dict[UUID | None, Tally]:
        scope_id = self._request.scope.project_id or self._request.scope.tenant_id
        tallies = defaultdict(Tally, {scope_id: Tally()})
        for object_id, project_id in self._projects.items():
            tally = tallies[project_id or scope_id]
            tally.compared += 1
            if difference := self._found.differences.get(object_id):
                tally.repaired += difference.result is Remedy.REPAIRED
                tally.remaining += difference.result is not Remedy.REPAIRED
        return tallies
