"""The `lost_changes` table: what the status topic has, and the database has yet to take up."""

from collections.abc import Mapping
from uuid import UUID

import msgspec

from domain.objects.property_object import StatusChanged
from domain.objects.rollback import REPEATED_SOURCES
from persistence.database import Connection, columns

_OBJECTS_PER_TRANSACTION = 200


async def add_unknown(connection: Connection, published: Mapping[UUID, StatusChanged]) -> int:
    """Given changes by their MessageId, store those that the database lacks, and count them.

    An outside writer's changes are in no history either. But the object has their Sequence with
    no step of ours at that number, or it is still as that writer left it.
    """
    rows = [
        (key, each.property_object_id, msgspec.json.encode(each).decode())
        for key, each in published.items()
    ]
    tag = await connection.execute(
        """
        insert into lost_changes (object_id, change)
        select object_id, change
        from unnest($1::uuid[], $2::uuid[], $3::jsonb[])
            with ordinality as event (message_id, object_id, change, place)
        left join objects on objects.id = object_id
        cross join lateral (
            select count(*) filter (where published_id = event.message_id) > 0 as is_known,
                   count(*) > 0 as is_numbered
            from history
            where entity_id = object_id and history.sequence = (change ->> 'Sequence')::bigint
        ) as steps
        where not is_known
          and (is_numbered or coalesce(objects.sequence, 0) < (change ->> 'Sequence')::bigint)
          and (version <> memory_version and status = change ->> 'ToStatus'
               and status_changed_at = (change ->> 'StatusChangedAt')::timestamptz) is not true
        order by place
        """,
        *columns(rows),
    )
    return int(tag.rpartition(" ")[2])


async def remain(connection: Connection) -> bool:
    """Those of an object that nobody imports again are given up after 30 days."""
    await connection.execute("delete from lost_changes where found_at < now() - interval '30 d'")
    return bool(await connection.fetchval("select true from lost_changes limit 1"))


async def take(connection: Connection, *, is_caught_up: bool) -> dict[UUID, list[StatusChanged]]:
    """Remove some stored objects' changes, and give them in order.

    An object that also lost a change by the CRM is left until the CRM's events have come again,
    unless its last change took it off sale.
    """
    rows = await connection.fetch(
        """
        with taken as (
            delete from lost_changes where object_id = any(array(
                select object_id from lost_changes join objects on objects.id = object_id
                group by 1 having $1 or bool_and(change ->> 'StatusSource' <> all($2))
                    or (array_agg(
                        change ->> 'StatusSource' <> all($2)
                        and change ->> 'ToStatus' in ('Hidden', 'Sold')
                        order by lost_changes.id desc
                    ))[1]
                order by 1 limit $3
            ))
            returning *
        )
        select object_id, jsonb_agg(change order by id) from taken group by 1
        """,
        *(is_caught_up, REPEATED_SOURCES, _OBJECTS_PER_TRANSACTION),
    )
    return {row[0]: msgspec.json.decode(row[1], type=list[StatusChanged]) for row in rows}
