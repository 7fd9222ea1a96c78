"""Why an object has its status, and its steps, in words that need no knowledge of the service."""

from uuid import UUID

from domain.outcomes import Outcome
from domain.state import Source, Status
from persistence.database import Connection
from persistence.views import object_views, past_states
from persistence.views.object_views import HistoryEntry, ObjectView

HAPPENINGS = {
    "BookingCreatedEvent": "Reservation in the CRM",
    "BookingConfirmedEvent": "Booking in the CRM",
    "BookingExpiredEvent": "Hold expired in the CRM",
    "BookingCancelledEvent": "Hold cancelled in the CRM",
    "DealCompletedEvent": "Sale in the CRM",
    "DealCancelledEvent": "Deal cancelled in the CRM",
    "Hide": "Taken off sale",
    "HideWhenFree": "To go off sale once free",
    "Unhide": "Put back on sale",
    "Release": "Hold ended by an operator",
    "Relist": "Sale undone by an operator",
    "Move": "Moved to another project",
    "MoveTenant": "Moved to another tenant",
    "Archive": "Archived",
    "Import": "Imported",
    "Renumber": "Renumbered",
    "Reconcile": "Corrected from the CRM's export",
    "HoldExpiry": "Hold ran out",
    "Recheck": "Checked again",
    "Discard": "Dead letter discarded",
    "Acknowledge": "Concern acknowledged",
}
"""By an event's type or an edit's name."""

DECISIONS: dict[str, str] = {
    Outcome.APPLIED: "Applied",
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

_BY_CRM: dict[str, str] = {
    Status.FREE: "The CRM ended its hold",
    Status.RESERVED: "The CRM reserved it for a deal",
    Status.BOOKED: "The CRM confirmed a deal's booking",
    Status.SOLD: "The CRM completed its sale",
}
_BY_OTHERS: dict[str, str] = {
    Source.HOLD_EXPIRY: "Its hold ran out, and the CRM neither ended nor extended it",
    Source.DEVELOPER: "The developer made it {}",
    Source.TALENT: "An imported list gave it as {}",
    Source.OPERATOR: "An operator made it {}",
}


async def explanation(connection: Connection, flat: ObjectView) -> str:
    """It comes from the object's own row, so it outlasts the history."""
    if not flat.sequence:
        return f"It was imported as {flat.status}, and its status has not changed since."
    text = _BY_OTHERS.get(flat.status_source) or _BY_CRM.get(flat.status, "It became {}")
    text = text.format(flat.status)
    if by := await past_states.author_of(connection, flat.property_object_id, flat.sequence):
        text += f" ({': '.join(filter(None, by))})"
    return f"{text}."


async def timeline(
    connection: Connection, object_id: UUID, limit: int | None = None, skip: int = 0
) -> list[HistoryEntry]:
    """The history, and the import of an object that did not start as Free, which stores no step."""
    entries = await object_views.history(connection, object_id, limit and limit + 1, skip)
    if limit and len(entries) > limit:
        return entries[1:]
    start = await past_states.start(connection, object_id)
    if start and start.status != Status.FREE:
        blank = dict.fromkeys(HistoryEntry.__struct_fields__)
        imported = HistoryEntry(**blank)  # type: ignore[arg-type]
        imported.recorded_at, imported.event_type = start.at, "Import"
        imported.outcome, imported.warnings = Outcome.APPLIED, []
        imported.reason, imported.to_status = f"it was imported as {start.status}", start.status
        entries.insert(sum(each.recorded_at < start.at for each in entries), imported)
    return entries
