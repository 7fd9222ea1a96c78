"""The `sweep_pause` table, which every copy of the service consults before it frees a hold."""

from datetime import datetime

from domain.envelope import Wire
from persistence.database import Connection

_COLUMNS = "paused_at, author, login, reason"


class Pause(Wire):
    paused_at: datetime
    author: str
    login: str | None
    reason: str


async def current(connection: Connection) -> Pause | None:
    row = await connection.fetchrow(f"select {_COLUMNS} from sweep_pause")
    return Pause(*row) if row else None


async def begin(connection: Connection, author: str, login: str | None, reason: str) -> bool:
    """False if the sweep is paused already: that pause stands."""
    done = await connection.execute(
        """
        insert into sweep_pause (author, login, reason) values ($1, $2, $3) on conflict do nothing
        """,
        *(author, login, reason),
    )
    return done == "INSERT 0 1"


async def end(connection: Connection) -> bool:
    """False if the sweep was not paused."""
    return await connection.execute("delete from sweep_pause") == "DELETE 1"
