"""What a reconciliation makes of each object, and what it says to it. It does no I/O."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from actors.objects.editing import Edit
from domain.edits import MAX_CHANGES, Action
from domain.objects.doubt import Stage
from domain.objects.property_object import PropertyObject
from domain.objects.snapshots import Absence, HeldSomehow, OfAnExport
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from ops.lists.object_row import ObjectRow
from ops.objects.row_statements import snapshot_of
from ops.reconciling import differences
from ops.reconciling.differences import DifferenceKind
from persistence.objects.reconciliations import Coverage

ANSWERED = ErrorCode.HOLD_MISMATCH, ErrorCode.INVALID_STATUS_TRANSITION
"""The letters that a newer export closes, besides those that were never judged."""

_NOT_ITS_ROW = (
    DifferenceKind.UNKNOWN_HERE,
    DifferenceKind.ARCHIVED_HERE,
    DifferenceKind.ANOTHER_OWNER,
)


class Request(NamedTuple):
    as_of: datetime
    scope: Coverage = Coverage()
    is_complete: bool = False
    """The export lists every hold in the scope."""
    reason: str | None = None
    """Why the differences are repaired. With none, they are only reported."""
    relist: bool = False
    max_changes: int = MAX_CHANGES


class Remedy(StrEnum):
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
    result: Remedy
    next_step: str | None


class Findings:
    def __init__(self, export: Mapping[UUID, ObjectRow], request: Request) -> None:
        self.rows = dict(export)
        self.differences: dict[UUID, Difference] = {}
        self.agreeing: set[UUID] = set()
        self.changed_since: set[UUID] = set()
        """Those whose difference newer facts explain."""
        self.changing: set[UUID] = set()
        """Those that a repair changes, other than by answering a doubt."""
        self._request = request
        self._absent: set[UUID] = set()
        self._lists_sales = any(
            row.status is Status.SOLD and request.scope.admits(row.tenant_id, row.project_id)
            for row in export.values()
        )
        self._overdue: set[UUID] = set()
        """Those that agree in a hold whose timer has passed, and which the sweep is to spare."""

    @property
    def explained(self) -> set[UUID]:
        """Of half a row, there is no telling that what came since is all."""
        return {each for each in self.changed_since if self.rows[each].is_whole}

    def add_absent(self, held: Iterable[ObjectRow]) -> list[UUID]:
        """Gives the held objects that a complete export lacks. Each is compared with a Free row."""
        absent = {
            row.id: row._replace(status=Status.FREE) for row in held if row.id not in self.rows
        }
        self.rows |= absent
        self._absent.update(absent)
        return list(absent)

    def agree(self, object_id: UUID, held_until: datetime | None) -> None:
        self.agreeing.add(object_id)
        if held_until and held_until <= self._request.as_of:
            self._overdue.add(object_id)

    def judge(self, flat: PropertyObject) -> None:
        row = self.rows[flat.id]
        kind = differences.kind_of(flat, row)
        if kind and differences.is_outdated(flat, self._statement(flat, row)):
            self.changed_since.add(row.id)
        elif kind:
            self.differ(kind, flat, row)
        elif not flat.archived_at:
            self.agree(row.id, flat.state.held_until)

    def differ(self, kind: DifferenceKind, flat: PropertyObject | None, row: ObjectRow) -> None:
        here = flat.state if flat else None
        next_step = differences.obstacle(kind, flat, row, relist=self._request.relist)
        if row.id in self._absent and here and here.booked_until and not self._lists_sales:
            next_step = "it may be sold: export the sales too, or release it and discard its letter"
        self.differences[row.id] = difference = Difference(
            property_object_id=row.id,
            kind=kind,
            status=here.status if here else None,
            hold_deal_id=here.hold_deal_id if here else None,
            held_until=here.held_until if here else None,
            crm_status=row.status,
            crm_hold_deal_id=row.hold_deal_id,
            crm_held_until=row.held_until,
            result=Remedy.NEEDS_A_PERSON if next_step else Remedy.REPAIRABLE,
            next_step=next_step,
        )
        casts_doubt = not row.is_whole and self._is_told(difference)
        if flat and not flat.is_doubted and (casts_doubt or not next_step):
            self.changing.add(row.id)

    def to_edit(self, lettered: set[UUID]) -> set[UUID]:
        """The objects that have something to hear, given those with letters that it may answer.

        One that agrees is edited only to close its letters, whose replay would spoil it. One that
        has changed since still needs its row: the newer hold may prove to have been a late one.
        """
        unlisted = lettered - self.rows.keys() if self._request.is_complete else set()
        told = {key for key, each in self.differences.items() if self._is_told(each)}
        to_close = lettered & self.agreeing
        return to_close | unlisted | self.explained | self._overdue | told

    def repair(self, edit: Edit) -> None:
        """Judges the object again, now that it is locked."""
        flat = edit.flat
        if (row := self.rows.get(flat.id)) is None:
            edit.say(self._statement(flat, None))
            return
        self.differences.pop(row.id, None)
        self.agreeing.discard(row.id)
        self.changed_since.discard(row.id)
        self.judge(flat)
        difference = self.differences.get(row.id)
        is_usable = row.is_whole or row.id in self.agreeing
        if self._is_told(difference) if difference else is_usable:
            edit.say(self._statement(flat, row))
        if difference and difference.result is Remedy.REPAIRABLE:
            difference.result = Remedy.REPAIRED
            if differences.kind_of(flat, row):
                self.judge(flat)  # The repair has uncovered another difference.

    def _statement(self, flat: PropertyObject, row: ObjectRow | None) -> OfAnExport:
        as_of, reason = self._request.as_of, self._request.reason or ""
        if row is None or row.id in self._absent:
            return Absence(as_of=as_of, reason=reason, lists_sales=self._lists_sales)
        if row.is_whole:
            return snapshot_of(
                row, flat, as_of, Action.RECONCILE, reason, relist=self._request.relist
            )
        stage = Stage.BOOKING if row.status is Status.BOOKED else Stage.RESERVATION
        return HeldSomehow(
            as_of=as_of,
            reason=reason,
            stage=stage,
            deal_id=row.hold_deal_id,
            agrees=row.id in self.agreeing,
        )

    def _is_told(self, difference: Difference) -> bool:
        """Whether the object hears its row, be it only so as not to go on sale later."""
        if difference.result is Remedy.REPAIRABLE or difference.property_object_id in self._absent:
            return True
        is_claim = difference.crm_status not in (Status.FREE, Status.HIDDEN)
        return is_claim and difference.kind not in _NOT_ITS_ROW
