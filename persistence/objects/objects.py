"""The `objects` table, as the rule's users read and write it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

import msgspec

from domain.objects.details import Details
from domain.objects.facts import NEVER
from domain.objects.memory import Memory
from domain.objects.property_object import SYSTEM_USER_ID, PropertyObject
from domain.objects.reasons import Reason
from domain.outcomes import ErrorCode
from domain.state import Source, State, Status
from persistence.connection.bulk import array, arrays, texts
from persistence.connection.environment import scoped
from persistence.database import Connection
from persistence.objects import last_said

IMPORT_LOCK = "chessboard import"
DETAILS = ", ".join(f"objects.{name}" for name in Details._fields)

_LOADED = """
    id, tenant_id, project_id, version, revision, sequence,
    status, status_changed_at, status_source, hold_deal_id, reserved_until, booked_until, sold_at,
    memory, archived_at, nullif(off_sale, '{}'), memory_version <> version
"""
_LOAD = f"select {_LOADED} from objects where id = any((select $1::text::uuid[])::uuid[])"
_LOAD_WHOLE = f"""
    select {_LOADED}, {DETAILS}, {last_said.COLUMNS}
    from objects left join last_said on object_id = id
    where id = any((select $1::text::uuid[])::uuid[]) order by id
"""
_DETAILS_AT, _LAST_SAID_AT = 17, 17 + len(Details._fields)

_KEY = {"id": "uuid", "version": "bigint", "revision": "bigint", "is_changed": "boolean"}
_DERIVED = {
    "sequence": "bigint",
    "status": "text",
    "status_changed_at": "timestamptz",
    "status_source": "text",
    "hold_deal_id": "uuid",
    "reserved_until": "timestamptz",
    "booked_until": "timestamptz",
    "sold_at": "timestamptz",
    "memory": "text",
}
_EDITED = {
    "tenant_id": "uuid",
    "project_id": "uuid",
    "archived_at": "timestamptz",
    "floor": "integer",
    "rooms": "integer",
    "area": "numeric",
    "kind": "text",
    "price": "numeric",
}
_OUTSIDE_TEXT = "building", "section", "number"
_IN_BULK = _KEY | {"off_sale": "text", "last_event_at": "timestamptz"} | _DERIVED


def _rows(in_bulk: dict[str, str], outside_text: tuple[str, ...], first: int) -> str:
    """The table `new`, from an array for each column, starting at that parameter."""
    casts = [f"text::{kind}[]" for kind in (*in_bulk.values(), *["text"] * len(outside_text))]
    parameters = ", ".join(f"${number}::{cast}" for number, cast in enumerate(casts, first))
    return f"unnest({parameters}) as new ({', '.join((*in_bulk, *outside_text))})"


def _saving(edited: dict[str, str], outside_text: tuple[str, ...]) -> str:
    """The statement takes the user, the count of rows, and then the rows."""
    return f"""
        with saved as (
            update objects set
                version = new.version + new.is_changed::int, revision = new.revision + 1,
                memory_version = new.version + new.is_changed::int,
                updated_by_user_id = case when new.is_changed then $1 else updated_by_user_id end,
                off_sale = string_to_array(new.off_sale, ','),
                last_event_at = greatest(objects.last_event_at, new.last_event_at),
                {", ".join(f"{name} = new.{name}" for name in (*_DERIVED, *edited, *outside_text))}
            from {_rows(_IN_BULK | edited, outside_text, 3)}
            where objects.id = new.id
              and (objects.version, objects.revision) = (new.version, new.revision)
            returning objects.id
        )
        select case when count(*) < $2 then coalesce(array_agg(id), '{{}}') end from saved
    """


_SAVE, _SAVE_WHOLE = _saving({}, ()), _saving(_EDITED, _OUTSIDE_TEXT)
_ADDED = ", ".join((*_DERIVED, *_EDITED, *_OUTSIDE_TEXT))
_ADD = f"""
    insert into objects (id, updated_by_user_id, memory_version, off_sale, {_ADDED})
    select id, $1, version, string_to_array(off_sale, ','), {_ADDED}
    from {_rows(_IN_BULK | _EDITED, _OUTSIDE_TEXT, 2)} order by id
"""

_encode = msgspec.json.Encoder().encode
_MEMORY = msgspec.json.Decoder(Memory)
_STATUSES = {status.value: status for status in Status}
_SOURCES = {source.value: source for source in Source}
_edited = attrgetter(*(f"details.{each}" if each in Details._fields else each for each in _EDITED))
_outside_text = attrgetter(*(f"details.{each}" for each in _OUTSIDE_TEXT))
_BY_ID = attrgetter("id.int")


def stored_memory(memory: Memory) -> str:
    if memory.ended:
        memory.prune()
    return _encode(memory).decode()


async def load(connection: Connection, ids: Collection[UUID]) -> list[PropertyObject]:
    """With all that an event needs."""
    return list(map(_object, await connection.fetch(_LOAD, array(list(ids)))))


async def load_whole(
    connection: Connection, ids: Collection[UUID], *, lock: bool
) -> list[PropertyObject]:
    """With all that an edit needs, in id order."""
    query, flats = _LOAD_WHOLE + " for no key update of objects" * lock, []
    for row in await connection.fetch(query, array(list(ids))):
        flats.append(flat := _object(row))
        flat.details = Details._make(row[_DETAILS_AT:_LAST_SAID_AT])
        flat.last_said = last_said.of(row[_LAST_SAID_AT:])
    return flats


async def lock(connection: Connection, ids: Collection[UUID], *, wait: bool = True) -> list[UUID]:
    """Gives the stored objects. Without `wait`, those that another session holds are left out."""
    rows = await connection.fetch(
        f"""
        select id from objects where id = any((select $1::text::uuid[])::uuid[])
        order by id for no key update {"" if wait else "skip locked"}
        """,
        array(list(ids)),
    )
    return [row[0] for row in rows]


async def outdate(connection: Connection, ids: Collection[UUID]) -> None:
    """Make any actor that has one of these locked objects in memory load it again."""
    await connection.execute("update objects set revision = revision + 1 where id = any($1)", ids)


def _object(row: Any) -> PropertyObject:
    state = State(_STATUSES[row[6]], row[7], _SOURCES[row[8]], row[9], row[10], row[11], row[12])
    memory = _MEMORY.decode(row[13]) if row[13] else Memory()
    flat = PropertyObject(row[0], row[1], row[2], row[3], row[4], row[5], state, memory, row[14])
    if row[15]:
        flat.off_sale = tuple(map(Reason, row[15]))
    flat.is_written_outside = row[16]
    return flat


async def add(connection: Connection, flats: Sequence[PropertyObject], user_id: UUID) -> None:
    """Store new objects. Their projects must exist."""
    await connection.execute(_ADD, user_id, *_whole(flats))


async def save(connection: Connection, flats: Sequence[PropertyObject]) -> dict[UUID, UUID | None]:
    """Write each object whose row is still as it was read.

    Gives the objects that were not written, each with the user who changed the row.
    """
    # One order for everyone, so that two writers cannot deadlock.
    if not (ordered := sorted(flats, key=_BY_ID)):
        return {}
    values = arrays(map(_row, ordered))
    saved = await connection.fetchval(_SAVE, SYSTEM_USER_ID, len(ordered), *values)
    lost = {} if saved is None else {flat.id: flat.version for flat in ordered}
    for object_id in saved or ():
        del lost[object_id]
    _advance(ordered)
    if not lost:
        return {}
    rows = await connection.fetch(
        "select id, version, updated_by_user_id from objects where id = any($1::uuid[])", list(lost)
    )
    # A row that still has its version was saved by another shard, with nothing to show.
    writers = {key: SYSTEM_USER_ID if lost[key] == version else user for key, version, user in rows}
    return dict.fromkeys(lost) | writers


async def save_whole(
    connection: Connection, flats: Sequence[PropertyObject], user_id: UUID
) -> None:
    """Write objects that were loaded whole, with `lock`."""
    saved = await connection.fetchval(_SAVE_WHOLE, user_id, len(flats), *_whole(flats))
    assert saved is None
    _advance(flats)


def _advance(flats: Sequence[PropertyObject]) -> None:
    for flat in flats:
        flat.version += flat.is_changed
        flat.revision += 1
        flat.is_changed = False


def _row(flat: PropertyObject) -> tuple[object, ...]:
    state = flat.state
    return (
        flat.id,
        flat.version,
        flat.revision,
        flat.is_changed,
        ",".join(flat.off_sale),
        flat.last_event_at,
        flat.sequence,
        state.status,
        state.changed_at,
        state.source,
        state.hold_deal_id,
        state.reserved_until,
        state.booked_until,
        state.sold_at,
        stored_memory(flat.memory),
    )


def _whole(flats: Sequence[PropertyObject]) -> list[object]:
    in_bulk = arrays(_row(flat) + _edited(flat) for flat in flats)
    return [*in_bulk, *map(texts, zip(*map(_outside_text, flats), strict=True))]


async def hold_off_imports(connection: Connection) -> bool:
    """Keep any import from starting until this transaction ends. False if one is under way."""
    held: bool = await connection.fetchval(
        f"select pg_try_advisory_xact_lock_shared(hashtext({scoped('$1')}))", IMPORT_LOCK
    )
    return held


async def expired_holds(
    connection: Connection, before: datetime, limit: int
) -> list[tuple[UUID, datetime]]:
    """Objects whose timer ran out before the given time, each with its timer.

    Those that the rule would leave alone are left out, or they could crowd out the rest.
    """
    rows = await connection.fetch(
        f"""
        select id, coalesce(reserved_until, booked_until) from objects
        where coalesce(reserved_until, booked_until) < $1 and '{Reason.DOUBT}' <> all(off_sale)
          and (substring(memory from '"spared_until":"([^"]+)')::timestamptz > now()) is not true
        limit $2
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
    """Objects with pending events that came before them, or that lost to another writer."""
    rows = await connection.fetch(
        """
        select distinct objects.id from (
            select entity_id from waiting_events where consumer = $1 and error_code = any($2)
            union all select entity_id from dead_letters
            where consumer = $1 and closed_at is null and error_code = any($2)
        ) as pending join objects on objects.id = entity_id
        limit $3
        """,
        *(consumer, (ErrorCode.NOT_FOUND, ErrorCode.VERSION_CONFLICT), limit),
    )
    return [row[0] for row in rows]


async def kept_by_doubt(connection: Connection, ids: Collection[UUID]) -> list[UUID]:
    """Those that would be Free, or be swept, but for a doubt."""
    rows = await connection.fetch(
        f"""
        select id from objects where id = any($1) and off_sale = '{{{Reason.DOUBT}}}'
          and (status = 'Hidden' or coalesce(reserved_until, booked_until) < now())
        """,
        ids,
    )
    return [row[0] for row in rows]


async def free_with_word(connection: Connection, consumer: str) -> list[UUID]:
    """The Free objects about which something may have been said that has not taken effect."""
    rows = await connection.fetch(
        """
        select id from objects where status = 'Free' and (off_sale <> '{}' or id in (
            select entity_id from dead_letters where consumer = $1 and closed_at is null
            union all select entity_id from rechecks
        )) order by id
        """,
        consumer,
    )
    return [row[0] for row in rows]
