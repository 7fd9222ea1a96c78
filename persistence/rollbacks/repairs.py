"""The `repair` and `lost_positions` tables: the latest repair after a rollback."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple, TypeAlias

from persistence.database import Connection, columns
from persistence.rollbacks.lineage import IS_RESTORED_DUMP, IS_UNDER_REPAIR

LostPositions: TypeAlias = Mapping[tuple[str, int], int]
"""By event type and partition, the first offset that the lost database had not read."""


class Repair(NamedTuple):
    began_at: datetime
    whole_at: datetime
    """Nothing from before this time was lost."""
    concern_id: int | None
    """None while there is no proof of a rollback: a crash also leaves the positions behind."""
    concern_incarnation: str | None
    done_at: datetime | None


async def latest(connection: Connection) -> Repair | None:
    row = await connection.fetchrow(f"select {', '.join(Repair._fields)} from repair")
    return Repair(*row) if row else None


async def is_due(connection: Connection) -> bool:
    """Whether a repair is under way, or a restored dump waits for the service to begin one."""
    query = f"""
        select ({IS_RESTORED_DUMP} or {IS_UNDER_REPAIR}) and not exists (select from shadow)
        from live_since
    """
    return bool(await connection.fetchval(query))


async def begin(connection: Connection, whole_at: datetime, read_to: LostPositions) -> None:
    """One that is under way goes on, and takes this rollback in."""
    await connection.execute(
        f"""
        delete from lost_positions where not {IS_UNDER_REPAIR};
        delete from repair where done_at is not null
        """
    )
    await connection.execute(
        "insert into repair (whole_at) values ($1) on conflict do nothing", whole_at
    )
    if read_to:
        await connection.execute(
            """
            insert into lost_positions select * from unnest($1::text[], $2::int[], $3::bigint[])
            on conflict (event_type, partition) do update
            set next_offset = greatest(lost_positions.next_offset, excluded.next_offset)
            """,
            *columns((*partition, offset) for partition, offset in read_to.items()),
        )


async def set_concern(connection: Connection, concern_id: int, incarnation: str) -> None:
    query = "update repair set concern_id = $1, concern_incarnation = $2"
    await connection.execute(query, concern_id, incarnation)


async def end(connection: Connection) -> datetime:
    done_at: datetime = await connection.fetchval(
        "update repair set done_at = now() returning done_at"
    )
    return done_at
