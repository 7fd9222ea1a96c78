"""The `last_words` table: what each flat was before a rollback, until it has been repaired."""

from collections.abc import Collection, Mapping
from typing import NamedTuple
from uuid import UUID

import msgspec

from domain.objects.crm_events import CHESSBOARD, RELEASES
from domain.objects.property_object import StatusChanged
from domain.objects.reasons import Reason
from domain.objects.rollback import LastWord
from domain.outcomes import ErrorCode, Outcome
from persistence.connection.bulk import array
from persistence.database import Connection, columns

_OBJECTS_PER_TRANSACTION = 200
_WORD = msgspec.json.Decoder(LastWord)
_IS_READ_AGAIN = """exists (
    select from offsets_read_again as again
    where (again.event_type, again.partition) = (step.event_type, step.source_partition)
      and again.offsets @> step.source_offset and again.noted_at <= step.recorded_at
      and not exists (
          select from history as earlier
          where (earlier.entity_id, earlier.message_id) = (step.entity_id, step.message_id)
            and earlier.recorded_at < again.noted_at
      )
)"""
"""SQL: the lost database had read the event of the history's `step`, and this one had not."""


class Due(NamedTuple):
    word: LastWord
    is_outdated: bool


async def add_lost(connection: Connection, published: Mapping[UUID, StatusChanged]) -> bool:
    """Given our own status events by MessageId, take in any that the database lacks."""
    changes = list(published.values())
    # An event whose step the history no longer keeps is not past the object's Sequence.
    places = await connection.fetch(
        """
        select place from unnest($1::uuid[], $2::uuid[], $3::bigint[])
            with ordinality as event (message_id, object_id, sequence, place)
        left join objects on objects.id = object_id
        cross join lateral (
            select count(*) filter (where published_id = event.message_id) > 0 as is_known,
                   count(*) > 0 as is_numbered
            from history where entity_id = object_id and history.sequence = event.sequence
        ) as steps
        where not is_known and (is_numbered or coalesce(objects.sequence, 0) < event.sequence)
        order by place
        """,
        *columns((key, each.property_object_id, each.sequence) for key, each in published.items()),
    )
    if not (lost := [changes[row[0] - 1] for row in places]):
        return False
    rows = await connection.fetch(
        "select object_id, word from last_words where object_id = any($1::uuid[])",
        {each.property_object_id for each in lost},
    )
    words = {row[0]: _WORD.decode(row[1]) for row in rows}
    for each in lost:
        known = words.get(each.property_object_id)
        words[each.property_object_id] = known.then(each) if known else LastWord.of(each)
    await connection.execute(
        """
        insert into last_words (object_id, word, recalled_at)
        select object_id, word, case when not needs_recall then now() end
        from unnest($1::uuid[], $2::jsonb[], $3::boolean[]) as new (object_id, word, needs_recall)
        on conflict (object_id) do update
        set word = excluded.word, recalled_at = excluded.recalled_at, found_at = now()
        """,
        *columns(
            (key, msgspec.json.encode(word).decode(), word.needs_recall)
            for key, word in words.items()
        ),
    )
    return True


async def add_hidden(connection: Connection) -> None:
    """Each Hidden flat that no person has hidden: a hide of it would have published nothing."""
    await connection.execute(
        """
        insert into last_words (object_id, word)
        select id, jsonb_build_object('state', jsonb_build_object(
            'status', status, 'changed_at', status_changed_at, 'source', status_source
        ))
        from objects where status = 'Hidden' and archived_at is null and $1 <> all(off_sale)
        on conflict do nothing
        """,
        Reason.HIDE,
    )


async def add_restored(connection: Connection) -> bool:
    """The restored status of each flat that has no word, and that an event read again has moved."""
    tag = await connection.execute(
        f"""
        insert into last_words (object_id, word, recalled_at)
        select distinct on (entity_id) entity_id, jsonb_build_object('state', jsonb_build_object(
            'status', from_status, 'changed_at', event_at, 'source', 'Crm',
            'hold_deal_id', case when from_status in ('Reserved', 'Booked') then deal_id end
        )), recorded_at
        from history as step
        where recorded_at >= (select coalesce(read_again_at, began_at) from repair)
          and consumer = $1 and from_status <> to_status and {_IS_READ_AGAIN}
        order by entity_id, id
        on conflict do nothing
        """,
        CHESSBOARD.name,
    )
    return tag != "INSERT 0 0"


async def give_up_old(connection: Connection) -> None:
    """Those of a flat that nobody has imported again in 30 days."""
    await connection.execute("delete from last_words where found_at < now() - interval '30 d'")


async def remain(connection: Connection) -> bool:
    query = "select true from last_words join objects on objects.id = object_id limit 1"
    return bool(await connection.fetchval(query))


async def next_ids(connection: Connection, after: UUID, *, is_recalled: bool) -> list[UUID]:
    """Some of the stored flats that have words, in the order of ids."""
    # Without `offset 0`, a merge join would walk the objects from their start for every batch.
    rows = await connection.fetch(
        """
        select object_id from last_words
        where object_id > $1 and (recalled_at is not null) = $2
          and exists (select from objects where id = object_id offset 0)
        order by object_id limit $3
        """,
        *(after, is_recalled, _OBJECTS_PER_TRANSACTION),
    )
    return [row[0] for row in rows]


async def among(connection: Connection, ids: Collection[UUID]) -> list[UUID]:
    """Those of the flats that have words."""
    rows = await connection.fetch(
        "select object_id from last_words where object_id = any((select $1::text::uuid[])::uuid[])",
        array(list(ids)),
    )
    return [row[0] for row in rows]


async def unrecalled(connection: Connection, ids: Collection[UUID]) -> dict[UUID, LastWord]:
    query = (
        "select object_id, word from last_words where object_id = any($1) and recalled_at is null"
    )
    return {row[0]: _WORD.decode(row[1]) for row in await connection.fetch(query, ids)}


async def mark_recalled(connection: Connection, ids: Collection[UUID]) -> None:
    """Call it after their steps are stored: any later step with an author is a person's."""
    query = "update last_words set recalled_at = clock_timestamp() where object_id = any($1)"
    await connection.execute(query, ids)


async def take(connection: Connection, ids: Collection[UUID]) -> dict[UUID, Due]:
    """Remove these flats' words. Lock the flats first, so that no event comes in between.

    A person outdates a word by putting the flat on sale. An event that the lost database had never
    read does so by moving the flat, or by ending the word's hold; but no event outdates a sale.
    """
    rows = await connection.fetch(
        f"""
        delete from last_words where object_id = any($1::uuid[]) and recalled_at is not null
        returning object_id, word, exists (
            select from history as step
            where entity_id = object_id and recorded_at >= (select began_at from repair) and (
                author is not null and to_status = 'Free' and recorded_at > recalled_at
                or message_id is not null and word #>> '{{state,status}}' <> 'Sold' and (
                    from_status <> to_status
                    or event_type = any($2) and deal_id::text = word #>> '{{state,hold_deal_id}}'
                        and outcome <> all($3) and (error_code is null or error_code = any($4))
                ) and not {_IS_READ_AGAIN}
            )
        )
        """,
        ids,
        [each.event_type for each in RELEASES],
        (Outcome.SKIPPED_DUPLICATE, Outcome.SKIPPED_STALE),
        (ErrorCode.NOT_FOUND, ErrorCode.HOLD_MISMATCH),
    )
    return {row[0]: Due(_WORD.decode(row[1]), row[2]) for row in rows}
