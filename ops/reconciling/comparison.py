"""Comparing the objects with the CRM's export, and repairing those that differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from msgspec import field

from actors.objects.editing import Edit
from domain.edits import Action
from domain.objects.property_object import PropertyObject
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from infra.errors import UserError
from ops.editor import Editor
from ops.lists.object_row import ObjectRow
from ops.lists.times import require_past
from ops.objects.edits import Selection, edit_objects
from ops.objects.importing import snapshot_of
from ops.reconciling import differences
from ops.reconciling.differences import DifferenceKind
from persistence.database import Database
from persistence.events import gaps
from persistence.objects import objects, reconciliations
from persistence.objects.reconciliations import Scope, Tally

_OBJECTS_PER_STATEMENT = 2000
_ANSWERED = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION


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
        await comparison.repair(request.reason)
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
            await self._compare([each.id for each in absent])

    async def _compare(self, ids: list[UUID]) -> int:
        """Gives how many of them are stored and in the scope."""
        admits, report, stored = self._request.scope.admits, self._report, 0
        for start in range(0, len(ids), _OBJECTS_PER_STATEMENT):
            part = ids[start : start + _OBJECTS_PER_STATEMENT]
            async with self._database.connection() as connection:
                flats = {flat.id: flat for flat in await objects.load(connection, part)}
            for object_id in part:
                flat, row = flats.get(object_id), self._rows[object_id]
                owned = flat or row
                if admits(owned.tenant_id, owned.project_id):
                    report.compared += 1
                    stored += flat is not None
                    self._projects[object_id] = flat.project_id if flat else None
                    self._judge(flat, row)
                else:
                    report.out_of_scope += 1
        return stored

    def _judge(self, flat: PropertyObject | None, row: ObjectRow) -> None:
        kind = differences.kind_of(flat, row) if flat else DifferenceKind.UNKNOWN_HERE
        as_of = self._request.as_of
        if flat and kind and differences.is_outdated(flat, row, as_of):
            self._report.changed_since += 1
            if row.is_whole:  # Otherwise there is no telling that what came since is all.
                self._left_alone.add(row.id)
        elif kind:
            next_step = differences.obstacle(kind, flat, row, relist=self._request.relist)
            here = flat.state if flat else None
            self._differences[row.id] = Difference(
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
        elif flat and not flat.archived_at:
            self._agreeing.add(row.id)

    async def repair(self, reason: str) -> None:
        request = self._request
        ids = {key for key, each in self._differences.items() if each.result is Result.REPAIRABLE}
        if len(ids) > request.max_changes:
            self._report.is_over_limit = True
            return
        async with self._database.connection() as connection:
            lettered = await reconciliations.with_letters(connection, _ANSWERED, request.as_of)
        # An object that agrees is edited only to close its letters, whose replay would spoil it.
        ids |= {each for each in lettered & self._agreeing if self._rows[each].is_whole}
        ids |= {key for key, each in self._differences.items() if self._is_kept_back(each)}
        if ids:
            edited = await edit_objects(
                self._database,
                Selection(ids=sorted(ids)),
                lambda edit: self._repair(edit, reason),
                self._editor,
            )
            self._report.letters_closed = sum(each.letters_closed for each in edited)

    def _repair(self, edit: Edit, reason: str) -> None:
        """Judges the object again, now that it is locked."""
        row, as_of = self._rows[edit.flat.id], self._request.as_of
        self._differences.pop(row.id, None)
        self._agreeing.discard(row.id)
        self._judge(edit.flat, row)
        difference = self._differences.get(row.id)
        is_repairable = difference is not None and difference.result is Result.REPAIRABLE
        if is_repairable or row.id in self._agreeing or self._is_kept_back(difference):
            relist = self._request.relist
            edit.say(snapshot_of(row, edit.flat, as_of, Action.RECONCILE, reason, relist=relist))
        if difference and is_repairable:
            difference.result = Result.REPAIRED
            if differences.kind_of(edit.flat, row):
                self._judge(edit.flat, row)  # The repair has uncovered another difference.

    def _is_kept_back(self, difference: Difference | None) -> bool:
        """The object must remember such a hold or sale, or it would later go on sale in between."""
        return (
            difference is not None
            and difference.kind in (DifferenceKind.HIDDEN_HERE, DifferenceKind.SOLD_HERE)
            and difference.crm_status not in (Status.FREE, Status.HIDDEN)
            and self._rows[difference.property_object_id].is_whole
        )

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
