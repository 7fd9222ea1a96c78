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


async def objects_by_status(connection: Connection) -> dict[str, int]:
    rows = await connection.fetch("select status, count(*) from objects group by 1")
    return {status.value: 0 for status in Status} | {row[0]: row[1] for row in rows}
