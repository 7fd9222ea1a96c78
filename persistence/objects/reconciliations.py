"""What a reconciliation with the CRM asks of the database, and the record of its result."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from msgspec import Struct
from msgspec.structs import astuple

from domain.objects.crm_events import CHESSBOARD
from domain.objects.doubt import UNJUDGED
from domain.outcomes import ErrorCode
from domain.state import Status
from persistence.connection.bulk import array
from persistence.database import Connection, columns
from persistence.objects.object_import import Owner

_KEPT = 1000
_STATUSES = {status.value: status for status in Status}


class Reconciled(NamedTuple):
    finished_at: datetime
    as_of: datetime
    remaining: int
    """The differences that it found and did not repair."""


class Shown(NamedTuple):
    """What the board has for an object."""

    tenant_id: UUID
    project_id: UUID
    status: Status
    hold_deal_id: UUID | None
    held_until: datetime | None
    is_archived: bool


class Tally(Struct):
    compared: int = 0
    repaired: int = 0
    remaining: int = 0


class Coverage(NamedTuple):
    """None means any."""

    tenant_id: UUID | None = None
    project_id: UUID | None = None

    def admits(self, tenant_id: UUID | None, project_id: UUID | None) -> bool:
        """An owner that is not known may be this one."""
        pairs = (self.tenant_id, tenant_id), (self.project_id, project_id)
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)


_IN_SCOPE = "tenant_id = coalesce($1, tenant_id) and project_id = coalesce($2, project_id)"


async def shown(connection: Connection, ids: Sequence[UUID]) -> dict[int, Shown]:
    rows = await connection.fetch(
        """
        select id, tenant_id, project_id, status, hold_deal_id,
               coalesce(reserved_until, booked_until), archived_at is not null
        from objects where id = any((select $1::text::uuid[])::uuid[])
        """,
        array(ids),
    )
    return {row[0].int: Shown(row[1], row[2], _STATUSES[row[3]], *row[4:]) for row in rows}


async def held(connection: Connection, scope: Coverage) -> list[Owner]:
    rows = await connection.fetch(
        f"""
        select id, tenant_id, project_id from objects
        where hold_deal_id is not null and {_IN_SCOPE}
        """,
        *scope,
    )
    return [Owner(*row) for row in rows]


async def with_letters(
    connection: Connection, scope: Coverage, codes: Collection[ErrorCode], until: datetime
) -> set[UUID]:
    """The objects with an open letter that is unjudged, or has such a code and is of that time."""
    rows = await connection.fetch(
        f"""
        select id from objects where {_IN_SCOPE} and id in (
            select entity_id from dead_letters where closed_at is null and consumer = $3
              and (error_code = any($4) or error_code = any($5) and event_at <= $6)
        )
        """,
        *(*scope, CHESSBOARD.name, UNJUDGED, codes, until),
    )
    return {row[0] for row in rows}


async def count_left_out(
    connection: Connection, compared: Collection[UUID], whole: Coverage | None, as_of: datetime
) -> int:
    """The objects that a lost event may have left wrong, outside `compared` and `whole`."""
    count: int = await connection.fetchval(
        f"""
        select count(*) from objects
        where archived_at is null and not (status_source = 'Crm' and status_changed_at > $3)
            and not ($4 and {_IN_SCOPE})
            and not exists (select from unnest($5::uuid[]) as each where each = objects.id)
        """,
        *(*(whole or Coverage()), as_of, whole is not None, compared),
    )
    return count


async def add(
    connection: Connection, as_of: datetime, author: str, tallies: Mapping[UUID | None, Tally]
) -> None:
    """The tallies are by project. What has no stored project is under the scope's own id."""
    await connection.execute(
        """
        insert into reconciliations (as_of, author, scope_id, compared, repaired, remaining)
        select $1, $2, * from unnest($3::uuid[], $4::int[], $5::int[], $6::int[])
        """,
        *(as_of, author, *columns([(key, *astuple(each)) for key, each in tallies.items()])),
    )
    await connection.execute(
        """
        delete from reconciliations where id <= (select max(id) - $1 from reconciliations)
          and id not in (select max(id) from reconciliations group by scope_id)
        """,
        _KEPT,
    )


async def last(connection: Connection) -> Reconciled | None:
    """Each project counts by its own last one, so that one project's answers for no other.

    The times are those of the project that has waited longest, and still has something to sell.
    """
    row = await connection.fetchrow(
        """
        with latest as (
            select distinct on (scope_id) * from reconciliations order by scope_id, id desc
        ), whole as (
            select id from latest where scope_id is null
        )
        select finished_at, as_of, (
            select sum(remaining) from latest
            where scope_id in (select id from projects) or id >= all (select id from whole)
        )
        from latest where id = coalesce((
            select min(greatest(latest.id, (select id from whole)))
            from projects left join latest on scope_id = projects.id
            where exists (
                select from objects
                where project_id = projects.id and status not in ('Sold', 'Hidden')
            )
        ), (select max(id) from latest))
        """
    )
    return Reconciled(*row) if row else None
