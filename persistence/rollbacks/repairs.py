"""The `repair` and `offsets_read_again` tables: the latest repair after a rollback."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from persistence.database import Connection
from persistence.rollbacks.lineage import IS_RESTORED_DUMP, IS_UNDER_REPAIR


class LostOffsets(NamedTuple):
    """What the lost database had read of one partition, and this one has not."""

    event_type: str
    partition: int
    start: int
    end: int


class Repair(NamedTuple):
    began_at: datetime
    whole_at: datetime
    """Nothing from before this time was lost."""
    concern_id: int | None
    """None while there is no proof of a rollback: a crash also leaves the positions behind."""
    concern_incarnation: str | None
    done_at: datetime | None


_COLUMNS = ", ".join(Repair._fields)


async def latest(connection: Connection) -> Repair | None:
    row = await connection.fetchrow(f"select {_COLUMNS} from repair")
    return Repair(*row) if row else None


async def is_due(connection: Connection) -> bool:
    """Whether a repair is under way, or a restored dump waits for the service to begin one."""
    query = f"""
        select ({IS_RESTORED_DUMP} or {IS_UNDER_REPAIR}) and not exists (select from shadow)
        from live_since
    """
    return bool(await connection.fetchval(query))


async def begin(connection: Connection, whole_at: datetime) -> None:
    """One that is under way goes on, and takes this rollback in."""
    await connection.execute(
        f"""
        delete from offsets_read_again where not {IS_UNDER_REPAIR};
        delete from repair where done_at is not null
        """
    )
    query = "insert into repair (whole_at) values ($1) on conflict do nothing"
    await connection.execute(query, whole_at)


async def note_offsets(connection: Connection, lost: Sequence[LostOffsets]) -> None:
    await connection.executemany(
        """
        insert into offsets_read_again (event_type, partition, offsets)
        values ($1, $2, int8range($3, $4)) on conflict do nothing
        """,
        lost,
    )


async def note_read_again(connection: Connection) -> None:
    await connection.execute("update repair set read_again_at = now()")


async def set_concern(connection: Connection, concern_id: int, incarnation: str) -> None:
    query = "update repair set concern_id = $1, concern_incarnation = $2"
    await connection.execute(query, concern_id, incarnation)


async def end(connection: Connection) -> Repair:
    (row,) = await connection.fetch(f"update repair set done_at = now() returning {_COLUMNS}")
    return Repair(*row)
