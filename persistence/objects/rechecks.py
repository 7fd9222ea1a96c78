"""The `rechecks` table: objects that the service must look at again.

A trigger adds one for each outside write. The service adds one where it could not finish its own
work, such as when the object's row was locked. Adding one takes no lock that anything waits for.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

import msgspec

from domain.objects.outside import Written
from persistence.connection.bulk import array
from persistence.database import Connection

_WRITTEN = msgspec.json.Decoder(Written)


class Recheck(NamedTuple):
    id: int
    entity_id: UUID
    was: Written | None
    became: Written | None
    """An outside insert has no `was`, a delete no `became`, and the service's own has neither."""


async def add(connection: Connection, ids: Collection[UUID]) -> None:
    if ids:
        await connection.execute("insert into rechecks (entity_id) select unnest($1::uuid[])", ids)


async def oldest(connection: Connection, ids: Sequence[UUID], limit: int) -> list[Recheck]:
    """Up to `limit` for each object, in the order of its writes."""
    rows = await connection.fetch(
        """
        select own.* from unnest($1::text::uuid[]) as entities (id), lateral (
            select rechecks.id, entity_id, was, became from rechecks
            where entity_id = entities.id order by rechecks.id limit $2
        ) as own
        """,
        *(array(ids), limit),
    )
    return [Recheck(row[0], row[1], _written(row[2]), _written(row[3])) for row in rows]


async def remove(connection: Connection, rechecks: Sequence[Recheck]) -> None:
    # No join, which a plan that was made for an empty table would run once for each of its rows.
    # And `+ 0` keeps the index from being searched for every pair of an object and an id.
    if rechecks:
        await connection.execute(
            "delete from rechecks where entity_id = any($1::uuid[]) and id + 0 = any($2::bigint[])",
            *({each.entity_id for each in rechecks}, [each.id for each in rechecks]),
        )


async def due(connection: Connection, limit: int) -> list[UUID]:
    rows = await connection.fetch(
        "select entity_id from rechecks where due_at <= now() order by due_at limit $1", limit
    )
    return [row[0] for row in rows]


async def postpone(connection: Connection, ids: Collection[UUID]) -> None:
    """Each then has a recheck, and none that is due within a minute."""
    await connection.execute(
        """
        with postponed as (
            update rechecks set due_at = now() + '1 min' where entity_id = any($1)
            returning entity_id
        )
        insert into rechecks (entity_id, due_at)
        select id, now() + '1 min'
        from (select unnest($1::uuid[]) except table postponed) as new (id)
        """,
        ids,
    )


def _written(text: str | None) -> Written | None:
    return _WRITTEN.decode(text) if text else None
