"""The state that the service held for an object at a past time."""

from datetime import datetime, timedelta
from uuid import UUID

from domain.state import HELD, Status
from domain.wire.envelope import Wire
from infra.clock import utc_now
from infra.errors import UserError
from ops.objects.edits import unknown_object
from ops.terminal.output import plain
from persistence.database import Database
from persistence.views import object_views, past_states


class PastState(Wire):
    """The project's name is today's."""

    property_object_id: UUID
    project_name: str | None
    number: str | None
    at: datetime
    status: str | None
    hold_deal_id: UUID | None
    reserved_until: datetime | None
    booked_until: datetime | None
    sequence: int
    archived: bool
    since: datetime | None
    """When the service recorded this state, if its history has the step."""
    cause: str | None
    building: str | None
    section: str | None
    floor: int | None
    rooms: int | None
    area: float | None
    kind: str
    price: float | None


async def state_at(database: Database, object_id: UUID, at: datetime) -> PastState:
    """By when the service recorded each change, which is what its readers saw."""
    now, kept_days = utc_now(), database.settings.history_retention_days
    async with database.connection() as connection:
        if (flat := await object_views.one(connection, object_id)) is None:
            raise unknown_object(object_id)
        before, after, sequence, imported_at = await past_states.around(connection, object_id, at)
        changes = await past_states.details_changes(connection, [object_id], at)
    flat = past_states.with_details_at(flat, changes.get(object_id, ()), at)
    if imported_at and at < imported_at:
        raise UserError(f"The object was not stored until {plain(imported_at)}.")
    if not before and at < now - timedelta(days=kept_days):
        raise UserError(f"The history does not go back so far: it is kept for {kept_days} days.")
    status: str | None
    if not after:
        status, deal, until = (
            flat.status,
            flat.hold_deal_id,
            flat.reserved_until or flat.booked_until,
        )
    elif before:
        status, deal, until = before.to_status, before.deal_id, before.held_until
    else:
        # An imported hold has no step. The step that ends or advances it names its deal.
        is_own = after.from_status in HELD
        status, deal, until = after.from_status, after.deal_id if is_own else None, None
    return PastState(
        object_id,
        flat.project_name,
        flat.number,
        at,
        status,
        deal if status in HELD else None,
        until if status == Status.RESERVED else None,
        until if status == Status.BOOKED else None,
        sequence,
        bool(flat.archived_at and flat.archived_at <= at),
        before.recorded_at if before else None,
        before.event_type if before else None,
        *(flat.building, flat.section, flat.floor, flat.rooms, flat.area, flat.kind, flat.price),
    )
