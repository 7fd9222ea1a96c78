"""The `objects` table, as the consumer and edits read and write it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

import msgspec

from domain.objects import rule
from domain.objects.memory import NEVER, Memory
from domain.objects.pending import RETRIED
from domain.objects.property_object import SYSTEM_USER_ID, InventoryWord, PropertyObject
from domain.outcomes import ErrorCode
from domain.state import Source, State, Status
from persistence.connection.bulk import array, arrays
from persistence.connection.environment import scoped
from persistence.database import Connection

_LOAD = """
    select id, tenant_id, project_id, version, revision, sequence,
           status, status_changed_at, status_source,
           hold_deal_id, reserved_until, booked_until, sold_at,
           memory, archived_at, inventory_word, is_unfinished, memory_version <> version,
           unhashed_until
    from objects where id = any($1::text::uuid[])
"""
_SAVE = """
    with saved as (
        update objects set
            version = new.version + new.is_changed::int, revision = new.revision + 1,
            memory_version = new.version + new.is_changed::int, sequence = new.sequence,
            updated_by_user_id = case when new.is_changed then $1 else updated_by_user_id end,
            status = new.status, status_changed_at = new.changed_at, status_source = new.source,
            hold_deal_id = new.hold_deal_id, reserved_until = new.reserved_until,
            booked_until = new.booked_until, sold_at = new.sold_at, memory = new.memory,
            hide_when_free = new.hide_when_free, is_unfinished = new.is_unfinished,
            has_unheeded_word = new.has_unheeded_word,
            last_event_at = greatest(objects.last_event_at, new.last_event_at)
        from unnest(
            $2::text::uuid[], $3::text::bigint[], $4::text::bigint[], $5::text::boolean[],
            $6::text::bigint[], $7::text::text[], $8::text::timestamptz[], $9::text::text[],
            $10::text::uuid[], $11::text::timestamptz[], $12::text::timestamptz[],
            $13::text::timestamptz[], $14::text::text[], $15::text::boolean[],
            $16::text::boolean[], $17::text::boolean[], $18::text::timestamptz[]
        ) as new (
            id, version, revision, is_changed, sequence, status, changed_at, source,
            hold_deal_id, reserved_until, booked_until, sold_at, memory, hide_when_free,
            is_unfinished, has_unheeded_word, last_event_at
        )
        where objects.id = new.id
          and (objects.version, objects.revision) = (new.version, new.revision)
        returning objects.id
    )
    select case when count(*) < $19 then coalesce(array_agg(id), '{}') end from saved
"""
_SAVE_EDITED = """
    update objects set
        tenant_id = new.tenant_id, project_id = new.project_id, archived_at = new.archived_at,
        inventory_word = new.inventory_word
    from unnest(
        $1::text::uuid[], $2::text::uuid[], $3::text::uuid[], $4::text::timestamptz[],
        $5::text::text[]
    ) as new (id, tenant_id, project_id, archived_at, inventory_word)
    where objects.id = new.id
      and (objects.tenant_id, objects.project_id, objects.archived_at, objects.inventory_word)
          is distinct from (new.tenant_id, new.project_id, new.archived_at, new.inventory_word)
"""

IMPORT_LOCK = "chessboard import"

_encode = msgspec.json.Encoder().encode
_MEMORY = msgspec.json.Decoder(Memory)
_STATUSES = {status.value: status for status in Status}
_SOURCES = {source.value: source for source in Source}
_WORDS = {word.value: word for word in InventoryWord}


def stored_memory(memory: Memory) -> str:
    if memory.ended:
        memory.prune()
    return _encode(memory).decode()


async def load(
    connection: Connection, ids: Collection[UUID], *, lock: bool = False
) -> list[PropertyObject]:
    query = _LOAD + (" order by id for no key update" if lock else "")
    return list(map(_object, await connection.fetch(query, array(list(ids)))))


def _object(row: Any) -> PropertyObject:
    state = State(_STATUSES[row[6]], row[7], _SOURCES[row[8]], row[9], row[10], row[11], row[12])
    memory, word = _MEMORY.decode(row[13]) if row[13] else Memory(), _WORDS[row[15]]
    flat = PropertyObject(
        row[0], row[1], row[2], row[3], row[4], row[5], state, memory, row[14], word, row[16]
    )
    flat.unhashed_until = row[18]
    if row[17]:
        rule.adopt(flat)
    return flat


async def save(connection: Connection, flats: Sequence[PropertyObject]) -> dict[UUID, UUID | None]:
    """Write each object whose row is still as it was read.

    Gives the objects that were not written, each with the user who changed the row.
    """
    if not flats or not (lost := await _save(connection, flats, SYSTEM_USER_ID)):
        return {}
    rows = await connection.fetch(
        "select id, version, updated_by_user_id from objects where id = any($1::uuid[])", list(lost)
    )
    # A row that still has its version was saved by another shard, with nothing to show.
    writers = {key: SYSTEM_USER_ID if lost[key] == version else user for key, version, user in rows}
    return dict.fromkeys(lost) | writers


async def save_edited(
    connection: Connection, flats: Sequence[PropertyObject], user_id: UUID
) -> None:
    """Write objects that were loaded with `lock`, with the columns that only edits change."""
    lost = await _save(connection, flats, user_id)
    assert not lost
    rows = ((f.id, f.tenant_id, f.project_id, f.archived_at, f.inventory_word) for f in flats)
    await connection.execute(_SAVE_EDITED, *arrays(rows))


async def _save(
    connection: Connection, flats: Sequence[PropertyObject], user_id: UUID
) -> dict[UUID, int]:
    """Gives the objects that were not written, each with the version that it had."""
    # One order for everyone, so that two writers cannot deadlock.
    ordered = sorted(flats, key=attrgetter("id.int"))
    saved = await connection.fetchval(_SAVE, user_id, *arrays(map(_row, ordered)), len(ordered))
    lost = {} if saved is None else {flat.id: flat.version for flat in ordered}
    for object_id in saved or ():
        del lost[object_id]
    for flat in ordered:
        flat.version += flat.is_changed
        flat.revision += 1
        flat.is_changed = False
    return lost


def _row(flat: PropertyObject) -> tuple[object, ...]:
    state = flat.state
    return (
        flat.id,
        flat.version,
        flat.revision,
        flat.is_changed,
        flat.sequence,
        state.status,
        state.changed_at,
        state.source,
        state.hold_deal_id,
        state.reserved_until,
        state.booked_until,
        state.sold_at,
        stored_memory(flat.memory),
        flat.hide_when_free,
        flat.is_unfinished,
        flat.has_unheeded_word,
        flat.last_event_at,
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


async def last_event_at(connection: Connection, consumer: str) -> datetime:
    """The date of the newest event that has been read, or its arrival if that was earlier."""
    found: datetime | None = await connection.fetchval(
        """
        select greatest(
            (select max(last_event_at) from objects),
            (select max(least(event_at, since)) from waiting_events where consumer = $1)
        )
        """,
        consumer,
    )
    return found or NEVER


async def changed_under_waits(connection: Connection, consumer: str, limit: int) -> list[UUID]:
    """Objects with pending events or words that have not been tried on their present state."""
    rows = await connection.fetch(
        """
        select objects.id from (
            select entity_id, error_code from waiting_events where consumer = $1
            union all select entity_id, error_code from dead_letters
            where consumer = $1 and closed_at is null and error_code = any($2)
        ) as pending join objects on objects.id = entity_id
        where error_code = any($3) or version <> memory_version
        union select id from objects
        where (is_unfinished or has_unheeded_word) and (is_unfinished or version <> memory_version)
        limit $4
        """,
        *(consumer, RETRIED, (ErrorCode.NOT_FOUND, ErrorCode.VERSION_CONFLICT), limit),
    )
    return [row[0] for row in rows]


async def free_with_word(connection: Connection, consumer: str) -> list[UUID]:
    """The Free objects about which something was said that has not taken effect."""
    rows = await connection.fetch(
        """
        select id from objects where status = 'Free' and (has_unheeded_word or id in (
            select entity_id from dead_letters where consumer = $1 and closed_at is null
        )) order by id
        """,
        consumer,
    )
    return [row[0] for row in rows]
