"""The statements of an import, in the order of their use. All run in one transaction."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from domain.state import Source, Status
from persistence.database import Connection


class ObjectRow(NamedTuple):
    """None leaves a stored value as it is, and makes a new object's status Free."""

    id: UUID
    tenant_id: UUID
    project_id: UUID
    section: str | None = None
    floor: int | None = None
    number: str | None = None
    status: Status | None = None


class Owner(NamedTuple):
    object_id: UUID
    tenant_id: UUID
    project_id: UUID


_RELABELLED = """(
    new.section is not null and new.section is distinct from objects.section
    or new.floor is not null and new.floor is distinct from objects.floor
    or new.number is not null and new.number is distinct from objects.number
)"""
_MOVED = "(new.tenant_id, new.project_id) <> (objects.tenant_id, objects.project_id)"
_TO_SELL = "(new.status = 'Sold' and objects.status = 'Free')"


async def stage(connection: Connection, rows: Iterable[ObjectRow]) -> int:
    """Wait for any other import, copy the rows in, and give their count."""
    await connection.execute(
        """
        select pg_advisory_xact_lock(hashtext('chessboard import'));
        create temporary table incoming (
            id uuid, tenant_id uuid, project_id uuid,
            section text, floor integer, number text, status text
        ) on commit drop
        """
    )
    tag = await connection.copy_records_to_table("incoming", records=rows)
    # Statements that run while objects are locked read only this table, which is mostly small.
    await connection.execute(
        f"""
        analyze incoming;
        create temporary table differing on commit drop as
        select new.* from incoming as new join objects using (id)
        where {_MOVED} or {_RELABELLED} or new.status <> objects.status;
        analyze differing
        """
    )
    return _row_count(tag)


async def moved(connection: Connection) -> list[Owner]:
    """The stored owners of the objects that the rows give another tenant or project."""
    rows = await connection.fetch(
        f"""
        select id, objects.tenant_id, objects.project_id
        from differing as new join objects using (id) where {_MOVED}
        """
    )
    return [Owner(*row) for row in rows]


async def add_new(connection: Connection, user_id: UUID, now: datetime) -> int:
    await connection.execute(
        """
        insert into projects (id)
        select distinct project_id from incoming except select id from projects
        """
    )
    added: int = await connection.fetchval(
        """
        with added as (
            insert into objects (
                id, tenant_id, project_id, section, floor, number,
                status, status_changed_at, status_source, sold_at, updated_by_user_id
            )
            select id, tenant_id, project_id, section, floor, number,
                   coalesce(status, 'Free'), $2::timestamptz, $3,
                   case when status = 'Sold' then $2::timestamptz end, $1
            from incoming as new where not exists (select from objects where id = new.id)
            order by id
            returning project_id
        ), requests as (insert into project_recounts select distinct project_id from added)
        select count(*) from added
        """,
        user_id,
        now,
        Source.TALENT,
    )
    return added


async def lock_changing(connection: Connection) -> dict[UUID, bool]:
    """Lock the objects that will change, in the shards' order. True marks one to be sold."""
    rows = await connection.fetch(
        f"""
        select id, {_TO_SELL} is true from differing as new join objects using (id)
        where {_RELABELLED} or {_TO_SELL} order by id for update of objects
        """
    )
    return {row[0]: row[1] for row in rows}


async def relabel(connection: Connection, user_id: UUID) -> int:
    tag = await connection.execute(
        f"""
        update objects set
            section = coalesce(new.section, objects.section),
            floor = coalesce(new.floor, objects.floor),
            number = coalesce(new.number, objects.number),
            version = version + 1, updated_by_user_id = $1
        from differing as new where new.id = objects.id and {_RELABELLED}
        """,
        user_id,
    )
    return _row_count(tag)


async def count_other_statuses(connection: Connection) -> int:
    """How many objects are left with a status other than their row's."""
    count: int = await connection.fetchval(
        """
        select count(*) from differing as new join objects using (id)
        where new.status <> objects.status
        """
    )
    return count


async def analyze(connection: Connection) -> None:
    await connection.execute("analyze objects, projects")


def _row_count(command_tag: str) -> int:
    return int(command_tag.rpartition(" ")[2])
