"""The SQL around an import, in the order of its use. All of it runs in one transaction."""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple
from uuid import UUID

from domain.objects.details import Details
from persistence.connection import environment
from persistence.connection.bulk import array
from persistence.database import IDLE_IN_TRANSACTION_MS, Connection
from persistence.objects import object_edits, objects


class Owner(NamedTuple):
    object_id: UUID
    tenant_id: UUID
    project_id: UUID


class Stored(NamedTuple):
    """Enough of an object to see that a row only repeats what the inventory said last."""

    id: UUID
    tenant_id: UUID
    project_id: UUID
    status: str
    is_archived: bool
    word: str | None
    last_price: Decimal | None
    details: Details


class Place(NamedTuple):
    building: str | None
    section: str | None
    floor: int | None
    number: str | None


class RepeatedNumber(NamedTuple):
    project_id: UUID
    place: Place
    object_ids: list[UUID]


async def wait_for_others(connection: Connection) -> None:
    """Until `begin_locking`, no stored object is locked, and the caller may take its time."""
    await environment.lock(connection, objects.IMPORT_LOCK)
    # The tables grow in this transaction, so their statistics mislead. Our statements go by key.
    await connection.execute(
        "set local idle_in_transaction_session_timeout = '5min'; set local enable_seqscan = off"
    )


async def stored(connection: Connection, ids: Sequence[UUID]) -> dict[int, Stored]:
    rows = await connection.fetch(
        f"""
        select id, tenant_id, project_id, status, archived_at is not null, word, last_said.price,
               {objects.DETAILS}
        from objects left join last_said on object_id = id
        where id = any((select $1::text::uuid[])::uuid[])
        """,
        array(ids),
    )
    return {row[0].int: Stored._make((*row[:7], Details._make(row[7:]))) for row in rows}


async def name_projects(
    connection: Connection, names: Mapping[UUID, str], *, renames: bool
) -> list[UUID]:
    """Gives the objects that were stored before, and whose project has got another name."""
    rows = await connection.fetch(
        """
        with renamed as (
            update projects set name = named.name
            from unnest($1::uuid[], $2::text[]) as named (project_id, name)
            where id = project_id and (projects.name is null or $3 and projects.name <> named.name)
            returning id
        )
        select id from objects where project_id in (select id from renamed) and archived_at is null
          and imported_at is distinct from now()
        """,
        *(list(names), list(names.values()), renames),
    )
    return [row[0] for row in rows]


async def begin_locking(connection: Connection) -> None:
    """From here on, a shard may be waiting for this transaction."""
    await object_edits.limit_lock_waits(connection)
    await connection.execute(
        f"set local idle_in_transaction_session_timeout = {IDLE_IN_TRANSACTION_MS}"
    )


async def repeated_numbers(
    connection: Connection, project_ids: Collection[UUID]
) -> list[RepeatedNumber]:
    """Floors on which several objects have one number."""
    rows = await connection.fetch(
        """
        select project_id, building, section, floor, number, array_agg(id order by id) from objects
        where project_id = any($1) and number is not null and archived_at is null
        group by 1, 2, 3, 4, 5, nullif(nullif(kind, 'Flat'), 'Commercial')
        having count(*) > 1 order by 1, 2, 3, 4, 5
        """,
        project_ids,
    )
    return [RepeatedNumber(row[0], Place(*row[1:5]), row[5]) for row in rows]


async def roll_back(connection: Connection) -> None:
    """Undo it all, and leave an empty transaction for the caller to commit."""
    await connection.execute("rollback and chain")


async def analyze(connection: Connection) -> None:
    await connection.execute("analyze objects, last_said, projects")
