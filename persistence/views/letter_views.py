"""The `dead_letters` table, as people read it. No view holds a message's bytes."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from uuid import UUID

import msgspec
from msgspec import Struct

from domain.objects.crm_events import CHESSBOARD
from domain.objects.reasons import Reason
from domain.outcomes import ErrorCode
from domain.state import Status
from domain.wire.envelope import Wire
from persistence.database import Connection, Database
from persistence.views.object_views import KIND

MAX_ID = 2**63 - 1
PAGE_SIZE = 1000


class Filter(Struct, frozen=True, kw_only=True):
    """A letter must match every field that is set. The times bound `DeadLetteredAt`."""

    ids: Sequence[int] | None = None
    codes: Sequence[str] | None = None
    consumer: str | None = None
    object_id: UUID | None = None
    deal_id: UUID | None = None
    since: datetime | None = None
    until: datetime | None = None
    closed_too: bool = False


class Letter(Wire):
    id: int
    error_code: str
    consumer: str
    property_object_id: UUID | None
    deal_id: UUID | None
    event_type: str
    message_id: UUID | None
    event_created_at: datetime | None
    reason: str
    dead_lettered_at: datetime
    replays: int
    closed_at: datetime | None
    resolution: str | None

    # The object as it is now, if it exists.
    object_status: str | None
    object_changed_at: datetime | None
    hold_deal_id: UUID | None
    object_tenant_id: UUID | None
    number: str | None
    project_name: str | None
    object_kind: str | None
    object_archived_at: datetime | None


class Cause(Wire):
    consumer: str
    error_code: str
    count: int
    entities: int
    """How many objects, or deals, the letters are about."""
    oldest_at: datetime
    newest_at: datetime


# The entity is an object for the chessboard, and a deal for every other consumer.
_OBJECT = f"case when consumer = '{CHESSBOARD.name}' then entity_id end"
_DEAL = f"case when consumer = '{CHESSBOARD.name}' then deal_id else entity_id end"

MATCHING = f"""
    ($1::bigint[] is null or dead_letters.id = any($1))
    and ($2::text[] is null or error_code = any($2))
    and ($3::text is null or consumer = $3)
    and ($4::uuid is null or (entity_id = $4 and consumer = '{CHESSBOARD.name}'))
    and ($5::uuid is null or {_DEAL} = $5)
    and ($6::timestamptz is null or created_at >= $6)
    and ($7::timestamptz is null or created_at < $7)
    and ($8 or closed_at is null)
"""
"""A condition whose first eight parameters are the fields of a `Filter`."""


async def letters(
    connection: Connection,
    wanted: Filter,
    *,
    limit: int | None = None,
    offset: int = 0,
    after_id: int = 0,
    newest_first: bool = False,
) -> list[Letter]:
    order = "desc" if newest_first else "asc"
    rows = await connection.fetch(
        f"""
        select page.id, error_code, consumer, {_OBJECT}, {_DEAL}, event_type, message_id, event_at,
               reason, created_at, replays, closed_at, resolution,
               status, status_changed_at, hold_deal_id, tenant_id, number, projects.name,
               case when objects.id is not null then {KIND} end, archived_at
        from (
            select * from dead_letters where {MATCHING} and id > $11
            order by id {order} limit $9 offset $10
        ) as page
        left join objects on objects.id = {_OBJECT}
        left join projects on projects.id = objects.project_id
        order by page.id {order}
        """,
        *msgspec.structs.astuple(wanted),
        limit,
        offset,
        after_id,
    )
    return [Letter(*row) for row in rows]


async def pages(
    database: Database, wanted: Filter, limit: int | None
) -> AsyncIterator[list[Letter]]:
    """Oldest first. Each page is a statement of its own, so a slow reader holds nothing open."""
    left, after_id = limit or MAX_ID, 0
    while left:
        async with database.connection() as connection:
            page = await letters(connection, wanted, limit=min(left, PAGE_SIZE), after_id=after_id)
        if not page:
            return
        yield page
        left, after_id = left - len(page), page[-1].id


async def count(connection: Connection, wanted: Filter) -> int:
    query = f"select count(*) from dead_letters where {MATCHING}"
    return int(await connection.fetchval(query, *msgspec.structs.astuple(wanted)))


async def closed(connection: Connection, wanted: Filter, limit: int) -> tuple[list[Letter], int]:
    """The matching letters that were closed last, and how many are closed."""
    rows = await connection.fetch(
        f"""
        select id, count(*) over () from dead_letters where {MATCHING} and closed_at is not null
        order by closed_at desc, id desc limit $9
        """,
        *msgspec.structs.astuple(msgspec.structs.replace(wanted, closed_too=True)),
        limit,
    )
    if not rows:
        return [], 0
    newest = Filter(ids=[row[0] for row in rows], closed_too=True)
    return await letters(connection, newest, newest_first=True), rows[0][1]


async def letter(connection: Connection, letter_id: int) -> Letter | None:
    """Open or closed."""
    if not 0 < letter_id <= MAX_ID:
        return None
    found = await letters(connection, Filter(ids=[letter_id], closed_too=True))
    return found[0] if found else None


async def causes(connection: Connection, wanted: Filter) -> list[Cause]:
    """The most frequent first."""
    rows = await connection.fetch(
        f"""
        select consumer, error_code, sum(letters)::bigint, count(entity_id),
               min(oldest_at), max(newest_at)
        from (
            select entity_id, consumer, error_code, count(*) as letters,
                   min(created_at) as oldest_at, max(created_at) as newest_at
            from dead_letters where {MATCHING} group by 1, 2, 3
        ) as by_entity
        group by 1, 2 order by 3 desc, 1, 2
        """,
        *msgspec.structs.astuple(wanted),
    )
    return [Cause(*row) for row in rows]


async def awaited_objects(connection: Connection, limit: int) -> tuple[list[UUID], int]:
    """Unknown objects whose events will become letters unless they are imported, and how many."""
    rows = await connection.fetch(
        """
        select entity_id, count(*) over () from waiting_events where error_code = $1
        group by entity_id order by min(since), entity_id limit $2
        """,
        ErrorCode.NOT_FOUND,
        limit,
    )
    return [row[0] for row in rows], rows[0][1] if rows else 0


async def doubted_objects(connection: Connection, limit: int) -> tuple[list[UUID], int]:
    """Objects that nothing but their letters keeps off sale, and how many."""
    rows = await connection.fetch(
        "select id, count(*) over () from objects where status = $1 and off_sale = $2"
        " order by id limit $3",
        Status.HIDDEN,
        [Reason.DOUBT],
        limit,
    )
    return [row[0] for row in rows], rows[0][1] if rows else 0
