"""What `status` and `doctor` ask of Postgres."""

from typing import NamedTuple

from domain.state import Status
from persistence.database import Connection

_DURABILITY = ["fsync", "synchronous_commit", "full_page_writes"]


class Server(NamedTuple):
    major_version: int
    is_read_only: bool
    switched_off: list[str]
    """The settings without which a crash loses commits."""


async def server(connection: Connection) -> Server:
    (row,) = await connection.fetch(
        """
        select current_setting('transaction_read_only')::boolean,
               array(select name from pg_settings where name = any($1) and setting = 'off')
        """,
        _DURABILITY,
    )
    return Server(connection.get_server_version().major, row[0], row[1])


async def missing_grants(connection: Connection, tables: list[str]) -> list[str]:
    rows = await connection.fetch(
        """
        select privilege || ' on ' || string_agg(name, ', ' order by name)
        from unnest($1::text[]) as name,
             unnest(array['SELECT', 'INSERT', 'UPDATE', 'DELETE']) as privilege
        where not has_table_privilege(name, privilege) group by privilege
        union all
        select 'TEMPORARY on the database'
        where not has_database_privilege(current_database(), 'TEMPORARY')
        """,
        tables,
    )
    return [row[0] for row in rows]


async def objects_by_status(connection: Connection) -> dict[str, int]:
    rows = await connection.fetch(
        "select status, count(*) from objects where archived_at is null group by 1"
    )
    return {status.value: 0 for status in Status} | {row[0]: row[1] for row in rows}
