"""What a reconciliation with the CRM asks of the database, and the record of its result."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.crm_events import CHESSBOARD
from domain.outcomes import ErrorCode
from persistence.database import Connection
from persistence.object_import import ObjectRow

_KEPT = 1000


class Reconciled(NamedTuple):
    finished_at: datetime
    as_of: datetime
    remaining: int
    """The differences that it found and did not repair."""


class Scope(NamedTuple):
    """None means any."""

    tenant_id: UUID | None = None
    project_id: UUID | None = None

    def admits(self, tenant_id: UUID | None, project_id: UUID | None) -> bool:
        """An owner that is not known may be this one."""
        pairs = (self.tenant_id, tenant_id), (self.project_id, project_id)
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)


_IN_SCOPE = "tenant_id = coalesce($1, tenant_id) and project_id = coalesce($2, project_id)"


async def held(connection: Connection, scope: Scope) -> list[ObjectRow]:
    rows = await connection.fetch(
        f"""
        select id, tenant_id, project_id from objects
        where hold_deal_id is not null and {_IN_SCOPE}
        """,
        *scope,
    )
    return [ObjectRow(*row) for row in rows]


async def with_letters(
    connection: Connection, codes: Collection[ErrorCode], until: datetime
) -> set[UUID]:
    """The objects with an open letter of these codes, about an event up to the given time."""
    rows = await connection.fetch(
        """
        select distinct entity_id from dead_letters
        where closed_at is null and consumer = $1 and error_code = any($2) and event_at <= $3
        """,
        *(CHESSBOARD.name, codes, until),
    )
    return {row[0] for row in rows}


async def count_left_out(
    connection: Connection, compared: Collection[UUID], whole: Scope | None, as_of: datetime
) -> int:
    """The objects that a lost event may have left wrong, outside `compared` and `whole`."""
    count: int = await connection.fetchval(
        f"""
        select count(*) from objects
        where archived_at is null and status <> 'Hidden' and status_changed_at <= $3
            and not ($4 and {_IN_SCOPE})
            and not exists (select from unnest($5::uuid[]) as each where each = objects.id)
        """,
        *(*(whole or Scope()), as_of, whole is not None, compared),
    )
    return count


async def add(
    connection: Connection,
    as_of: datetime,
    author: str,
    *,
    compared: int,
    repaired: int,
    remaining: int,
) -> None:
    await connection.execute(
        """
        with added as (
            insert into reconciliations (as_of, author, compared, repaired, remaining)
            values ($1, $2, $3, $4, $5) returning id
        )
        delete from reconciliations where id <= (select id from added) - $6
        """,
        *(as_of, author, compared, repaired, remaining, _KEPT),
    )


async def last(connection: Connection) -> Reconciled | None:
    row = await connection.fetchrow(
        "select finished_at, as_of, remaining from reconciliations order by id desc limit 1"
    )
    return Reconciled(*row) if row else None
