"""The log of changes: a row for each transaction, in the order of their commits.

The relay and every feed read it, each with a cursor of its own.
"""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self
from uuid import UUID

import cramjam
import msgspec

from domain.changes import Change, ChangeKind
from domain.wire.messages import Outgoing
from infra.batches import batched
from persistence.connection.bulk import array
from persistence.database import Connection

RETENTION = timedelta(days=7)

_CHANGES_PER_ROW = 2000
_ROWS_PER_STATEMENT = 2000
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-([0-9]{1,9})")
# A restored database gives its ids out again, but not with the same times.
_STAMP = "(extract(epoch from at) * 1000000)::bigint"
_encode = msgspec.msgpack.Encoder(uuid_format="bytes").encode
_CHANGES = msgspec.msgpack.Decoder(list[Change])
_OUTSIDE_CHANGES = msgspec.json.Decoder(list[Change])
_MESSAGES = msgspec.msgpack.Decoder(list[Outgoing])


class CursorGoneError(Exception):
    """The cursor is older than the log, or from before a rollback."""


class Cursor(msgspec.Struct, frozen=True, order=True):
    """The place after the first `taken` changes of a row."""

    id: int
    stamp: int
    taken: int = 0

    def __str__(self) -> str:
        return f"{self.id}-{self.stamp}-{self.taken}"

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _CURSOR.fullmatch(text)):
            raise ValueError("not a cursor of the log of changes")
        return cls(*map(int, found.groups()))


class Item(NamedTuple):
    cursor: Cursor
    """The place just after it."""
    at: datetime
    change: Change
    implied: bool
    """Whether the object left this status again in the same transaction."""


class Page(NamedTuple):
    items: list[Item]
    next: Cursor


class Lag(NamedTuple):
    changes: int
    age_s: float


class Unrelayed(NamedTuple):
    messages: list[Outgoing]
    through: Cursor
    has_more: bool


async def add(
    connection: Connection, changes: Sequence[Change], messages: Sequence[Outgoing] = ()
) -> None:
    """Lock the objects' rows first. The messages are status events, of which a shadow has none."""
    if changes or messages:
        await connection.execute(
            """
            insert into change_log (change_count, changes, message_count, messages)
            select $1, $2, case when is_live then $3 else 0 end,
                   case when is_live then $4::bytea end
            from (select not exists (select from shadow) as is_live) as mode
            """,
            *(len(changes), _pack(changes), len(messages), _pack(messages)),
        )


async def note(connection: Connection, kind: ChangeKind, object_ids: Collection[UUID]) -> None:
    """Add a change of each of these objects, for a writer that has not loaded them."""
    for some in batched(object_ids, _CHANGES_PER_ROW):
        rows = await connection.fetch(
            "select id, tenant_id, project_id from objects"
            " where id = any((select $1::text::uuid[])::uuid[])",
            array(some),
        )
        await add(connection, [Change(kind, *row) for row in rows])


async def start_over(connection: Connection) -> None:
    """Record that the database has gone back in time, which ends every cursor given so far."""
    await connection.execute("insert into change_log (is_rollback) values (true)")


async def listen(connection: Connection, on_added: Callable[[], object]) -> None:
    """Call back whenever a row is committed. It can stop silently: poll too."""
    channel = await connection.fetchval(
        "select 'chessboard_changes_' || 'change_log'::regclass::oid"
    )
    await connection.add_listener(channel, lambda *_: on_added())  # type: ignore[arg-type]


async def head(connection: Connection) -> Cursor:
    (row,) = await connection.fetch(
        f"select id, {_STAMP}, change_count from change_log order by id desc limit 1"
    )
    return Cursor(*row)


async def read(connection: Connection, after: Cursor, limit: int) -> Page:
    """A page with fewer items than `limit` ends at the head. Raises `CursorGoneError`."""
    rows = await connection.fetch(
        f"""
        select id, {_STAMP}, at, case when id > $1 or change_count > $2 then changes end,
               case when id > $1 or change_count > $2 then outside_changes end
        from (
            select *, sum(change_count) over (order by id) - change_count as before from change_log
            where id = $1 or id > $1 and change_count > 0 order by id limit $3::bigint + 1
        ) as first
        where before < $2 + $3 and not exists (select from change_log where is_rollback and id > $1)
        order by id
        """,
        *(after.id, after.taken, limit),
    )
    if not rows or (rows[0][0], rows[0][1]) != (after.id, after.stamp):
        raise CursorGoneError
    items: list[Item] = []
    for row_id, stamp, at, packed, outside in rows:
        changes = _OUTSIDE_CHANGES.decode(outside) if outside else _unpack(_CHANGES, packed)
        newest = {change.object_id: change for change in changes if change.to_status}
        start = after.taken if row_id == after.id else 0
        for taken, change in enumerate(changes[start : start + limit - len(items)], start + 1):
            implied = bool(change.to_status) and newest[change.object_id] is not change
            items.append(Item(Cursor(row_id, stamp, taken), at, change, implied))
    return Page(items, items[-1].cursor if items else after)


async def before(connection: Connection, at: datetime | None) -> Cursor:
    """The place before the first change that is still kept, and was made at or after that time."""
    (row,) = await connection.fetch(
        f"""
        select id, {_STAMP}, case when at < $1 then change_count else 0 end from change_log
        where id = greatest(
            (select max(id) from change_log where at < $1), (select min(id) from change_log),
            (select max(id) from change_log where is_rollback)
        )
        """,
        at,
    )
    return Cursor(*row)


async def behind(connection: Connection, cursor: Cursor) -> Lag:
    """How many changes come after the cursor, and the age of the first."""
    (row,) = await connection.fetch(
        """
        select coalesce(sum(change_count - case when id = $1 then $2 else 0 end), 0),
               coalesce(extract(epoch from now() - min(at)), 0)::float8
        from change_log where id >= $1 and change_count > case when id = $1 then $2 else 0 end
        """,
        *(cursor.id, cursor.taken),
    )
    return Lag(*row)


async def relayed(connection: Connection) -> int:
    """The last row whose messages are all on Kafka or in the outbox."""
    row_id: int = await connection.fetchval("select id from relayed")
    return row_id


async def messages_after(connection: Connection, row_id: int, limit: int) -> Unrelayed | None:
    """Whole rows, until they hold `limit` messages. None if there is no later row."""
    rows = await connection.fetch(
        f"""
        select id, {_STAMP}, messages from (
            select *, sum(message_count) over (order by id) - message_count as before
            from change_log where id > $1 order by id limit {_ROWS_PER_STATEMENT}
        ) as first
        where before < $2 order by id
        """,
        *(row_id, limit),
    )
    if not rows:
        return None
    messages = [message for row in rows for message in _unpack(_MESSAGES, row[2])]
    has_more = len(messages) >= limit or len(rows) == _ROWS_PER_STATEMENT
    return Unrelayed(messages, Cursor(rows[-1][0], rows[-1][1]), has_more)


async def mark_relayed(connection: Connection, was: int, through: Cursor) -> bool:
    """False if another relay has moved on meanwhile, or the database has gone back in time."""
    tag = await connection.execute(
        f"""
        update relayed set id = $2
        where id = $1 and exists (select from change_log where id = $2 and {_STAMP} = $3)
        """,
        *(was, through.id, through.stamp),
    )
    return tag == "UPDATE 1"


async def purge(connection: Connection) -> None:
    """It keeps unsent messages, and the last expired row: a reader at that one has lost nothing."""
    statement = f"""
        with oldest as (
            select id, at, message_count from change_log order by id limit {_ROWS_PER_STATEMENT}
        )
        delete from change_log where id < least(
            (select coalesce(max(id), 0) from oldest where at < now() - $1::interval),
            (select min(id) from oldest where message_count > 0 and id > (select id from relayed))
        )
    """
    while await connection.execute(statement, RETENTION) != "DELETE 0":
        pass


def _pack(items: Sequence[object]) -> bytes | None:
    return bytes(cramjam.zstd.compress(_encode(items), level=1)) if items else None


def _unpack(decoder: "msgspec.msgpack.Decoder[list[Any]]", packed: bytes | None) -> list[Any]:
    return decoder.decode(cramjam.zstd.decompress(packed)) if packed else []
