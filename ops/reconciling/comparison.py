"""Comparing the objects with the CRM's export, and repairing those that differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from msgspec import field

from actors.objects.editing import Edit, editing
from domain.edits import Action
from domain.objects.doubt import Stage
from domain.objects.property_object import PropertyObject
from domain.objects.snapshots import Absence, HeldSomehow, OfAnExport
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.editor import Editor
from ops.lists.object_row import ObjectRow
from ops.lists.times import require_past
from ops.objects.edits import Selection, edit_objects
from ops.objects.row_statements import snapshot_of
from ops.reconciling import differences
from ops.reconciling.differences import DifferenceKind
from persistence.database import Database
from persistence.events import gaps
from persistence.objects import reconciliations
from persistence.objects.reconciliations import Scope, Tally

_OBJECTS_PER_STATEMENT = 2000
_ANSWERED = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION
_NOT_ITS_ROW = (
    DifferenceKind.UNKNOWN_HERE,
    DifferenceKind.ARCHIVED_HERE,
    DifferenceKind.ANOTHER_OWNER,
)


class Request(NamedTuple):
    as_of: datetime
    scope: Scope = Scope()
    is_complete: bool = False
    """The export lists every hold in the scope."""
    reason: str | None = None
    """Why the differences are repaired. With none, they are only reported."""
    relist: bool = False
    max_changes: int = 100


class Result(StrEnum):
    REPAIRABLE = "repairable"
    REPAIRED = "repaired"
    NEEDS_A_PERSON = "needs-a-person"


class Difference(Wire):
    """`status`, `hold_deal_id` and `held_until` are what the service had before any repair."""

    property_object_id: UUID
    kind: DifferenceKind
    status: Status | None
    hold_deal_id: UUID | None
    held_until: datetime | None
    crm_status: Status | None
    crm_hold_deal_id: UUID | None
    crm_held_until: datetime | None
    result: Result
    next_step: str | None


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
        self._rows = dict(export)
        self._request = request
        self._editor = editor
        self._report = Report(request.as_of)
        self._agreeing: set[UUID] = set()
        self._left_alone: set[UUID] = set()
        self._differences: dict[UUID, Difference] = {}
        self._projects: dict[UUID, UUID | None] = {}
        """Of the objects that were compared. None for an unknown one."""
        self._absent: set[UUID] = set()
        """The held objects that a complete export lacks. Each is compared with a Free row."""
        self._lists_sales = any(
            row.status is Status.SOLD and request.scope.admits(row.tenant_id, row.project_id)
            for row in export.values()
        )
        self._overdue: set[UUID] = set()
        """Those that agree in a hold whose timer has passed, and which the sweep is to spare."""
        self._changing: set[UUID] = set()
        """Those that a repair changes, other than by answering a doubt."""

    async def compare(self) -> None:
        """Reads in short statements and takes no lock, so events flow meanwhile."""
        scope = self._request.scope
        if not await self._compare(list(self._rows)) and any(scope):
            raise UserError(
                "None of the file's objects is stored under that --project or --tenant. "
                "Nothing was changed. Check that it is the right export."
            )
        if self._request.is_complete:
            async with self._database.connection() as connection:
                held = await reconciliations.held(connection, scope)
            absent = [ObjectRow(*each) for each in held if each.object_id not in self._rows]
            self._rows |= {each.id: each._replace(status=Status.FREE) for each in absent}
            self._absent = {each.id for each in absent}
            await self._compare([each.id for each in absent])

    async def _compare(self, ids: list[UUID]) -> int:
        """Gives how many of them are stored and in the scope."""
        admits, report, stored = self._request.scope.admits, self._report, 0
        settings, as_of = self._database.settings, self._request.as_of
        for start in range(0, len(ids), _OBJECTS_PER_STATEMENT):
            part, suspects = ids[start : start + _OBJECTS_PER_STATEMENT], []
            async with self._database.connection() as connection:
                board = await reconciliations.shown(connection, part)
                for object_id in part:
                    shown, row = board.get(object_id.int), self._rows[object_id]
                    if not admits((shown or row).tenant_id, (shown or row).project_id):
                        report.out_of_scope += 1
                        continue
                    report.compared += 1
                    stored += shown is not None
                    self._projects[object_id] = shown.project_id if shown else None
                    if shown is None:
                        self._differ(DifferenceKind.UNKNOWN_HERE, None, row)
                    elif not differences.plainly_agrees(shown, row):
                        suspects.append(object_id)
                    else:
                        self._agreeing.add(object_id)
                        if shown.held_until and shown.held_until <= as_of:
                            self._overdue.add(object_id)
                async with editing(
                    connection, settings, suspects, self._editor, dry_run=True
                ) as edits:
                    for edit in edits:
                        self._judge(edit.flat, self._rows[edit.flat.id])
        return stored

    def _judge(self, flat: PropertyObject, row: ObjectRow) -> None:
        kind = differences.kind_of(flat, row)
        if kind and differences.is_outdated(flat, self._statement(flat, row)):
            self._report.changed_since += 1
            if row.is_whole:  # Otherwise there is no telling that what came since is all.
                self._left_alone.add(row.id)
        elif kind:
            self._differ(kind, flat, row)
        elif not flat.archived_at:
            self._agreeing.add(row.id)

    def _differ(self, kind: DifferenceKind, flat: PropertyObject | None, row: ObjectRow) -> None:
        here = flat.state if flat else None
        next_step = differences.obstacle(kind, flat, row, relist=self._request.relist)
        if row.id in self._absent and here and here.booked_until and not self._lists_sales:
            next_step = "it may be sold: export the sales too, or else use `objects release`"
        self._differences[row.id] = difference = Difference(
            property_object_id=row.id,
            kind=kind,
            status=here.status if here else None,
            hold_deal_id=here.hold_deal_id if here else None,
            held_until=here.held_until if here else None,
            crm_status=row.status,
            crm_hold_deal_id=row.hold_deal_id,
            crm_held_until=row.held_until,
            result=Result.NEEDS_A_PERSON if next_step else Result.REPAIRABLE,
            next_step=next_step,
        )
        casts_doubt = not row.is_whole and self._is_told(difference)
        if flat and not flat.is_doubted and (casts_doubt or not next_step):
            self._changing.add(row.id)

    def _statement(self, flat: PropertyObject, row: ObjectRow | None) -> OfAnExport:
        as_of, reason = self._request.as_of, self._request.reason or ""
        if row is None or row.id in self._absent:
            return Absence(as_of=as_of, reason=reason, lists_sales=self._lists_sales)
        if row.is_whole:
            return snapshot_of(
                row, flat, as_of, Action.RECONCILE, reason, relist=self._request.relist
            )
        stage = Stage.BOOKING if row.status is Status.BOOKED else Stage.RESERVATION
        return HeldSomehow(as_of=as_of, reason=reason, stage=stage, agrees=row.id in self._agreeing)

    async def repair(self) -> None:
        request, report = self._request, self._report
        if len(self._changing) > request.max_changes:
            report.is_over_limit = True
            return
        async with self._database.connection() as connection:
            lettered = await reconciliations.with_letters(
                connection, request.scope, _ANSWERED, request.as_of
            )
        # An object that agrees is edited only to close its letters, whose replay would spoil it.
        ids = lettered & (self._agreeing | self._left_alone) | self._overdue
        ids |= lettered - self._rows.keys() if request.is_complete else set()
        ids |= {key for key, each in self._differences.items() if self._is_told(each)}
        if ids:
            selection = Selection(ids=sorted(ids))
            edited = await edit_objects(self._database, selection, self._repair, self._editor)
            report.letters_closed = sum(each.letters_closed for each in edited)

    def _repair(self, edit: Edit) -> None:
        """Judges the object again, now that it is locked."""
        flat = edit.flat
        if (row := self._rows.get(flat.id)) is None:
            edit.say(self._statement(flat, None))
            return
        self._differences.pop(row.id, None)
        self._agreeing.discard(row.id)
        self._report.changed_since -= row.id in self._left_alone
        self._left_alone.discard(row.id)
        self._judge(flat, row)
        difference = self._differences.get(row.id)
        if self._is_told(difference) if difference else row.is_whole or row.id in self._agreeing:
            edit.say(self._statement(flat, row))
        if difference and difference.result is Result.REPAIRABLE:
            difference.result = Result.REPAIRED
            if differences.kind_of(flat, row):
                self._judge(flat, row)  # The repair has uncovered another difference.

    def _is_told(self, difference: Difference) -> bool:
        """Whether the object hears its row, be it only so as not to go on sale later."""
        if difference.result is Result.REPAIRABLE or difference.property_object_id in self._absent:
            return True
        is_claim = difference.crm_status not in (Status.FREE, Status.HIDDEN)
        return is_claim and difference.kind not in _NOT_ITS_ROW

    async def conclude(self) -> Report:
        report, request = self._report, self._request
        order = {kind: place for place, kind in enumerate(DifferenceKind)}
        report.differences = sorted(self._differences.values(), key=lambda each: order[each.kind])
        report.kinds = dict(Counter(each.kind for each in report.differences))
        report.repaired = sum(each.result is Result.REPAIRED for each in report.differences)
        report.remaining = len(report.differences) - report.repaired
        async with self._database.transaction() as connection:
            if not report.remaining and await gaps.open_gaps(connection):
                left_out = await reconciliations.count_left_out(
                    connection,
                    self._agreeing | self._left_alone | self._differences.keys(),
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
            if difference := self._differences.get(object_id):
                tally.repaired += difference.result is Result.REPAIRED
                tally.remaining += difference.result is not Result.REPAIRED
        return tallies
