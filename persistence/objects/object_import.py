"""The statements of an import, in the order of their use. All run in one transaction."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from domain.edits import Action, Author
from domain.objects.crm_events import CHESSBOARD
from domain.objects.memory import Memory
from domain.objects.property_object import InventoryWord
from domain.outcomes import ErrorCode, Outcome
from domain.state import Source, Status
from domain.wire.envelope import Wire
from persistence.connection import environment
from persistence.database import IDLE_IN_TRANSACTION_MS, Connection
from persistence.objects import objects


class Owner(NamedTuple):
    object_id: UUID
    tenant_id: UUID
    project_id: UUID


class Place(NamedTuple):
    building: str | None
    section: str | None
    floor: int | None
    number: str | None


class Kept(Wire):
    property_object_id: UUID
    building: str | None
    section: str | None
    number: str | None
    status: str
    row_status: str


class Added(NamedTuple):
    ids: list[UUID]
    without_status: int


class RepeatedNumber(NamedTuple):
    project_id: UUID
    place: Place
    object_ids: list[UUID]


def _differs(table: str, *columns: str) -> str:
    each = (
        f"new.{name} is not null and new.{name} is distinct from {table}.{name}" for name in columns
    )
    return f"({' or '.join(each)})"


_RELABELLED = _differs("objects", "section", "floor", "number")
_REDESCRIBED = f"""(
    {_differs("details", "building", "rooms", "area")}
    or new.price <> coalesce(details.price, 0) or new.kind <> coalesce(details.kind, 'Flat')
)"""
# That it is a flat shows nowhere, but it tells the object from a parking space of its number.
_HAS_DETAILS = f"({_REDESCRIBED} or {_differs('details', 'kind')})"
_HAS_NEWS = (
    f"(is_snapshot or word <> inventory_word or inventory_word = '{InventoryWord.UNLISTED}')"
)
_MOVED = "(new.tenant_id, new.project_id) <> (objects.tenant_id, objects.project_id)"


class Heard(NamedTuple):
    """What the one rule makes of a row's status, as far as that needs no stored object."""

    first_status: Status
    """The status of the object if it is new."""
    word: InventoryWord | None
    """What the inventory says by it."""
    is_snapshot: bool


async def wait_for_others(connection: Connection) -> None:
    """Until `stage`, no object is locked, and the caller may take long to match its rows."""
    await environment.lock(connection, objects.IMPORT_LOCK)
    await connection.execute("set local idle_in_transaction_session_timeout = '5min'")


async def stage(connection: Connection, rows: Iterable[tuple[object, ...]]) -> int:
    """Copy the rows in, each followed by its `Heard`, and give their count."""
    await connection.execute(
        f"""
        set local idle_in_transaction_session_timeout = {IDLE_IN_TRANSACTION_MS};
        create temporary table incoming (
            id uuid, tenant_id uuid, project_id uuid,
            section text, floor integer, number text, status text,
            hold_deal_id uuid, reserved_until timestamptz, booked_until timestamptz,
            sold_at timestamptz, project_name text,
            building text, rooms integer, area numeric(8, 2), price numeric(14, 2), kind text,
            first_status text, word text, is_snapshot boolean
        ) on commit drop
        """
    )
    tag = await connection.copy_records_to_table("incoming", records=rows)
    # Statements that run while objects are locked read only this table, which is mostly small.
    await connection.execute(
        f"""
        analyze incoming;
        create temporary table differing on commit drop as
        select new.*, details.building as old_building,
               {_RELABELLED} or {_REDESCRIBED} as is_updated,
               {_RELABELLED} or {_differs("details", "building")} or {_HAS_NEWS} as needs_lock
        from incoming as new join objects using (id)
        left join object_details as details on object_id = id
        where {_MOVED} or {_RELABELLED} or {_HAS_DETAILS} or new.status <> objects.status
            or archived_at is not null or {_HAS_NEWS};
        create index on differing (id);
        analyze differing
        """
    )
    return _row_count(tag)


async def drop_archived(connection: Connection) -> int:
    tag = await connection.execute(
        """
        with archived as (
            delete from differing using objects
            where objects.id = differing.id and archived_at is not null returning objects.id
        )
        delete from incoming where id in (select id from archived)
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


async def first_unfit_hold(connection: Connection) -> UUID | None:
    """A new object that a deal holds, in a row that cannot state the hold."""
    found: UUID | None = await connection.fetchval(
        """
        select id from incoming as new
        where status in ('Reserved', 'Booked') and hold_deal_id is not null and not is_snapshot
          and not exists (select from objects where id = new.id)
        limit 1
        """
    )
    return found


async def add_new(
    connection: Connection, author: Author, at: datetime, after_snapshot: Memory
) -> Added:
    """The rows have no `memory_version`, so loading one records its status as the row's word."""
    await connection.execute(
        """
        insert into projects (id)
        select distinct project_id from incoming except select id from projects
        on conflict do nothing
        """
    )
    row = await connection.fetchrow(
        f"""
        with fresh as (
            select * from incoming as new where not exists (select from objects where id = new.id)
        ), added as (
            insert into objects (
                id, tenant_id, project_id, section, floor, number,
                status, status_changed_at, status_source, updated_by_user_id,
                hold_deal_id, reserved_until, booked_until, sold_at, inventory_word, memory
            )
            select id, tenant_id, project_id, section, floor, number,
                   first_status, $2::timestamptz, $3, $1,
                   case when first_status in ('Reserved', 'Booked') then hold_deal_id end,
                   case when first_status = 'Reserved' then reserved_until end,
                   case when first_status = 'Booked' then booked_until end,
                   case when status = 'Sold' then coalesce(sold_at, $2::timestamptz) end,
                   coalesce(word, 'OnSale'),
                   case when is_snapshot then $4 end
            from fresh order by id
        ), details as (
            insert into object_details (object_id, building, rooms, area, price, kind)
            select id, building, rooms, area, nullif(price, 0), kind from fresh
            where num_nonnulls(building, rooms, area, price, kind) > 0
        ), dated_sales as (
            insert into history (
                consumer, entity_id, event_type, outcome, reason, author, login, source, to_status,
                event_at
            )
            select '{CHESSBOARD.name}', id, '{Action.IMPORT}', '{Outcome.APPLIED}',
                   'it had been sold before it was imported', $5, $6, $3, status, sold_at
            from fresh where status = 'Sold' and sold_at is not null
        ), requests as (
            insert into project_recounts (project_id) select distinct project_id from fresh
        )
        select array(select id from fresh), count(*) filter (where status is null) from fresh
        """,
        *(author.user_id, at, Source.TALENT, objects.stored_memory(after_snapshot)),
        *(author.name, author.login),
    )
    assert row
    return Added(*row)


async def describe(connection: Connection) -> set[UUID]:
    """Store what needs no object's lock. Gives the stored objects with new labels or details."""
    await connection.execute(
        f"""
        insert into object_details (object_id, building, rooms, area, price, kind)
        select id, coalesce(new.building, details.building), coalesce(new.rooms, details.rooms),
               coalesce(new.area, details.area), nullif(coalesce(new.price, details.price), 0),
               coalesce(new.kind, details.kind)
        from differing as new left join object_details as details on object_id = id
        where {_HAS_DETAILS}
        on conflict (object_id) do update set (building, rooms, area, price, kind)
            = (excluded.building, excluded.rooms, excluded.area, excluded.price, excluded.kind)
        """
    )
    return {row[0] for row in await connection.fetch("select id from differing where is_updated")}


async def repeated_numbers(connection: Connection) -> list[RepeatedNumber]:
    """Floors on which several objects will have one number, where one of them is in the rows."""
    rows = await connection.fetch(
        """
        select objects.project_id, details.building, coalesce(new.section, objects.section),
               coalesce(new.floor, objects.floor), coalesce(new.number, objects.number),
               array_agg(id order by id)
        from objects left join incoming as new using (id)
        left join object_details as details on object_id = id
        where objects.project_id in (select project_id from incoming where number is not null)
            and coalesce(new.number, objects.number) is not null and archived_at is null
        group by 1, 2, 3, 4, 5, nullif(nullif(details.kind, 'Flat'), 'Commercial')
        having count(*) > 1 and count(new.id) > 0 order by 1, 2, 3, 4, 5
        """
    )
    return [RepeatedNumber(row[0], Place(*row[1:5]), row[5]) for row in rows]


async def ids_to_edit(connection: Connection) -> list[UUID]:
    """The objects that change, or that had events before they were there. In the shards' order."""
    rows = await connection.fetch(
        """
        select id from differing where needs_lock
        union select id from incoming where id in (
            select entity_id from dead_letters
            where closed_at is null and consumer = $1 and error_code = $2
            union all select entity_id from waiting_events where consumer = $1 and error_code = $2
        )
        order by id
        """,
        CHESSBOARD.name,
        ErrorCode.NOT_FOUND,
    )
    return [row[0] for row in rows]


async def relabel(
    connection: Connection, ids: Collection[UUID], columns: Sequence[str]
) -> dict[UUID, tuple[Place, Sequence[Any]]]:
    """Give locked objects their rows' labels. It leaves their versions for the caller to raise.

    Gives where each stood before, and these columns of its row.
    """
    fields = ", ".join(f"new.{name}" for name in columns)
    rows = await connection.fetch(
        f"""
        with relabelled as (
            update objects set
                section = coalesce(new.section, objects.section),
                floor = coalesce(new.floor, objects.floor),
                number = coalesce(new.number, objects.number)
            from differing as new where new.id = any($1) and new.id = objects.id and {_RELABELLED}
        )
        select old_building, objects.section, objects.floor, objects.number, {fields}
        from differing as new join objects using (id) where new.id = any($1)
        """,
        ids,
    )
    return {row["id"]: (Place(*row[:4]), row[4:]) for row in rows}


async def with_other_statuses(connection: Connection) -> list[Kept]:
    """The stored objects that are left with a status other than their row's."""
    rows = await connection.fetch(
        """
        select id, coalesce(building, old_building), objects.section, objects.number,
               objects.status, new.status
        from differing as new join objects using (id)
        where objects.status not in (new.status, first_status) order by id
        """
    )
    return [Kept(*row) for row in rows]


async def listed_for_sale(connection: Connection, ids: Collection[UUID]) -> list[UUID]:
    """Those that the inventory's last word does not keep off sale."""
    rows = await connection.fetch(
        """
        select id from objects where id = any($1) and inventory_word <> 'Unlisted'
          and (inventory_word = 'OnSale' or status not in ('Sold', 'Hidden'))
        order by id
        """,
        ids,
    )
    return [row[0] for row in rows]


async def name_projects(connection: Connection) -> set[UUID]:
    """Gives the objects of the projects that got another name."""
    rows = await connection.fetch(
        """
        with renamed as (
            update projects set name = named.name
            from (select project_id, min(project_name) as name from incoming group by 1) as named
            where id = project_id and named.name <> coalesce(projects.name, '') returning id
        )
        select id from objects where project_id in (select id from renamed) and archived_at is null
        """
    )
    return {row[0] for row in rows}


async def roll_back(connection: Connection) -> None:
    """Undo it all, and leave an empty transaction for the caller to commit."""
    await connection.execute("rollback and chain")


async def analyze(connection: Connection) -> None:
    await connection.execute("analyze objects, object_details, projects")


def _row_count(command_tag: str) -> int:
    return int(command_tag.rpartition(" ")[2])
