"""The `deal_views` table: one versioned row per deal and consumer."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar
from uuid import UUID

import msgspec

from domain.deals.views import View
from persistence.database import Connection, columns

V = TypeVar("V", bound=View)

_SAVE = """
    insert into deal_views (consumer, deal_id, version, state, dormant_since)
    select $1, deal_id, version + 1, state, case when dormant then now() end
    from unnest($2::uuid[], $3::bigint[], $4::json[], $5::boolean[])
        as new (deal_id, version, state, dormant)
    on conflict (deal_id, consumer) do update set
        version = excluded.version, state = excluded.state, dormant_since = excluded.dormant_since
    where deal_views.version = excluded.version - 1
    returning deal_id
"""


class StoredView(NamedTuple):
    deal_id: UUID
    version: int
    """As it was read; 0 if there was no row."""
    view: View


async def load(
    connection: Connection, consumer: str, deal_ids: Collection[UUID], shape: type[V]
) -> dict[UUID, tuple[int, V]]:
    """Each deal's version and view. A deal without a row has version 0 and an empty view."""
    rows = await connection.fetch(
        "select deal_id, version, state from deal_views where deal_id = any($2) and consumer = $1",
        consumer,
        deal_ids,
    )
    found = {row[0]: (row[1], msgspec.json.decode(row[2], type=shape)) for row in rows}
    return {deal_id: found.get(deal_id) or (0, shape()) for deal_id in deal_ids}


async def save(connection: Connection, consumer: str, rows: Iterable[StoredView]) -> set[UUID]:
    """Write each row that still has its version, and raise the version. Gives those written."""
    # One order for everyone, so that two writers cannot deadlock.
    values = [
        (deal_id, version, msgspec.json.encode(view).decode(), view.has_ended or not view.tenant_id)
        for deal_id, version, view in sorted(rows, key=lambda row: row.deal_id.int)
    ]
    if not values:
        return set()
    return {row[0] for row in await connection.fetch(_SAVE, consumer, *columns(values))}
