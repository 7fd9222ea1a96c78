"""One object in full: its row, what is pending for it, and which shard owns it."""

from uuid import UUID

import msgspec

from actors.shard.routing import owner
from infra.errors import UserError
from ops.objects import off_sale, story
from ops.objects.edits import unknown_object
from ops.objects.off_sale import WhyOffSale
from persistence.database import Connection
from persistence.service import services
from persistence.views import object_views
from persistence.views.letter_views import Filter, Letter, letters
from persistence.views.object_views import HistoryEntry, ObjectView, WaitingEvent


class ObjectReport(ObjectView):
    explanation: str
    why_off_sale: list[WhyOffSale]
    shard: int | None
    """None while no service runs."""
    shard_count: int | None
    waiting_events: list[WaitingEvent]
    open_dead_letters: list[Letter]


async def report(connection: Connection, object_id: UUID) -> ObjectReport:
    view = await object_views.one(connection, object_id)
    if view is None:
        if await object_views.history(connection, object_id, limit=1):
            advice = f"Events have come for it: `chessboard objects history {object_id}`."
            raise UserError(f"{unknown_object(object_id)}\n{advice}")
        raise unknown_object(object_id)
    running = await services.running(connection)
    shard_count = running[-1].shards if running else None
    return ObjectReport(
        **msgspec.structs.asdict(view),
        explanation=await story.explanation(connection, view),
        why_off_sale=off_sale.explained(view),
        shard=owner(object_id, shard_count) if shard_count else None,
        shard_count=shard_count,
        waiting_events=await object_views.waiting_events(connection, object_id),
        open_dead_letters=await letters(connection, Filter(object_id=object_id)),
    )


async def history(connection: Connection, object_id: UUID, limit: int | None) -> list[HistoryEntry]:
    """Events for an object that was never imported have a history too."""
    entries = await story.timeline(connection, object_id, limit)
    entries = entries[-limit:] if limit else entries
    if not entries and not await object_views.one(connection, object_id):
        raise unknown_object(object_id)
    return entries
