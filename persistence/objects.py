"""The `objects` table, as the consumer and edits read and write it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

import msgspec

from domain.ordering import NEVER, Memory
from domain.outcomes import ErrorCode
from domain.property_object import SYSTEM_USER_ID, PropertyObject
from domain.state import Source, State, Status
from persistence.bulk import array, arrays
from persistence.database import Connection
from persistence.environment import scoped

_LOAD = """
    select id, tenant_id, project_id, version, sequence,
           status, status_changed_at, status_source,
           hold_deal_id, reserved_until, booked_until, sold_at,
           memory, archived_at, hide_when_free, is_unfinished,
           memory_version <> version and 0 < num_nonnulls(
               memory, hold_deal_id, mark, ended_holds, relisted_at, snapshot_at
           ),
           mark, ended_holds, relisted_at, snapshot_at
    from objects where id = any($1::text::uuid[])
"""
# `mark`, `ended_holds` and `relisted_at` repeat the memory for a release that knows only schema 2.
_SAVE = """
    with saved as (
        update objects set
            version = new.version + 1, memory_version = new.version + 1, updated_by_user_id = $1,
            checked_version = new.version + 1, sequence = new.sequence,
            status = new.status, status_changed_at = new.changed_at, status_source = new.source,
            hold_deal_id = new.hold_deal_id, reserved_until = new.reserved_until,
            booked_until = new.booked_until, sold_at = new.sold_at, memory = new.memory,
            hide_when_free = new.hide_when_free, is_unfinished = new.is_unfinished,
            mark = new.mark, ended_holds = new.ended_holds
        from unnest(
            $2::text::uuid[], $3::text::bigint[], $4::text::bigint[], $5::text::text[],
            $6::text::timestamptz[], $7::text::text[], $8::text::uuid[], $9::text::timestamptz[],
            $10::text::timestamptz[], $11::text::timestamptz[], $12::text::text[],
            $13::text::boolean[], $14::text::boolean[], $15::text::timestamptz[], $16::text::jsonb[]
        ) as new (
            id, version, sequence, status, changed_at, source, hold_deal_id, reserved_until,
            booked_until, sold_at, memory, hide_when_free, is_unfinished, mark, ended_holds
        )
        where objects.id = new.id and objects.version = new.version
        returning objects.id
    )
    select case when count(*) < $17 then coalesce(array_agg(id), '{}') end from saved
"""
_SAVE_EDITED = """
    update objects set
        tenant_id = new.tenant_id, project_id = new.project_id, archived_at = new.archived_at,
        relisted_at = new.relisted_at, snapshot_at = new.snapshot_at
    from unnest(
        $1::text::uuid[], $2::text::uuid[], $3::text::uuid[],
        $4::text::timestamptz[], $5::text::timestamptz[], $6::text::timestamptz[]
    ) as new (id, tenant_id, project_id, archived_at, relisted_at, snapshot_at)
    where objects.id = new.id
      and (objects.tenant_id, objects.project_id, objects.archived_at, objects.relisted_at,
           objects.snapshot_at) is distinct from
          (new.tenant_id, new.project_id, new.archived_at, new.relisted_at, new.snapshot_at)
"""

IMPORT_LOCK = "chessboard import"

_encode = msgspec.json.Encoder().encode
_MEMORY = msgspec.json.Decoder(Memory)
_ENDED_HOLDS = msgspec.json.Decoder(dict[UUID, datetime])
_STATUSES = {status.value: status for status in Status}
_SOURCES = {source.value: source for source in Source}


async def load(
    connection: Connection, ids: Collection[UUID], *, lock: bool = False
) -> list[PropertyObject]:
    query = _LOAD + (" order by id for no key update" if lock else "")
    return list(map(_object, await connection.fetch(query, array(list(ids)))))


def _object(row: Any) -> PropertyObject:
    state = State(_STATUSES[row[5]], row[6], _SOURCES[row[7]], row[8], row[9], row[10], row[11])
    memory = _MEMORY.decode(row[12]) if row[12] else Memory()
    if row[16]:
        _catch_up(memory, state, *row[17:])
    return PropertyObject(
        row[0], row[1], row[2], row[3], row[4], state, memory, row[13], row[14], row[15]
    )


def _catch_up(
    memory: Memory,
    state: State,
    mark: datetime | None,
    ended_holds: str | None,
    relisted_at: datetime | None,
    snapshot_at: datetime | None,
) -> None:
    """Take in what was written without the memory: by an import, schema 2 or an outside writer."""
    if mark and mark > memory.mark:
        memory.raise_floor(mark)
    if ended_holds:
        for deal_id, at in _ENDED_HOLDS.decode(ended_holds).items():
            if deal_id not in memory.ended or at > memory.ended[deal_id].at:
                memory.end_hold(deal_id, at)
    if relisted_at and relisted_at != memory.relisted_at:
        memory.relisted_at = memory.sales_floor = relisted_at
    if snapshot_at and snapshot_at > memory.snapshot_at:
        memory.take_snapshot(state, snapshot_at)
    memory.adopt(state)


async def save(connection: Connection, flats: Sequence[PropertyObject]) -> dict[UUID, UUID | None]:
    """Write each object whose row still has its version, and raise the version.

    Gives the objects that were not written, each with the user who changed the row.
    """
    if not flats:
        return {}
    lost = await _save(connection, flats, SYSTEM_USER_ID)
    if not lost:
        return {}
    writers = await connection.fetch(
        "select id, updated_by_user_id from objects where id = any($1::uuid[])", lost
    )
    return dict.fromkeys(lost) | {row[0]: row[1] for row in writers}


async def save_edited(
    connection: Connection, flats: Sequence[PropertyObject], user_id: UUID
) -> None:
    """Write objects that were loaded with `lock`, with the columns that only edits change."""
    lost = await _save(connection, flats, user_id)
    assert not lost
    await connection.execute(_SAVE_EDITED, *arrays(map(_edited_row, flats)))


def _edited_row(flat: PropertyObject) -> tuple[object, ...]:
    relisted_at, snapshot_at = flat.memory.relisted_at, flat.memory.snapshot_at
    place = flat.id, flat.tenant_id, flat.project_id, flat.archived_at
    return *place, relisted_at, snapshot_at if snapshot_at > NEVER else None


async def _save(
    connection: Connection, flats: Sequence[PropertyObject], user_id: UUID
) -> set[UUID]:
    # One order for everyone, so that two writers cannot deadlock.
    ordered = sorted(flats, key=attrgetter("id.int"))
    saved = await connection.fetchval(_SAVE, user_id, *arrays(map(_row, ordered)), len(ordered))
    for flat in ordered:
        flat.version += 1
    return set() if saved is None else {flat.id for flat in ordered} - set(saved)


def _row(flat: PropertyObject) -> tuple[object, ...]:
    state, memory = flat.state, flat.memory
    ended, mark = None, memory.mark
    if memory.ended:
        memory.prune()
        ended = {deal_id: release.at for deal_id, release in memory.ended.items()}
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
        _encode(memory).decode(),
        flat.hide_when_free,
        flat.is_unfinished,
        mark if mark > NEVER else None,
        _encode(ended).decode() if ended else None,
    )


async def hold_off_imports(connection: Connection) -> bool:
    """Keep any import from starting until this transaction ends. False if one is under way."""
    held: bool = await connection.fetchval(
        f"select pg_try_advisory_xact_lock_shared(hashtext({scoped('$1')}))", IMPORT_LOCK
    )
    return held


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


async def changed_under_waits(connection: Connection, consumer: str, limit: int) -> list[UUID]:
    """Objects with waiting events or letters that have not been tried on their present state."""
    rows = await connection.fetch(
        """
        select objects.id from waiting_events join objects on objects.id = entity_id
        where consumer = $1 and (error_code = $2 or version <> checked_version)
        union select id from objects
        where (is_unfinished or hide_when_free) and (is_unfinished or status = 'Free')
        limit $3
        """,
        consumer,
        ErrorCode.NOT_FOUND,
        limit,
    )
    return [row[0] for row in rows]
