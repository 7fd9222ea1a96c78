"""An object's steps in the business's words, each beginning where the one before it ended."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from domain.edits import Action
from domain.objects.reasons import Reason
from domain.outcomes import Outcome
from domain.state import Status
from persistence.views.object_views import HistoryEntry
from persistence.views.timeline_views import Standing

HAPPENINGS: dict[str, str] = {
    "BookingCreatedEvent": "Reservation in the CRM",
    "BookingConfirmedEvent": "Booking in the CRM",
    "BookingExpiredEvent": "Hold expired in the CRM",
    "BookingCancelledEvent": "Hold cancelled in the CRM",
    "DealCompletedEvent": "Sale in the CRM",
    "DealCancelledEvent": "Deal cancelled in the CRM",
    "InvalidEvent": "Unreadable message from the CRM",
    Action.HIDE: "Hidden by a person",
    Action.HIDE_WHEN_FREE: "To go off sale once free",
    Action.UNHIDE: "Unhidden by a person",
    Action.RELEASE: "Hold ended by an operator",
    Action.RELIST: "Sale undone by an operator",
    Action.MOVE: "Moved to another project",
    Action.MOVE_TENANT: "Moved to another tenant",
    Action.ARCHIVE: "Archived",
    Action.IMPORT: "Named in an imported list",
    Action.RENUMBER: "Renumbered",
    Action.REPRICE: "List price changed",
    Action.DESCRIBE: "Details changed",
    Action.DOUBT: "Doubt about a hold or a sale",
    Action.CLOSE_LETTER: "Dead letter answered",
    Action.OUTSIDE_WRITE: "Written by another service",
    Action.RECONCILE: "Corrected from the CRM's export",
    Action.HOLD_EXPIRY: "Hold ran out",
    Action.RECHECK: "Checked again",
    Action.ROLLBACK: "Repaired after a restore",
    Action.REPLAY: "Dead letter replayed",
    Action.DISCARD: "Dead letter discarded",
    Action.ACKNOWLEDGE: "Concern acknowledged",
}
"""By an event's type or an edit's name."""

REASON_LABELS: dict[str, str] = {
    Reason.HIDE: "Hidden by hand",
    Reason.PROJECT_HIDE: "Project hidden",
    Reason.WITHDRAWN: "Withdrawn",
    Reason.SELLERS_HOLD: "Seller’s hold",
    Reason.UNLISTED: "Unlisted",
    Reason.DOUBT: "In doubt",
    Reason.ARCHIVED: "Archived",
}

_OUTCOMES: dict[str, str] = {
    Outcome.IMPLIED: "Freed in passing",
    Outcome.TIMER_EXTENDED: "Hold extended",
    Outcome.SKIPPED_DUPLICATE: "Ignored: it had come before",
    Outcome.SKIPPED_REPEAT: "Ignored: nothing new",
    Outcome.SKIPPED_NO_HOLD: "Ignored: no hold to end",
    Outcome.SKIPPED_STALE: "Ignored: out of date",
    Outcome.SKIPPED_SOLD: "Ignored: already sold",
    Outcome.WAITING: "Kept waiting",
    Outcome.DEAD_LETTERED: "Refused, and kept as a dead letter",
}
_MOVES: dict[str, str] = {
    Status.RESERVED: "Reserved for a deal",
    Status.BOOKED: "Booked for a deal",
    Status.SOLD: "Sold",
    Status.HIDDEN: "Taken off sale",
}
_ENDS: dict[str, str] = {
    Status.RESERVED: "Reservation ended",
    Status.BOOKED: "Booking ended",
    Status.SOLD: "Sale undone",
    Status.HIDDEN: "No longer kept off sale",
}
"""For a move to Free, which another step may follow at once."""
_UNMOVED: dict[str | None, str] = {
    Status.RESERVED: "Noted for when the hold ends",
    Status.BOOKED: "Noted for when the hold ends",
    Status.SOLD: "Noted, but it stays sold",
    Status.HIDDEN: "Noted, but it stays off sale",
}
_ABOUT_STATUS = Action.IMPORT, Action.HIDE, Action.HIDE_WHEN_FREE, Action.UNHIDE, Action.RECONCILE
_FIELDS = {"Price": "List price", "Area": "Area, m²"}


class ToldStep(NamedTuple):
    entry: HistoryEntry | None
    """None for a change of status that left no step, and shows only as a gap between two."""
    happening: str
    effect: str
    """Empty where the happening says it all."""
    reason: str
    details: list[str]
    before: Standing
    after: Standing


def tell(entries: Iterable[HistoryEntry], standing: Standing) -> Iterator[ToldStep]:
    """Oldest first, from where the object stood before them."""
    for entry in entries:
        before = standing._replace(status=entry.from_status or standing.status)
        if standing.status not in (None, before.status):
            before = Standing(before.status)
            why = "another service wrote it, or its step was lost in a restore"
            yield ToldStep(None, "A change that is not on record", "", why, [], standing, before)
        # Another service knows nothing of the reasons, so its change of status outdates them.
        is_overwritten = entry.event_type == Action.OUTSIDE_WRITE and entry.to_status
        kept = () if is_overwritten else before.off_sale
        off_sale = kept if entry.off_sale is None else entry.off_sale
        standing = Standing(entry.to_status or before.status, off_sale)
        if entry.event_type == Action.IMPORT and entry.to_status and not entry.from_status:
            words = "Added to the board", "", ""
        else:
            happening = HAPPENINGS.get(entry.event_type, entry.event_type)
            words = happening, _effect(entry, before, standing), entry.reason
        yield ToldStep(entry, *words, list(_details(entry, before, standing)), before, standing)


def _effect(entry: HistoryEntry, before: Standing, after: Standing) -> str:
    if entry.event_type == Action.CLOSE_LETTER:
        return ""
    if entry.event_type == Action.DOUBT and entry.outcome == Outcome.DEAD_LETTERED:
        return "Kept as a dead letter"
    if entry.outcome != Outcome.APPLIED:
        return _OUTCOMES[entry.outcome]
    if entry.to_status and before.status not in (None, entry.to_status):
        return _MOVES.get(entry.to_status) or _ENDS[str(before.status)]
    if entry.held_until:
        return "Hold changed"
    is_about_status = entry.message_id is not None or entry.event_type in _ABOUT_STATUS
    return _UNMOVED.get(after.status, "Noted") if is_about_status else ""


def _details(entry: HistoryEntry, before: Standing, after: Standing) -> Iterator[str]:
    for name, values in (entry.changed or {}).items():
        old, new = (_value(name, values[side]) for side in ("From", "To"))
        yield f"{_FIELDS.get(name, name)}: {f'{old} → ' if entry.from_status else ''}{new}"
    if after.status not in (Status.FREE, Status.HIDDEN):  # Otherwise the status shows them.
        for reason in REASON_LABELS:
            if (reason in before.off_sale) != (reason in after.off_sale):
                verb = "Added" if reason in after.off_sale else "Lifted"
                yield f"{verb}: {REASON_LABELS[reason].lower()}"


def _value(name: str, value: object) -> str:
    if value is None:
        return "none"
    return f"{value:,.2f}".removesuffix(".00") if name == "Price" else str(value)
