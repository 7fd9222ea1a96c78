"""The `outbox` table: messages that are committed and not yet on Kafka, a row for each.

A status event goes from the log of changes, and comes here only when Kafka does not take it.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TypeAlias

import msgspec

from domain.objects.property_object import STATUS_TOPIC
from domain.wire.messages import Headers, Outgoing
from persistence.connection.bulk import array
from persistence.connection.environment import scoped
from persistence.database import Connection
from persistence.events import change_log

Queued: TypeAlias = tuple[int, bytes | None, bytes | None, Headers]
"""The id, key, value and headers."""

UNSENT = f"""(
    select topic, 1 as messages, created_at, refused_at from outbox
    union all
    select '{STATUS_TOPIC}', message_count, at, null from change_log
    where id > (select id from relayed) and message_count > 0
) as unsent"""
"""SQL: a table of what is not yet on Kafka."""

_CHANNEL = scoped("'chessboard_outbox'")
_ADD = f"""
    with added as (
        insert into outbox (topic, key, value, headers)
        select ($1::text[])[topic], substr($3::bytea, key_at, key_size),
               substr($6::bytea, value_at, value_size), substr($9::bytea, headers_at, headers_size)
        from unnest(
            $2::text::int[], $4::text::int[], $5::text::int[], $7::text::int[], $8::text::int[],
            $10::text::int[], $11::text::int[]
        ) as piece (topic, key_at, key_size, value_at, value_size, headers_at, headers_size)
        where not exists (select from shadow)
        returning id
    )
    select array(select id from added order by id), pg_notify({_CHANNEL}, unnest($1))
"""
_HEADERS = msgspec.msgpack.Decoder(Headers)
_MESSAGES_PER_READ = 4000
_NO_HEADERS = msgspec.msgpack.encode([])
_encode = msgspec.msgpack.Encoder().encode


async def add(connection: Connection, messages: Sequence[Outgoing]) -> list[int]:
    """Lock the entity's row first: its messages are sent in the order of the ids given here.

    A shadow's database stores none.
    """
    if not messages:
        return []
    numbers = {topic: n for n, topic in enumerate({each.topic for each in messages}, 1)}
    ids: list[int] = await connection.fetchval(
        _ADD,
        list(numbers),
        array([numbers[each.topic] for each in messages]),
        *_joined([each.key for each in messages]),
        *_joined([each.value for each in messages]),
        *_joined([_encode(each.headers) if each.headers else _NO_HEADERS for each in messages]),
    )
    return ids


def _joined(pieces: Sequence[bytes | None]) -> tuple[bytes, str, str]:
    """One buffer, and where each piece starts and its size. A null size gives a null piece."""
    sizes = [None if piece is None else len(piece) for piece in pieces]
    starts = accumulate([size or 0 for size in sizes[:-1]], initial=1)
    return b"".join(filter(None, pieces)), array(list(starts)), array(sizes)


async def listen(connection: Connection, on_added: Callable[[str], None]) -> None:
    """Call back with the topic whenever messages are committed. It can stop silently: poll too."""
    await change_log.listen(connection, lambda: on_added(STATUS_TOPIC))
    channel = await connection.fetchval(f"select {_CHANNEL}")
    await connection.add_listener(channel, lambda _, __, ___, topic: on_added(str(topic)))


async def topics(connection: Connection) -> list[str]:
    """The topics that the relay has work for, found with one index probe each."""
    rows = await connection.fetch(
        """
        with recursive found (topic) as (
            select min(topic) from outbox
            union all
            select (select min(topic) from outbox where topic > found.topic)
            from found where topic is not null
        )
        select topic from found where topic is not null
        union select $1 from relayed where id < (select max(id) from change_log)
        """,
        STATUS_TOPIC,
    )
    return [row[0] for row in rows]


async def oldest(
    connection: Connection, topic: str, max_rows: int, max_bytes: int, stalled: Sequence[int] = ()
) -> list[Queued]:
    """Always from the start: a row with a low id may commit after one with a higher id was sent.

    A status event stays behind a refused one of its object, or readers would end on the older one.
    """
    rows = await connection.fetch(
        """
        select id, key, value, headers from (
            select *, sum(octet_length(value)) over (
                order by id rows between unbounded preceding and 1 preceding
            ) as bytes_before
            from (
                select id, key, value, headers from outbox
                where topic = $1 and (refused_at is null or refused_at < now() - interval '1 min')
                  and (waits_for is null or waits_for <> all($4))
                  and ($1 <> $5 or coalesce(key, '') <> all(array(
                      select key from outbox where topic = $5 and key is not null
                        and refused_at >= now() - interval '1 min'
                  )))
                order by id limit $2
            ) as first
        ) as sized
        where coalesce(bytes_before, 0) < $3 order by id
        """,
        topic,
        max_rows,
        max_bytes,
        stalled,
        STATUS_TOPIC,
    )
    return [(row[0], row[1], row[2], _HEADERS.decode(row[3])) for row in rows]


async def refused_keys(connection: Connection, topic: str) -> set[bytes | None]:
    rows = await connection.fetch(
        "select key from outbox where topic = $1 and refused_at is not null", topic
    )
    return {row[0] for row in rows}


async def unsent(connection: Connection, topic: str | None = None) -> list[Outgoing]:
    """All that is not yet on Kafka, the log's included. Each key's messages are in order."""
    # Read first: a message that the relay moves meanwhile is then found twice, and not missed.
    after = await change_log.relayed(connection)
    rows = await connection.fetch(
        """
        select topic, key, value, headers from outbox where topic = coalesce($1, topic) order by id
        """,
        topic,
    )
    messages = [Outgoing(row[0], row[1], row[2], _HEADERS.decode(row[3])) for row in rows]
    if topic in (None, STATUS_TOPIC):
        while found := await change_log.messages_after(connection, after, _MESSAGES_PER_READ):
            messages += found.messages
            after = found.through.id
    return messages


async def delete(connection: Connection, topic: str, ids: Sequence[int]) -> None:
    await connection.execute("delete from outbox where topic = $1 and id = any($2)", topic, ids)


async def mark_refused(connection: Connection, topic: str, ids: Sequence[int]) -> None:
    await connection.execute(
        "update outbox set refused_at = now() where topic = $1 and id = any($2)", topic, ids
    )


async def mark_waiting(
    connection: Connection, topic: str, ids: Sequence[int], partition: int
) -> None:
    """Postgres cannot work out a key's partition, so `oldest` needs it to pass these rows by."""
    await connection.execute(
        "update outbox set waits_for = $3 where topic = $1 and id = any($2)", topic, ids, partition
    )
