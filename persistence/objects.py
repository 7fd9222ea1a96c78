"""The `objects` table, as the consumer reads and writes it."""

from collections.abc import Collection, Iterable
from datetime import datetime
from uuid import UUID

import msgspec

from domain.ordering import Past
from domain.property_object import SYSTEM_USER_ID, PropertyObject
from domain.state import Source, State, Status
from persistence.database import Connection

_LOAD = """
    select id, tenant_id, project_id, version, sequence,
           status, status_changed_at, status_source,
           hold_deal_id, reserved_until, booked_until, sold_at,
           mark, ended_holds, relisted_at
    from objects where id = any($1::uuid[])
"""
_SAVE = """
    update objects set
        version = new.version + 1, updated_by_user_id = $1,
        checked_version = case when $2 then new.version + 1 else checked_version end,
        sequence = new.sequence,
        status = new.status, status_changed_at = new.changed_at, status_source = new.source,
        hold_deal_id = new.hold_deal_id, reserved_until = new.reserved_until,
        booked_until = new.booked_until, sold_at = new.sold_at,
        mark = new.mark, ended_holds = new.ended_holds, relisted_at = new.relisted_at
    from unnest($3::object_change[]) as new
    where objects.id = new.id and objects.version = new.version
    returning objects.id
"""
_ENDED_HOLDS = msgspec.json.Decoder(dict[UUID, datetime])
_STATUSES = {status.value: status for status in Status}
_SOURCES = {source.value: source for source in Source}


async def load(
    connection: Connection, ids: Collection[UUID], *, lock: bool = False
) -> list[PropertyObject]:
    rows = await connection.fetch(_LOAD + (" order by id for update" if lock else ""), ids)
    return [
        PropertyObject(
            row[0],
            row[1],
            row[2],
            row[3],
            row[4],
            State(_STATUSES[row[5]], row[6], _SOURCES[row[7]], row[8], row[9], row[10], row[11]),
            Past(row[12], _ENDED_HOLDS.decode(row[13]) if row[13] else {}, row[14]),
        )
        for row in rows
    ]


async def save(
    connection: Connection, objects: Iterable[PropertyObject], user_id: UUID
) -> dict[UUID, UUID | None]:
    """Write each object whose row still has its version, and raise the version.

    Gives the objects that were not written, each with the user who changed the row.
    """
    # One order for everyone, so that two writers cannot deadlock.
    ordered = sorted(objects, key=lambda flat: flat.id.int)
    if not ordered:
        return {}
    by_consumer = user_id == SYSTEM_USER_ID
    saved = await connection.fetch(_SAVE, user_id, by_consumer, list(map(_row, ordered)))
    for flat in ordered:
        flat.version += 1
    if len(saved) == len(ordered):
        return {}
    lost = {flat.id for flat in ordered} - {row[0] for row in saved}
    writers = await connection.fetch(
        "select id, updated_by_user_id from objects where id = any($1::uuid[])", lost
    )
    return dict.fromkeys(lost) | {row[0]: row[1] for row in writers}


def _row(flat: PropertyObject) -> tuple[object, ...]:
    state, past = flat.state, flat.past
    past.prune()
    return (
        flat.id,
        flat.version,
        flat.sequence,
        state.status,
        state.changed_at,
        state.source,
        state.hold_deal_id,
        state.reserved_until,
        state.booked_until,
        state.sold_at,
        past.mark,
        msgspec.json.encode(past.ended_holds).decode() if past.ended_holds else None,
        past.relisted_at,
    )


async def expired_holds(
    connection: Connection, before: datetime, limit: int
) -> list[tuple[UUID, datetime]]:
    """Objects whose timer ran out before the given time, each with its timer."""
    rows = await connection.fetch(
        """
        select id, coalesce(reserved_until, booked_until) from objects
        where coalesce(reserved_until, booked_until) < $1 limit $2
        """,
        before,
        limit,
    )
    return [(row[0], row[1]) for row in rows]


async def changed_under_waits(
    connection: Connection, consumer: str, not_found: str, limit: int
) -> list[UUID]:
    """Objects that someone else has imported or edited since their waiting events were tried."""
    rows = await connection.fetch(
        """
        select distinct objects.id
        from waiting_events join objects on objects.id = entity_id
        where consumer = $1 and (error_code = $2 or version <> checked_version)
        limit $3
        """,
        consumer,
        not_found,
        limit,
    )
    return [row[0] for row in rows]
