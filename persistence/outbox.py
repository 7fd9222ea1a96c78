"""The `outbox` table: messages that are committed and not yet on Kafka."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from domain.messages import Headers, Outgoing
from persistence.database import Connection

_CHANNEL = "chessboard_outbox"
_HEADERS = msgspec.msgpack.Decoder(Headers)


class Row(NamedTuple):
    id: int
    key: bytes | None
    value: bytes | None
    headers: Headers


async def add(connection: Connection, messages: Sequence[Outgoing]) -> None:
    """Lock the entity's row first: its messages are sent in the order of the ids given here."""
    if not messages:
        return
    await connection.copy_records_to_table(
        "outbox",
        columns=("topic", "key", "value", "headers"),
        records=[(m.topic, m.key, m.value, msgspec.msgpack.encode(m.headers)) for m in messages],
    )
    await connection.execute(
        "select pg_notify($1, unnest($2::text[]))", _CHANNEL, {m.topic for m in messages}
    )


async def listen(connection: Connection, on_added: Callable[[str], None]) -> None:
    """Call back with the topic whenever messages are committed. It can stop silently: poll too."""
    await connection.add_listener(_CHANNEL, lambda _, __, ___, topic: on_added(str(topic)))


async def topics(connection: Connection) -> list[str]:
    """The topics that have messages, found with one index probe each."""
    rows = await connection.fetch(
        """
        with recursive found (topic) as (
            select min(topic) from outbox
            union all
            select (select min(topic) from outbox where topic > found.topic)
            from found where topic is not null
        )
        select topic from found where topic is not null
        """
    )
    return [row[0] for row in rows]


async def oldest(connection: Connection, topic: str, max_rows: int, max_bytes: int) -> list[Row]:
    """Always from the start: a row with a low id may commit after one with a higher id was sent."""
    rows = await connection.fetch(
        """
        select id, key, value, headers from (
            select *, sum(octet_length(value)) over (
                order by id rows between unbounded preceding and 1 preceding
            ) as bytes_before
            from (
                select id, key, value, headers from outbox
                where topic = $1 and (refused_at is null or refused_at < now() - interval '1 min')
                order by id limit $2
            ) as first
        ) as sized
        where coalesce(bytes_before, 0) < $3 order by id
        """,
        topic,
        max_rows,
        max_bytes,
    )
    return [Row(row[0], row[1], row[2], _HEADERS.decode(row[3])) for row in rows]


async def delete(connection: Connection, topic: str, ids: Sequence[int]) -> None:
    await connection.execute("delete from outbox where topic = $1 and id = any($2)", topic, ids)


async def mark_refused(connection: Connection, topic: str, ids: Sequence[int]) -> None:
    await connection.execute(
        "update outbox set refused_at = now() where topic = $1 and id = any($2)", topic, ids
    )
