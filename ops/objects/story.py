"""Why an object has its status, and its steps, in words that need no knowledge of the service."""

from uuid import UUID

from domain.outcomes import Outcome
from domain.state import Source, Status
from persistence.database import Connection
from persistence.views import object_views, past_states
from persistence.views.object_views import HistoryEntry, ObjectView

_BY_CRM: dict[str, str] = {
    Status.FREE: "The CRM ended its hold",
    Status.RESERVED: "The CRM reserved it for a deal",
    Status.BOOKED: "The CRM confirmed a deal's booking",
    Status.SOLD: "The CRM completed its sale",
    Status.HIDDEN: "A dead letter cast doubt on it",
}
_BY_OTHERS: dict[str, str] = {
    Source.HOLD_EXPIRY: "Its hold ran out, and the CRM neither ended nor extended it",
    Source.DEVELOPER: "The developer {verb} it {status}",
    Source.TALENT: "An imported list gave it as {status}",
    Source.OPERATOR: "An operator {verb} it {status}",
}


async def explanation(connection: Connection, flat: ObjectView) -> str:
    """It comes from the object's own row, so it outlasts the history."""
    status = "off sale" if flat.status == Status.HIDDEN else flat.status
    if not flat.sequence:
        return f"It was imported as {status}, and its status has not changed since."
    verb = "took" if flat.status == Status.HIDDEN else "made"
    text = _BY_OTHERS.get(flat.status_source) or _BY_CRM[flat.status]
    text = text.format(verb=verb, status=status)
    if by := await past_states.author_of(connection, flat.property_object_id, flat.sequence):
        text += f" ({': '.join(filter(None, by))})"
    return f"{text}."


async def timeline(
    connection: Connection, object_id: UUID, limit: int | None = None, skip: int = 0
) -> list[HistoryEntry]:
    """The history, and the import of an object that did not start as Free, if no step tells it."""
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
